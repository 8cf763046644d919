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

// Ongoing returns the verb by which a line says that some work has begun, as
// "Compiling a.c" and "web: Refreshing state..." do, or "". Work that changes
// what a user has is left out: there each line may be the only record of a change.
func Ongoing(line string) string {
	line = strings.TrimLeft(line, " \t-=>*")
	if name, rest, found := strings.Cut(line, ": "); found && !strings.Contains(name, " ") && !isGerund(name) {
		line = rest
	}
	line = strings.TrimPrefix(line, "Still ")
	verb := line[:Letters(line)]
	if !isGerund(verb) || !HasAnyPrefix(line[len(verb):], " ", "...", ": ") {
		return ""
	}
	switch strings.ToLower(verb) {
	case "deleting", "removing", "dropping", "destroying", "killing", "purging", "pruning", "skipping", "ignoring",
		"installing", "uninstalling", "upgrading", "downgrading", "updating", "replacing", "overwriting", "moving",
		"renaming", "applying", "reverting", "migrating", "sending", "fixing", "adding", "using",
		"nothing", "something", "pending", "missing", "string", "during", "existing", "remaining":
		return ""
	}
	return verb
}

func isGerund(word string) bool { return len(word) > len("bring") && strings.HasSuffix(word, "ing") }
