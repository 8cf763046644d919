package logs

import (
	"strings"

	"token-optimizer/internal/fold/text"
)

// leastSteps is how many steps of one kind are worth a mark.
const leastSteps = 8

// Steps leaves out lines that only say that a step of some work has begun, as
// "[12/300] Compiling a.c" does. The first and last of each kind stay, and so
// does a step above anything else, which may be what it printed.
func Steps(lines []text.Line) []text.Line {
	kinds := make([]string, len(lines)+1)
	var steps text.Groups[string, int]
	for i, line := range lines {
		if line.Role == text.Plain {
			kinds[i] = stepKind(line.Text)
		}
		if kinds[i] != "" {
			steps.Add(kinds[i], i)
		}
	}
	dropped, marks := make([]bool, len(lines)), map[int]text.Line{}
	for _, members := range steps.Values {
		if len(members) < leastSteps {
			continue
		}
		var span text.Span
		first := -1
		for _, i := range members[1 : len(members)-1] {
			if dropped[i] = kinds[i+1] != ""; dropped[i] {
				if span.Add(lines[i].Span); first < 0 {
					first = i
				}
			}
		}
		if first >= 0 {
			marks[first] = span.Mark("steps like `" + kinds[first] + " …`")
		}
	}
	var out []text.Line
	for i, line := range lines {
		if mark, ok := marks[i]; ok {
			out = append(out, mark)
		} else if !dropped[i] {
			out = append(out, line)
		}
	}
	return text.Shorter(out, lines)
}

// stepKind returns the word that names the step which a line announces, or ""
// if the line is no step, or tells how one ended.
func stepKind(line string) string {
	rest, counted := text.CutStep(line)
	rest = strings.TrimPrefix(rest, ": ")
	kind := text.Ongoing(rest)
	if word := rest[:text.Letters(rest)]; kind == "" && counted && isBuilding(word, rest) {
		kind = word
	}
	if kind == "" || text.Alarming(line) {
		return ""
	}
	_, object, _ := strings.Cut(rest, kind)
	_, outcome, _ := strings.Cut(object, "...")
	if text.ContainsAny(strings.TrimPrefix(object, ":"), ": ", " = ") || !isUneventful(outcome) {
		return ""
	}
	return kind
}

// isBuilding reports whether a counted step, which starts with word, is a build's:
// routine work in any tense, or work on a file that neither is over nor changes what a user has.
func isBuilding(word, step string) bool {
	word = strings.ToLower(word)
	if word == "built" || word == "files" || text.IsRoutine(word) {
		return true
	}
	changes := text.HasAnyPrefix(word, "delet", "remov", "rm", "mov", "renam", "install", "up", "migrat", "appl", "skip")
	if word == "" || changes || strings.HasSuffix(word, "ed") {
		return false
	}
	return text.HasExtension(strings.TrimRight(step, ". "))
}

func isUneventful(outcome string) bool {
	outcome = strings.ToLower(strings.Trim(outcome, " ."))
	return outcome == "" || text.HasAnyPrefix(outcome, "ok", "done", "[")
}
