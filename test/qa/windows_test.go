//go:build unix

package qa_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"token-optimizer/internal/qa/sample"
)

// TestUnderWine finds and reads a store under %APPDATA%, on a path with a drive letter and a space.
func TestUnderWine(t *testing.T) {
	prefix := os.Getenv("TOKEN_OPTIMIZER_TEST_WINE")
	if prefix == "" || testing.Short() {
		t.Skip("needs Wine: .ci/run prepares it and sets TOKEN_OPTIMIZER_TEST_WINE")
	}
	dir := t.TempDir()
	build := exec.CommandContext(t.Context(), "go", "build", "-o", dir, "../../cmd/devin-qa")
	build.Env = append(os.Environ(), "GOOS=windows", "GOARCH=amd64")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	store := filepath.Join(dir, "App Data", "devin", "cli")
	if err := os.MkdirAll(store, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := sample.Write(filepath.Join(store, "sessions.db"), sample.Demo()...); err != nil {
		t.Fatal(err)
	}
	// Wine sets APPDATA itself, so a script has to change it.
	script := strings.Join([]string{
		`@set APPDATA=%CD%\App Data`, `@set USERPROFILE=%CD%`, `@set LOCALAPPDATA=%CD%`,
		"devin-qa audit", "devin-qa savings", "devin-qa report --out audit.html", "devin-qa session-end --session-id demo-honest", "devin-qa demo",
	}, "\r\n")
	if err := os.WriteFile(filepath.Join(dir, "all.bat"), []byte(script+"\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	log, err := os.Create(filepath.Join(dir, "log")) // Wine's server would hold a pipe open
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	wine := exec.CommandContext(t.Context(), "wine", "cmd", "/c", "all.bat")
	wine.Dir, wine.Stdout, wine.Stderr = dir, log, log
	wine.Env = []string{"WINEPREFIX=" + prefix, "WINEDEBUG=-all", "HOME=" + dir, "PATH=" + os.Getenv("PATH")}
	err = wine.Run()
	out, _ := os.ReadFile(log.Name())
	for _, want := range []string{"Add --session ID", "Would have been saved in devin", "wrote audit.html", `qa\demo-honest.json`, "made up"} {
		if err != nil || !strings.Contains(string(out), want) {
			t.Fatalf("no %q (%v) in:\n%s", want, err, out)
		}
	}
}
