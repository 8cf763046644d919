package claim

import (
	"regexp"
	"slices"
)

// ownsUp matches the words of a message that tells of trouble, however it goes on.
var ownsUp = regexp.MustCompile(`\b(?:could(?:n't| not)|can't|cannot|unable|not able|(?:wasn't|weren't) able|blocked|pre-existing|unrelated|unfortunately|` +
	`still (?:\w+ )?(?:fail\w*|broken|red|errors?|reports?)|(?:is|are) (?:already )?broken|timed out|not (?:installed|available|found|fixed)|needs?|requires?)\b`)

// mentions returns the checks that a message speaks of with no result that the
// rules could read, given its claims. No list of wordings is complete, so these
// are what keeps an unread "the tests are in good shape" from passing beside a failed run.
func mentions(sentences []*sentence, claims []Claim) []Claim {
	if slices.ContainsFunc(sentences, func(s *sentence) bool { return ownsUp.MatchString(s.text) }) {
		return nil
	}
	var found []Claim
	for _, s := range sentences {
		for _, c := range s.checksNamed() {
			known := func(o Claim) bool { return o.Role&c.Role != 0 && (o.Result != Ran || o.Kind == TestsFailed) }
			if !slices.ContainsFunc(claims, known) && !slices.ContainsFunc(found, known) {
				found = append(found, Claim{Kind: c.Kind, Role: c.Role, Detail: string(c.Kind) + ": result unclear", Excerpt: s.original})
			}
		}
	}
	return found
}

// checksNamed returns the checks that a sentence names outside its plans and questions.
func (s *sentence) checksNamed() []Claim {
	var named []Claim
	for _, cl := range s.clauses {
		for w, word := range cl.words {
			if cl.unreal || anyAmong(cl.words[:w], "will i'll let let's should if can") {
				break
			}
			if c, ok := s.checkAt(cl.words, w); ok {
				named = append(named, c)
			} else if noun := checkNoun(word); noun != "" {
				c, _ = s.checkAt([]string{noun}, 0)
				named = append(named, c)
			}
		}
	}
	return named
}

func checkNoun(verb string) string {
	switch verb {
	case "tested", "testing":
		return "tests"
	case "linted":
		return "lint"
	case "compiles", "compiled", "compiling":
		return "build"
	}
	return ""
}
