package diagnostic

import (
	"strings"

	"token-optimizer/internal/fold/text"
)

// fewNotes is how many notes from system headers are still worth reading.
const fewNotes = 6

// DropSystemNotes leaves out what a C++ compiler says of its way through the
// system's headers, once that is more than a few notes. Errors and warnings
// stay wherever they are, and so does every line about the project's files.
func DropSystemNotes(lines []text.Line) []text.Line {
	var out []text.Line
	var dropped text.Span
	notes := 0
	for i := 0; i < len(lines); {
		size, isNote := systemChatter(lines[i:])
		if size == 0 {
			out = append(out, lines[i])
			i++
			continue
		}
		if isNote {
			notes++
		}
		dropped.Add(text.Cover(lines[i : i+size]))
		i += size
	}
	if notes <= fewNotes {
		return lines
	}
	return append(out, dropped.Mark("notes and include chains in system headers"))
}

// systemChatter returns how many lines at the start are one such remark.
func systemChatter(lines []text.Line) (size int, isNote bool) {
	if lines[0].Role != text.Plain {
		return 0, false
	}
	if header, ok := strings.CutPrefix(lines[0].Text, "In file included from "); ok && isSystemHeader(header) {
		return extent(lines, 1, func(i int) bool { return strings.HasPrefix(text.Unindent(lines[i].Text), "from ") }), false
	}
	place, message, _ := strings.Cut(lines[0].Text, ": ")
	if !isSystemHeader(place) || !text.HasAnyPrefix(message,
		"note: ", "In instantiation of ", "In substitution of ", "  required ", "  recursively required ") {
		return 0, false
	}
	return extent(lines, 1, func(i int) bool {
		_, quoted := parseGutter(lines[i].Text)
		isPointedAt := i == 1 && len(lines) > 2 && isCarets(lines[2].Text)
		return quoted || isPointedAt || isCarets(lines[i].Text)
	}), true
}

func isSystemHeader(path string) bool {
	inToolchain := strings.HasPrefix(path, "/") && text.ContainsAny(path, "/include/c++/", ".sdk/usr/include/")
	return inToolchain || text.HasAnyPrefix(path, "/usr/include/", "/usr/lib/")
}
