package flow

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"token-optimizer/internal/owner/forge"
	"token-optimizer/internal/owner/thread"
)

// memoRef spares a pass from reading the issues in which nothing has changed.
// It is only a cache: without it every issue is read again, to the same end.
const memoRef = PrivateRefs + "memo-1"

type memo map[int]note

type note struct {
	// Print stands for all that could wake an idle issue. It is empty for one that is not idle.
	Print  string `json:"print,omitempty"`
	PR     int    `json:"pr,omitempty"`
	Branch string `json:"branch,omitempty"`
	Agent  bool   `json:"agent,omitempty"`
}

func (c *Coordinator) readMemo(ctx context.Context) (memo, error) {
	return readNote[memo](ctx, c.Mirror, c.Mirror.Refs[memoRef])
}

func (c *Coordinator) print(i forge.Issue, pullOpen bool, tip string) string {
	team := c.Settings.Team
	return digest(c.Self, team.Owner, fmt.Sprint(team.People, team.Since.Unix()), tip,
		fmt.Sprint(i.Comments, i.Updated.UnixNano(), i.Closed, pullOpen),
		strings.Join(slices.Sorted(slices.Values(i.Labels)), ","))
}

func (p *pass) noteOf(h thread.History, next thread.Action) note {
	n := note{Agent: h.State.Session != nil}
	if !next.Idle {
		return n
	}
	tip, pullOpen := "", false
	if h.State.PR != 0 {
		n.PR, n.Branch, tip = h.State.PR, h.Branch(), h.Tip
		pullOpen = slices.ContainsFunc(h.Pulls, func(pull forge.Pull) bool { return pull.Number == n.PR && !pull.Closed })
	}
	n.Print = p.print(h.Issue, pullOpen, tip)
	return n
}

func (p *pass) settled(issue forge.Issue) bool {
	n := p.before[issue.Number]
	return n.Print == p.print(issue, p.openPulls[n.PR], p.Mirror.Refs.Branch(n.Branch))
}

// merged lays what this pass has learnt over a memo. A whole pass also drops the issues that are gone.
func (p *pass) merged(old memo) memo {
	all := memo{}
	if p.only != 0 {
		maps.Copy(all, old)
	}
	for _, issue := range p.issues {
		all[issue.Number] = old[issue.Number]
	}
	maps.Copy(all, p.learnt)
	maps.DeleteFunc(all, func(_ int, n note) bool { return n == note{} })
	return all
}

// agents counts the other issues that have one.
func (p *pass) agents(except int) int {
	count := 0
	for number, n := range p.merged(p.before) {
		if n.Agent && number != except {
			count++
		}
	}
	return count
}

func (p *pass) save(ctx context.Context) error {
	if maps.Equal(p.merged(p.before), p.before) {
		return nil
	}
	latest, err := p.readMemo(ctx)
	if err != nil {
		return err
	}
	commit, err := writeNote(ctx, p.Mirror, p.merged(latest))
	if err != nil {
		return err
	}
	if err = p.Mirror.Swap(ctx, memoRef, p.Mirror.Refs[memoRef], commit); errors.Is(err, errMoved) {
		return nil // another pass has just written its own
	}
	return err
}
