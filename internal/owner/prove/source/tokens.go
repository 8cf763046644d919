package source

import (
	"regexp"
	"slices"
	"strings"
)

// codeToken is a string, a name with its dots, a number or an operator.
var codeToken = regexp.MustCompile(`"+|[\p{L}\p{N}_$]+(?:(?:\.|::)[\p{L}\p{N}_$]+)*|:=|[-+*/%<>=!&|^?~]+`)

// Tokens splits lines into their tokens, and a layout: the brackets and commas, with a mark in each token's place.
func Tokens(lines []*Line) (tokens []string, layout string) {
	var b strings.Builder
	for _, l := range lines {
		for _, at := range codeToken.FindAllStringIndex(l.Code, -1) {
			tokens = append(tokens, l.Bare[at[0]:at[1]])
		}
		b.WriteString(codeToken.ReplaceAllString(l.Code, "_"))
	}
	return tokens, strings.NewReplacer(" ", "", "\t", "", ";", "").Replace(b.String())
}

// IsName reports whether a token names something, and is no keyword, operator or literal.
func IsName(token string) bool {
	at := word.FindStringIndex(token)
	startsAsWord := at != nil && at[0] == 0
	return startsAsWord && !slices.Contains(keywords, token) && !slices.Contains(plainWords, token)
}

var plainWords = strings.Fields(`and or not in is elif def func fn new true false True False nil null undefined None`)

var raising = regexp.MustCompile(`\b(?:throw|raise)\b` +
	`|(?:Error|Errorf|Exception|errors\.New|\bErr|panic!?|bail!|anyhow!|\.expect)\(`)

// Raises reports whether l is part of a statement that makes an error.
func (l *Line) Raises() bool {
	return raising.MatchString(l.Code) || l.Within == '(' && l.Parent.Raises()
}

// Uses reports whether the file's code, apart from its imports, has name on its own or before a dot.
func (f File) Uses(name string) bool { return f.used != nil && f.used()[name] }

func (f File) namesUsed() map[string]bool {
	used := map[string]bool{}
	for _, l := range f.Lines {
		for _, at := range codeToken.FindAllStringIndex(l.Code, -1) {
			if l.Role != Import && !strings.HasSuffix(l.Code[:at[0]], ".") {
				name, _, _ := strings.Cut(l.Code[at[0]:at[1]], ".")
				used[name] = true
			}
		}
	}
	return used
}
