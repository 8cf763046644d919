package repeat

import (
	"slices"
	"strings"

	"token-optimizer/internal/fold/text"
)

// leastShared is the fewest bytes in a stretch of flags that is said once.
const leastShared = 30

// Flags gives a name to a long stretch of flags and paths that like lines have in
// the same place, as a build's commands do. The first and the last line stay
// whole, and so do a line's first word and those beside one that differs.
func Flags(lines []text.Line) []text.Line {
	var forms text.Groups[form, int]
	for i, line := range lines {
		if mayBeCommand(line) {
			bare := text.Unindent(line.Text)
			forms.Add(form{first: bare[:text.Letters(bare)], words: strings.Count(line.Text, " ")}, i)
		}
	}
	var names []text.Line
	for _, members := range forms.Values {
		shared, from, to := sharedFlags(lines, members)
		if len(shared) < leastShared || len(shared)*(len(members)-leastCopies) < leastSaved {
			continue
		}
		if names == nil {
			lines = slices.Clone(lines)
		}
		name := "<flags" + text.Itoa(len(names)+1) + ">"
		var span text.Span
		for _, i := range members[1 : len(members)-1] {
			lines[i].Text = strings.Join(slices.Replace(strings.Split(lines[i].Text, " "), from, to, name), " ")
			span.Add(lines[i].Span)
		}
		names = append(names, span.Heading("[below, "+name+" stands for "+shared+"]"))
	}
	for _, name := range names {
		at := slices.IndexFunc(lines, func(line text.Line) bool { return line.First == name.First })
		lines = slices.Insert(lines, at, name)
	}
	return lines
}

// form is what like lines have in common.
type form struct {
	first string
	words int
}

// mayBeCommand is false for a line that may be quoted or searched for whole.
func mayBeCommand(line text.Line) bool {
	hasFlags := line.Role == text.Plain && len(line.Text) > leastShared && strings.Contains(line.Text, " -")
	return hasFlags && !text.Comparing(line.Text) && !text.Alarming(line.Text)
}

// sharedFlags returns the longest stretch of words that neither differ among the
// members nor are beside one that does, and its bounds. It is empty if it reads as prose.
func sharedFlags(lines []text.Line, members []int) (shared string, from, to int) {
	words := strings.Split(lines[members[0]].Text, " ")
	differs := make([]bool, len(words))
	for _, member := range members[1:] {
		for i, word := range strings.Split(lines[member].Text, " ") {
			differs[i] = differs[i] || word != words[i]
		}
	}
	start, size, most := 0, 0, 0
	for i, word := range words {
		if i == 0 || slices.Contains(differs[i-1:min(i+2, len(words))], true) {
			start, size = i+1, 0
		} else if size += len(word) + 1; size > most {
			from, to, most = start, i+1, size
		}
	}
	shared = strings.Join(words[from:to], " ")
	if flags := strings.Count(" "+shared, " -"); !text.AtLeast(text.Some, flags, len(strings.Fields(shared))) {
		return "", 0, 0
	}
	return shared, from, to
}
