package thread

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"token-optimizer/internal/owner/agent"
	"token-optimizer/internal/owner/review"
	"token-optimizer/internal/owner/settings"
	"token-optimizer/internal/secret"
)

// phaseOf is the phase while a role's session runs.
func phaseOf(role settings.Role) Phase {
	return map[settings.Role]Phase{settings.Builder: Building, settings.Reviewer: Reviewing, settings.Tester: Merged}[role]
}

// startedFrom is the phase that leads to a role's session.
func startedFrom(role settings.Role) Phase {
	return map[settings.Role]Phase{settings.Builder: Ready, settings.Reviewer: Built, settings.Tester: Merged}[role]
}

// Budget returns the ACUs that the issue may use in all. Until a change is known to be small, it is standard.
func (s State) Budget(b settings.Budget) float64 {
	if s.Tier == review.Small {
		return s.ACUsAtReset + float64(b.Small)
	}
	return s.ACUsAtReset + float64(b.Standard)
}

// build starts a fresh builder, which is given every reply so far.
func (h History) build(s State) Action {
	if p := lastWord(h.pending()); s.Unapproved.givenBy(p) {
		s.Approved = append(slices.Clone(s.Approved), p.By+" approved: "+s.Unapproved.Text)
		s.Unapproved = nil
	}
	if s.Rounds >= maxRounds {
		return h.callOwner(s, Ready, "Two rounds of review have ended in FIX FIRST. The findings are above.")
	}
	s = h.seenAll(s)
	action := h.start(s, settings.Builder)
	switch was := h.State.Phase; {
	case action.Next.Session == nil:
	case was == Open:
		return postComment(action.Next, Working, changingPull)
	case was == Unclaimed, was.Inactive():
		return h.pickedUp(action.Next)
	case s.Unapproved != nil && strings.HasPrefix(h.Latest.Text, "## "+needsOK):
		return postComment(action.Next, Working, "The last reply does not approve the step, so I am going on without it. "+
			"To approve it, reply with exactly `"+s.Unapproved.Reply+"`.")
	}
	return action
}

// start records a session, capped at what is left of the budget.
func (h History) start(s State, role settings.Role) Action {
	budget := h.Settings.Budget
	left := int(s.Budget(budget) - s.ACUs)
	if left < 1 || s.Sessions-s.SessionsAtReset >= budget.Sessions || s.Seconds-s.SecondsAtReset >= int(budget.Time.Seconds()) {
		return h.budgetSpent(s, role, "The budget is spent")
	}
	if h.NoFreeAgent {
		return busy("waits for a free agent")
	}
	s.Sessions++
	issue := sha256.Sum256(fmt.Append(nil, h.Settings.Forge.Repository, h.Issue.Created.UnixNano()))
	tag := fmt.Sprintf("issue-%d-%s-%d-%x", h.Issue.Number, role, s.Sessions, issue[:4])
	s.Phase, s.Session = phaseOf(role), &Session{
		Reviewer: role == settings.Reviewer, Tester: role == settings.Tester, Tag: tag, Cap: left, Started: h.Now, From: h.Tip,
	}
	if h.Settings.Agent(role).Command != "" {
		s.Session.Machine = h.Machine
	}
	return record(s)
}

// ended books a session's cost, and returns to the phase from which it would be started again.
func (h History) ended() State {
	s, session := h.State, *h.State.Session
	s.Session, s.Phase = nil, startedFrom(session.Role())
	if h.Session != nil {
		session.ID = h.SessionID
		s.Ended, s.ACUs = &session, s.ACUs+h.Session.ACUs
		s.Seconds += int(min(h.Now.Sub(session.Started), h.Settings.Agent(session.Role()).Timeout.Duration).Seconds())
	}
	return s
}

func (h History) afterSession(late, overCap bool) Action {
	s, role := h.ended(), h.State.Session.Role()
	reviewer := role == settings.Reviewer
	fail := func(why string) Action { return h.failed(s, s.Phase, "The "+string(role)+" failed: "+why) }
	if h.Session == nil {
		return fail(cmp.Or(h.Failure, "it did not start, or its machine is gone"))
	}
	for _, url := range h.Session.Pulls {
		isOurs := slices.ContainsFunc(s.Pulls, func(p Pull) bool { return strings.HasSuffix(url, fmt.Sprint("/", p.Number)) })
		if !isOurs && !slices.Contains(s.ForeignPulls, url) {
			return h.reportForeignPull(s, url)
		}
	}
	switch finished := h.Session.Progress == agent.Finished; {
	case h.Session.Progress == agent.Suspended:
		return h.budgetSpent(s, role, "Devin has suspended the "+string(role)+" for a limit or a bill: "+review.SafeLine(h.Session.Detail))
	case overCap && !finished:
		return h.budgetSpent(s, role, "The budget is spent")
	case h.State.Session.OwnerNotified && !finished: // the owner's reply is still to be acted on
		s.Phase = NeedsOwner
		return record(s)
	case late && !finished:
		return fail(fmt.Sprintf("it gave no answer within %s", h.Settings.Agent(role).Timeout))
	case !finished:
		return fail(h.Session.Detail)
	case h.Failure != "":
		return fail(h.Failure)
	case reviewer && h.Tip != s.Head:
		return h.failed(s, Built, "The branch moved during its review")
	case reviewer && h.Verdict != nil:
		return h.afterReviewer(s)
	case reviewer:
		if _, err := review.ParseAnswer(h.Session.Answer); err != nil {
			return fail(err.Error())
		}
		return Action{Kind: Judge}
	}
	a, err := parseAnswer(h.Session.Answer, role == settings.Tester)
	switch {
	case err != nil:
		return fail(err.Error())
	case role == settings.Tester:
		return h.afterTester(s, a)
	case a.Outcome != outcomeDecline && !h.Collected:
		return Action{Kind: Collect}
	case a.Outcome == outcomeBuilt && h.Empty:
		return fail("it said `built`, but " + h.Branch() + " changes nothing")
	}
	return h.afterBuilder(s, a)
}

// failed tries once more from the phase given, and then calls the owner.
func (h History) failed(s State, again Phase, why string) Action {
	why = review.Truncate(review.SafeLine(why), maxShortBytes)
	switch s.Failures++; {
	case s.Failures >= maxFailures && again == Merged: // the reporter can still try it
		return h.afterTester(s, answer{Outcome: outcomeBlocked, question: question{Text: why}})
	case s.Failures >= maxFailures:
		return h.callOwner(s, again, "Two tries in a row have failed.\n\n"+why+".")
	}
	if s.Phase = again; again == Ready {
		s.Why += " This is the second try. " + why + "."
	}
	return Action{Kind: Record, Next: s, Why: "try again: " + why}
}

func (h History) afterBuilder(s State, a answer) Action {
	s.Failures, s.Handover = 0, cmp.Or(a.Handover, s.Handover)
	fallback := s.Fallback
	s.Fallback = Unclaimed
	switch {
	case a.Outcome == outcomeBuilt:
		s.Phase, s.Work, s.Head, s.Tier = Built, a.Work, h.Tip, review.Standard
		if a.Tier == review.Small {
			s.Tier = review.Small
		}
		return record(s)
	case a.Outcome == outcomeOwner:
		return h.callOwner(s, Ready, review.SafeText(a.Text))
	case len(h.pending()) > 0: // they may hold the answer
		s.Why = "Replies came while the last builder worked. It ended with `" + a.Outcome + "`, which was not posted."
		s.Fallback = fallback
		return record(s)
	case a.Outcome != outcomeDecline:
		return h.ask(s, a)
	case fallback == Testing, fallback == Merged: // only the reporter can say that it is done
		s.Phase = Testing
		return postComment(s, readyToTest, "I have looked again, and found nothing to change.\n\n"+review.SafeText(s.Work.Steps)+"\n\n"+h.askIfItWorks())
	case fallback != Unclaimed:
		s.Phase = fallback
		if fallback == Open {
			s.Phase = Passed // to say that it is ready after all
		}
	case s.Rounds > 0, s.Review.Verdict == review.FixFirst:
		return h.callOwner(s, Ready, "The builder gave up after a review that said FIX FIRST.")
	case s.PR != 0:
		s.Phase = Passed
	default:
		s.Phase = Declined
		return Action{Kind: Record, Next: s, Why: "leave it: the builder declined",
			Text: "**Later:** I found nothing to build here. If there is, write `@devin` and what you want."}
	}
	return record(s)
}

func (h History) afterReviewer(s State) Action {
	r := *h.Verdict
	s.Failures, s.Tier = 0, r.Tier
	s.Review = Review{Verdict: r.Verdict, Notes: review.Truncate(r.Markdown(), maxLongBytes), Body: r.Strike(s.Work.Body)}
	if h.State.Session != nil {
		s.Review.Commit, s.Review.Blockers = s.Head, s.blockers(r)
		if r.Verdict == review.FixFirst && len(s.Accepted) > 0 && len(s.Review.Blockers) == 0 {
			s.Review.Verdict = review.PassWithGaps
		}
	} else if s.Review.RedCommit = s.Head; h.State.Review.RedCommit == s.Head {
		return h.callOwner(s, Ready, "The builder changed nothing after FIX FIRST, and the tests still fail.")
	}
	if s.Review.Verdict.Passed() {
		s.Phase, s.Rounds = Passed, 0
	} else {
		s.Phase, s.Rounds, s.Blocked = Ready, s.Rounds+1, true
		s.Why = "The review said FIX FIRST. Its findings are in the last REVIEW comment."
	}
	return postReview(s)
}

// A builder's outcomes, and then a tester's.
const (
	outcomeBuilt    = "built"
	outcomeQuestion = "question"
	outcomeDecision = "decision"
	outcomeApproval = "approval"
	outcomeOwner    = "owner"
	outcomeDecline  = "decline"
	outcomeWorks    = "works"
	outcomeFails    = "fails"
	outcomeBlocked  = "blocked"
)

const (
	maxQuestions = 5
	maxOptions   = 26 // one for each letter
	// A comment has room for 65,536 characters, and these texts share it.
	maxLongBytes  = 10_000
	maxShortBytes = 3_000
	maxTitleBytes = 200
)

type question struct {
	Text    string   `json:"text"`
	Options []string `json:"options"`
}

func (q question) malformed() bool {
	return blank(q.Text) || len(q.Options) < 2 || len(q.Options) > maxOptions
}

// answer is what a builder or a tester hands in.
type answer struct {
	Outcome  string      `json:"outcome"`
	Handover string      `json:"handover"`
	Tier     review.Tier `json:"tier"`
	Work
	Questions []question `json:"questions"`
	question
	Recommendation string `json:"recommendation"`
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }

func parseAnswer(data []byte, tester bool) (answer, error) {
	var a answer
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &a); err != nil {
		return answer{}, fmt.Errorf("its answer is not the JSON asked for: %w", err)
	}
	if fault := a.fault(tester); fault != "" {
		return answer{}, errors.New("its answer " + fault)
	}
	keep := func(text string, limit int) string { return review.Truncate(secret.Mask(text), limit) }
	a.Title, a.Body, a.Steps = keep(a.Title, maxTitleBytes), keep(a.Body, maxLongBytes), keep(a.Steps, maxShortBytes)
	a.MergeOrder, a.Text = keep(a.MergeOrder, maxShortBytes), keep(a.Text, maxShortBytes)
	a.Unverified = strings.FieldsFunc(keep(strings.Join(a.Unverified, "\x00"), maxShortBytes), func(r rune) bool { return r == 0 })
	if a.Handover = secret.Mask(a.Handover); len(a.Handover) > maxLongBytes { // its end is what the next builder needs
		a.Handover = "[…] " + strings.ToValidUTF8(a.Handover[len(a.Handover)-maxLongBytes:], "")
	}
	return a, nil
}

// fault says what is wrong with the answer, if anything is.
func (a answer) fault(tester bool) string {
	is := func(outcomes ...string) bool { return slices.Contains(outcomes, a.Outcome) }
	switch n := len(a.Questions); {
	case tester && (blank(a.Text) || !is(outcomeWorks, outcomeFails, outcomeBlocked)):
		return "needs a text, and the outcome works, fails or blocked"
	case is(outcomeBuilt) && slices.ContainsFunc([]string{a.Title, a.Body, a.Steps}, blank):
		return "needs a title, a pr_body and test_steps"
	case is(outcomeQuestion) && (n == 0 || n > maxQuestions || slices.ContainsFunc(a.Questions, question.malformed)):
		return "needs one to five questions, each with a text and at least two options"
	case is(outcomeDecision) && (a.malformed() || blank(a.Recommendation)):
		return "needs a text, at least two options and a recommendation"
	case is(outcomeApproval, outcomeOwner) && blank(a.Text):
		return "needs a text"
	case !tester && !is(outcomeBuilt, outcomeQuestion, outcomeDecision, outcomeApproval, outcomeOwner, outcomeDecline):
		return fmt.Sprintf("has the unknown outcome %q", review.Truncate(a.Outcome, maxTitleBytes))
	}
	return ""
}
