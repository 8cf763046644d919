package thread

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"token-optimizer/internal/owner/agent"
	"token-optimizer/internal/owner/forge"
	"token-optimizer/internal/owner/review"
	"token-optimizer/internal/owner/settings"
)

// History is everything that a decision rests on.
type History struct {
	Thread
	Settings settings.Settings
	Self     string // our login
	Machine  string // this machine
	Now      time.Time
	// NoFreeAgent says that as many issues have an agent as may.
	NoFreeAgent bool

	// SessionID and Session describe the state's session, if it exists and can be seen from here.
	SessionID string
	Session   *agent.Status
	// Tip is the commit at which the branch stands, if it exists.
	Tip string
	// Pulls are the pull requests from the branch. They are read where NeedsPulls says so.
	Pulls []forge.Pull
	// These stand in the way of our open pull request.
	Conflict       bool
	FailedChecks   []string
	ChangeRequests []forge.Comment

	Results
}

// Results are what actions have found out since the state was last recorded.
type Results struct {
	Collected   bool           // the builder's work is on the branch
	Empty       bool           // the branch changes nothing
	Tier        review.Tier    // the tier that the branch may have
	HasEvidence bool           // the evidence is ready, and the tests are green
	Verdict     *review.Result // of State.Head
	Published   *forge.Pull
	// Failure is why an action failed, where trying again at once would not help.
	Failure string
}

// NeedsPulls reports whether the next decision depends on the branch's pull requests.
func (s State) NeedsPulls() bool {
	return s.Session == nil && (s.PR != 0 || s.Phase == Built || s.Phase == Passed)
}

// Kind is a thing that the coordinator can do.
type Kind string

// Record writes Next. Launch to Publish add to the History, for the next
// decision. Archive, Close and RunOnDone do their work and write Next.
const (
	Wait      Kind = "wait"
	Record    Kind = "record"
	Launch    Kind = "start the session"
	Stop      Kind = "end the session"
	Collect   Kind = "take the builder's work"
	Gather    Kind = "run prove and the guards"
	Judge     Kind = "judge the reviewer's answer"
	Reopen    Kind = "reopen the issue"
	Publish   Kind = "open the pull request"
	Archive   Kind = "archive the session"
	Close     Kind = "close the issue"
	RunOnDone Kind = "run on_done"
)

// Action is the one next thing.
type Action struct {
	Kind Kind
	Next State
	// Heading and Text make a new comment. Without a Heading, Next and any Text go into our latest.
	Heading, Text string
	// Why says what a Wait is for, or words another action for the log.
	// Idle says that only a change on the forge can end a Wait.
	Why  string
	Idle bool
}

// String says what the action does, as an order.
func (a Action) String() string {
	switch session := a.Next.Session; {
	case a.Heading != "":
		return "post " + a.Heading
	case a.Why != "":
		return a.Why
	case a.Kind != Record:
		return string(a.Kind)
	case session != nil && session.ID == "":
		return "start a " + string(session.Role())
	}
	return "move on to " + string(a.Next.Phase)
}

// Comment is the visible text of the action's comment.
func (a Action) Comment() string { return "## " + a.Heading + "\n\n" + a.Text }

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
	case h.stopRequested() && s.Phase != Unclaimed && !s.Phase.Inactive():
		return h.stopped(h.seenAll(s), "Stopped, as asked.")
	case h.skipReason() != "":
		return idle(h.skipReason())
	case s.Phase == Unclaimed || s.Phase.Inactive():
		return h.whileInactive()
	case s.PR != 0 && (h.Pull().Merged || h.toldMerged()):
		return h.merged()
	case s.PR != 0 && h.Pull().Closed:
		return h.stopped(h.nextAttempt(h.seenAll(s)), "The pull request was closed without a merge.")
	}
	return h.whileActive()
}

func (h History) toldMerged() bool {
	reply := lastWord(h.pending())
	return !reply.Edited && reply.says(saysMerged)
}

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
		s.Closed, s.OnDoneRan, s.Fallback, s.DevRounds = false, false, Unclaimed, 0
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
	status := cmp.Or(h.Session, &agent.Status{})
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
			review.SafeLine(status.URL)+"\n\nGive it there, and I go on by myself. A reply here ends that session.")
		action.Next.Seen = s.Seen // this session has not read the replies that came while it ran
		return action
	case running && session.OwnerNotified: // the wait does not count against its timeout
		session.OwnerNotified, session.Started, s.Phase = false, h.Now, phaseOf(session.Role())
		return record(s)
	case running && (h.skipReason() != "" || late || overCap):
		return Action{Kind: Stop}
	case h.stopRequested():
		return h.stopped(h.seenAll(h.ended()), "Stopped, as asked, and the running session is ended.")
	case h.skipReason() != "": // unlike `devin stop`, a label or a closing holds only while it lasts
		return postComment(h.ended(), "STOPPED", "The running session is ended, since "+h.skipReason()+". I will go on if that changes.")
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

func (h History) seenAll(s State) State {
	for _, p := range h.pending() {
		s.Seen = max(s.Seen, p.ID)
	}
	return s
}

func record(s State) Action  { return Action{Kind: Record, Next: s} }
func idle(why string) Action { return Action{Kind: Wait, Why: why, Idle: true} }
func busy(why string) Action { return Action{Kind: Wait, Why: why} }

// beforePull takes a branch through its review to a pull request.
func (h History) beforePull(s State) Action {
	for _, p := range h.Pulls {
		isForeign := p.Number != s.PR && !strings.EqualFold(p.Author.Login, h.Self)
		if isForeign && (!p.Closed || p.Merged) && !slices.Contains(s.ForeignPulls, p.URL) {
			return h.reportForeignPull(s, p.URL)
		}
	}
	switch {
	case h.Published != nil:
		return h.pullReady(*h.Published)
	case s.Phase == Passed && s.PR == 0 && strings.EqualFold(h.Pull().Author.Login, h.Self):
		return h.pullReady(h.Pull()) // a step that died after opening it must not open another
	case lastWord(h.pending()).ID != 0:
		s.Why, s.Fallback = "Replies came while the last agent worked. Bring the branch in line with them.", s.Phase
		return h.build(s)
	case h.Tip == "":
		return h.failed(s, Ready, "The branch is gone")
	case h.Tip != s.Head:
		s.Phase, s.Head = Built, h.Tip
		return record(s)
	case h.Failure != "":
		return h.failed(s, s.Phase, h.Failure)
	case s.Phase == Passed:
		return h.repair(s, Action{Kind: Publish})
	case s.Review.Commit == s.Head && !s.Review.Verdict.Passed():
		return h.callOwner(s, Ready, "The builder changed nothing after FIX FIRST, and the same commit is not reviewed twice.")
	case s.Review.Commit == s.Head && s.Review.Body == s.Work.Body:
		s.Phase = Passed
		return record(s)
	case h.Verdict != nil:
		return h.afterReviewer(s)
	case !h.HasEvidence:
		return Action{Kind: Gather}
	}
	s.Phase, s.Tier = Reviewing, h.Tier
	return h.start(s, settings.Reviewer)
}

func (h History) whileOpen(s State) Action {
	switch {
	case h.mentioned(), slices.ContainsFunc(h.pending(), s.Unapproved.givenBy):
		s.Why, s.Fallback = "The pull request is open, and the team has asked for more.", Open
		return h.build(s)
	case h.Tip != "" && h.Tip != s.Head:
		s = h.seenAll(s)
		s.Phase, s.Head = Built, h.Tip
		return postComment(s, Working, "The branch has changed since its review, and will be reviewed again. Do not merge yet.")
	}
	return h.repair(s, idle("waits for a merge"))
}

// repair starts a round for whatever stands in the way of a merge. If nothing does, it returns otherwise.
func (h History) repair(s State, otherwise Action) Action {
	why := review.List("Failed checks", h.FailedChecks)
	if h.Conflict {
		why += "The branch conflicts with the base branch, which must be merged into it.\n\n"
	}
	broken, handled := why != "", slices.Clone(s.HandledReviews)
	for _, request := range h.ChangeRequests {
		if h.Settings.Team.Lists(request.Author.Login) && !request.Author.Bot && !slices.Contains(handled, request.ID) {
			why += fmt.Sprintf("%s asks for changes:\n\n%s\n\n", request.Author.Login, agent.Quote(review.SafeText(request.Body)))
			handled = append(handled, request.ID)
		}
	}
	why = review.Truncate(strings.TrimSpace(why), maxLongBytes)
	switch exhausted := s.RepairedCommit == s.Head || len(h.FailedChecks) > 0 && s.CheckRounds >= maxRounds; {
	case why == "":
		return otherwise
	case exhausted && len(handled) == len(s.HandledReviews):
		return h.callOwner(s, Passed, fmt.Sprintf("The builder could not fix #%d. You may still merge it as it is.\n\n%s", s.PR, why))
	}
	s.Why, s.Fallback = "The pull request is open, and cannot be merged as it is. The latest WORKING comment says why.", Open
	action := h.build(s)
	next := action.Next
	if next.Session == nil { // the round is still to come, so nothing counts as handled
		return action
	}
	if len(handled) > len(s.HandledReviews) {
		next.RequestedCommit = s.Head
	}
	if next.HandledReviews = handled; broken {
		next.RepairedCommit, next.CheckRounds = s.Head, s.CheckRounds+min(1, len(h.FailedChecks))
	}
	return postComment(next, Working, changingPull+"\n\n"+why)
}

// merged has an agent try the fix, where there is a site to try it on, before the reporter is asked to.
func (h History) merged() Action {
	s := h.nextAttempt(h.seenAll(h.State))
	s.Phase, s.Why = Merged, fmt.Sprintf("#%d is merged.", h.State.PR)
	if !h.Pull().Merged {
		s.Why = fmt.Sprintf("#%d does not show as merged, but I take your word for it.", h.State.PR)
	}
	return h.tryInDev(s, record(s))
}

// tryInDev returns the action that leads to the tester, if the settings call for one.
func (h History) tryInDev(s State, action Action) Action {
	if h.Settings.Team.DevURL == "" {
		return h.readyToTest(s, "Once it has reached the development site:")
	}
	return action
}

// afterTester acts on what the tester saw.
func (h History) afterTester(s State, a answer) Action {
	site, saw := h.Settings.Team.DevURL, agent.Quote(review.SafeText(a.Text))
	switch a.Outcome {
	case outcomeWorks:
		return h.readyToTest(s, fmt.Sprintf("An agent tried it at %s, and it worked:\n\n%s\n\nYour steps:", site, saw))
	case outcomeBlocked:
		return h.readyToTest(s, fmt.Sprintf("An agent could NOT try it at %s:\n\n%s\n\nOnce it has reached that site:", site, saw))
	}
	news := fmt.Sprintf("%s An agent tried the test steps at %s, and they failed:\n\n%s", s.Why, site, saw)
	s.Phase, s.Failures, s.Fallback = Ready, 0, Testing
	s.Why = "The last fix was merged, and failed its test steps on the development site. See the last comments. This is a new branch."
	if s.DevRounds++; s.DevRounds >= maxRounds {
		return h.callOwner(s, Ready, news+"\n\nThat is the second fix to fail there.")
	}
	return postComment(s, Working, news+"\n\nI am starting a new round.")
}

func (h History) whileTesting(s State) Action {
	reply := lastWord(h.pending())
	justAsked := strings.HasPrefix(h.Latest.Text, "## "+questionHeading)
	switch {
	case len(h.pending()) == 0:
		return idle("waits for `works`")
	case reply.says(saysWorks):
		return h.done(h.seenAll(s))
	case reply.ID == 0, reply.says(mayMeanWorks) && !reply.says(complaint) && !justAsked:
		return postComment(h.seenAll(s), questionHeading, "I cannot tell from that whether to close the issue.\n\n"+h.reporter()+
			", once you have tried the steps, reply with just `works` to close it, or say what is wrong, and I will try again.")
	}
	s.Why, s.Fallback = "The last fix was merged and tried, and the reply was not `works`. This is a new branch.", Testing
	return h.build(s)
}

// Pull returns our pull request from the branch, or another's that the owner has left open for us, or the zero Pull.
func (h History) Pull() forge.Pull {
	for _, p := range h.Pulls {
		inherited := !p.Closed && slices.Contains(h.State.ForeignPulls, p.URL)
		if p.Number == h.State.PR || h.State.PR == 0 && (inherited || strings.EqualFold(p.Author.Login, h.Self)) {
			return p
		}
	}
	return forge.Pull{}
}

// nextAttempt leaves a pull request that is over, and its branch, behind.
func (h History) nextAttempt(s State) State {
	s.Attempt++
	s.PR, s.Head, s.Review, s.Blocked, s.Rounds, s.Fallback = 0, "", Review{}, false, 0, Unclaimed
	s.Accepted, s.Reasons, s.HandledReviews, s.RepairedCommit, s.CheckRounds = nil, nil, nil, "", 0
	return s
}
