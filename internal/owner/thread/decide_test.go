package thread

import (
	"strings"
	"testing"
	"time"

	"token-optimizer/internal/owner/agent"
	"token-optimizer/internal/owner/forge"
	"token-optimizer/internal/owner/review"
	"token-optimizer/internal/owner/settings"
)

const (
	self  = "owner-bot"
	built = `{"outcome": "built", "title": "Fix", "pr_body": "Fixed.", "test_steps": "Click.", "tier": "small"}`
	asks  = `{"outcome": "question", "questions": [{"text": "Which?", "options": ["This", "That"]}]}`
	clean = `{"findings": []}`
)

// scene is a history in the making.
type scene struct {
	History
	comments []forge.Comment
}

type prop func(*scene)

func comment(by forge.User, body string, edited bool) prop {
	return func(s *scene) {
		s.comments = append(s.comments, forge.Comment{ID: int64(len(s.comments) + 1), Author: by, Body: body, Edited: edited})
	}
}

func by(login, body string) prop { return comment(forge.User{Login: login}, body, false) }
func mira(body string) prop      { return by("mira", body) }
func edited(body string) prop    { return comment(forge.User{Login: "mira"}, body, true) }
func at(s State) prop            { return by(self, WithState("## EARLIER", s)) }
func tip(commit string) prop     { return func(s *scene) { s.Tip = commit } }
func pull(p forge.Pull) prop     { return func(s *scene) { s.Pulls = append(s.Pulls, p) } }
func found(r Results) prop       { return func(s *scene) { s.Results = r } }
func verdict(v review.Verdict) prop {
	return found(Results{Verdict: &review.Result{Verdict: v, Tier: review.Standard}})
}
func status(st agent.Status) prop { return func(s *scene) { s.Session, s.SessionID = &st, "s" } }
func answers(text string) prop {
	return status(agent.Status{Progress: agent.Finished, Answer: []byte(text), ACUs: 2})
}

func (s *scene) decide(props []prop) (Action, error) {
	s.Settings, s.Self, s.Machine = settings.Default(), self, "here"
	s.Settings.Team = settings.Team{Owner: "ana", People: []string{"Mira"}, Since: start().Add(-time.Hour)}
	s.Now, s.Issue = start(), forge.Issue{Number: 7, Author: forge.User{Login: "mira"}, Created: start()}
	for _, p := range props {
		p(s)
	}
	var err error
	s.Thread, err = Read(s.Issue, s.comments, s.Settings.Team, self)
	return Decide(s.History), err
}

func dropIt() *Approval { return &Approval{Reply: "approve 7-1", Text: "drop it"} }

func start() time.Time { return time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC) }

// summary is "wait", the kind of an action, or the heading and the phase that it records.
func summary(a Action) string {
	if a.Kind != Record {
		return string(a.Kind)
	}
	return strings.TrimSpace(a.Heading + " > " + string(a.Next.Phase))
}

func TestDecide(t *testing.T) {
	var (
		old         = func(s *scene) { s.Issue.Created = start().AddDate(-1, 0, 0) }
		strangers   = func(s *scene) { s.Issue.Author.Login = "eve" }
		skipped     = func(s *scene) { s.Issue.Labels = []string{SkipLabel} }
		closed      = func(s *scene) { s.Issue.Closed = true }
		noFreeAgent = func(s *scene) { s.NoFreeAgent = true }
		late        = func(s *scene) { s.Now = start().Add(3 * time.Hour) }
		running     = status(agent.Status{Progress: agent.Running})
		crashed     = status(agent.Status{Progress: agent.Failed})
		collected   = found(Results{Collected: true})
		gathered    = found(Results{HasEvidence: true, Tier: review.Standard})

		builder  = &Session{ID: "s", Cap: 30, Started: start()}
		reviewer = &Session{ID: "s", Cap: 30, Started: start(), Reviewer: true}
		ours     = forge.Pull{Number: 9, Author: forge.User{Login: self}}
		merged   = forge.Pull{Number: 9, Author: ours.Author, Closed: true, Merged: true}
		foreign  = forge.Pull{Number: 8, URL: "u/8", Author: forge.User{Login: "devin"}}

		building  = at(State{Phase: Building, Session: builder})
		reviewing = at(State{Phase: Reviewing, Session: reviewer, Head: "a"})
		isBuilt   = at(State{Phase: Built, Head: "a"})
		passed    = at(State{Phase: Passed, Head: "a"})
		open      = at(State{Phase: Open, Head: "a", PR: 9})
		asked     = at(State{Phase: Asked})
		approving = by(self, WithState("## NEEDS OK", State{Phase: Asked, Unapproved: dropIt()}))
		inTest    = at(State{Phase: Testing, Attempt: 1})

		gap        = Review{Verdict: review.FixFirst, Commit: "a", Blockers: []Blocker{{Key: "g", TestGap: true}}}
		defect     = Review{Verdict: review.FixFirst, Commit: "a", Blockers: []Blocker{{Key: "g", TestGap: true}, {Key: "d"}}}
		overGap    = at(State{Phase: NeedsOwner, Head: "a", Review: gap})
		overDefect = at(State{Phase: NeedsOwner, Head: "a", Review: defect})
		conflict   = func(s *scene) { s.Conflict = true }
		red        = func(s *scene) { s.FailedChecks = []string{"lint"} }
		devSite    = func(s *scene) { s.Settings.Team.DevURL = "https://dev.example" }
		waiting    = status(agent.Status{Progress: agent.Waiting})
		called     = at(State{Phase: NeedsOwner, Session: &Session{ID: "s", Cap: 30, OwnerNotified: true}})
		tester     = &Session{ID: "s", Cap: 30, Started: start(), Tester: true}
		trying     = at(State{Phase: Merged, Session: tester})
		fails      = answers(`{"outcome": "fails", "text": "4.90"}`)

		approved    = func(s State) bool { return len(s.Approved) == 1 && s.Unapproved == nil }
		notApproved = func(s State) bool { return len(s.Approved) == 0 && s.Unapproved != nil }
	)
	capped := func(n int) func(State) bool { return func(s State) bool { return s.Session.Cap == n } }
	requests := func(login string) prop {
		return func(s *scene) { s.ChangeRequests = []forge.Comment{{ID: 5, Author: forge.User{Login: login}}} }
	}
	requested := func(head string) prop { return at(State{Phase: Passed, Head: head, PR: 9, RequestedCommit: "a"}) }
	published := found(Results{Published: &ours})
	type p = []prop
	for _, tt := range []struct {
		rule  string
		given p
		want  string
		holds func(State) bool
	}{
		{"a listed person's new issue is claimed", nil, "WORKING > building", capped(30)},
		{"an old issue is left alone", p{old, mira("any news?")}, "wait", nil},
		{"@devin brings us to an old issue", p{old, mira("@devin please")}, "WORKING > building", nil},
		{"but not if it was edited in", p{old, edited("@devin")}, "wait", nil},
		{"nor if it is quoted", p{old, mira("> @devin\n\nno")}, "wait", nil},
		{"nor does a longer name", p{old, mira("@devin-smith, or me@devin.example")}, "wait", nil},
		{"a stranger's issue starts nothing", p{strangers, by("eve", "@devin")}, "wait", nil},
		{"unless a listed person asks", p{strangers, mira("@devin")}, "WORKING > building", nil},
		{"the label keeps us off", p{skipped, mira("@devin")}, "wait", nil},
		{"so does devin stop, with no comment", p{mira("devin stop")}, "wait", nil},
		{"until a later @devin", p{mira("@devin stop"), mira("@devin")}, "WORKING > building", nil},
		{"a closed issue is not taken up", p{closed}, "wait", nil},
		{"a ninth issue waits its turn", p{noFreeAgent}, "wait", nil},

		{"a recorded session is started", p{building}, string(Launch), nil},
		{"one that is refused counts as a try", p{building, found(Results{Failure: "no such mode"})}, "> ready", nil},
		{"its ID is recorded", p{at(State{Phase: Building, Session: &Session{Cap: 1, Started: start()}}), running}, "> building",
			func(s State) bool { return s.Session.ID == "s" }},
		{"a reply mid-run waits for the end", p{building, running, mira("also")}, "wait", nil},
		{"devin stop ends a session", p{building, running, mira("devin stop")}, string(Stop), nil},
		{"said politely too", p{building, running, mira("@devin please stop")}, string(Stop), nil},
		{"either way round", p{building, running, mira("Please, Devin, stop.")}, string(Stop), nil},
		{"so does the label", p{building, running, skipped}, string(Stop), nil},
		{"so does closing the issue", p{building, running, closed}, string(Stop), nil},
		{"so does its timeout", p{building, running, late}, string(Stop), nil},
		{"a stranger cannot", p{building, running, by("eve", "devin stop")}, "wait", nil},
		{"nor a remark", p{building, running, mira("Devin stopped asking")}, "wait", nil},
		{"a stopped session's answer is dropped", p{building, answers(built), mira("devin stop")}, "STOPPED > stopped", nil},
		{"a label holds only while it lasts", p{building, crashed, skipped}, "STOPPED > ready", nil},
		{"another machine's session is left to it", p{at(State{Session: &Session{Machine: "x", Started: start()}})}, "wait", nil},
		{"until its timeout", p{at(State{Session: &Session{Machine: "x", Started: start()}}), late}, "> ready", nil},
		{"a finished session is archived", p{at(State{Phase: Asked, Ended: builder})}, string(Archive), nil},

		{"a crash gets one more try", p{building, crashed}, "> ready", nil},
		{"so does rubbish", p{building, answers("yes")}, "> ready", nil},
		{"and six questions", p{building, answers(`{"outcome": "question", "questions": [` +
			strings.Repeat(`{"text": "?", "options": ["a", "b"]},`, 5) + `{"text": "?", "options": ["a", "b"]}]}`)}, "> ready", nil},
		{"and a fix that changes nothing", p{building, answers(built), found(Results{Collected: true, Empty: true})}, "> ready", nil},
		{"a second failure goes to the owner", p{at(State{Session: builder, Failures: 1}), crashed}, "NEEDS ana > needs_owner", nil},
		{"so does a session out of budget", p{building, status(agent.Status{Progress: agent.Suspended})}, "NEEDS ana > needs_owner", nil},
		{"and a session's own pull request", p{building, status(agent.Status{Progress: agent.Finished, Pulls: []string{"u/8"}})},
			"NEEDS ana > needs_owner", nil},

		{"a builder's work is taken first", p{building, answers(asks)}, string(Collect), nil},
		{"a question is posted, and its cost booked", p{building, answers(asks), collected}, "QUESTION > asked",
			func(s State) bool { return s.ACUs == 2 && s.Ended != nil }},
		{"unless replies came meanwhile", p{building, answers(asks), collected, mira("that")}, "> ready", nil},
		{"a decision", p{building, collected, answers(`{"outcome": "decision", "text": "?", "options": ["a", "b"], "recommendation": "a"}`)},
			"NEEDS A DECISION > asked", nil},
		{"an approval", p{building, collected, answers(`{"outcome": "approval", "text": "drop it"}`)}, "NEEDS OK > asked", notApproved},
		{"missing access", p{building, collected, answers(`{"outcome": "owner", "text": "no access"}`)}, "NEEDS ana > needs_owner", nil},
		{"a decline ends quietly", p{building, answers(`{"outcome": "decline"}`)}, "> declined", nil},
		{"but not after FIX FIRST", p{at(State{Session: builder, Rounds: 1}), answers(`{"outcome": "decline"}`)},
			"NEEDS ana > needs_owner", nil},
		{"a declined thank-you leaves the test open", p{at(State{Session: builder, Fallback: Testing}), answers(`{"outcome": "decline"}`)},
			"READY TO TEST IN DEV > testing", nil},
		{"a declined issue stays so", p{at(State{Phase: Declined}), mira("hm")}, "wait", nil},
		{"a fix goes on to its review", p{building, answers(built), collected, tip("a")}, "> built",
			func(s State) bool { return s.Head == "a" && s.Tier == review.Small }},

		{"a question waits", p{asked}, "wait", nil},
		{"a reply starts a fresh builder", p{asked, mira("1a, 2b")}, "> building", func(s State) bool { return s.Seen == 2 }},
		{"a stranger's does not", p{asked, by("eve", "1a")}, "wait", nil},
		{"nor a bot's", p{asked, comment(forge.User{Login: "mira", Bot: true}, "1a", false)}, "wait", nil},
		{"nor our own", p{asked, by(self, "1a")}, "wait", nil},
		{"nor an edit", p{edited("1a"), at(State{Phase: Asked, Seen: 1})}, "wait", nil},
		{"a forged marker is no state", p{asked, by("eve", WithState("x", State{Phase: Passed}))}, "wait", nil},
		{"not even a listed person's", p{asked, mira(WithState("", State{Phase: Passed}))}, "wait", nil},
		{"devin stop ends a wait", p{asked, mira("devin stop")}, "STOPPED > stopped", nil},
		{"once", p{at(State{Phase: Stopped}), mira("devin stop")}, "wait", nil},
		{"the exact reply approves", p{approving, mira("approve 7-1")}, "> building", approved},
		{"no other does, and we say so", p{approving, mira("yes, go ahead")}, "WORKING > building", notApproved},
		{"a thank-you leaves it approved", p{approving, mira("approve 7-1"), mira("thanks")}, "> building", approved},
		{"second thoughts do not", p{approving, mira("approve 7-1"), by("ana", "No, wait!")}, "WORKING > building", notApproved},
		{"nor one that holds it", p{approving, mira("do not approve 7-1")}, "WORKING > building", notApproved},
		{"nor one that quotes it", p{approving, mira("> approve 7-1")}, "WORKING > building", notApproved},
		{"nor an edited one", p{approving, edited("approve 7-1")}, "WORKING > building", notApproved},
		{"a later question's answer is no refusal", p{at(State{Phase: Asked, Unapproved: dropIt()}), mira("1a")}, "> building", notApproved},
		{"nor a stranger's", p{approving, by("eve", "approve 7-1")}, "wait", nil},

		{"sessions share the budget", p{at(State{Phase: Ready, ACUs: 11.5})}, "> building", capped(18)},
		{"a small change has less", p{at(State{Phase: Ready, ACUs: 11.5, Tier: review.Small})}, "> building", capped(3)},
		{"a spent budget starts nothing", p{at(State{Phase: Ready, ACUs: 29.5})}, "NEEDS ana > needs_owner", nil},
		{"only the owner gets it going again", p{at(State{Phase: NeedsOwner}), mira("@devin go")}, "wait", nil},
		{"with a fresh budget", p{at(State{Phase: NeedsOwner, ACUs: 30, Rounds: 2}), by("ana", "go")}, "> building", capped(30)},
		{"which @devin does not give", p{at(State{Phase: Stopped, ACUs: 30}), mira("@devin")}, "NEEDS ana > needs_owner", nil},

		{"the evidence comes first", p{isBuilt, tip("a")}, string(Gather), nil},
		{"then a reviewer", p{isBuilt, tip("a"), gathered}, "> reviewing", func(s State) bool { return s.Session.Reviewer }},
		{"red tests need none", p{isBuilt, tip("a"), verdict(review.FixFirst)}, "REVIEW > ready", nil},
		{"its breakages are run", p{reviewing, tip("a"), answers(clean)}, string(Judge), nil},
		{"a malformed answer is no review", p{reviewing, tip("a"), answers("{}")}, "> built", nil},
		{"nor is one of a branch that moved", p{reviewing, tip("b"), answers(clean), verdict(review.Pass)}, "> built", nil},
		{"FIX FIRST is a round", p{reviewing, tip("a"), answers(clean), verdict(review.FixFirst)}, "REVIEW > ready",
			func(s State) bool { return s.Rounds == 1 && s.Blocked }},
		{"the builder gets a second", p{at(State{Phase: Ready, Rounds: 1})}, "> building", nil},
		{"but no third", p{at(State{Phase: Ready, Rounds: 2})}, "NEEDS ana > needs_owner", nil},
		{"gaps pass", p{reviewing, tip("a"), answers(clean), verdict(review.PassWithGaps)}, "REVIEW > passed", nil},

		{"a pass opens the pull request", p{passed, tip("a")}, string(Publish), nil},
		{"not if the branch has moved", p{passed, tip("b")}, "> built", nil},
		{"nor if a reply waits", p{passed, tip("a"), mira("one more thing")}, "> building", nil},
		{"nor twice", p{passed, tip("a"), pull(ours)}, "PR READY FOR REVIEW > pr_open", func(s State) bool { return s.Pulls[0].Clean }},
		{"one that we did not open is flagged", p{passed, tip("a"), pull(foreign)}, "NEEDS ana > needs_owner", nil},
		{"we never merge", p{open, tip("a"), pull(ours), mira("looks good, merge it")}, "wait", nil},
		{"@devin asks for more", p{open, tip("a"), pull(ours), mira("@devin rename it")}, "WORKING > building", nil},
		{"so does a late approval", p{at(State{Phase: Open, PR: 9, Unapproved: dropIt()}), pull(ours), mira("approve 7-1")},
			"WORKING > building", approved},
		{"a later push is reviewed", p{open, tip("b"), pull(ours)}, "WORKING > built", nil},
		{"a merge is seen", p{open, pull(merged)}, "READY TO TEST IN DEV > testing", func(s State) bool { return s.Attempt == 1 }},
		{"or told", p{open, pull(ours), mira("Merged.")}, "READY TO TEST IN DEV > testing", nil},
		{"but not asked about", p{open, pull(ours), mira("Is it merged")}, "wait", nil},
		{"nor taken back", p{open, pull(ours), mira("merged"), mira("Sorry, wrong issue")}, "wait", nil},
		{"a merge that closed the issue reopens it", p{open, pull(merged), closed}, string(Reopen), nil},
		{"a closed pull request stops us", p{open, pull(forge.Pull{Number: 9, Closed: true})}, "STOPPED > stopped", nil},

		{"the same commit is not reviewed twice", p{at(State{Phase: Built, Head: "a", Review: gap}), tip("a")}, "NEEDS ana > needs_owner", nil},
		{"red tests are remembered", p{isBuilt, tip("a"), verdict(review.FixFirst)}, "REVIEW > ready",
			func(s State) bool { return s.Review.RedCommit == "a" }},
		{"and not reported twice", p{at(State{Phase: Built, Head: "a", Review: Review{RedCommit: "a"}}), tip("a"), verdict(review.FixFirst)},
			"NEEDS ana > needs_owner", nil},
		{"nor after a pass", p{at(State{Phase: Built, Head: "a", Review: Review{Verdict: review.Pass, Commit: "a"}}), tip("a")}, "> passed", nil},
		{"the owner accepts a gap", p{overGap, by("ana", "I accept this gap")}, "REVIEW > passed",
			func(s State) bool { return strings.Contains(s.Reasons[0], "I accept this gap") }},
		{"before being called, too", p{at(State{Phase: Ready, Review: gap}), by("ana", "accept: it only tidies")}, "REVIEW > passed", nil},
		{"nobody else can", p{overGap, mira("accept: fine")}, "wait", nil},
		{"nor an edit", p{overGap, comment(forge.User{Login: "ana"}, "accept: fine", true)}, "NEEDS ana > needs_owner", nil},
		{"nor a refusal", p{overGap, by("ana", "I do not accept this")}, "> building", nil},
		{"a thank-you does not undo it", p{overGap, by("ana", "accept: only a label"), by("ana", "Thanks!")}, "REVIEW > passed", nil},
		{"nor start a builder afterwards", p{passed, tip("a"), by("ana", "Thanks, Mira!")}, string(Publish), nil},
		{"but a screenshot does", p{passed, tip("a"), mira("![](/user-attachments/assets/x)")}, "> building", nil},
		{"second thoughts bring a question", p{overGap, by("ana", "accept: a label"), by("ana", "Wait, no")}, "NEEDS ana > needs_owner", nil},
		{"which keeps the way back", p{at(State{Phase: NeedsOwner, Resume: Built, Review: gap}), by("ana", "accept")}, "NEEDS ana > needs_owner",
			func(s State) bool { return s.Resume == Built && s.Seen == 2 }},
		{"findings that the owner has not seen are not accepted", p{by("ana", "accept all: meant"),
			by(self, WithState("## REVIEW", State{Phase: Ready, Review: defect}))}, "NEEDS ana > needs_owner", nil},
		{"accept with no gap to cover is asked about", p{at(State{Phase: NeedsOwner, Review: Review{Blockers: []Blocker{{Key: "d"}}}}),
			by("ana", "accept: meant")}, "NEEDS ana > needs_owner", nil},
		{"a defect outlasts accept", p{overDefect, by("ana", "accept: a label")}, "REVIEW > ready", nil},
		{"but not accept all", p{overDefect, by("ana", "accept all: that is meant")}, "REVIEW > passed", nil},
		{"which must not name the gaps alone", p{overDefect, by("ana", "I accept all these gaps")}, "REVIEW > ready", nil},
		{"red tests outlast both", p{at(State{Phase: NeedsOwner, Review: Review{Verdict: review.FixFirst}}), by("ana", "accept all")}, "> building", nil},
		{"retry needs no builder where none failed", p{at(State{Phase: NeedsOwner, Resume: Passed}), by("ana", "Retry, please")}, "> passed", nil},
		{"a builder that gives up after the owner's reply is not the end", p{at(State{Session: builder, Review: gap}), answers(`{"outcome": "decline"}`)},
			"NEEDS ana > needs_owner", nil},
		{"another's pull request holds us up once", p{at(State{Phase: Passed, Head: "a", ForeignPulls: []string{"u/8"}}), tip("a"), pull(foreign)},
			string(Publish), nil},

		{"sessions are limited where no ACUs are reported", p{at(State{Phase: Ready, Sessions: 16})}, "NEEDS ana > needs_owner", nil},
		{"so is time", p{at(State{Phase: Ready, Seconds: 8 * 3600})}, "NEEDS ana > needs_owner", nil},
		{"the owner renews both", p{at(State{Phase: NeedsOwner, Sessions: 16, Seconds: 8 * 3600}), by("ana", "retry")}, "> building", nil},
		{"a session that waits for approval calls the owner", p{building, waiting}, "NEEDS ana > needs_owner",
			func(s State) bool { return s.Session.OwnerNotified }},
		{"once, and does not time out", p{called, waiting}, "wait", nil},
		{"it goes on when approved", p{called, running}, "> building", nil},
		{"or the owner's reply ends it", p{called, waiting, by("ana", "retry")}, string(Stop), nil},

		{"a conflict starts a round", p{open, tip("a"), pull(ours), conflict}, "WORKING > building", nil},
		{"so does a failed check", p{open, tip("a"), pull(ours), red}, "WORKING > building", func(s State) bool { return s.CheckRounds == 1 }},
		{"once for a commit", p{at(State{Phase: Passed, Head: "a", PR: 9, RepairedCommit: "a"}), tip("a"), pull(ours), red}, "NEEDS ana > needs_owner", nil},
		{"and twice in all", p{at(State{Phase: Open, Head: "a", PR: 9, CheckRounds: 2}), tip("a"), pull(ours), red}, "NEEDS ana > needs_owner", nil},
		{"so does a request for changes", p{open, tip("a"), pull(ours), requests("mira")}, "WORKING > building",
			func(s State) bool { return s.RequestedCommit == "a" }},
		{"one that changed nothing goes to the owner", p{requested("a"), requests("mira"), published}, "NEEDS ana > needs_owner", nil},
		{"unless it was withdrawn", p{requested("a"), published}, "PR READY FOR REVIEW > pr_open", nil},
		{"a new commit answers it", p{requested("b"), requests("mira"), published}, "PR READY FOR REVIEW > pr_open", nil},
		{"once", p{at(State{Phase: Open, Head: "a", PR: 9, HandledReviews: []int64{5}}), tip("a"), pull(ours), requests("mira")}, "wait", nil},
		{"but not a stranger's", p{open, tip("a"), pull(ours), requests("eve")}, "wait", nil},

		{"with a site, a merge goes to the tester", p{open, pull(merged), devSite}, "> merged", nil},
		{"then to the reporter", p{trying, answers(`{"outcome": "works", "text": "0.00"}`)}, "READY TO TEST IN DEV > testing", nil},
		{"or back to a builder", p{trying, fails}, "WORKING > ready", nil},
		{"but only once", p{at(State{Session: tester, DevRounds: 1}), fails}, "NEEDS ana > needs_owner", nil},
		{"the owner can overrule the tester", p{at(State{Phase: NeedsOwner, DevRounds: 2}), by("ana", "works")}, "DONE > done", nil},
		{"but no other call ends so", p{overGap, by("ana", "works")}, "> building", nil},
		{"a broken tester holds nobody up", p{at(State{Session: tester, Failures: 1}), crashed}, "READY TO TEST IN DEV > testing", nil},

		{"a thank-you does not undo works", p{inTest, mira("works"), mira("Thanks!")}, "DONE > done", nil},
		{"works is done", p{inTest, mira("Works!\r\n\r\nOn Monday, the bot wrote:\r\n> reply")}, "DONE > done", nil},
		{"anything else is a new round", p{inTest, mira("works, but the total is wrong")}, "> building", nil},
		{"a doubt is asked about once", p{by(self, WithState("## QUESTION", State{Phase: Testing})), mira("The cart works. The total is wrong.")},
			"> building", nil},
		{"the last word counts", p{inTest, mira("works"), mira("no, wait")}, "> building", nil},
		{"a stranger's word does not", p{inTest, by("eve", "works")}, "wait", nil},
		{"done closes", p{at(State{Phase: Done})}, string(Close), nil},
		{"if nobody has yet", p{at(State{Phase: Done}), closed}, "> done", func(s State) bool { return s.Closed }},
		{"and tells on_done", p{at(State{Phase: Done, Closed: true}), closed}, string(RunOnDone), nil},
		{"once, even if the issue is reopened", p{at(State{Phase: Done, Closed: true, OnDoneRan: true})}, "wait", nil},
	} {
		got, err := new(scene).decide(tt.given)
		if err != nil || summary(got) != tt.want || tt.holds != nil && !tt.holds(got.Next) {
			t.Errorf("%s: got %q (%v), want %q; next state %+v", tt.rule, summary(got), err, tt.want, got.Next)
		}
	}
}
