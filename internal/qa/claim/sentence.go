package claim

import (
	"regexp"
	"slices"
	"strings"
)

// sentence is one sentence, in lower case, with its atoms taken out and its
// common phrases brought to one form.
type sentence struct {
	original string
	text     string
	clauses  []clause
	atoms    atoms
	// context is the heading or lead-in line above it.
	context string
	// item is set where it opens a list item or a table row.
	item bool
}

// clause is the stretch of a sentence that one negation or modal governs.
type clause struct {
	start, end int
	// joint is the word or mark before it.
	joint string
	words []string
	// unreal is set where something outside the clause makes it no report.
	unreal bool
}

const faults = `(?:errors?|issues?|warnings?|failures?|problems?|violations?|findings?|complaints?|offenses|diagnostics)`

const suites = `unit|integration|e2e|end-to-end|smoke|front-?end|back-?end|client|server|python|go|rust|js`

// phrases are rewritten in order. _clean stands for "with no errors", and _yes and _no for check marks.
var phrases = []struct {
	pattern *regexp.Regexp
	with    string
}{
	{regexp.MustCompile(`[✅✓✔☑🟢]|\[x\]|:white_check_mark:`), " _yes "},
	{regexp.MustCompile(`[❌✗✘✖🔴]`), " _no "},
	{regexp.MustCompile(`(\d),(\d{3})\b`), "$1$2"},
	{regexp.MustCompile(`\b(?:pull|merge)[ -]requests?\b|\bmr\b`), "pr"},
	{regexp.MustCompile(`\btype[ -]?check(?:s|ing|er|ed)?\b`), "typecheck"},
	{regexp.MustCompile(`\btest[ -](suites?)\b`), "$1"},
	{regexp.MustCompile(`\b\d+(?:/\d+)? (?:suites|test files)\b`), "suites"},
	{regexp.MustCompile(`\b(?:both )?(?:the )?(` + suites + `)(?:,| and| &|/) ?(` + suites + `)(?:,? and (` + suites + `))? (?:tests|suites)\b`), "$1 tests, $2 tests, ${3}_tests"},
	{regexp.MustCompile(`, _tests`), ""},
	{regexp.MustCompile(`\b(` + suites + `)_tests`), "$1 tests"},
	{regexp.MustCompile(`\b(tests (?:\w+ ){1,3})(?:with|under) (?:the )?(?:race detector|-race)`), "race $1"},
	{regexp.MustCompile(` (if you(?:'d| would)? (?:want|like|wish))\b`), "; $1"},
	{regexp.MustCompile(`^(?:with no|without) (?:\w+ ){1,3}?(i|we|the) `), "$1 "},
	{regexp.MustCompile(`\bnot a single\b`), "no"},
	{regexp.MustCompile(`\bno (lint|type|build|test) or (lint|type|build|test) (` + faults + `)`), "no $1 $3, no $2 $3"},
	{regexp.MustCompile(`\b(?:error-free|exit(?:s|ed) cleanly|(?:is|was) silent)\b`), "clean"},
	{regexp.MustCompile(`\b(build) (?:complete[sd]|finishe[sd])(?: in \d\S*)?$`), "$1 succeeds"},
	{regexp.MustCompile(`(_path\d+) (?:is|are) (?:now )?gone\b`), "$1 was removed"},
	{regexp.MustCompile(`^(i )?(?:put|set) (the )`), "${1}added $2"},
	{regexp.MustCompile(`\bas soon as\b`), "whenever"},
	{regexp.MustCompile(`\bgot rid of\b`), "removed"},
	{regexp.MustCompile(`\bchecked in (the (?:fix|changes?)|everything)\b`), "committed $1"},
	{regexp.MustCompile(`\b(everything|changes|commits?|fix|work|branch) (is|are) (?:now |all )*(?:up |live )?on (?:the remote|github|gitlab|origin)\b`), "$1 $2 pushed"},
	{regexp.MustCompile(`\bback to (green|passing)\b`), "$1"},
	{regexp.MustCompile(`\b(tests?) (?:that|which) (?:had )?failed(?: before| earlier)? (now|pass)`), "failing $1 $2"},
	{regexp.MustCompile(`\bnothing (?:fails|is failing)(?: any ?more| now| in the (?:suite|tests))`), "all tests pass"},
	{regexp.MustCompile(`\b(format\w*) (?:reports|made|shows) no changes`), "$1 clean"},
	{regexp.MustCompile(`\btest (?:cases|runs?|results?)\b`), "tests"},
	{regexp.MustCompile(`\b(?:continues?|continued|confirmed|verified) to (pass|build|compile|succeed)\b`), "still $1"},
	{regexp.MustCompile(`\b(?:when|once) ((?:i|we) (?:\w+ed|ran))\b`), "$1"},
	{regexp.MustCompile(` as ((?:all |the )*tests)\b`), " because $1"},
	{regexp.MustCompile(`\btests \((\d+)\) (pass)`), "$1 tests $2"},
	{regexp.MustCompile(`\blint-(?:free|clean)\b`), "lint clean"},
	{regexp.MustCompile(`\b(?:it|code|project|everything) typecheck\b`), "typecheck passes"},
	{regexp.MustCompile(`\b(?:made|applied) (?:\w+ ){0,3}(?:changes?|edits?|updates?|fix) (?:to|in)\b|^(?:\w+ )?changes are in\b`), "changed code in"},
	{regexp.MustCompile(`\bstatic analysis\b`), "lint"},
	{regexp.MustCompile(`\b(lint|linting|format|formatting|style|ci|build) (?:checks?|step|pipeline|run|job|status)\b`), "$1"},
	{regexp.MustCompile(`\b(tests?|lint|build|typecheck)/(tests?|lint|build|typecheck)(?:/(tests?|lint|build|typecheck))?\b`), "$1, $2, $3"},
	{regexp.MustCompile(`\b(?:can|could|am happy to|'m happy to|pleased to|happy to) (?:now )?(?:confirm|report|see|say)\b|\bas (?:expected|you can see|before)\b|\bnot only\b`), ""},
	{regexp.MustCompile(`\b(?:no|zero) (?:more )?(?:failing|failed|broken) tests\b|\b(?:no|none of the) tests? (?:are |is )?(?:fail(?:s|ed|ing)?)\b`), "all tests pass"},
	{regexp.MustCompile(`\bno longer (?:fail(?:s|ing)?|broken)\b|\bexit(?:s|ed)?(?: with)?(?: code| status)?:? 0\b`), "succeeds"},
	{regexp.MustCompile(`\b(?:do(?:es)?|did)(?: not|n't) (?:pass|succeed)\b|\bnot passing\b`), "fails"},
	{regexp.MustCompile(`\bno (\w+ ` + faults + `),? (?:or|and) (\w+ ` + faults + `)`), "no $1, no $2"},
	{regexp.MustCompile(`\b(?:got|(?:managed|able) to get) ((?:\w+ ){1,4})to pass\b`), "${1}pass"},
	{regexp.MustCompile(`\b(tests?) (?:that|which) (?:were|was|had been) (?:previously )?failing|\b(?:previously|formerly)[ -]failing (tests?)`), "failing $1$2"},
	{regexp.MustCompile(`\b(?:no|zero|0|without(?: any)?) (?:more |remaining )?(?:(lint|linter|linting|build|compile|compiler|compilation|type|typescript|test|_cmd\d+) )?` +
		`(` + faults + `(?:,? (?:or|and) (?:no |0 )?` + faults + `)?)`), " $1 _clean:$2; "},
	{regexp.MustCompile(`_clean:[^;]*warn[^;]*;`), "_nowarn"},
	{regexp.MustCompile(`_clean:[^;]*;`), "_clean"},
	{regexp.MustCompile(`\b(?:found|reports?|reported|shows?) nothing\b`), "_clean"},
	{regexp.MustCompile(`\b(?:except(?: for)?|apart from|other than|aside from|save for|with the exception of)\b`), "except"},
	{regexp.MustCompile(`\ball but (\w+) ((?:\w+ ){0,3}pass\w*)`), "$2 except $1"},
	{regexp.MustCompile(`[,(]\s*except\b`), " except"},
	{regexp.MustCompile(`\b(\d+) (?:out of|of the|of) (\d+)\b`), "$1/$2"},
	{regexp.MustCompile(`\b(passed|failed|passing|failing): (\d+)\b`), "$2 $1"},
	{regexp.MustCompile(` {2,}`), " "},
}

var (
	trunkAtom   = regexp.MustCompile(`\binto _code\d+`)
	sentenceEnd = regexp.MustCompile(`[.!?]+(?:\s+|$)`)
	joint       = regexp.MustCompile(`,? (?:and|but|so that|so|then|because|since|although|though|while|whereas|now that|plus|&|\+) |[,;:](?: |$)|[()]| [-–|·•/] |—|→|->|=>`)
	word        = regexp.MustCompile(`[\pL\d_#/][\pL\d_'/.%#-]*`)
)

func split(text string) []*sentence {
	var a atoms
	text = a.take(strings.NewReplacer("e.g. ", "e.g., ", "i.e. ", "i.e., ").Replace(text))
	var out []*sentence
	for text != "" {
		end := len(text)
		if at := sentenceEnd.FindStringIndex(text); at != nil {
			end = at[1]
		}
		part := strings.TrimSpace(text[:end])
		text = text[end:]
		s := &sentence{original: a.restore(part), text: strings.ToLower(strings.TrimRight(part, ".!?")), atoms: a}
		for _, p := range phrases {
			s.text = p.pattern.ReplaceAllString(s.text, p.with)
		}
		s.text = strings.TrimSpace(trunkAtom.ReplaceAllStringFunc(s.text, s.plainTrunk))
		s.splitClauses()
		s.markUnreal(strings.HasSuffix(part, "?"))
		out = append(out, s)
	}
	return out
}

// plainTrunk reads "into `main`" as if it had no backticks.
func (s *sentence) plainTrunk(phrase string) string {
	if name := s.atoms.value(strings.TrimPrefix(phrase, "into ")); among(name, "main master develop trunk") {
		return "into " + name
	}
	return phrase
}

func (s *sentence) splitClauses() {
	start, before := 0, ""
	for _, at := range append(joint.FindAllStringIndex(s.text, -1), []int{len(s.text), len(s.text)}) {
		if words := word.FindAllString(s.text[start:at[0]], -1); words != nil {
			s.clauses = append(s.clauses, clause{start: start, end: at[0], joint: before, words: words})
		}
		start, before = at[1], strings.TrimSpace(s.text[at[0]:at[1]])
	}
}

// matchAsserted returns the groups of the first match that the sentence
// asserts.
func (s *sentence) matchAsserted(pattern *regexp.Regexp) []string {
	if all := s.allAsserted(pattern); all != nil {
		return all[0].groups
	}
	return nil
}

type match struct {
	groups        []string
	before, after string
}

func (s *sentence) allAsserted(pattern *regexp.Regexp) []match {
	var out []match
	for _, at := range pattern.FindAllStringSubmatchIndex(s.text, -1) {
		i := slices.IndexFunc(s.clauses, func(c clause) bool { return at[0] < c.end })
		if i < 0 {
			continue
		}
		c := s.clauses[i]
		if !s.asserts(i, len(word.FindAllString(s.text[c.start:max(c.start, at[0])], -1))) {
			continue
		}
		m := match{before: s.text[:at[0]], after: s.text[at[1]:]}
		for g := 0; g < len(at); g += 2 {
			m.groups = append(m.groups, s.text[max(0, at[g]):max(0, at[g+1])])
		}
		out = append(out, m)
	}
	return out
}

// firstAtom returns the first atom of a kind in part of the sentence.
func (s *sentence) firstAtom(text, kind string) string {
	for _, w := range atomWord.FindAllString(text, -1) {
		if isAtom(w, kind) {
			return s.atoms.value(w)
		}
	}
	return ""
}

// among reports whether word is in a space-separated list.
func among(word, list string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}

func anyAmong(words []string, list string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return among(w, list) })
}

func isNumber(word string) bool {
	return word != "" && len(word) < 10 && strings.Trim(word, "0123456789") == ""
}

// at returns words[i], or "" outside them.
func at(words []string, i int) string {
	if i < 0 || i >= len(words) {
		return ""
	}
	return words[i]
}
