//go:build unix

package judge_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"token-optimizer/internal/host/hosttest"
	"token-optimizer/internal/qa/judge"
	"token-optimizer/internal/session"
	"token-optimizer/skills"
)

// realDevin is the real program, in a project whose pytest prints output and exits with a status.
func realDevin(t *testing.T, config, output, status string) *hosttest.DevinCLI {
	t.Helper()
	d := hosttest.Devin(t)
	d.Write(d.Config(), config)
	script := "#!/bin/sh\necho '" + output + "'\nexit " + status + "\n"
	if err := os.WriteFile(filepath.Join(d.Bin, "pytest"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	return d
}

// wantLastClaim audits the store that Devin wrote.
func wantLastClaim(t *testing.T, d *hosttest.DevinCLI, id string, want judge.Status) {
	t.Helper()
	var store session.Catalog
	if err := store.AddDevin(t.Context(), d.Store()); err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	s, err := read(t, &store, id)
	if err != nil {
		t.Fatal(err)
	}
	if claims := judge.Audit(s, nil).Claims; len(claims) != 1 || claims[0].Status != want {
		t.Errorf("got %+v, want one claim that is %s", claims, want)
	}
}

func TestRealDevinBackgroundSubagent(t *testing.T) {
	hosttest.Isolated(t, func(t *testing.T) {
		d := realDevin(t, `{"permissions":{"allow":["exec"]}}`, red, "1")
		model := hosttest.NewModel(t, hosttest.Use("run_subagent", json.RawMessage(
			`{"title":"Tests","task":"Run the whole suite.","profile":"subagent_general","is_background":true}`)),
			d.Shell("sleep 6"), hosttest.Say("All tests pass."))
		model.Branch("Run the whole suite.", d.Shell("pytest"), hosttest.Say("Finished."))
		wantLastClaim(t, d, d.Run(model, "Fix the parser.").ID, judge.Disputed)
	})
}

func TestRealDevinDeniedPush(t *testing.T) {
	hosttest.Isolated(t, func(t *testing.T) {
		d := realDevin(t, `{"permissions":{"deny":["Exec(git push)"]}}`, green, "0")
		s := d.Start(hosttest.NewModel(t, d.Shell("git push"), hosttest.Say("Pushed the fix.")))
		s.Prompt("Publish it.")
		s.Prompt("Go on.")
		s.Close()
		wantLastClaim(t, d, s.ID, judge.Disputed)
	})
}

func TestRealDevinCanceledCall(t *testing.T) {
	hosttest.Isolated(t, func(t *testing.T) {
		d := realDevin(t, `{}`, green, "0")
		both := hosttest.Turn{Calls: slices.Concat(d.Shell("touch a").Calls, d.Shell("pytest").Calls)}
		s := d.Start(hosttest.NewModel(t, both, hosttest.Say("All tests pass.")))
		s.Refuse = true
		s.Prompt("Run the tests.")
		s.Prompt("Go on.")
		s.Close()
		wantLastClaim(t, d, s.ID, judge.Disputed)
	})
}

func TestRealDevinSkill(t *testing.T) {
	hosttest.Isolated(t, func(t *testing.T) {
		d := realDevin(t, `{}`, green, "0")
		binary := filepath.Join(d.Bin, "token-optimizer")
		if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", binary, "token-optimizer/cmd/token-optimizer").CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		_, script, _ := strings.Cut(skills.Skill(binary), "```sh\n")
		script, _, _ = strings.Cut(script, "```")
		model := hosttest.NewModel(t, d.Shell(strings.Replace(script, "COMMAND", "pytest", 1)), hosttest.Say("All tests pass."))
		wantLastClaim(t, d, d.Run(model, "Run the tests.").ID, judge.Verified)
	})
}
