package cli

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"
)

var update = flag.Bool("update", false, "rewrite the golden help text, and the files that scripts compare with")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"token-optimizer": func() { os.Exit(Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) },
	})
}

// TestScripts runs each script in a project of its own, beside an empty home.
// The project has tap.txt, with 300 passing tests.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: *update,
		Cmds:          map[string]func(*testscript.TestScript, bool, []string){"keep": keep},
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir+"/home")
			env.Setenv("DEVIN_PROJECT_DIR", env.WorkDir)
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			tap := "TAP version 13\n"
			for i := range 300 {
				tap += fmt.Sprintf("ok %d - case %d\n", i+1, i)
			}
			if err := os.WriteFile(env.WorkDir+"/tap.txt", []byte(tap+"1..300\n"), 0o600); err != nil {
				return err
			}
			return os.MkdirAll(env.WorkDir+"/home", 0o700)
		},
	})
}

// keep NAME sets a variable to the last word of stdout's first line, less a
// closing bracket: the ID in a header, or the folder that prepare made.
func keep(ts *testscript.TestScript, _ bool, args []string) {
	line, _, _ := strings.Cut(ts.ReadFile("stdout"), "\n")
	ts.Setenv(args[0], strings.TrimSuffix(line[strings.LastIndexByte(line, ' ')+1:], "]"))
}

func TestHelpText(t *testing.T) {
	const golden = "testdata/help.txt"
	root := app{}.rootCommand()
	app{}.addOtherCommands(root)
	var help strings.Builder
	root.SetOut(&help)
	root.InitDefaultHelpCmd()
	root.InitDefaultVersionFlag()
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		if cmd.Example == "" {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		fmt.Fprintf(&help, "\n$ %s --help\n", cmd.CommandPath())
		cmd.InitDefaultHelpFlag()
		if err := cmd.Help(); err != nil {
			t.Fatal(err)
		}
		for _, member := range cmd.Commands() {
			if member.Name() != "help" && cmd.Name() != "completion" { // those texts are the library's
				visit(member)
			}
		}
	}
	visit(root)
	if *update {
		if err := os.WriteFile(golden, []byte(help.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(golden)
	if changes := diff.Diff(golden, want, "now", []byte(help.String())); err != nil || changes != nil {
		t.Errorf("%v\n%s\nIf that is meant, run: go test ./internal/optimizer/cli -update", err, changes)
	}
}
