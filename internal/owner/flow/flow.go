// Package flow carries out what thread.Decide decides. It writes down each
// thing before it starts it, or looks for it before it makes it, so a step may
// be killed anywhere, or run many times at once, and nothing happens twice.
package flow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"token-optimizer/internal/owner/agent"
	"token-optimizer/internal/owner/forge"
	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/rest"
	"token-optimizer/internal/owner/settings"
	"token-optimizer/internal/owner/thread"
	"token-optimizer/internal/secret"
)

// The labels show people where we are, and let us find an issue after it is closed. They lock nothing.
const (
	OwnedLabel = "devin:owned"
	EndedLabel = "devin:ended"
)

const pollPause = 25 * time.Millisecond

// Coordinator moves the issues of one repository.
type Coordinator struct {
	Settings settings.Settings
	Forge    forge.Forge
	Mirror   *Mirror
	Self     string // the login whose comments are ours
	Dir      string // where on_done runs
	// Log is given a line for each thing done.
	Log func(string)

	DryRun bool
	// Wait is how long a step stays for a local agent, before it leaves the rest to a later one.
	Wait time.Duration
	// Trials, if set, is a folder through which another process runs the branches' code for us.
	Trials string

	account string // the token's
}

func (c *Coordinator) log(number int, text string) {
	c.Log(settings.Redact(fmt.Sprintf("#%d: %s", number, text)))
}

// Step moves each issue on, or only the one numbered, as far as its next
// comment. An error in one issue does not hold up the others.
func (c *Coordinator) Step(ctx context.Context, only int) error {
	if err := c.CanAct(); err != nil {
		return err
	}
	cached, unread := readNote[cache](ctx, c.Mirror, c.Mirror.Refs[cacheRef])
	issues, err := c.list(ctx, only, OwnedLabel)
	if err := cmp.Or(unread, err); err != nil {
		return err
	}
	p := &pass{Coordinator: c, only: only, issues: issues, cached: cached, updates: cache{}, waiting: map[int]localSession{}}
	// Those with an agent come first, since they may free it for another.
	for _, hasAgent := range []bool{true, false} {
		for _, issue := range p.issues {
			if p.cached[issue.Number].Agent == hasAgent && (only != 0 || p.cached[issue.Number].Digest != p.fingerprint(issue)) {
				p.visit(ctx, issue)
			}
		}
	}
	p.waitForLocalSessions(ctx)
	if !c.DryRun {
		p.errs = append(p.errs, p.save(ctx))
	}
	return errors.Join(append(p.errs, ctx.Err())...)
}

// pass is one Step.
type pass struct {
	*Coordinator
	only   int
	issues []forge.Issue
	// cached is the cache as it was read, and updates holds what this pass adds to it.
	cached, updates cache
	waiting         map[int]localSession
	errs            []error
	aborted         bool
}

// localSession is a local session that the pass waits for.
type localSession struct {
	issue       forge.Issue
	session     thread.Session
	until, late time.Time
}

// list returns one issue, or else all that are open and the closed ones with the labels, oldest first.
func (c *Coordinator) list(ctx context.Context, only int, labels ...string) ([]forge.Issue, error) {
	if only != 0 {
		issue, err := c.Forge.Issue(ctx, only)
		if err == nil && issue.IsPull {
			err = fmt.Errorf("#%d is a pull request, not an issue", only)
		}
		return []forge.Issue{issue}, err
	}
	var all []forge.Issue
	for _, label := range append([]string{""}, labels...) {
		issues, err := c.Forge.Issues(ctx, label)
		if err != nil {
			return nil, err
		}
		all = append(all, slices.DeleteFunc(issues, func(i forge.Issue) bool { return i.IsPull })...)
	}
	slices.SortStableFunc(all, func(a, b forge.Issue) int { return a.Number - b.Number })
	return slices.CompactFunc(all, func(a, b forge.Issue) bool { return a.Number == b.Number }), nil
}

func (p *pass) visit(ctx context.Context, issue forge.Issue) {
	if p.aborted || ctx.Err() != nil {
		return
	}
	number := issue.Number
	v := visit{Coordinator: p.Coordinator, issue: issue, noFreeAgent: p.agents(number) >= p.Settings.Team.Agents}
	action, err := v.run(ctx)
	switch {
	case errors.Is(err, errLocked):
		p.log(number, err.Error())
		p.updates[number] = cacheEntry{Agent: true}
		return
	case err != nil:
		p.errs = append(p.errs, fmt.Errorf("#%d: %w", number, err))
		p.aborted = errors.Is(err, rest.ErrRateLimit) || errors.Is(err, rest.ErrToken)
		action.Idle = false
	case action.Kind == thread.Wait && (!action.Idle || p.only != 0):
		p.log(number, action.Why)
	}
	s := v.h.State.Session
	p.updates[number] = cacheEntry{Agent: s != nil}
	if action.Idle && v.h.State.PR == 0 { // a pull request's checks and reviews leave no trace on its issue
		p.updates[number] = cacheEntry{Digest: p.fingerprint(v.h.Issue)}
	}
	runsHere := s != nil && s.Machine == p.Mirror.Machine
	if err == nil && !p.DryRun && runsHere {
		late := s.Started.Add(p.Settings.Agent(s.Role()).Timeout.Duration)
		p.waiting[number] = localSession{v.h.Issue, *s, time.Now().Add(p.Wait), late}
	}
}

// waitForLocalSessions takes each local session's issue on as soon as the session ends.
func (p *pass) waitForLocalSessions(ctx context.Context) {
	for len(p.waiting) > 0 && ctx.Err() == nil {
		for _, number := range slices.Sorted(maps.Keys(p.waiting)) {
			s := p.waiting[number]
			status, _ := p.command("").Poll(ctx, s.session.Tag)
			over := s.session.ID != "" && (status.Progress != agent.Running || time.Now().After(s.late))
			if over || time.Now().After(s.until) {
				delete(p.waiting, number)
			}
			if !over {
				continue
			}
			if p.visit(ctx, s.issue); p.waiting[number].session.Tag == s.session.Tag {
				delete(p.waiting, number) // it now waits for something else
			}
		}
		time.Sleep(pollPause)
	}
}

// Connect reads the settings from origin's base branch, which is the default
// branch if trunk is empty, and the tokens from the environment.
func Connect(ctx context.Context, repo git.Repo, trunk string) (c *Coordinator, err error) {
	address, err := repo.Run(ctx, "remote", "get-url", "origin")
	if err != nil {
		return nil, fmt.Errorf("the issue flow needs a remote named origin: %w", err)
	}
	if !strings.Contains(address, ":") && !filepath.IsAbs(address) {
		address = filepath.Join(repo.Dir, address)
	}
	if trunk == "" {
		trunk, err = repo.DefaultBranch(ctx)
	}
	trunk = strings.TrimPrefix(trunk, "origin/")
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		home, homeErr := os.UserHomeDir()
		state, err = filepath.Join(home, ".local", "state"), cmp.Or(err, homeErr)
	}
	if err == nil {
		c, err = Local(ctx, filepath.Join(state, "devin-owner", digest(address, trunk)), address, trunk, gitAuth(ctx, repo, trunk, address))
	}
	if err != nil {
		return nil, err
	}
	name, token, err := c.Settings.Forge.Token()
	if err != nil {
		return nil, err
	}
	c.Dir, c.Forge = repo.Dir, forge.New(c.Settings.Forge, name, token)
	return c, c.identify(ctx)
}

// Local mirrors the remote at url in home, and returns a coordinator with its settings, and as yet no forge.
func Local(ctx context.Context, home, url, trunk string, auth []string) (*Coordinator, error) {
	m, err := OpenMirror(ctx, home, url, trunk, auth)
	if err := cmp.Or(err, m.Fetch(ctx)); err != nil {
		return nil, err
	}
	c := &Coordinator{Mirror: m, Dir: m.Home, Log: func(string) {}}
	if _, err := m.File(ctx, m.Base(), settings.Path); err != nil {
		return nil, fmt.Errorf("origin's %s has no %s; run `devin-owner init`, then commit and push", m.Trunk, settings.Path)
	}
	c.Settings, err = settings.Load(ctx, m.Repo, git.Base{Ref: m.Trunk, Tip: m.Base()})
	return c, cmp.Or(err, c.Settings.CheckFlow())
}

func (c *Coordinator) command(line string) agent.Command {
	return agent.Command{Line: line, Dir: filepath.Join(c.Mirror.Home, "sessions"), Env: settings.Environ()}
}

// Cloud is Devin's cloud, as a role uses it. Only a builder has the playbook and a memory, and a reviewer has no secrets.
func (c *Coordinator) Cloud(role settings.Role) agent.Devin {
	d, f := c.Settings.Devin, c.Settings.Forge
	api := rest.API{
		Name: "Devin", Base: d.URL, TokenName: settings.DevinToken, Token: settings.Token(settings.DevinToken), Timeout: f.Timeout.Duration,
	}
	cloud := agent.Devin{API: api, Org: d.Org, Repository: f.Repository, Group: "devin-owner:" + f.Repository, Mode: d.Mode}
	if role != settings.Reviewer {
		cloud.Secrets = d.Secrets
	}
	if cloud.NoMemory = role != settings.Builder; !cloud.NoMemory {
		cloud.Playbook = d.Playbook
	}
	return cloud
}

// identify settles whose comments are ours, and whether the token can write more of them.
func (c *Coordinator) identify(ctx context.Context) error {
	user, err := c.Forge.User(ctx, "")
	c.Self, c.account = c.Settings.Forge.Login, user.Login
	switch forbidden := errors.Is(err, rest.ErrForbidden); {
	case forbidden && c.Self != "": // an app's token may not ask
		c.account, err = c.Self, nil
	case forbidden:
		err = fmt.Errorf("%w, or name its account in forge.login", err)
	case c.Self == "":
		c.Self = c.account
	}
	return err
}

// CanAct says why a step could not act, if there is a reason that shows before it tries.
func (c *Coordinator) CanAct() error {
	s := c.Settings
	switch {
	case c.account != "" && !strings.EqualFold(c.account, c.Self):
		return fmt.Errorf("the token belongs to %s, but forge.login says that %s writes the comments", c.account, c.Self)
	case s.Cloud() && settings.Token(settings.DevinToken) == "":
		return errors.New(settings.DevinToken + " is not set, and an agent without a command is Devin's cloud")
	case c.Trials != "" && s.Builder.Command+s.Reviewer.Command+s.Tester.Command != "":
		return errors.New("--trials is for cloud agents: a local one would run the branch's code here")
	}
	return nil
}

// gitAuth gives git the forge's token, if origin is on the forge's own host.
// It goes by the clone's copy of the settings, since origin cannot be read yet.
func gitAuth(ctx context.Context, repo git.Repo, trunk, address string) []string {
	s, _ := settings.Load(ctx, repo, git.Base{Tip: "refs/remotes/origin/" + trunk})
	_, value, noToken := s.Forge.Token()
	origin, notURL := url.Parse(address)
	api, notAPI := url.Parse(s.Forge.Address())
	if errors.Join(noToken, notURL, notAPI) != nil || origin.Host == "" || origin.User != nil {
		return nil
	}
	if origin.Scheme != api.Scheme || origin.Host != strings.TrimPrefix(api.Host, "api.") {
		return nil
	}
	return []string{
		"GIT_CONFIG_COUNT=2",
		"GIT_CONFIG_KEY_0=http." + address + ".extraHeader", "GIT_CONFIG_VALUE_0=Authorization: Basic " + settings.BasicAuth(value),
		// If the token is refused, git would try the user's stored login under the same header, and then erase it.
		"GIT_CONFIG_KEY_1=credential.helper", "GIT_CONFIG_VALUE_1=", "GIT_ASKPASS=true",
	}
}

// StatusVersion is the format of a Status as JSON.
const StatusVersion = 1

// Status is where the issues stand.
type Status struct {
	Version int           `json:"version"`
	Issues  []IssueStatus `json:"issues"`
	ACUs    float64       `json:"acus"`
	// CleanStreak counts the latest pull requests in a row whose reviews never said FIX FIRST.
	CleanStreak int `json:"clean_streak"`
}

// IssueStatus is one issue that we have worked on. Its cost includes a session that still runs.
type IssueStatus struct {
	Number   int          `json:"number"`
	Title    string       `json:"title"`
	Phase    thread.Phase `json:"phase"`
	Next     string       `json:"next"`
	Sessions int          `json:"sessions"`
	Seconds  int          `json:"seconds"`
	ACUs     float64      `json:"acus"`
	// CostKnown is false where no session has reported any ACUs, as on some plans and for local agents.
	CostKnown bool    `json:"cost_known"`
	Budget    float64 `json:"budget"`
	Pulls     []int   `json:"pulls"`
}

// Status reads every issue that we have claimed. It changes nothing.
func (c *Coordinator) Status(ctx context.Context) (Status, error) {
	status := Status{Version: StatusVersion, Issues: []IssueStatus{}}
	issues, err := c.list(ctx, 0, OwnedLabel, EndedLabel)
	if err != nil {
		return Status{}, err
	}
	var pulls []thread.Pull
	for _, issue := range issues {
		if issue.Comments == 0 {
			continue
		}
		v := visit{Coordinator: c, issue: issue}
		unread := v.read(ctx, true)
		if _, damaged := errors.AsType[thread.StateError](unread); damaged || v.h.State.Phase != thread.Unclaimed {
			row := v.status(unread)
			status.Issues, status.ACUs = append(status.Issues, row), status.ACUs+row.ACUs
			pulls = append(pulls, v.h.State.Pulls...)
		} else if unread != nil {
			return Status{}, fmt.Errorf("#%d: %w", issue.Number, unread)
		}
	}
	slices.SortFunc(pulls, func(a, b thread.Pull) int { return b.Number - a.Number })
	status.CleanStreak = slices.IndexFunc(append(pulls, thread.Pull{}), func(p thread.Pull) bool { return !p.Clean })
	return status, nil
}

func (v *visit) status(unread error) IssueStatus {
	s, title := v.h.State, strings.Join(strings.FieldsFunc(secret.Mask(v.h.Issue.Title), unicode.IsControl), " ")
	row := IssueStatus{
		Number: v.issue.Number, Title: title, Phase: s.Phase, Sessions: s.Sessions,
		Seconds: s.Seconds, ACUs: s.ACUs, Budget: s.Budget(v.Settings.Budget), Pulls: []int{},
	}
	if v.h.Session != nil {
		row.ACUs += v.h.Session.ACUs
	}
	row.CostKnown = row.ACUs > 0
	for _, pull := range s.Pulls {
		row.Pulls = append(row.Pulls, pull.Number)
	}
	switch next := thread.Decide(v.h); {
	case unread != nil:
		row.Next = "unknown: " + settings.Redact(unread.Error())
	case next.Kind == thread.Wait:
		row.Next = next.Why
	default:
		row.Next = "the next step will " + next.String()
	}
	return row
}
