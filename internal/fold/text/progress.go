package text

import "strings"

// CutStep takes a count of steps, such as "[12/300]", "[ 42%]" or "3/48", off the start of a line.
func CutStep(line string) (rest string, counted bool) {
	rest = Unindent(strings.TrimLeft(Unindent(line), "[("))
	done := Digits(rest)
	if done == 0 {
		return line, false
	}
	if after, ok := strings.CutPrefix(rest[done:], "%"); ok && HasAnyPrefix(after, "]", ")") {
		return Unindent(after[1:]), true
	}
	rest = Unindent(rest[done:])
	if !HasAnyPrefix(rest, "/", "of ") {
		return line, false
	}
	rest = Unindent(strings.TrimPrefix(strings.TrimPrefix(rest, "/"), "of "))
	if total := Digits(rest); total > 0 && HasAnyPrefix(rest[total:], "]", ")", " ") {
		return Unindent(rest[total+1:]), true
	}
	return line, false
}

// HasFraction reports whether a line holds a percentage, or a part of a total as in "3/48" and "3 of 48".
func HasFraction(line string) bool {
	for at := 0; at < len(line); at++ {
		digits := Digits(line[at:])
		if digits == 0 {
			continue
		}
		inPath := at > 0 && line[at-1] == '/' // or in a date
		if _, counted := CutStep(line[at:][:min(len(line)-at, longestFraction)] + " "); counted && !inPath {
			return true
		}
		if at += digits; strings.HasPrefix(line[at:], "%") {
			return true
		}
	}
	return false
}

const longestFraction = len("1000000000 of 1000000000")

// Ongoing returns the verb by which a line says that routine work has begun,
// as "Compiling a.c" and "web: Refreshing state..." do, or "".
func Ongoing(line string) string {
	line = strings.TrimLeft(line, " \t-=>*")
	if name, rest, found := strings.Cut(line, ": "); found && !strings.Contains(name, " ") && !IsRoutine(name) {
		line = rest
	}
	line = strings.TrimPrefix(line, "Still ")
	verb := line[:Letters(line)]
	if strings.HasSuffix(verb, "ing") && IsRoutine(verb) && HasAnyPrefix(line[len(verb):], " ", "...", ": ") {
		return verb
	}
	return ""
}

// IsRoutine reports whether a word is a verb of work that leaves a user's things as
// they were. Where work deletes or installs, each line may be the only record of a change.
func IsRoutine(word string) bool {
	return word != "" && Letters(word) == len(word) && HasAnyPrefix(strings.ToLower(word),
		"analy", "assembl", "build", "bundl", "check", "collect", "compil", "copy", "download", "extract", "fetch",
		"generat", "index", "link", "load", "minif", "optimi", "pars", "precompil", "prepar", "preprocess", "pull",
		"read", "receiv", "refresh", "render", "resolv", "scan", "search", "transform", "unpack", "verif", "wait")
}
