package thread

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"token-optimizer/internal/owner/prove"
	"token-optimizer/internal/owner/review"
	"token-optimizer/internal/owner/sanitize"
)

// callOwner says why the work is stuck, and which replies get it moving. `retry` leads back to the phase given.
func (h History) callOwner(s State, resume Phase, why string) Action {
	s = h.seenAll(s)
	s.Phase, s.Resume = NeedsOwner, resume
	replies := ""
	if blockers := s.Review.Blockers; s.Review.Commit == h.Tip && len(blockers) > 0 {
		replies = "- `accept`, and your reason: the test gaps are accepted, and the pull request lists them with your reason.\n"
		if slices.ContainsFunc(blockers, func(b Blocker) bool { return !b.TestGap }) {
			replies = "- `accept all`, and your reason: every finding is overruled, and the pull request lists them with your reason. " +
				"`accept` alone covers only test gaps.\n"
		}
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
	s = s.withFreshBudget()
	if s.Resume != Ready && s.Resume != Unclaimed { // no builder was at fault, so none may be needed
		if last := replies[len(replies)-1]; last.says("retry") {
			s.Phase, s.Seen = s.Resume, last.ID
			return record(s)
		}
		s.Fallback = s.Resume
	}
	s.Why = sanitize.Truncate("The work was stuck, and the owner has replied. Before that: "+s.Why, maxShortBytes)
	return h.build(s)
}

// accepted acts on the owner's `accept`, if it is the owner's last word and the last review has findings that it covers.
func (h History) accepted(s State) (Action, bool) {
	replies := h.ownersReplies()
	if len(replies) == 0 {
		return Action{}, false
	}
	reply := replies[len(replies)-1]
	accepts, all := reply.accepts()
	var names []string
	var left []Blocker
	for _, b := range s.Review.Blockers {
		if all || b.TestGap {
			s.Accepted, names = append(slices.Clip(s.Accepted), b.Key), append(names, b.Name)
		} else {
			left = append(left, b)
		}
	}
	if !accepts || len(names) == 0 {
		return Action{}, false
	}
	s = s.withFreshBudget()
	s.Reasons = append(slices.Clip(s.Reasons), fmt.Sprintf("%s accepted %s, saying: %s", reply.By,
		sanitize.Truncate(strings.Join(names, ", "), maxOptionBytes), sanitize.Truncate(reply.unquoted(), maxOptionBytes)))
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
		if r.Proof != nil {
			for _, t := range r.Proof.Survivors() {
				if t.Kind == prove.KindHunk && t.File == f.File && t.Line == f.Line {
					identity += t.Diff
				}
			}
		}
		key, isGap := fmt.Sprintf("%.8x", sha256.Sum256([]byte(identity))), f.Label == review.TestGap
		if f.Label != review.Wording && (!isGap || r.Tier != review.Small) && !slices.Contains(s.Accepted, key) {
			name := strings.TrimSuffix(fmt.Sprintf("%s %s:%d", f.Label, f.File, f.Line), ":0")
			list = append(list, Blocker{Key: key, Name: strings.TrimSpace(name), TestGap: isGap})
		}
	}
	return list
}
