package fold

import (
	"strings"

	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/fold/view"
)

// CompactJSON returns a JSON document without its indentation, and any other text as it is.
// Every key and value stays, byte for byte and in order.
func CompactJSON(document string) string {
	s := &stream{Plan: view.NewPlan(view.Exact(document))}
	packJSON(s)
	compact, err := s.Print()
	if err != nil {
		return document
	}
	return compact.Text
}

// packJSON packs each indented object or array that starts and ends at the margin.
func packJSON(s *stream) {
	start := -1
	for i := 0; i < len(s.Lines) && !s.Lossless; i++ {
		switch line := strings.TrimSuffix(s.Lines[i], "\r"); {
		case !s.Free(i):
			start = -1
		case line == "{" || line == "[" || line == "[{":
			start = i
		case start >= 0 && (line == "}" || line == "]" || line == "}]"):
			s.Offer(view.JSON{Lines: view.Span(start, i+1)})
			start = -1
		}
	}
}

func isBranch(line string) bool {
	_, name := text.Branch(line)
	return name != ""
}

// trees shows the depth of each node of a drawn tree by indentation alone.
func trees(s *stream) {
	const least = 8
	var lines []int
	for i := 0; i <= len(s.Lines) && !s.Lossless; i++ {
		switch {
		case s.Free(i) && isBranch(s.Lines[i]):
			lines = append(lines, i)
		case i == len(s.Lines) || s.Shown(i):
			if len(lines) >= least {
				s.Offer(view.Tree{Lines: lines})
			}
			lines = nil
		}
	}
}
