package devin

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"token-optimizer/internal/shell"
)

// How Devin reads the text in a rule's brackets is not published. So a
// restriction stands for all that it could be taken to mean, and one in a syntax
// that we cannot bound is not understood at all.

const (
	quotes = "'\"`‘’“”"
	// listMarks may part the items of a list.
	listMarks = ",;|&\n"
)

// checkPattern says why a restriction is not understood.
func (r Rule) checkPattern() error {
	switch {
	case !balanced(r.Pattern):
		return errors.New("its brackets do not pair up")
	case strings.HasPrefix(strings.TrimLeft(r.Pattern, quotes), "!"):
		return errors.New("it starts with a negation")
	case r.Kind == CommandPrefix && !namesProgram(r.Pattern):
		return errors.New("it names no program that we can make out")
	case r.Kind == Path && !isPlainGlob(r.Pattern):
		return errors.New("its pattern is no plain glob")
	}
	return nil
}

// balanced is false for two rules in one string, as in `Exec(a), Exec(b)`.
func balanced(pattern string) bool {
	depth := 0
	for i := 0; i < len(pattern) && depth >= 0; i++ {
		switch pattern[i] {
		case '(':
			depth++
		case ')':
			depth--
		}
	}
	return depth >= 0
}

// isPlainGlob rules out variables, extended globs and regular expressions.
func isPlainGlob(pattern string) bool {
	foreign := []string{"$", "@(", "+(", "!(", "?(", "*(", "(?", ".+", `\.`}
	alternatives := strings.Contains(pattern, "(") && strings.Contains(pattern, "|")
	if alternatives || strings.HasPrefix(pattern, "^") {
		return false
	}
	return doublestar.ValidatePattern(pattern) &&
		!slices.ContainsFunc(foreign, func(sign string) bool { return strings.Contains(pattern, sign) })
}

func namesProgram(pattern string) bool {
	words := strings.Fields(pattern)
	if strings.ContainsAny(words[0], `'"\`) {
		calls := shell.Calls(pattern)
		if len(calls) == 0 || !calls[0][0].Literal {
			return false
		}
	}
	i := slices.IndexFunc(words, func(word string) bool { return !strings.Contains(word, "=") })
	return i >= 0 && !strings.ContainsAny(path.Base(words[i]), "$`(^")
}

// Readings returns the globs that a restriction may stand for: of paths for a
// Path rule, and of programs, in lower case and without a folder, for a
// CommandPrefix.
func (r Rule) Readings() []string {
	var all []string
	switch r.Kind {
	case CommandPrefix:
		all = programsIn(strings.ToLower(r.Pattern))
	case Path:
		all = globsIn(r.Pattern)
	}
	slices.Sort(all)
	return slices.Compact(slices.DeleteFunc(all, func(glob string) bool { return glob == "" }))
}

// programsIn takes a pattern for one command and for a list of them, with or
// without its quotes.
func programsIn(pattern string) []string {
	if strings.HasPrefix(pattern, "*") {
		return []string{"*"}
	}
	var words []string
	if strings.ContainsAny(pattern, `'"\`) {
		for _, call := range shell.Calls(pattern) {
			words = append(words, call[0].Value)
		}
	}
	pattern = without(pattern, quotes)
	for _, item := range append(splitAt(without(pattern, "[]{}"), listMarks), pattern) {
		for word := range strings.FieldsSeq(item) {
			words = append(words, word)
			// An assignment or a label, such as "command:", comes before the program.
			if _, value, assigns := strings.Cut(word, "="); assigns {
				words = append(words, value)
			} else if !strings.HasSuffix(word, ":") {
				break
			}
		}
	}
	var programs []string
	for _, word := range words {
		programs = append(programs, path.Base(word), leadingName(word))
	}
	return slices.DeleteFunc(programs, func(program string) bool { return program == "." })
}

// leadingName returns the program in a word that runs on into its arguments, as
// git:push, git*push, git.*push and git\s+push do.
func leadingName(word string) string {
	end := strings.IndexAny(word, `*?:\<>`)
	if end < 0 || strings.Contains(word[end:], "/") {
		return ""
	}
	name := strings.TrimSuffix(word[:end], ".")
	if word[end] == '*' {
		name += "*"
	}
	return path.Base(name)
}

// globsIn takes a pattern for one path and for a list of them, with or without
// its quotes. A backslash may part folders, and brackets and braces may be part
// of a name, as in app/[id].
func globsIn(pattern string) []string {
	const itemMarks = listMarks + " \t:="
	if !strings.ContainsAny(pattern, quotes+itemMarks+`[{\`) {
		return []string{pattern}
	}
	bare := without(pattern, quotes)
	items := append(splitAt(bare, itemMarks), pattern, bare)
	if list, ok := strings.CutPrefix(bare, "["); ok {
		items = append(items, splitAt(strings.TrimSuffix(list, "]"), itemMarks)...)
	}
	var globs []string
	for _, item := range items {
		plain := strings.ReplaceAll(item, `\`, "/")
		globs = append(globs, item, plain, Escape(plain, "[]"), Escape(plain, "{}"), Escape(plain, "[]{}"))
	}
	return slices.DeleteFunc(globs, func(glob string) bool { return !doublestar.ValidatePattern(glob) })
}

// splitAt splits text at each of the marks that stands outside braces.
func splitAt(text, marks string) []string {
	var items []string
	depth, start := 0, 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == '{':
			depth++
		case c == '}':
			depth--
		case depth <= 0 && strings.IndexByte(marks, c) >= 0:
			items, start = append(items, text[start:i]), i+1
		}
	}
	return append(items, text[start:])
}

func without(text, marks string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(marks, r) {
			return -1
		}
		return r
	}, text)
}

// Escape makes each of the marks in a glob match itself alone.
func Escape(glob, marks string) string {
	var out strings.Builder
	for i := range len(glob) {
		if strings.IndexByte(marks, glob[i]) >= 0 {
			out.WriteByte('\\')
		}
		out.WriteByte(glob[i])
	}
	return out.String()
}
