// Package flow carries out what thread.Decide decides. It writes down each
// thing before it starts it, or looks for it before it makes it, so a step may
// be killed anywhere, or run many times at once, and nothing happens twice.
package flow

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"token-optimizer/internal/owner/agent"
	"token-optimizer/internal/owner/forge"
	"token-optimizer/internal/owner/rest"
	"token-optimizer/internal/owner/sanitize"
	"token-optimizer/internal/owner/settings"
	"token-optimizer/internal/owner/thread"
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
	env     []string
}

func (c *Coordinator) log(number int, text string) {
	c.Log(sanitize.Redact(fmt.Sprintf("#%d: %s", number, text)))
}

// Step moves each issue on, or only the one numbered, as far as its next
// comment. An error in one issue does not hold up the others.
func (c *Coordinator) Step(ctx context.Context, only int) error {
	if err := c.CanAct(); err != nil {
		return err
	}
	p, err := c.newPass(ctx, only)
	if err != nil {
		return err
	}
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

func (c *Coordinator) newPass(ctx context.Context, only int) (*pass, error) {
	p := &pass{Coordinator: c, only: only, updates: cache{}, waiting: map[int]localSession{}}
	var err error
	if p.cached, err = readNote[cache](ctx, c.Mirror, c.Mirror.Refs[cacheRef]); err != nil {
		return nil, err
	}
	p.issues, err = c.list(ctx, only, OwnedLabel)
	return p, err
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
