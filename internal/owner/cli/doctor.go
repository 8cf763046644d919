package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"token-optimizer/internal/owner/agent"
	"token-optimizer/internal/owner/checkout"
	"token-optimizer/internal/owner/flow"
	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/rest"
	"token-optimizer/internal/owner/settings"
	"token-optimizer/internal/shell"
)

// level is how a check came out. Only a failure stops the flow from working as the settings say.
type level string

const (
	passed  level = "ok"
	warning level = "warn"
	failure level = "FAIL"
)

const testsLimit = 3 * time.Minute

type doctor struct {
	repo   git.Repo
	out    io.Writer
	result error
}

func doctorCommand() *cobra.Command {
	var trunk string
	var push bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check that the issue flow is set up correctly",
		Long: `Check the settings, the tokens, the listed people and the hooks, and run the tests on a fresh checkout
of the base branch. With Devin's cloud, also check the mode, budget and playbook that it really uses.

Exit status: 0 if all is well, 1 if not.`,
		Args: cobra.NoArgs,
		RunE: inRepo(func(cmd *cobra.Command, repo git.Repo) error {
			d := &doctor{repo: repo, out: cmd.OutOrStdout()}
			d.run(cmd.Context(), trunk, push)
			return cmp.Or(cmd.Context().Err(), d.result)
		}),
	}
	cmd.Flags().StringVar(&trunk, "base", "", trunkUsage)
	cmd.Flags().BoolVar(&push, "push-playbook", false, "first upload the base branch's playbook to Devin")
	return cmd
}

func (d *doctor) add(result level, subject, text string) {
	fmt.Fprintf(d.out, "%-4s  %s: %s\n", result, subject, settings.Redact(strings.Join(strings.Fields(text), " ")))
	if result == failure {
		d.result = errNo
	}
}

// check reports err, or else the good news. It returns whether all was well.
func (d *doctor) check(subject string, err error, good string) bool {
	if err != nil {
		d.add(failure, subject, err.Error())
	} else {
		d.add(passed, subject, good)
	}
	return err == nil
}

// run makes every check. It changes nothing that lasts, unless told to push the playbook.
func (d *doctor) run(ctx context.Context, trunk string, pushPlaybook bool) {
	d.localFiles(ctx)
	c, err := flow.Connect(ctx, d.repo, trunk)
	if !d.check("set-up", err, "the settings on origin are complete, and the forge knows the token") {
		return
	}
	live, _ := c.Mirror.File(ctx, c.Mirror.Base(), settings.Path)
	if here, _ := os.ReadFile(filepath.Join(d.repo.Dir, settings.Path)); !bytes.Equal(here, live) {
		d.add(warning, "settings", "this work tree's differ from those in force, on origin's "+c.Mirror.Trunk)
	}
	d.forge(ctx, c)
	d.people(ctx, c)
	d.command("builder", c.Settings.Builder.Command)
	d.command("reviewer", c.Settings.Reviewer.Command)
	d.command("tester", c.Settings.Tester.Command)
	d.command("on_done", c.Settings.Team.OnDone)
	d.tests(ctx, c)
	if c.Settings.Cloud() {
		d.cloud(ctx, c, pushPlaybook)
	}
}

func (d *doctor) localFiles(ctx context.Context) {
	prePush, _ := d.repo.Path(ctx, "hooks/pre-push")
	for _, f := range []struct{ subject, path, pattern, bad, good string }{
		{"hook", filepath.Join(d.repo.Dir, hooksPath), hookCall, "does not run `" + hookCall + "`", "blocks `gh pr create` until a review passes"},
		{"guard", prePush, guardCall, "does not run `" + guardCall + "`", "runs before each push"},
		{"skill", filepath.Join(d.repo.Dir, skillPath), "devin-owner review", "does not call for a review", "calls for a review"},
		{"profile", filepath.Join(d.repo.Dir, profilePath), `(?m)^model: *"?\w`,
			"names no model, so Devin runs it on its cheap default", "names its model"},
	} {
		text, err := os.ReadFile(f.path)
		switch name := strings.TrimPrefix(f.path, d.repo.Dir+"/"); {
		case err != nil:
			d.add(warning, f.subject, name+" is missing; run `devin-owner init`")
		case !regexp.MustCompile(f.pattern).Match(text):
			d.add(warning, f.subject, name+" "+f.bad)
		default:
			d.add(passed, f.subject, name+" "+f.good)
		}
	}
	if _, err := exec.LookPath("devin-owner"); err != nil {
		d.add(warning, "program", "devin-owner is not on PATH, so its hooks block every push and pull request")
	}
}

func (d *doctor) forge(ctx context.Context, c *flow.Coordinator) {
	if err := c.CanAct(); err != nil {
		d.add(warning, "step", "cannot run here: "+err.Error())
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
	if _, err := c.Forge.FailedChecks(ctx, c.Mirror.Base()); err != nil {
		d.add(warning, "checks", "one that fails may go unnoticed, since the token cannot read them all: "+err.Error())
	}
	if c.Self == "github-actions[bot]" {
		d.add(warning, "checks", "the workflows of a pull request that Actions opens with GITHUB_TOKEN wait until a person approves them")
	}
	_, lock, err := c.Mirror.Lock(ctx, "doctor")
	if err == nil {
		lock.Release(ctx, 0)
	}
	d.check("lock", err, "origin takes refs under "+flow.PrivateRefs)
}

func (d *doctor) people(ctx context.Context, c *flow.Coordinator) {
	for _, login := range append([]string{c.Settings.Team.Owner}, c.Settings.Team.People...) {
		user, err := c.Forge.User(ctx, login)
		switch {
		case errors.Is(err, rest.ErrNotFound), err == nil && !strings.EqualFold(user.Login, login):
			err = fmt.Errorf("the forge has no account %q that the token can see", login)
		case user.Bot:
			err = errors.New(login + " is a bot, and nothing that a bot writes counts")
		}
		d.check("people", err, "the forge knows "+login)
	}
}

// command looks for the program that a line starts with. To run an agent would cost money.
func (d *doctor) command(subject, line string) {
	calls := shell.Calls(line)
	if len(calls) == 0 || !calls[0][0].Literal || shell.Builtin(calls[0][0].Value) {
		return
	}
	program := calls[0][0].Value
	if strings.Contains(program, "/") && !filepath.IsAbs(program) {
		program = filepath.Join(d.repo.Dir, program)
	}
	_, err := exec.LookPath(program)
	if devinLine(line) != line && !strings.Contains(line, "$OWNER_PACKET") {
		err = errors.New("`devin -p` ignores its standard input, so it would get no instructions; use `" + devinLine(line) + "`")
	}
	d.check(subject, err, "runs `"+line+"`")
}

// tests runs them as a review would. If they fail on the base branch, every change will be sent back.
func (d *doctor) tests(ctx context.Context, c *flow.Coordinator) {
	dir := filepath.Join(c.Mirror.Home, "checkouts", "doctor")
	defer os.RemoveAll(dir)
	err := checkout.Fresh(ctx, c.Mirror.Repo, dir, c.Mirror.Base())
	ctx, cancel := context.WithTimeout(ctx, testsLimit)
	defer cancel()
	s := c.Settings
	for _, line := range []string{s.Review.Setup, s.Tests.Command, s.Tests.Quick} {
		if err == nil {
			err = flow.RunLine(ctx, dir, line)
		}
	}
	switch {
	case ctx.Err() != nil:
		d.add(warning, "tests", fmt.Sprintf("they started, but had not ended after %s", testsLimit))
	case err == nil && s.Tests.Command == "":
		d.add(warning, "tests", "not run, since tests.command is empty; a review looks for the project's usual command")
	default:
		d.check("tests", err, "`"+s.Tests.Command+"` passes on a fresh checkout of "+c.Mirror.Trunk)
	}
}

func (d *doctor) cloud(ctx context.Context, c *flow.Coordinator, pushPlaybook bool) {
	devin := c.Cloud(settings.Builder)
	var err error
	switch key := devin.API.Token; {
	case key == "":
		err = errors.New(settings.DevinToken + " is not set")
	case !strings.HasPrefix(key, "cog_"):
		kind := cmp.Or(regexp.MustCompile(`^apk_(user_)?`).FindString(key), "another kind of")
		err = fmt.Errorf("%s holds %s key, and API v3 takes only a service user's, which starts with cog_",
			settings.DevinToken, strings.Replace(kind, "apk_", "an older apk_", 1))
	default:
		err = devin.CheckToken(ctx)
	}
	if !d.check("Devin", err, "knows the token") {
		return
	}
	d.playbook(ctx, c, devin, pushPlaybook)
	sessions, err := devin.Sessions(ctx, devin.Group)
	if err != nil {
		d.add(failure, "sessions", err.Error())
		return
	}
	d.mode(c.Settings, sessions)
	d.budget(c.Settings, sessions)
}

func (d *doctor) playbook(ctx context.Context, c *flow.Coordinator, devin agent.Devin, push bool) {
	want, err := agent.LoadPrompt(ctx, c.Mirror.Repo, c.Mirror.Base(), agent.PlaybookPrompt)
	if err == nil && push {
		var id string
		id, err = devin.SavePlaybook(ctx, agent.Playbook{Title: "devin-owner: " + devin.Repository, Body: want})
		if err == nil && devin.Playbook == "" {
			d.add(warning, "playbook", fmt.Sprintf("made; to use it, set devin.playbook_id = %q", id))
			return
		}
	}
	if err != nil || devin.Playbook == "" {
		d.check("playbook", err, "is sent with each session, so Devin keeps no copy of it")
		return
	}
	live, err := devin.LivePlaybook(ctx)
	if err == nil && !slices.Equal(strings.Fields(live.Body), strings.Fields(want)) {
		err = errors.New("the live copy differs from the base branch's; `doctor --push-playbook` replaces it")
	}
	d.check("playbook", err, "Devin's copy is that of the base branch")
}

// mode fails only for a session that is not archived: an old one may date from other settings.
func (d *doctor) mode(s settings.Settings, sessions []agent.Session) {
	reported := slices.DeleteFunc(slices.Clone(sessions), func(session agent.Session) bool { return session.Mode == "" })
	result, text := passed, fmt.Sprintf("all %d sessions that report one ran in %q", len(reported), s.Devin.Mode)
	if len(reported) == 0 {
		result, text = warning, fmt.Sprintf("%q is sent with each session, but none has reported its mode",
			s.Devin.Mode)
	}
	for _, session := range reported {
		if session.Mode != s.Devin.Mode && result != failure {
			result = severity(session)
			text = fmt.Sprintf("session %s ran in %q, but the settings say %q", session.ID, session.Mode, s.Devin.Mode)
		}
	}
	d.add(result, "mode", text)
}

func severity(session agent.Session) level {
	if session.Archived {
		return warning
	}
	return failure
}

func (d *doctor) budget(s settings.Settings, sessions []agent.Session) {
	limit, total := max(s.Budget.Small, s.Budget.Standard), 0.0
	for _, session := range sessions {
		total += session.ACUs
		if session.Cap > limit || session.ACUs > float64(limit) {
			d.add(severity(session), "budget", fmt.Sprintf(
				"session %s has used %.1f ACUs, with a reported cap of %d, but an issue may use %d",
				session.ID, session.ACUs, session.Cap, limit))
		}
	}
	d.add(passed, "budget", fmt.Sprintf("an issue may use %d ACUs if it is small and %d if not, %d sessions and %s; the ACUs of %d sessions so far: %s",
		s.Budget.Small, s.Budget.Standard, s.Budget.Sessions, s.Budget.Time, len(sessions), cost(total)))
}
