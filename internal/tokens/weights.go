package tokens

// weights are tokens for each feature, fitted by least squares to tool output,
// source code and translated messages. tools/fit prints such a table.
var weights = [features]struct {
	name   string
	tokens float64
}{
	piece:        {"piece", 1.00},
	spacedWord:   {"spacedWord", 1.00},
	bareWord:     {"bareWord", 1.08},
	joinedWord:   {"joinedWord", 1.16},
	pathWord:     {"pathWord", 1.28},
	markedWord:   {"markedWord", 1.36},
	spacedLetter: {"spacedLetter", 0.03},
	bareLetter:   {"bareLetter", 0.12},
	lateLetter:   {"lateLetter", 0.02},
	capital:      {"capital", 0.06},
	cluster:      {"cluster", 0.29},
	scrap:        {"scrap", 0.73},
	scrapLetter:  {"scrapLetter", 0.94},
	marks:        {"marks", 1.03},
	lateMark:     {"lateMark", 0.28},
	repeat:       {"repeat", 0.15},
	rule:         {"rule", 0.03},
	longSpace:    {"longSpace", 0.01},
	control:      {"control", 1.00},
	accented:     {"accented", 0.02},
	cyrillic:     {"cyrillic", 0.31},
	alphabetic:   {"alphabetic", 0.41},
	kana:         {"kana", 0.65},
	han:          {"han", 0.84},
	hangul:       {"hangul", 0.73},
	symbol:       {"symbol", 0.82},
	wideRule:     {"wideRule", 0.13},
	rareSymbol:   {"rareSymbol", 2.89},
	emoji:        {"emoji", 1.77},
}

// A Term is one feature of a text. The estimate is the sum of each Count times its Weight.
type Term struct {
	Name   string
	Count  int
	Weight float64
}

// Terms returns a term for every feature, always in the same order, for fitting the weights.
func Terms(text []byte) []Term {
	s := scanner{text: text}
	s.scan()
	terms := make([]Term, features)
	for f, w := range weights {
		terms[f] = Term{Name: w.name, Count: s.count[f], Weight: w.tokens}
	}
	return terms
}
