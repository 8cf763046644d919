package shell

import (
	"path/filepath"
	"strings"
	"unicode"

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
	alnum := r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
	return !alnum && !strings.ContainsRune("/._-+:,@", r)
}

// Short spells an absolute path in the fewest characters that a shell expands
// to it: from "~/" where it lies under home. On Windows it has forward slashes,
// which both Git Bash and PowerShell take.
func Short(path, home string) string {
	hasHome := home != "" && home != "/"
	if hasHome && path != home && paths.Within(home, path) {
		return "~/" + Quote(filepath.ToSlash(path[len(home)+1:]))
	}
	// PowerShell takes a word that starts with a quote for text, and not for a command.
	drive := filepath.VolumeName(path)
	return filepath.ToSlash(drive) + Quote(filepath.ToSlash(path[len(drive):]))
}
