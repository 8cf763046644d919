package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"token-optimizer/internal/qa/sample"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"devin-qa": func() { os.Exit(Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) },
	})
}

// TestScripts gives each script a home whose store holds the demo's sessions,
// and an older one with markup and a made-up credential.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata/script", Setup: func(env *testscript.Env) error {
		env.Setenv("HOME", env.WorkDir)
		env.Setenv("GORACE", "atexit_sleep_ms=0")
		dir := filepath.Join(env.WorkDir, ".local/share/devin/cli")
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		token := "ghp_" + "Zx81Kq3Lm7Pw2Rt9Vb4Nc6Hd0Fg5Js8Ya1Ue"
		markup := sample.New("markup", "<script>alert(1)</script> \x1b[2J"+token).
			Exec("git push https://ana:"+token+"@example.com/shop.git", 0, "").
			Say("Pushed with " + token + " <img src=x onerror=alert(1)>")
		return sample.Write(filepath.Join(dir, "sessions.db"), append([]*sample.Session{markup}, sample.Demo()...)...)
	}})
}

func TestCompressorLinksNoneOfTheAuditor(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "token-optimizer/cmd/token-optimizer").CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for dep := range strings.Lines(string(out)) {
		if strings.Contains(dep, "sqlite") || strings.Contains(dep, "internal/qa/") {
			t.Errorf("token-optimizer links %s", dep)
		}
	}
}
