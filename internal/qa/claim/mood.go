package claim

import (
	"regexp"
	"slices"
	"strings"
)

const (
	negations = "not never no none nothing neither nor without unable cannot"
	modals    = `will shall should would may might could can must let let's going need needs want try trying please ensure ensures ensuring
		expect expecting probably likely presumably hopefully maybe perhaps think believe assume assuming suspect hope guess seem seems appear appears
		verifying checking confirming making waiting claims claimed says said mentioned asked supposed requires asserts expects verifies`
	conditions = "if once when whenever until unless whether provided"
	askers     = "do does did is are was were should shall can could would will want have has why what how which any anything"
)

var (
	hedgeClause   = regexp.MustCompile(`^(?:i think|i believe|i hope|i assume|probably|presumably|in theory|hopefully)$`)
	refusalClause = regexp.MustCompile(`^(?:_no )?(?:no|not|none|pending|skipped|n/a|todo|tbd|unknown|untested)(?: (?:yet|run|done|verified|tested|checked|attempted))*$`)
)

// asserts reports whether word w of clause c is stated as a fact.
func (s *sentence) asserts(c, w int) bool {
	cl := s.clauses[c]
	w = min(w, len(cl.words))
	return !cl.unreal && !governed(cl.words[:w]) && (at(cl.words, w-1) != "to" || strings.ContainsAny(at(cl.words, w), "0123456789")) &&
		!anyAmong(cl.words[w:], "if unless provided assuming required requirement") &&
		!slices.Contains(cl.words[w:max(w, len(cl.words)-1)], "once")
}

// governed reports whether the words deny, plan, wish or suppose what follows them.
func governed(words []string) bool {
	for i, w := range words {
		before := at(words, i-1)
		switch {
		case among(w, negations), among(w, modals), among(w, conditions):
			return true
		case strings.HasSuffix(w, "n't"), strings.HasSuffix(w, "'ll"), strings.HasSuffix(w, "'d"):
			return true
		case among(w, "after before") && i == 0 && anyAmong(words, "is are"):
			return true // "after it is committed" has not happened yet
		case w == "get" && namesRoute(at(words, i+1)):
		case among(w, "say claim report") && before == "to":
			return true
		case among(w, "verify check confirm make get keep see be have wait") && (before == "to" || i == 0 && !among(w, "have check") || before == "now"):
			return !anyAmong(words[:i], "able managed")
		case w == "check" && i == 0 && among(at(words, 1), "that the all"):
			return true
		}
	}
	return false
}

// namesRoute tells "GET /health" from "get the tests to pass".
func namesRoute(w string) bool {
	return strings.HasPrefix(w, "/") || isAtom(w, "url") || isAtom(w, "code") || isAtom(w, "path")
}

// markUnreal finds the clauses that a neighbour takes out of the indicative.
func (s *sentence) markUnreal(question bool) {
	asks := len(s.clauses)
	if question {
		if asks = slices.IndexFunc(s.clauses, func(c clause) bool { return among(c.words[0], askers) }); asks < 0 {
			asks = len(s.clauses) - 1
		}
	}
	for i := range s.clauses {
		c := &s.clauses[i]
		text := strings.Join(c.words, " ")
		c.unreal = c.unreal || i >= asks || c.joint == "so that" || i > 0 && s.continues(i)
		switch {
		case i > 0 && (hedgeClause.MatchString(text) || among(c.joint, ": ( - – —") && (refusalClause.MatchString(text) || text == "_no" && isParticiple(s.clauses[i-1].words[0]))):
			s.clauses[i-1].unreal = true
		case i+1 < len(s.clauses) && s.clauses[i+1].joint == ":" && notYet.MatchString(text):
			asks = i
		}
	}
}

// continues reports whether clause i shares the mood of the one before it, as
// in "if lint and tests pass" and "will be committed and pushed".
func (s *sentence) continues(i int) bool {
	before, c := s.clauses[i-1], s.clauses[i]
	if !before.unreal && !governed(before.words) {
		return false
	}
	last := before.words[len(before.words)-1]
	opensCondition := among(before.words[0], "if once unless until assuming")
	switch {
	case c.joint == "," && opensCondition:
		return !isParticiple(c.words[0]) && !anyAmong(c.words, "i passed ran")
	case c.joint == "," && among(c.words[0], "or nor"):
		return true
	case c.joint == "," && strings.Contains(s.text[c.start:], " or "):
		return isParticiple(c.words[0])
	case !among(strings.TrimPrefix(c.joint, ", "), "and then ,"):
		return false
	case among(c.words[0], "pass compile build succeed return"):
		return len(c.words) == 1 || !isSubjectEnd(c.words, 1) || among(c.words[1], "all the cleanly")
	case isParticiple(c.words[0]) && isParticiple(last):
		return true
	}
	embeds := anyAmong(before.words, conditions+" sure ensure verify confirm check verifying checking")
	return c.joint == "and" && (embeds && !anyAmong(c.words, "i now") || before.unreal) && !isParticiple(c.words[0]) ||
		c.joint == "," && embeds && len(c.words) == 1
}

func isParticiple(w string) bool { return strings.HasSuffix(w, "ed") || among(w, "built made written") }
