package diagnostic

import (
	"slices"
	"strings"

	"token-optimizer/internal/fold/text"
)

// isError reports whether the message may be what stopped the command.
func (e *entry) isError() bool {
	return !e.isAdvice() || text.HasAnyPrefix(e.message, "E: ", "F: ") || strings.Contains(e.message, "(error)")
}

// isAdvice reports whether the message starts as a warning or a linter's code does.
func (e *entry) isAdvice() bool {
	first, _, _ := strings.Cut(strings.TrimPrefix(text.Unindent(e.message), "- "), " ")
	code := strings.TrimLeft(strings.TrimSuffix(first, ":"), "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	isLetter := len(first) == len("C:") && code == ""
	isCode := len(code) < len(first) && (text.IsNumber(code) || isLetter)
	return isCode || text.HasAnyPrefix(first, "warn", "Warn", "[WARN", "w:", "note", "info", "style", "⚠", "▲", "!")
}

// detail returns a hash of what the diagnostic says below its message, apart
// from the code it quotes and the places of its notes.
func (e *entry) detail() text.Hash {
	hash := text.EmptyHash
	for i := e.head; i < len(e.lines); i++ {
		line := e.lines[i].Text
		if e.quotesAt(i) {
			hash = hash.WithString(label(line))
			continue
		}
		if _, note, ok := splitLocated(line); ok {
			line = note
		}
		// rustc says which lint is on only the first time.
		if !text.HasAnyPrefix(text.Unindent(line), "= note: `#[", "= note: `-", "= help: to override `", "--> ") {
			hash = hash.WithString(text.Unindent(line))
		}
	}
	return hash
}

// quotesAt reports whether the entry's line i is quoted code, or points at it.
func (e *entry) quotesAt(i int) bool {
	_, inGutter := parseGutter(e.lines[i].Text)
	line := text.Unindent(e.lines[i].Text)
	removed := strings.HasPrefix(line, "-") && !strings.Contains(line, "--> ") && !isRuler(line)
	numbered := text.Digits(line) > 0 && strings.HasPrefix(line[text.Digits(line):], "\t")
	isListed := removed || numbered
	if inGutter || e.arrowed && isListed {
		return true
	}
	return isCarets(line) || i+1 < len(e.lines) && isCarets(e.lines[i+1].Text)
}

// label returns the words that follow the pointer on a line of an excerpt.
func label(line string) string {
	if g, ok := parseGutter(line); ok && !g.quotes() {
		return strings.TrimLeft(g.content, " |^~-_/+─┬╰│`")
	}
	return ""
}

func (e *entry) hasLabels() bool {
	return slices.ContainsFunc(e.lines[e.head:], func(line text.Line) bool { return label(line.Text) != "" })
}

// wording returns a hash of the message without the names that it quotes.
func (e *entry) wording() text.Hash {
	hash := text.EmptyHash
	for word := range strings.FieldsSeq(e.message) {
		if !strings.ContainsAny(word, "'\"`‘’") {
			hash = hash.With(uint64(text.Shape(word)))
		}
	}
	return hash
}
