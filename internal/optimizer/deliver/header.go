package deliver

import (
	"bytes"
	"fmt"
	"strings"

	"token-optimizer/internal/fold"
	"token-optimizer/internal/fold/text"
)

// headerStart opens our first line. Programs read that line, so its form is fixed.
const headerStart = "[token-optimizer: "

// header says how long the view is, and how to get the original. A view can be shorter in no fewer lines.
func (r Request) header(folded fold.Result) []byte {
	before := CountLines(r.Stdout) + CountLines(r.Stderr)
	after := CountLines(folded.Stdout) + CountLines(folded.Stderr)
	what := fmt.Sprintf("%d lines folded to %d", before, after)
	if after >= before {
		what = "shortened in the next " + text.Count(after, "line")
	}
	return fmt.Appendf(nil, "%s%s; original: %s recover %s]\n", headerStart, what, r.Program, r.ID)
}

// CountLines counts lines as markers and `recover` number them: a last one needs no newline.
func CountLines(text []byte) int {
	n := bytes.Count(text, []byte("\n"))
	if len(text) > 0 && text[len(text)-1] != '\n' {
		n++
	}
	return n
}

// HoldsHeader spots output that we folded already, or that pretends so. Left
// raw, it never gets a true header above a false one.
func HoldsHeader(text []byte) bool { return bytes.Contains(text, []byte(headerStart)) }

// StartsWithHeader reports whether text is folded output.
func StartsWithHeader(text string) bool { return strings.HasPrefix(text, headerStart) }
