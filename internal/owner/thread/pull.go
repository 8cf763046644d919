package thread

import (
	"fmt"
	"slices"
	"strings"

	"token-optimizer/internal/owner/forge"
	"token-optimizer/internal/owner/review"
	"token-optimizer/internal/owner/sanitize"
	"token-optimizer/internal/owner/settings"
)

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
	case len(h.pending()) > 0:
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
			why += fmt.Sprintf("%s asks for changes:\n\n%s\n\n", request.Author.Login, quote(sanitize.Text(request.Body)))
			handled = append(handled, request.ID)
		}
	}
	why = sanitize.Truncate(strings.TrimSpace(why), maxLongBytes)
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
	site, saw := h.Settings.Team.DevURL, quote(sanitize.Text(a.Text))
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
	replies := slices.DeleteFunc(h.pending(), Post.onlyThanks)
	if len(replies) == 0 {
		return idle("waits for `works`")
	}
	if replies[len(replies)-1].says("works", "worked", "working") {
		return h.done(h.seenAll(s))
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
