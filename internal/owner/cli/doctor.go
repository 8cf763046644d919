package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"token-optimizer/internal/owner/flow"
	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/settings"
	"token-optimizer/internal/shell"
)

// Level is how a check came out.
type Level string

// Only Fail stops the flow from working as the settings say.
const (
	OK   Level = "ok"
	Warn Level = "warn"
	Fail Level = "FAIL"
)

const (
	hookCall  = "devin-owner hook"
	guardCall = "devin-owner guard"
)

// Check is one line of the doctor's report.
type Check struct {
	Level         Level
	Subject, Text string
}

type doctor struct {
	repo   git.Repo
	checks []Check
}

func (d *doctor) add(level Level, subject, text string) {
	d.checks = append(d.checks, Check{level, subject, strings.Join(strings.Fields(text), " ")})
}

// check reports err, or else the good news. It returns whether all was well.
func (d *doctor) check(subject string, err error, good string) bool {
	if err != nil {
		d.add(Fail, subject, err.Error())
	} else {
		d.add(OK, subject, good)
	}
	return err == nil
}

// Doctor reads the set-up back. It changes nothing that lasts, unless told to push the playbook.
func Doctor(ctx context.Context, repo git.Repo, trunk string, pushPlaybook bool) []Check {
	d := &doctor{repo: repo}
	d.localFiles(ctx)
	c, err := flow.Connect(ctx, repo, trunk)
	if !d.check("set-up", err, "the settings on origin are complete, and the forge knows the token") {
		return d.checks
	}
	live, _ := c.Mirror.File(ctx, c.Mirror.Base(), settings.Path)
	if here, _ := os.ReadFile(filepath.Join(repo.Dir, settings.Path)); !bytes.Equal(here, live) {
		d.add(Warn, "settings", "this work tree's differ from those in force, on origin's "+c.Mirror.Trunk)
	}
	d.forge(ctx, c)
	d.command("builder", c.Settings.Builder.Command)
	d.command("reviewer", c.Settings.Reviewer.Command)
	if c.Settings.Cloud() {
		d.cloud(ctx, c, pushPlaybook)
	}
	return d.checks
}

func (d *doctor) localFiles(ctx context.Context) {
	prePush, _ := d.repo.Path(ctx, "hooks/pre-push")
	for _, f := range []struct{ subject, path, pattern, bad, good string }{
		{"hook", filepath.Join(d.repo.Dir, hooksPath), hookCall, "does not run `" + hookCall + "`", "holds `gh pr create`"},
		{"guard", prePush, guardCall, "does not run `" + guardCall + "`", "runs before each push"},
		{"skill", filepath.Join(d.repo.Dir, skillPath), "devin-owner review",
			"does not call for a review", "calls for a review"},
		{"profile", filepath.Join(d.repo.Dir, profilePath), `(?m)^model: *"?\w`,
			"names no model, so it runs on the cheap one", "names its model"},
	} {
		text, err := os.ReadFile(f.path)
		switch name := strings.TrimPrefix(f.path, d.repo.Dir+"/"); {
		case err != nil:
			d.add(Warn, f.subject, name+" is missing; run `devin-owner init`")
		case !regexp.MustCompile(f.pattern).Match(text):
			d.add(Warn, f.subject, name+" "+f.bad)
		default:
			d.add(OK, f.subject, name+" "+f.good)
		}
	}
	if _, err := exec.LookPath("devin-owner"); err != nil {
		d.add(Warn, "program", "devin-owner is not on PATH, so its hooks block every push and pull request")
	}
}

func (d *doctor) forge(ctx context.Context, c *flow.Coordinator) {
	if err := c.CanAct(); err != nil {
		d.add(Warn, "step", "cannot run here: "+err.Error())
	}
	canPush, err := c.Forge.CanPush(ctx)
	if err == nil && !canPush {
		err = errors.New("the token may read " + c.Settings.Forge.Repository + ", but not write to it")
	}
	if err == nil {
		_, err = c.Forge.Issues(ctx, flow.OwnedLabel)
	}
	d.check("forge", err, fmt.Sprintf("%s can be read and written; our comments are those of %s",
		c.Settings.Forge.Repository, c.Self))
	_, lock, err := c.Mirror.Lock(ctx, "doctor")
	if err == nil {
		lock.Release(ctx, 0)
	}
	d.check("lock", err, "origin takes refs under "+flow.PrivateRefs)
}

func (d *doctor) command(role, line string) {
	calls := shell.Calls(line)
	if len(calls) == 0 || !calls[0][0].Literal || shell.Builtin(calls[0][0].Value) {
		return
	}
	program := calls[0][0].Value
	if strings.Contains(program, "/") {
		program = within(d.repo.Dir, program)
	}
	_, err := exec.LookPath(program)
	d.check(role, err, "runs `"+line+"`")
}

func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
