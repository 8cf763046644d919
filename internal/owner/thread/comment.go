package thread

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"token-optimizer/internal/owner/forge"
	"token-optimizer/internal/owner/prove"
	"token-optimizer/internal/owner/review"
	"token-optimizer/internal/owner/settings"
)

// Working heads a comment that only says that work has begun.
const Working = "WORKING"

const (
	maxOptionBytes  = 400
	questionHeading = "QUESTION"
	reviewHeading   = "REVIEW"
	needsOK         = "NEEDS OK"
	readyToTest     = "READY TO TEST IN DEV"
	changingPull    = "I am changing the pull request. Please do not merge until it is ready again."
)

func postComment(s State, heading, text string) Action {
	return Action{Kind: Record, Next: s, Heading: heading, Text: strings.TrimSpace(text)}
}

// reporter returns the mention of whoever answers questions and tries the fix.
func (h History) reporter() string {
	if h.Listed {
		return "@" + h.Issue.Author.Login
	}
	return "@" + h.Settings.Team.Owner
}

func (h History) pickedUp(s State) Action {
	text := "I have picked this up, and will write here when I have a question or a fix. Reply `devin stop` if you want me to stop."
	if !h.Listed {
		text += "\n\nIt was filed from outside the team, so I read only the team's comments, and not the issue itself."
	}
	return postComment(s, Working, text)
}

func options(list []string, indent string) string {
	var b strings.Builder
	for i, option := range list {
		fmt.Fprintf(&b, "%s- %c) %s\n", indent, 'a'+i, review.Truncate(review.SafeLine(option), maxOptionBytes))
	}
	return review.Truncate(b.String(), maxShortBytes)
}

func (h History) ask(s State, a answer) Action {
	s.Phase = Asked
	switch a.Outcome {
	case outcomeDecision:
		return postComment(s, "NEEDS A DECISION", fmt.Sprintf(
			"%s\n\n%s\n**Recommended:** %s\n\n%s, reply with a letter, or in your own words.",
			review.SafeText(a.Text), options(a.Options, ""), review.Truncate(review.SafeLine(a.Recommendation), maxShortBytes), h.reporter()))
	case outcomeApproval:
		s.Unapproved = &Approval{Reply: fmt.Sprintf("approve %d-%d", h.Issue.Number, s.Sessions), Text: a.Text}
		return postComment(s, needsOK, fmt.Sprintf(
			"%s\n\n%s, to approve this, reply here with exactly `%s`. No other reply approves it.",
			review.SafeText(a.Text), h.reporter(), s.Unapproved.Reply))
	}
	var text strings.Builder
	var example []string
	for i, q := range a.Questions {
		fmt.Fprintf(&text, "%d. %s\n%s", i+1, review.Truncate(review.SafeLine(q.Text), maxOptionBytes), options(q.Options, "   "))
		example = append(example, fmt.Sprintf("%d%c", i+1, 'a'+i%2))
	}
	return postComment(s, questionHeading, fmt.Sprintf("%s\n%s, reply like `%s`, or in your own words.",
		&text, h.reporter(), strings.Join(example, ", ")))
}

func (h History) budgetSpent(s State, role settings.Role, why string) Action {
	b := h.Settings.Budget
	cost := fmt.Sprintf("%.1f of its %.0f ACUs", s.ACUs, s.Budget(b))
	if s.ACUs == 0 {
		cost = "an unknown number of ACUs"
	}
	return h.callOwner(s, startedFrom(role), fmt.Sprintf("%s. This issue has used %s, %d of its %d sessions, and %s of its %s.",
		why, cost, s.Sessions-s.SessionsAtReset, b.Sessions, time.Duration(s.Seconds-s.SecondsAtReset)*time.Second, b.Time))
}

func postReview(s State) Action {
	return postComment(s, reviewHeading, fmt.Sprintf("**%s** for commit %.10s, as a %s change.\n\n%s", s.Review.Verdict, s.Head, s.Tier, s.notes()))
}

// notes are the last review's, under what the owner has accepted.
func (s State) notes() string {
	return review.List("Accepted by the owner", s.Reasons) + s.Review.Notes
}

func (h History) reportForeignPull(s State, url string) Action {
	s.ForeignPulls = append(slices.Clone(s.ForeignPulls), url)
	return h.callOwner(s, s.Phase, review.SafeLine(url)+" is a pull request for this issue that I did not open. "+
		"It has not been through the review. Please close it. If it is from my branch and you leave it open, I take it over after the review.")
}

func (h History) stopped(s State, why string) Action {
	s.Phase = Stopped
	return postComment(s, "STOPPED", why+" Write `@devin` to start me again.")
}

// Draft is the pull request for a branch that has passed. It does not close the issue: `works` does.
func (t Thread) Draft() forge.Draft {
	s := t.State
	body := fmt.Sprintf("For #%d.\n\n%s\n\n## Review: %s\n\nOf commit %s, by an agent that did not write it.\n\n%s\n\n%s",
		t.Issue.Number, review.SafeText(s.Review.Body), s.Review.Verdict, s.Head, s.notes(), s.caveats())
	return forge.Draft{Title: review.SafeLine(s.Work.Title), Body: strings.TrimSpace(body), Head: t.Branch()}
}

// caveats are what the person who merges must know, beside the review.
func (s State) caveats() string {
	var refused []string
	if s.Unapproved != nil {
		refused = append(refused, s.Unapproved.Text)
	}
	return review.List("Not approved, so check that the change does not do this", refused) +
		review.List("Not verified by the builder", s.Work.Unverified) +
		"**Merge order:** " + cmp.Or(review.SafeLine(s.Work.MergeOrder), "nothing else needs merging first.")
}

func (h History) pullReady(pull forge.Pull) Action {
	s := h.State
	s.Phase, s.PR, s.Failures, s.RepairedCommit = Open, pull.Number, 0, ""
	s.Pulls = slices.DeleteFunc(slices.Clone(s.Pulls), func(p Pull) bool { return p.Number == pull.Number })
	s.Pulls = append(s.Pulls, Pull{Number: pull.Number, Clean: !s.Blocked})
	if s.RequestedCommit == s.Head && len(h.ChangeRequests) > 0 {
		return h.callOwner(s, Ready, fmt.Sprintf("Changes were requested on #%d, and the builder changed no code. You may still merge it as it is.", s.PR))
	}
	unchanged := ""
	if s.AnnouncedCommit = s.Head; h.State.PR != 0 && h.State.AnnouncedCommit == s.Head {
		unchanged = " **It is the same commit as before: no code has changed.**"
	}
	return postComment(s, "PR READY FOR REVIEW", fmt.Sprintf("%s: %s\n\nCommit %.10s has the verdict %s.%s\n\n%s\n\n%s\n\n"+
		"A person merges it. To have it changed first, request changes on it, or reply here with `@devin` and what you want.",
		pull.URL, review.SafeLine(s.Work.Title), s.Head, s.Review.Verdict, unchanged, s.notes(), s.caveats()))
}

// readyToTest expects the news of the merge in s.Why.
func (h History) readyToTest(s State, lead string) Action {
	s.Phase, s.Failures, s.DevRounds = Testing, 0, 0
	return postComment(s, readyToTest, fmt.Sprintf("%s %s\n\n%s\n\n%s", s.Why, lead, review.SafeText(s.Work.Steps), h.askIfItWorks()))
}

func (h History) askIfItWorks() string {
	return h.reporter() + ", if it works, reply `works`. If not, say what you saw, and I will try again."
}

func (h History) done(s State) Action {
	s.Phase = Done
	var pulls []string
	for _, p := range s.Pulls {
		pulls = append(pulls, fmt.Sprint("#", p.Number))
	}
	return postComment(s, "DONE", fmt.Sprintf("%s (%s).", review.SafeLine(s.Work.Title), strings.Join(pulls, ", ")))
}

// callOwner says why the work is stuck, and which replies get it moving. `retry` leads back to the phase given.
func (h History) callOwner(s State, resume Phase, why string) Action {
	s = h.seenAll(s)
	s.Phase, s.Resume = NeedsOwner, resume
	replies := ""
	if blockers := s.Review.Blockers; s.Review.Commit == h.Tip && len(blockers) > 0 {
		replies = "- `accept: YOUR REASON` accepts the test gaps, and the pull request lists them with your reason.\n"
		if slices.ContainsFunc(blockers, func(b Blocker) bool { return !b.TestGap }) {
			replies = "- `accept all: YOUR REASON` overrules every finding, and the pull request lists them with your reason. " +
				"`accept: YOUR REASON` covers only test gaps, and a builder gets the rest.\n"
		}
	}
	if s.DevRounds >= maxRounds {
		replies = "- `works` overrules the tester, and closes the issue.\n"
	}
	owner := h.Settings.Team.Owner
	return postComment(s, "NEEDS "+owner, fmt.Sprintf("%s\n\n@%s, one reply from you gets this moving, with a fresh budget:\n\n%s"+
		"- `retry`: I try again from where I stopped.\n- Anything else goes to a fresh builder, as your instructions.\n"+
		"- `devin stop` ends the work.", why, owner, replies))
}

func (h History) ownersReplies() []Post {
	return slices.DeleteFunc(h.pending(), func(p Post) bool { return !strings.EqualFold(p.By, h.Settings.Team.Owner) })
}

// withFreshBudget is the state with a fresh budget, and fresh counts of failures.
func (s State) withFreshBudget() State {
	s.Rounds, s.Failures, s.CheckRounds, s.DevRounds, s.RepairedCommit = 0, 0, 0, 0, ""
	s.ACUsAtReset, s.SessionsAtReset, s.SecondsAtReset = s.ACUs, s.Sessions, s.Seconds
	return s
}

// afterOwner lets only the owner's reply go on.
func (h History) afterOwner(s State) Action {
	replies := h.ownersReplies()
	if len(replies) == 0 {
		return idle("waits for " + h.Settings.Team.Owner)
	}
	last := lastWord(replies)
	if s.DevRounds >= maxRounds && last.says(saysWorks) {
		return h.done(h.seenAll(s))
	}
	s = s.withFreshBudget()
	if s.Resume != Ready && s.Resume != Unclaimed { // no builder was at fault, so none may be needed
		if last.says(saysRetry) {
			s.Phase, s.Seen = s.Resume, last.ID
			return record(s)
		}
		s.Fallback = s.Resume
	}
	s.Why = review.Truncate("The work was stuck, and the owner has replied. Before that: "+s.Why, maxShortBytes)
	return h.build(s)
}

// accepted acts on the owner's `accept`, if the last review has findings to accept. In doubt, it asks.
func (h History) accepted(s State) (Action, bool) {
	replies := h.ownersReplies()
	if len(s.Review.Blockers) == 0 || !slices.ContainsFunc(replies, Post.startsWithAccept) {
		return Action{}, false
	}
	reply := lastWord(replies)
	all, doubt := reply.accepts()
	if slices.ContainsFunc(h.Posts, func(p Post) bool { return p.Ours && p.ID > reply.ID && strings.HasPrefix(p.Text, "## "+reviewHeading) }) {
		doubt = "your reply came before the last review"
	}
	var names []string
	var left []Blocker
	for _, b := range s.Review.Blockers {
		if all || b.TestGap {
			s.Accepted, names = append(slices.Clip(s.Accepted), b.Key), append(names, b.Name)
		} else {
			left = append(left, b)
		}
	}
	if doubt != "" || len(names) == 0 {
		resume := s.Phase
		if resume == NeedsOwner {
			resume = s.Resume
		}
		return h.callOwner(h.State, resume, "Nothing is accepted yet, since "+cmp.Or(doubt, "no finding is a test gap")+"."), true
	}
	s = s.withFreshBudget()
	s.Reasons = append(slices.Clip(s.Reasons), fmt.Sprintf("%s accepted %s, saying: %s", reply.By,
		review.Truncate(strings.Join(names, ", "), maxOptionBytes), review.Truncate(reply.unquoted(), maxOptionBytes)))
	s.Seen, s.Phase, s.Review.Blockers = reply.ID, Ready, left
	s.Why = "The owner has accepted the test gaps of the last review. Deal with its other findings."
	if len(left) == 0 {
		s.Phase, s.Head, s.Review.Verdict = Passed, s.Review.Commit, review.PassWithGaps
	}
	return postReview(s), true
}

// blockers lists the findings that send a change back, unless the owner has accepted them.
// A survivor is known by its diff and not by its line, which a later commit may move or give to other code.
func (s State) blockers(r review.Result) (list []Blocker) {
	for _, f := range r.Findings {
		identity := fmt.Sprintln(f.Label, f.File, f.Text)
		for _, t := range cmp.Or(r.Proof, &prove.Report{}).Survivors() {
			if t.Kind == prove.KindHunk && t.File == f.File && t.Line == f.Line {
				identity += t.Diff
			}
		}
		if key := fmt.Sprintf("%.8x", sha256.Sum256([]byte(identity))); r.Blocks(f) && !slices.Contains(s.Accepted, key) {
			list = append(list, Blocker{Key: key, Name: f.Name(), TestGap: f.Label == review.TestGap})
		}
	}
	return list
}
