package thread

import (
	"slices"
	"strings"

	"token-optimizer/internal/owner/agent"
	"token-optimizer/internal/owner/sanitize"
	"token-optimizer/internal/owner/settings"
)

const (
	maxRounds   = 2 // for one kind of fault, before the owner is called
	maxFailures = 2 // sessions in a row that give nothing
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
	case s.Phase == Done && !s.OnDoneRan:
		s.OnDoneRan = true
		return Action{Kind: RunOnDone, Next: s}
	case s.Session != nil:
		return h.duringSession()
	case s.Phase == Open && h.Issue.Closed && h.Pull().Merged:
		return Action{Kind: Reopen} // a commit's "fixes" closed it before anyone tried the fix
	case h.skipReason() != "":
		return h.skip()
	case s.Phase == Unclaimed || s.Phase.Inactive():
		return h.whileInactive()
	case s.PR != 0 && (h.Pull().Merged || slices.ContainsFunc(h.pending(), saysMerged)):
		return h.merged()
	case s.PR != 0 && h.Pull().Closed:
		return h.stopped(h.nextAttempt(h.seenAll(s)), "The pull request was closed without a merge.")
	}
	return h.whileActive()
}

func saysMerged(p Post) bool { return !p.Edited && p.says("merged") }

func (h History) afterLatest(p Post) bool { return p.ID > h.Latest.ID }

// skipReason returns the reason why we may not work on the issue, if there is one.
func (h History) skipReason() string {
	switch {
	case h.stopRequested():
		return "told to stop"
	case h.Issue.Closed:
		return "the issue is closed"
	case slices.ContainsFunc(h.Issue.Labels, func(l string) bool { return strings.EqualFold(l, SkipLabel) }):
		return "the issue has the label " + SkipLabel
	}
	return ""
}

func (h History) skip() Action {
	if phase := h.State.Phase; h.stopRequested() && phase != Unclaimed && !phase.Inactive() {
		return h.stopped(h.seenAll(h.State), "Stopped, as asked.")
	}
	return idle(h.skipReason())
}

func (h History) whileInactive() Action {
	s := h.State
	isNew := s.Phase == Unclaimed && h.Listed && !h.Issue.Created.Before(h.Settings.Team.Since)
	switch {
	case !isNew && !h.mentioned():
		return idle("waits for @devin")
	case s.Phase == Unclaimed:
		s.Why = "The issue is new to us."
	case s.PR != 0 && h.Pull().Closed:
		s = h.nextAttempt(s)
		fallthrough
	default:
		s.Why, s.Rounds, s.Failures = "You were called back to this issue. Read its latest comments.", 0, 0
		s.Closed, s.OnDoneRan, s.Fallback = false, false, Unclaimed
	}
	return h.build(s)
}

func (h History) whileActive() Action {
	s, replies := h.State, h.pending()
	if action, ok := h.accepted(s); ok && s.Phase != Asked {
		return action
	}
	switch s.Phase {
	case Ready:
		return h.build(s)
	case Asked:
		if len(replies) == 0 {
			return idle("waits for an answer")
		}
		s.Why = "The team has replied to the last question."
		return h.build(s)
	case NeedsOwner:
		return h.afterOwner(s)
	case Built, Passed:
		return h.beforePull(s)
	case Open:
		return h.whileOpen(s)
	case Merged:
		return h.tryInDev(s, h.start(s, settings.Tester))
	case Testing:
		return h.whileTesting(s)
	}
	return idle("is in a phase that this devin-owner does not know")
}

func (h History) duringSession() Action {
	s, session := h.State, *h.State.Session
	s.Session = &session
	var status agent.Status
	if h.Session != nil {
		status = *h.Session
	}
	running, waiting := status.Progress == agent.Running, status.Progress == agent.Waiting
	overCap := status.ACUs > float64(session.Cap)
	late := h.Now.Sub(session.Started) > h.Settings.Agent(session.Role()).Timeout.Duration
	switch elsewhere := session.Machine != "" && session.Machine != h.Machine; {
	case elsewhere && !late:
		return busy("its agent runs on another machine")
	case waiting && (h.skipReason() != "" || session.OwnerNotified && slices.ContainsFunc(h.ownersReplies(), h.afterLatest)):
		return Action{Kind: Stop}
	case waiting && session.OwnerNotified:
		return busy("waits for " + h.Settings.Team.Owner)
	case waiting:
		session.OwnerNotified = true
		action := h.callOwner(s, startedFrom(session.Role()), "The "+string(session.Role())+" waits for a person's approval in Devin: "+
			sanitize.Line(status.URL)+"\n\nGive it there, and I go on by myself. A reply here ends that session.")
		action.Next.Seen = s.Seen // this session has not read the replies that came while it ran
		return action
	case running && session.OwnerNotified: // the wait does not count against its timeout
		session.OwnerNotified, session.Started, s.Phase = false, h.Now, phaseOf(session.Role())
		return record(s)
	case running && (h.skipReason() != "" || late || overCap):
		return Action{Kind: Stop}
	case h.skipReason() != "":
		return h.interrupted()
	case h.Session == nil && h.Failure == "" && !late:
		return Action{Kind: Launch, Why: "start the " + string(session.Role())}
	case running && session.ID == "":
		session.ID = h.SessionID
		return record(s)
	case running:
		return busy("the " + string(session.Role()) + " is at work")
	}
	return h.afterSession(late, overCap)
}

// interrupted ends a session's record. Unlike `devin stop`, a label or a closing holds only while it lasts.
func (h History) interrupted() Action {
	s := h.ended()
	if h.stopRequested() {
		return h.stopped(h.seenAll(s), "Stopped, as asked, and the running session is ended.")
	}
	return postComment(s, "STOPPED", "The running session is ended, since "+h.skipReason()+". I will go on if that changes.")
}

func (h History) seenAll(s State) State {
	for _, p := range h.pending() {
		s.Seen = max(s.Seen, p.ID)
	}
	return s
}

func record(s State) Action  { return Action{Kind: Record, Next: s} }
func idle(why string) Action { return Action{Kind: Wait, Why: why, Idle: true} }
func busy(why string) Action { return Action{Kind: Wait, Why: why} }
