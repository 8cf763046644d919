//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

const frameStart = "Output from command in shell 3fa9c2:\n"

type totals struct {
	Events, Folded, Recoveries int
	Recovered                  int `json:"recovered_estimate"`
	Engines                    []struct {
		Engine string
		Folded int
	}
}

func summed(t *testing.T, m *machine) (sum totals) {
	t.Helper()
	must(t, json.Unmarshal([]byte(m.Ours("devin-summary", "--json").Stdout), &sum))
	return sum
}

func bodyID(t *testing.T, read string) string {
	t.Helper()
	return foldedID(t, strings.TrimPrefix(read, frameStart))
}

func TestAPipelineIsFoldedInItsFrameAndRecovered(t *testing.T) {
	m := newMachine(t)
	m.Install(rules{Allow: []string{"exec"}})
	got := m.NewSession().Read(input{Command: "cd . && noisy 2>&1 | tail -n 999"})
	if !strings.HasSuffix(got, "1..300\n\n\nExit code: 0") {
		t.Errorf("the frame's end is gone: %q", got)
	}
	want(t, m.Ours("recover", bodyID(t, got)), output{Stdout: noise})
}

func TestTheTwoEnginesFoldAndCountAResultOnce(t *testing.T) {
	m := newMachine(t)
	m.Install(rules{Allow: []string{"exec"}}, "--fold-all")
	d := m.NewSession()
	for _, line := range []string{"noisy", "noisy | cat", "ls"} {
		if got := d.Read(input{Command: line}); strings.Count(got, "[token-optimizer: ") > 1 {
			t.Errorf("%q was folded twice: %q", line, got)
		}
	}
	if sum := summed(t, m); fmt.Sprint(sum.Events, sum.Folded, sum.Engines) != "3 2 [{wrapper 1} {after_hook 1}]" {
		t.Errorf("got %+v", sum)
	}
}

func TestARecoveryIsNotFoldedAndIsChargedForWhatWasRead(t *testing.T) {
	m := newMachine(t)
	m.Install(rules{Allow: []string{"exec"}}, "--fold-all")
	d := m.NewSession()
	recovery := "~/.local/bin/token-optimizer recover " + bodyID(t, d.Read(input{Command: "noisy | cat"}))
	d.Read(input{Command: recovery + " | tail -1"})
	if sum := summed(t, m); sum.Recoveries != 1 || sum.Recovered > 10 {
		t.Errorf("for one line: %+v", sum)
	}
	if got := d.Read(input{Command: recovery}); !strings.Contains(got, noise) {
		t.Errorf("got %.300q", got)
	}
	if sum := summed(t, m); sum.Recoveries != 2 || sum.Recovered < 1000 {
		t.Errorf("for all of it: %+v", sum)
	}
}

func TestAResultThatDevinCutIsFoldedFromItsFile(t *testing.T) {
	m := newMachine(t)
	m.Install(rules{Allow: []string{"exec"}})
	m.Stub("long", "for i in 1 2 3 4; do noisy; done; echo '# the cache is cold'; for i in 1 2 3 4; do noisy; done")
	got := m.NewSession().Read(input{Command: "cd . && long"})
	if !strings.Contains(got, "the cache is cold") || !strings.HasSuffix(got, "</truncation_notice>") {
		t.Errorf("got %q", got)
	}
	want(t, m.Ours("recover", bodyID(t, got)), m.Bash("long"))
}

func shelfFile() string {
	var text strings.Builder
	for i := range 120 {
		fmt.Fprintf(&text, "shelf_%d = count(pens, weight=%d)\n", i, i)
	}
	return text.String()
}

func TestRepeatsAcrossProcessesAndACompaction(t *testing.T) {
	m := newMachine(t)
	m.Install(rules{Allow: []string{"exec"}}, "--fold-repeats")
	m.Write("shelf.py", shelfFile())
	d := m.NewSession()
	d.Read(input{Command: "cd . && cat shelf.py"})
	if again := d.Read(input{Command: "cd . && head -n 200 shelf.py"}); !strings.Contains(again, "[… lines 1-120 of shelf.py") {
		t.Errorf("the second time: %.300q", again)
	}
	must(t, filepath.Walk(m.State("sessions"), func(path string, info os.FileInfo, err error) error {
		if data, _ := os.ReadFile(path); strings.Contains(string(data)+path, "shelf") || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s holds clear text, or has mode %v", path, info.Mode())
		}
		return err
	}))
	d.Compact()
	if got := d.Read(input{Command: "cd . && cat shelf.py"}); !strings.Contains(got, shelfFile()) {
		t.Errorf("after a compaction: %q", got)
	}
}

func TestAnEventTooLargeToReadStillEndsRepeats(t *testing.T) {
	m := newMachine(t)
	m.Install(rules{Allow: []string{"exec"}}, "--fold-repeats")
	m.Write("shelf.py", shelfFile())
	d := m.NewSession()
	d.Read(input{Command: "cd . && cat shelf.py"})
	m.Write("event", fmt.Sprintf(`{"hook_event_name":"PostCompaction","session_id":%q,"summary":%q}`, d.Session, strings.Repeat("x", 2<<20)))
	want(t, m.Bash(`"$W" hook < event`), output{})
	if got := d.Read(input{Command: "cd . && head -n 200 shelf.py"}); !strings.Contains(got, shelfFile()) {
		t.Errorf("got %q", got)
	}
}

func TestParallelResultsAreAllFoldedAndCounted(t *testing.T) {
	m := newMachine(t)
	m.Install(rules{Allow: []string{"exec"}}, "--fold-all")
	d := m.NewSession()
	const calls = 16
	var group sync.WaitGroup
	for range calls {
		group.Go(func() {
			if _, id := header(strings.TrimPrefix(d.Read(input{Command: "noisy | cat"}), frameStart)); id == "" {
				t.Error("not folded")
			}
		})
	}
	group.Wait()
	if sum := summed(t, m); sum.Folded != calls {
		t.Errorf("got %+v", sum)
	}
}

func TestTheAfterHookIsSilentWhereItShouldBe(t *testing.T) {
	for name, spoil := range map[string]func(*testing.T, *machine){
		"disabled":     func(_ *testing.T, m *machine) { m.Env = append(m.Env, "TOKEN_OPTIMIZER_DISABLE=1") },
		"no store":     func(_ *testing.T, m *machine) { m.Write(m.State("captures"), "") },
		"no ledger":    func(_ *testing.T, m *machine) { m.Write(m.State("ledger"), "") },
		"bad settings": func(_ *testing.T, m *machine) { m.Write(m.Home+"/.config/token-optimizer/settings.json", "{") },
		"excluded": func(_ *testing.T, m *machine) {
			m.Write(m.Home+"/.config/token-optimizer/settings.json", `{"exclude":["noisy"]}`)
		},
		"without record": func(t *testing.T, m *machine) { must(t, os.Remove(m.Home+"/.config/token-optimizer/install.json")) },
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			m.Install(rules{Allow: []string{"exec"}})
			spoil(t, m)
			if got := m.NewSession().Read(input{Command: "noisy | cat"}); got != frameStart+noise+"\n\nExit code: 0" {
				t.Errorf("got %.200q", got)
			}
		})
	}
}
