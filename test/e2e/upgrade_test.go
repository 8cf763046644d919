//go:build unix

package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/optimizer/ledger"
	"token-optimizer/internal/optimizer/summary"
)

// testdata/released/home is what the first release left in a home folder, after
// `install --devin --auto --fold-failures`, one wrapped run of tides, one
// explicit capture of a failed run, and one recover. summary.json is its own
// devin-summary. Only the home's path and two digests were replaced, by @NAME@.
const (
	releasedAutomatic = "645250971126"
	releasedExplicit  = "297991504254560"
	releasedAt        = 1798204503
	tides             = `seq -f "sounding %g of the harbour" 200; echo chart ready; echo "gauge is late" >&2`

	releasedBinary = ".local/bin/token-optimizer"
	releasedSkill  = ".config/devin/skills/token-optimizer-output/SKILL.md"
	releasedRecord = ".config/token-optimizer/install.json"
	releasedConfig = ".config/devin/config.json"
)

// restoreRelease fills the machine's home, and returns each file's text by its
// path there. A script stands in for the binary.
func restoreRelease(t *testing.T, m *machine) map[string]string {
	t.Helper()
	files := map[string]string{releasedBinary: "#!/bin/sh\nexit 1\n"}
	sample := os.DirFS("testdata/released/home")
	must(t, fs.WalkDir(sample, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(sample, path)
		files[path] = strings.ReplaceAll(string(data), "@HOME@", m.Home)
		return err
	}))
	for _, path := range []string{releasedBinary, releasedSkill} {
		digest := fmt.Sprintf("%x", sha256.Sum256([]byte(files[path])))
		files[releasedRecord] = strings.Replace(files[releasedRecord], "@"+filepath.Base(path)+"@", digest, 1)
	}
	// An explicit capture is tied to the two files that prepare made, so the sample goes into such a pair.
	prepared := strings.TrimSpace(m.Ours("prepare").Stdout)
	must(t, os.Rename(prepared, m.State("explicit", "capture-"+releasedExplicit)))
	for path, text := range files {
		m.Write(filepath.Join(m.Home, path), text)
	}
	return files
}

func TestUpgradeFindsWhatTheFirstReleaseStoredWhole(t *testing.T) {
	m := newMachine(t)
	m.Stub("tides", tides)
	before := restoreRelease(t, m)
	if got := m.Ours("install", "--devin"); got.Status != 0 {
		t.Fatalf("install: %+v", got)
	}

	for path, old := range before {
		switch now := read(t, filepath.Join(m.Home, path)); path {
		case releasedBinary:
			if now == old {
				t.Error("the binary was not replaced")
			}
		case releasedSkill: // it follows the release
		case releasedRecord:
			if gjson.Get(now, "mode").Str != "auto" {
				t.Errorf("the mode was lost:\n%s", now)
			}
		case releasedConfig:
			if !isSubsequence(old, now) || strings.Count(now, `"^exec$"`) != 2 || !strings.Contains(now, `"PostToolUse"`) {
				t.Errorf("Devin's config should have gained the after-hook, and lost nothing:\n%s", now)
			}
		default:
			if now != old {
				t.Errorf("%s changed", path)
			}
		}
	}
	checkReleasedLedger(t, m)

	original := m.Bash("tides")
	want(t, m.Ours("recover", releasedAutomatic, "--exit-code", "0"), original)
	want(t, m.Ours("recover", "--capture-id", releasedExplicit, "--exit-code", "3"), original)
	listed := m.Ours("captures", "list").Stdout
	for _, part := range []string{releasedAutomatic, releasedExplicit, "exit 0", "exit 3"} {
		if !strings.Contains(listed, part) {
			t.Errorf("no %q in:\n%s", part, listed)
		}
	}

	// The old entries still wrap, with the old settings and the user's rule.
	got := m.NewSession().Exec(input{Command: "tides"})
	if !strings.Contains(got.Input.Command, " run --fold-failures ") || !strings.Contains(got.Output, ": soundings]") {
		t.Errorf("%q printed:\n%s", got.Input.Command, got.Output)
	}
	if got := m.Ours("doctor"); got.Status != 0 {
		t.Errorf("doctor:\n%s", got.Stdout)
	}
	m.Ours("uninstall")
	if now := read(t, m.ConfigPath()); strings.Contains(now, "token-optimizer") || !strings.Contains(now, "ring-bell") {
		t.Errorf("uninstall left:\n%s", now)
	}
}

// checkReleasedLedger reads as of the day of recording, since rows expire.
func checkReleasedLedger(t *testing.T, m *machine) {
	t.Helper()
	contents, err := ledger.Read(m.State(), time.Unix(releasedAt, 0))
	must(t, err)
	now, err := json.Marshal(summary.New(contents, time.UTC))
	must(t, err)
	var compare func(path string, old, now gjson.Result)
	compare = func(path string, old, now gjson.Result) {
		if old.Type != gjson.JSON {
			if old.Raw != now.Raw {
				t.Errorf("%s was %s, and is %s", path, old.Raw, now.Raw)
			}
			return
		}
		for key, value := range old.ForEach {
			compare(path+"."+key.String(), value, now.Get(key.String()))
		}
	}
	compare("summary", gjson.Parse(read(t, "testdata/released/summary.json")), gjson.ParseBytes(now))
}

// isSubsequence reports whether whole is part with something put in.
func isSubsequence(part, whole string) bool {
	for i := 0; i < len(whole) && part != ""; i++ {
		if whole[i] == part[0] {
			part = part[1:]
		}
	}
	return part == ""
}
