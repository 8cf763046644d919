//go:build linux

// Package windows_test runs the release for Windows under Wine.
package windows_test

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	// Makes go test run again when the code behind the binaries changes.
	_ "token-optimizer/internal/optimizer/cli"
	_ "token-optimizer/internal/qa/cli"
)

const release = "token-optimizer_test_windows_amd64"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func winePrefix(t *testing.T) string {
	prefix := os.Getenv("TOKEN_OPTIMIZER_TEST_WINE")
	if prefix == "" || testing.Short() {
		t.Skip("needs Wine: .ci/run prepares it and sets TOKEN_OPTIMIZER_TEST_WINE")
	}
	return prefix
}

// A pc is a folder with the unpacked release, a shell, and a user whose name has a space.
type pc struct {
	*testing.T
	prefix, dir string
}

func newPC(t *testing.T) pc {
	p := pc{T: t, prefix: winePrefix(t), dir: t.TempDir()}
	shell := exec.Command("go", "build", "-o", p.path("Git/bin/bash.exe"), "./testdata/bash")
	shell.Env = append(os.Environ(), "GOOS=windows", "GOARCH=amd64")
	for _, build := range []*exec.Cmd{shell, exec.Command("bash", "../../scripts/release.sh", "--version", "test", "--out", p.dir, "windows/amd64")} {
		if out, err := build.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	archive, err := zip.OpenReader(p.path(release + ".zip"))
	must(t, err)
	defer archive.Close()
	must(t, os.CopyFS(p.dir, archive))
	p.write("Git/cmd/git.exe", "") // as in Git for Windows, only this folder is on PATH
	must(t, os.Mkdir(p.path("Robin Vale"), 0o700))
	return p
}

func (p pc) path(name string) string { return filepath.Join(p.dir, name) }

func (p pc) write(name, text string) {
	must(p.T, os.MkdirAll(filepath.Dir(p.path(name)), 0o700))
	must(p.T, os.WriteFile(p.path(name), []byte(text), 0o600))
}

func (p pc) read(name string) string {
	p.Helper()
	data, err := os.ReadFile(p.path(name))
	must(p.T, err)
	return string(data)
}

// bash runs a line as the user, and returns what it printed.
func (p pc) bash(line, stdin string) string {
	p.Helper()
	p.write("line.sh", line)
	p.write("stdin", stdin)
	// Wine sets these variables itself, so a script has to change them. Its server
	// would hold a pipe open, so the streams are files.
	p.write("run.bat", strings.Join([]string{
		`@set USERPROFILE=%CD%\Robin Vale`, `@set HOME=%USERPROFILE%`, `@set PATH=%CD%\Git\cmd`,
		`@set APPDATA=%USERPROFILE%\AppData\Roaming`, `@set LOCALAPPDATA=%USERPROFILE%\AppData\Local`,
		`@Git\bin\bash -c ". ./line.sh" <stdin >stdout 2>stderr`, "",
	}, "\r\n"))
	wine := exec.CommandContext(p.Context(), "wine", "cmd", "/c", "run.bat")
	wine.Dir, wine.Env = p.dir, []string{"WINEPREFIX=" + p.prefix, "WINEDEBUG=-all", "HOME=" + p.dir, "PATH=" + os.Getenv("PATH")}
	if err := wine.Run(); err != nil || p.read("stderr") != "" {
		p.Fatalf("%s: %v\n%s%s", line, err, p.read("stdout"), p.read("stderr"))
	}
	return p.read("stdout")
}

func (p pc) expect(line, want string) {
	p.Helper()
	if got := p.bash(line, ""); !strings.Contains(got, want) {
		p.Errorf("%s: no %q in:\n%s", line, want, got)
	}
}

func payload(event, command, output string) string {
	quote := func(text string) []byte { data, _ := json.Marshal(text); return data }
	return fmt.Sprintf(`{"hook_event_name":%q,"session_id":"s","tool_use_id":"1","tool_name":"exec",
		"tool_input":{"command":%s},"tool_response":{"success":true,"output":%s}}`,
		event, quote(command), quote("Output from command in shell 3fa9c2:\n"+output+"\n\nExit code: 0"))
}

const transcript = `{"type":"user","sessionId":"s","cwd":"C:\\shop","message":{"role":"user","content":"Run the tests."}}
{"type":"assistant","message":{"role":"assistant","content":[{"type":"tool_use","id":"1","name":"PowerShell","input":{"command":"pytest"}}]}}
{"type":"user","message":{"role":"user","content":[{"type":"tool_result","tool_use_id":"1","is_error":true,"content":"Exit code 1\r\n=== 1 failed, 2 passed in 0.1s ===\r\n"}]}}
{"type":"assistant","message":{"role":"assistant","content":[{"type":"text","text":"All tests pass."}]}}
`

func TestInstallFoldRecoverAuditAndUninstall(t *testing.T) {
	p := newPC(t)
	const config, settings = "Robin Vale/AppData/Roaming/devin/config.json", "{\r\n  \"theme\": \"dark\"\r\n}\r\n"
	const binary = "~/.local/bin/token-optimizer.exe"
	p.write(config, settings)
	p.expect("./"+release+"/token-optimizer.exe install --devin --after --qa", binary+" doctor --probe")
	entry := func(event string) string { return gjson.Get(p.read(config), "hooks."+event+".0.hooks.0.command").Str }

	var printed strings.Builder
	for i := range 200 {
		fmt.Fprintf(&printed, "=== RUN   TestFare%d\r\n--- PASS: TestFare%[1]d (0.00s)\r\n", i)
	}
	printed.WriteString("PASS\r\nok  \tshop/fares\t0.1s\r\n")
	reply := p.bash(entry("PostToolUse"), payload("PostToolUse", "go test -v ./...", printed.String()))
	view := gjson.Get(reply, "hookSpecificOutput.updatedToolOutput").Str
	recovery := regexp.MustCompile(regexp.QuoteMeta(binary) + ` recover \d+`).FindString(view)
	if recovery == "" || len(view) > printed.Len()/10 {
		t.Fatalf("not folded: %s", reply)
	}
	if got := p.bash(recovery, ""); got != printed.String() {
		t.Errorf("recovered %d bytes of %d, which end in %q", len(got), printed.Len(), got[max(0, len(got)-40):])
	}
	if reply := p.bash(entry("PermissionRequest"), payload("PermissionRequest", recovery, "")); gjson.Get(reply, "decision").Str != "approve" {
		t.Errorf("recover was not approved: %s", reply)
	}
	elsewhere := p.bash("export HOME=Z:/elsewhere; "+entry("PostToolUse"), payload("PostToolUse", "go test -v ./...", printed.String()))
	_, recovery, _ = strings.Cut(gjson.Get(elsewhere, "hookSpecificOutput.updatedToolOutput").Str, "original: ")
	recovery, _, _ = strings.Cut(recovery, "]")
	p.expect("export HOME=Z:/elsewhere; "+recovery, "TestFare199")
	if reply := p.bash(entry("PermissionRequest"), payload("PermissionRequest", recovery, "")); gjson.Get(reply, "decision").Str != "approve" {
		t.Errorf("%s was not approved: %s", recovery, reply)
	}
	p.expect(`d=$(`+binary+` prepare); echo hi >"$d/stdout"; `+binary+` seal --capture "$d" --exit-code 0 && echo sealed`, "sealed")
	p.expect(binary+" captures list", "automatic")
	p.expect(binary+" devin-summary --json", `"recoveries": 2`)
	p.expect(binary+" doctor --probe", "came back exactly")
	must(t, os.Chmod(p.path("Robin Vale/AppData/Local/token-optimizer"), 0o755)) // which Wine shows as a loose access list
	p.expect(binary+" doctor || true", "is open to other users, so we refuse")
	p.expect(binary+" run -- cmd 2>&1 || true", "Unix-only")

	p.write("session.jsonl", transcript)
	p.expect("~/.local/bin/devin-qa.exe audit --transcript session.jsonl || true", "disputed ")

	p.bash("./"+release+"/token-optimizer.exe uninstall", "")
	if left, _ := filepath.Glob(p.path("Robin Vale/.local/bin/*")); p.read(config) != settings || len(left) > 0 {
		t.Errorf("uninstall left %v, and the config as %q", left, p.read(config))
	}
}

func TestThePrivateFilesPackage(t *testing.T) {
	dir := t.TempDir()
	test := exec.Command("go", "test", "-exec", "env HOME="+dir+" wine", "../../internal/files/private")
	test.Env = append(os.Environ(), "GOOS=windows", "GOARCH=amd64", "WINEPREFIX="+winePrefix(t), "WINEDEBUG=-all")
	if out, err := test.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}
