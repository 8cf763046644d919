package shell

import (
	"strings"

	"token-optimizer/internal/files/paths"
)

// Quote returns word as POSIX sh reads it back: bare where that is safe, and
// otherwise in single quotes.
func Quote(word string) string {
	if word != "" && strings.IndexFunc(word, needsQuotes) < 0 {
		return word
	}
	return AlwaysQuote(word)
}

// AlwaysQuote puts word in single quotes.
func AlwaysQuote(word string) string {
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func needsQuotes(r rune) bool {
	alnum := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
	return !alnum && !strings.ContainsRune("/._-+:,@", r)
}

// Short spells an absolute path in the fewest characters that a shell expands
// to it: from "~/" where it lies under home.
func Short(path, home string) string {
	if home != "" && home != "/" && path != home && paths.Within(home, path) {
		return "~/" + Quote(path[len(home)+1:])
	}
	return Quote(path)
}
