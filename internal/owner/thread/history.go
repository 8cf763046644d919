package thread

import (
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
	hasWork := s.PR != 0 || s.Phase == Built || s.Phase == Passed
	return s.Session == nil && hasWork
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
