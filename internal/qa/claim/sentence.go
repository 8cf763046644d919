package claim

import (
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/qa/wordlist"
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

// firstURL returns the first URL in part of the sentence.
func (s *sentence) firstURL(text string) string {
	for _, w := range atomWord.FindAllString(text, -1) {
		if isAtom(w, "url") {
			return s.atoms.value(w)
		}
	}
	return ""
}

func among(word, list string) bool { return wordlist.Has(list, word) }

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
