//go:build unix

package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func goEnv(t *testing.T, name string) string {
	t.Helper()
	out, err := exec.Command("go", "env", name).Output()
	must(t, err)
	return strings.TrimSpace(string(out))
}

// execFolded runs a command through the stand-in, then its header's recover command.
func execFolded(t *testing.T, d *session, line string) (folded, original string) {
	t.Helper()
	result := d.Exec(input{Command: line})
	recoverLine, _ := header(result.Output)
	if result.Status != 0 || !strings.HasPrefix(recoverLine, "~/.local/bin/token-optimizer recover ") {
		t.Fatalf("%q ended with status %d: %.300s", line, result.Status, result.Output)
	}
	recovered := d.Exec(input{Command: recoverLine})
	if !recovered.Approved || recovered.Status != 0 {
		t.Fatalf("%q: approved %t, status %d", recoverLine, recovered.Approved, recovered.Status)
	}
	return result.Output, recovered.Output
}

func TestRealGrepArrivesFoldedWithEveryMatch(t *testing.T) {
	m := newMachine(t)
	m.Install(allow("grep"))
	must(t, os.CopyFS(filepath.Join(m.Project, "src/encoding/json"), os.DirFS(filepath.Join(goEnv(t, "GOROOT"), "src/encoding/json"))))
	const line = "grep -rn --include '*.go' -e fmt.Errorf -e strconv.Parse src"
	folded, original := execFolded(t, m.NewSession(), line)
	if native := m.Bash(line).Stdout; original != native {
		t.Fatalf("recover gave %d bytes, and grep %d", len(original), len(native))
	}
	for match := range strings.Lines(original) {
		parts := strings.SplitN(match, ":", 3)
		_, under, named := strings.Cut(folded, filepath.Base(parts[0]))
		if !named || !regexp.MustCompile(`\b`+parts[1]+`\b.*`+regexp.QuoteMeta(strings.TrimSpace(parts[2]))).MatchString(under) {
			t.Errorf("lost %s", match)
		}
	}
}

func TestRealGoTestArrivesFolded(t *testing.T) {
	slow(t, "builds and runs a test binary")
	m := newMachine(t)
	m.Install(allow("go test"))
	m.Env = append(m.Env, "GOCACHE="+goEnv(t, "GOCACHE"), "GOFLAGS=-vet=off", "GOTOOLCHAIN=local")
	m.Write(filepath.Join(m.Home, ".config/go/telemetry/mode"), "off")
	m.Write("go.mod", "module shop\n")
	m.Write("cart_test.go", `package shop
import "testing"
func TestTotal(t *testing.T) {
	t.Log("seed=42")
	for i := 0; i < 80; i++ {
		t.Run("", func(*testing.T) {})
	}
}`)
	const line = "go test -v ./..."
	m.Bash(line) // once cached, its output is the same each time
	folded, original := execFolded(t, m.NewSession(), line)
	if native := m.Bash(line).Stdout; original != native {
		t.Errorf("recover gave %q, and go test %q", original, native)
	}
	if !strings.Contains(folded, "cart_test.go:4: seed=42") || !strings.Contains(folded, "ok  \tshop") || len(folded) > len(original)/5 {
		t.Errorf("folded to:\n%s", folded)
	}
}

func TestOutputThatStaysRawIsNeverStored(t *testing.T) {
	m := newMachine(t)
	m.Write("varied.txt", read(t, "../../LICENSE"))
	for name, script := range map[string]string{
		"small":         "noisy | head -c 1000",
		"low gain":      "cat varied.txt",
		"failed":        "noisy 1",
		"stderr":        "noisy >&2",
		"credential":    "noisy; echo API_KEY=FAKE456 >&2",
		"invalid UTF-8": `noisy; printf 'caf\351 failed\n'`,
		"control bytes": `noisy; printf 'a\010b\n'`,
		"gzip":          "noisy | gzip -n -1",
		"our header":    "echo '[token-optimizer: 9 lines folded to 1; original: rm -r x]'; noisy",
		"over 8 MiB":    "yes all the pens are on the long shelf | head -c 8388609; echo after >&2",
	} {
		if got := m.Ours("run", "--", "sh", "-c", script); got != m.Bash(script) {
			t.Errorf("%s: changed to %.100q", name, got.Stdout)
		}
	}
	want(t, m.Ours("captures", "list"), output{Stdout: "No captures are stored.\n"})
	foldedID(t, m.Ours("run", "--", "sh", "-c", "yes all the pens are on the long shelf | head -c 8388608").Stdout)
}

func TestFoldFailuresByFlagOrSetting(t *testing.T) {
	m := newMachine(t)
	const script = "noisy; noisy >&2; exit $0"
	byDefault := m.Ours("run", "--", "sh", "-c", script, "0")
	if foldedID(t, byDefault.Stdout); byDefault.Stderr != noise {
		t.Error("stderr was folded by default")
	}
	got := m.Ours("run", "--fold-failures", "--", "sh", "-c", script, "4")
	if got.Status != 4 || len(got.Stderr) > 1000 {
		t.Errorf("status %d, %d bytes of stderr", got.Status, len(got.Stderr))
	}
	want(t, m.Ours("recover", foldedID(t, got.Stdout)), output{Stdout: noise, Stderr: noise})

	m.Write(filepath.Join(m.Home, ".config/token-optimizer/settings.json"), `{"fold_failures": true}`)
	foldedID(t, m.Ours("run", "--", "noisy", "4").Stdout)
	want(t, m.Ours("run", "--fold-failures=false", "--", "noisy", "4"), output{Stdout: noise, Status: 4})
}

func TestRecoverSelects(t *testing.T) {
	m := newMachine(t)
	id := foldedID(t, m.Ours("run", "--", "sh", "-c", `noisy; printf 'warn 1\r\nwarn 2' >&2`).Stdout)
	for flags, expected := range map[string]output{
		"--stream stderr":                      {Stderr: "warn 1\r\nwarn 2"},
		"--stream stdout":                      {Stdout: noise},
		"--lines 3-4":                          {Stdout: "ok 2 - case 1\nok 3 - case 2\n"},
		"--lines 302-9999":                     {Stdout: "1..300\n"},
		"--lines 2 --stream stderr":            {Stderr: "warn 2"},
		"--grep ^1|n.1$ -n":                    {Stdout: "302:1..300\n", Stderr: "1:warn 1\r\n"},
		"--grep ok --lines 301- --exit-code 0": {Stdout: "ok 300 - case 299\n"},
		"--grep absent":                        {},
	} {
		want(t, m.Ours(append([]string{"recover", id}, strings.Fields(flags)...)...), expected)
	}
	for flags, cause := range map[string]string{
		"--lines 9-3": "not a range", "--lines 0": "not a range", "--lines 700-": "302 lines", "--grep (": "--grep",
		"--stream both": "neither", "--exit-code 1": "status 0, not 1", "--what": "unknown flag", id: "one capture ID",
	} {
		wantRefusal(t, m.Ours(append([]string{"recover", id}, strings.Fields(flags)...)...), cause)
	}
}

func TestUnknownAndDamagedCapturesAreRefused(t *testing.T) {
	m := newMachine(t)
	wantRefusal(t, m.Ours("recover", "482913057716"), "unknown")
	wantRefusal(t, m.Ours("recover", "../../../etc/passwd"), "unknown")
	id := foldedID(t, m.Ours("run", "--", "noisy").Stdout)
	file := m.State("captures", id)
	m.Write(file, read(t, file)[:200])
	wantRefusal(t, m.Ours("recover", id), "damaged")
	want(t, m.Ours("captures", "clean", id), output{Stdout: "Captures removed: 1\n"})
}

func TestStateIsOwnerOnlyAndHoldsNoCommandOrSecret(t *testing.T) {
	m := newMachine(t)
	m.Install(allow("tool"))
	m.Stub("tool", `noisy; [ "$1" = quiet ] || echo API_KEY=FAKE456`)
	d := m.NewSession()
	foldedID(t, d.Exec(input{Command: "tool quiet --password=FAKE123"}).Output)
	d.Exec(input{Command: "tool loud --password=FAKE123"})
	d.Judge(input{Command: "tool unstarted --password=FAKE123"})
	must(t, filepath.WalkDir(m.State(), func(path string, entry fs.DirEntry, err error) error {
		must(t, err)
		info, err := entry.Info()
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %s", path, info.Mode())
		}
		if !entry.IsDir() && regexp.MustCompile("FAKE|password|"+d.Session).MatchString(entry.Name()+read(t, path)) {
			t.Errorf("%s holds a secret, a command or a label", path)
		}
		return err
	}))
	if listed := m.Ours("captures", "list").Stdout; strings.Count(listed, "automatic") != 1 {
		t.Errorf("stored:\n%s", listed)
	}
}

func TestUserRuleFiresThroughTheHookAndAProjectsDoesNot(t *testing.T) {
	m := newMachine(t)
	m.Install(allow("mytool"))
	var text strings.Builder
	for i, word := range strings.Fields(read(t, "../../LICENSE")) {
		fmt.Fprintf(&text, "scan%s %s\n", strings.Repeat(".", i%3), word)
	}
	m.Stub("mytool", "cat '"+m.Write("scan.txt", text.String()+"VULN in libx\n")+"'")
	rule := func(pattern, example string) string {
		return fmt.Sprintf(`[[rule]]
name = "my-scanner"
commands = ["mytool"]
drop = [{label = "scanned files", lines = ['%s']}]
example = {command = "mytool", input = "%s\ndone\n", kept = "done\n"}
`, pattern, example)
	}
	for _, dir := range []string{".config/token-optimizer/rules", ".token-optimizer/rules", "rules", "."} {
		m.Write(dir+"/hide.toml", rule("^VULN", "VULN x"))
	}
	m.Write(filepath.Join(m.Home, ".config/token-optimizer/rules/mine.toml"), rule("^scan", "scan x"))
	if check := m.Ours("rules", "check"); check.Status != 0 {
		t.Fatal(check.Stdout)
	}
	folded, _ := execFolded(t, m.NewSession(), "mytool")
	if !strings.Contains(folded, "VULN in libx") || !strings.Contains(folded, "scanned files") {
		t.Errorf("folded to:\n%s", folded)
	}
	if got := m.Ours("explain", "mytool").Stdout; !strings.Contains(got, "Wrapped") || !strings.Contains(got, "my-scanner") {
		t.Errorf("explain said:\n%s", got)
	}

	m.Write(filepath.Join(m.Home, ".config/token-optimizer/rules/broken.toml"), "\n\nname = \n")
	if check := m.Ours("rules", "check"); check.Status != 1 || !strings.Contains(check.Stdout, "broken.toml:3") {
		t.Errorf("rules check said: %+v", check)
	}
	execFolded(t, m.NewSession(), "mytool")
}

func TestEscapeHatchesEscape(t *testing.T) {
	m := newMachine(t)
	m.Install(rules{Allow: []string{"exec"}})
	m.Write("sub/keep", "")
	m.Stub("rtk", `exec "$@"`)
	d := m.NewSession()
	recoverLine, id := header(d.Exec(input{Command: "noisy"}).Output)
	m.Write(filepath.Join(m.Home, ".config/token-optimizer/settings.json"), `{"exclude": ["noisy 0"]}`)
	for _, line := range []string{"cd sub && " + recoverLine, m.Home + "/.local/bin/token-optimizer recover " + id, "noisy 0", "rtk noisy"} {
		if got := d.Exec(input{Command: line}); got.Output != noise {
			t.Errorf("%q gave %.100q", line, got.Output)
		}
	}
	m.Env = append(m.Env, "TOKEN_OPTIMIZER_DISABLE=1")
	if got := d.Exec(input{Command: "noisy"}); got.Output != noise {
		t.Error("folded while disabled")
	}
}

func TestExplainNamesTheRuleThatWouldChangeThings(t *testing.T) {
	m := newMachine(t)
	m.Install(rules{Allow: []string{"Exec(git)", "Exec(grep)"}, Ask: []string{"Exec(git push)"}})
	for line, expected := range map[string]string{
		"grep -rn x .":          "allow Exec(grep) in " + m.ConfigPath(),
		"go test ./...":         "add its first words to permissions.allow",
		"git log":               "ask Exec(git push) in " + m.ConfigPath(),
		"ls /etc":               "Not wrapped (outside_project)",
		"grep x *.go":           "unquoted *",
		"grep x /etc/hosts":     "(outside_project)",
		"token-optimizer run x": "takes a typed wrapper off",
	} {
		if got := m.Ours("explain", line); got.Status != 0 || !strings.Contains(got.Stdout, expected) {
			t.Errorf("explain %q lacks %q: %+v", line, expected, got)
		}
	}
	if exists(m.State("tickets")) {
		t.Error("explain left a ticket")
	}
	m.Write(m.ConfigPath(), `{"permissions":{"allow":["exec"]}}`)
	if got := m.Ours("explain", "make").Stdout; !strings.HasPrefix(got, "Not wrapped") || !strings.Contains(got, "PreToolUse hook is not in") {
		t.Errorf("with the hooks gone, explain said:\n%s", got)
	}
}
