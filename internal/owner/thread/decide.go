package thread

import (
	"slices"
	"strings"

	"token-optimizer/internal/owner/agent"
	"token-optimizer/internal/owner/forge"
)

const (
	mostRounds   = 2 // of FIX FIRST in a row
	mostFailures = 2 // sessions in a row that give nothing
)

// Decide returns the one next thing to do for an issue. It never merges.
func Decide(h History) Action {
	s := h.State
	switch {
	case s.Ended != nil:
		s.Ended = nil
		return Action{Kind: Archive, Next: s}
	case s.Phase == Done && !s.Closed:
		if s.Closed = true; h.Issue.Closed {
			return record(s)
		}
		return Action{Kind: Close, Next: s}
	case s.Phase == Done && !s.Told:
		s.Told = true
		return Action{Kind: Tell, Next: s}
	case s.Session != nil:
		return h.duringSession()
	case s.Phase == Open && h.Issue.Closed && h.pull().Merged:
		return Action{Kind: Reopen} // a commit's "fixes" closed it before anyone tried the fix
	case h.keptOff() != "":
		return h.stayOff()
	case s.Phase == Unclaimed || s.Phase.AtRest():
		return h.atRest()
	case s.PR != 0 && (h.pull().Merged || h.saidMerged()):
		return h.readyToTest(h.nextAttempt(h.seenAll(s)))
	case s.PR != 0 && h.pull().Closed:
		return h.stopped(h.nextAttempt(h.seenAll(s)), "The pull request was closed without a merge.")
	}
	return h.underWay()
}

// keptOff returns the reason why we may not work on the issue, if there is one.
func (h History) keptOff() string {
	switch {
	case h.halted():
		return "told to stop"
	case h.Issue.Closed:
		return "the issue is closed"
	case slices.ContainsFunc(h.Issue.Labels, func(l string) bool { return strings.EqualFold(l, SkipLabel) }):
		return "the issue has the label " + SkipLabel
	}
	return ""
}

func (h History) stayOff() Action {
	if phase := h.State.Phase; h.halted() && phase != Unclaimed && !phase.AtRest() {
		return h.stopped(h.seenAll(h.State), "Stopped, as asked.")
	}
	return idle(h.keptOff())
}

func (h History) atRest() Action {
	s := h.State
	isNew := s.Phase == Unclaimed && h.Listed && !h.Issue.Created.Before(h.Settings.Team.Since)
	switch {
	case !isNew && !h.summoned():
		return idle("waits for @devin")
	case s.Phase == Unclaimed:
		s.Why = "The issue is new to us."
	case s.PR != 0 && h.pull().Closed:
		s = h.nextAttempt(s)
		fallthrough
	default:
		s.Why, s.Rounds, s.Failures = "You were called back to this issue. Read its latest comments.", 0, 0
		s.Closed, s.Told, s.Fallback = false, false, Unclaimed
	}
	return h.build(s)
}

func (h History) underWay() Action {
	s, replies := h.State, h.pending()
	switch s.Phase {
	case Ready:
		return h.build(s)
	case Asked:
		if len(replies) == 0 {
			return idle("waits for an answer")
		}
		s.Why = "The team has replied to the last question."
		return h.build(s)
	case Stuck:
		return h.afterOwner()
	case Built, Passed:
		return h.beforePull()
	case Open:
		return h.whileOpen()
	case Testing:
		if len(replies) == 0 {
			return idle("waits for `works`")
		}
		if replies[len(replies)-1].is("works") {
			return h.done(h.seenAll(s))
		}
		s.Why, s.Fallback = "The last fix was merged and tried, and the reply was not `works`. This is a new branch.", Testing
		return h.build(s)
	}
	return idle("is in a phase that this devin-owner does not know")
}

// afterOwner lets only the owner's reply go on, with a fresh count of rounds and a fresh budget.
func (h History) afterOwner() Action {
	s := h.State
	if !slices.ContainsFunc(h.pending(), func(p Post) bool { return strings.EqualFold(p.By, h.Settings.Team.Owner) }) {
		return idle("waits for " + h.Settings.Team.Owner)
	}
	s.Rounds, s.Failures, s.Settled = 0, 0, s.ACUs
	s.Why = "The work was stuck, and the owner has replied."
	return h.build(s)
}

// beforePull takes a branch through its review to a pull request.
func (h History) beforePull() Action {
	s := h.State
	if url := h.foreignPull(); url != "" {
		return h.flag(s, url)
	}
	if h.Published != nil {
		return h.pullReady(*h.Published)
	}
	// A step that died after opening it must not open another.
	if own := h.pull(); s.Phase == Passed && s.PR == 0 && own.Number != 0 {
		return h.pullReady(own)
	}
	switch {
	case len(h.pending()) > 0:
		s.Why, s.Fallback = "Replies came while the last agent worked. Bring the branch in line with them.", s.Phase
		return h.build(s)
	case h.Tip == "":
		return h.failed(s, Ready, "The branch is gone")
	case h.Tip != s.Head:
		s.Phase, s.Head = Built, h.Tip
		return record(s)
	case h.Trouble != "":
		return h.failed(s, s.Phase, h.Trouble)
	case s.Phase == Passed:
		return Action{Kind: Publish}
	case h.Verdict != nil:
		return h.reviewed(s)
	case !h.Gathered:
		return Action{Kind: Gather}
	}
	s.Phase, s.Tier = Reviewing, h.Tier
	return h.start(s, true)
}

func (h History) whileOpen() Action {
	s := h.State
	switch {
	case h.summoned(), slices.ContainsFunc(h.pending(), s.Asking.givenBy):
		s.Why, s.Fallback = "The pull request is open, and the team has asked for more.", Open
		return h.build(s)
	case h.Tip != "" && h.Tip != s.Head:
		s = h.seenAll(s)
		s.Phase, s.Head = Built, h.Tip
		return say(s, Working, "The branch has changed since its review, and will be reviewed again. Do not merge yet.")
	}
	return idle("waits for a merge")
}

func (h History) duringSession() Action {
	s, session := h.State, *h.State.Session
	running := h.Session != nil && h.Session.Progress == agent.Running
	overCap := h.Session != nil && h.Session.ACUs > float64(session.Cap)
	late := h.Now.Sub(session.Started) > h.Settings.Agent(session.Reviewer).Timeout.Duration
	spent := late || overCap
	switch elsewhere := session.Place != "" && session.Place != h.Place; {
	case elsewhere && !late:
		return busy("its agent runs on another machine")
	case running && (h.keptOff() != "" || spent):
		return Action{Kind: Stop}
	case h.keptOff() != "":
		return h.interrupted()
	case h.Session == nil && h.Trouble != "":
		return h.afterSession(late, overCap)
	case h.Session == nil && !late:
		return Action{Kind: Launch, Why: "start the " + role(session.Reviewer)}
	case running && session.ID == "":
		session.ID = h.SessionID
		s.Session = &session
		return record(s)
	case running:
		return busy("the " + role(session.Reviewer) + " is at work")
	}
	return h.afterSession(late, overCap)
}

// interrupted ends a session's record. Unlike `devin stop`, a label or a closing holds only while it lasts.
func (h History) interrupted() Action {
	s := h.ended()
	if h.halted() {
		return h.stopped(h.seenAll(s), "Stopped, as asked, and the running session is ended.")
	}
	return say(s, "STOPPED", "The running session is ended, since "+h.keptOff()+". I will go on if that changes.")
}

// pull returns our pull request from the branch, or the zero Pull.
func (h History) pull() forge.Pull {
	for _, p := range h.Pulls {
		if p.Number == h.State.PR || h.State.PR == 0 && strings.EqualFold(p.Author.Login, h.Self) {
			return p
		}
	}
	return forge.Pull{}
}

// foreignPull returns the address of a pull request from our branch that the owner must hear of.
func (h History) foreignPull() string {
	for _, p := range h.Pulls {
		mergedUnseen := p.Merged && !slices.Contains(h.State.Flagged, p.URL)
		if !strings.EqualFold(p.Author.Login, h.Self) && (!p.Closed || mergedUnseen) {
			return p.URL
		}
	}
	return ""
}

func (h History) saidMerged() bool {
	return slices.ContainsFunc(h.pending(), func(p Post) bool { return !p.Edited && p.is("merged") })
}

func (h History) seenAll(s State) State {
	for _, p := range h.pending() {
		s.Seen = max(s.Seen, p.ID)
	}
	return s
}

// nextAttempt leaves a pull request that is over, and its branch, behind.
func (h History) nextAttempt(s State) State {
	s.Attempt++
	s.PR, s.Head, s.Review, s.Blocked, s.Rounds, s.Fallback = 0, "", Review{}, false, 0, Unclaimed
	return s
}

func record(s State) Action  { return Action{Kind: Record, Next: s} }
func idle(why string) Action { return Action{Kind: Wait, Why: why, Idle: true} }
func busy(why string) Action { return Action{Kind: Wait, Why: why} }
