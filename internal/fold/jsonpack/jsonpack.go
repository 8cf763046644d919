// Package jsonpack takes the padding out of JSON. Every key and value stays,
// byte for byte and in order, and valid JSON stays valid.
//
// It works on lines and keeps no stack, so nesting of any depth costs nothing.
package jsonpack

import (
	"iter"
	"strings"

	"token-optimizer/internal/fold/text"
)

// The lengths from which a packed line is ended: before an object in an array,
// so that records have a line each; before a named object; and anywhere.
const (
	beforeRecord = 40
	beforeObject = 300
	anywhere     = 1000
)

// Recognise reports whether the lines are indented JSON, or JSON Lines.
func Recognise(sample []text.Line) bool {
	if len(sample) == 0 {
		return false
	}
	if first := sample[0].Text; first == "{" || first == "[" || first == "[{" {
		return text.Mostly(sample, text.AllButOdd, func(line string) bool { return isPiece(strings.TrimSpace(line)) })
	}
	return IsLines(sample)
}

// IsLines reports whether the lines are JSON Lines.
func IsLines(sample []text.Line) bool { return text.Mostly(sample, text.NearlyAll, isRecord) }

func isRecord(line string) bool { return strings.HasPrefix(line, `{"`) && strings.HasSuffix(line, "}") }

// isPiece reports whether a trimmed line can be a line of indented JSON.
func isPiece(line string) bool {
	if line == "" {
		return false
	}
	switch first, last := line[0], line[len(line)-1]; {
	case first == '"':
		return strings.IndexByte(`,"{}[]el`, last) >= 0 || text.IsDigit(last)
	case strings.IndexByte("{}[]", first) >= 0:
		return strings.IndexByte(",{}[]", last) >= 0
	}
	value := strings.TrimSuffix(line, ",")
	isWord := value == "true" || value == "false" || value == "null"
	return isWord || text.Only(value, "0123456789+-.eE")
}

// Pack joins the lines of each value without their indentation. A line that is
// not JSON passes through.
func Pack(lines iter.Seq[text.Line]) iter.Seq[text.Line] {
	return func(yield func(text.Line) bool) {
		var packed []byte
		var span text.Span
		flush := func() bool {
			line := text.Line{Text: string(packed), Span: span}
			packed, span = packed[:0], text.Span{}
			return line.Count == 0 || yield(line)
		}
		for line := range lines {
			piece := strings.TrimSpace(line.Text)
			if whole := isRecord(line.Text); whole || !isPiece(piece) {
				if whole {
					line.Text = tighten(line.Text)
				}
				if !flush() || !yield(line) {
					return
				}
				continue
			}
			if breaksBefore(packed, piece) && !flush() {
				return
			}
			packed = append(packed, piece...)
			span.Add(line.Span)
		}
		flush()
	}
}

func breaksBefore(packed []byte, piece string) bool {
	switch {
	case len(packed) == 0:
		return false
	case strings.IndexByte(",{[", packed[len(packed)-1]) < 0:
		return piece[0] != '}' && piece[0] != ']' // two values must not run together
	case piece[0] == '{':
		return len(packed) >= beforeRecord
	case piece[len(piece)-1] == '{':
		return len(packed) >= beforeObject
	}
	return len(packed) >= anywhere
}

// tighten removes the space after each comma that is outside a string. The
// space after a colon stays, as that is how a pair is quoted and searched for.
func tighten(record string) string {
	if !strings.Contains(record, ", ") {
		return record
	}
	var out strings.Builder
	out.Grow(len(record))
	copied, quoted := 0, false
	for i := 0; i < len(record); i++ {
		switch c := record[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case c == ' ' && !quoted && record[i-1] == ',':
			out.WriteString(record[copied:i])
			copied = i + 1
		}
	}
	out.WriteString(record[copied:])
	return out.String()
}
