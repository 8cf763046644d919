package deliver

import (
	"bytes"
	"fmt"
	"strings"

	"token-optimizer/internal/fold"
	"token-optimizer/internal/optimizer/capture/excerpt"
)

// headerStart opens our first line. Programs read that line, so its form is fixed.
const headerStart = "[token-optimizer: "

func (r Request) header(folded fold.Result) []byte {
	before := excerpt.CountLines(r.Stdout) + excerpt.CountLines(r.Stderr)
	after := excerpt.CountLines(folded.Stdout) + excerpt.CountLines(folded.Stderr)
	return fmt.Appendf(nil, "%s%d lines folded to %d; original: %s recover %s]\n", headerStart, before, after, r.Program, r.ID)
}

// HoldsHeader spots output that we folded already, or that pretends so. Left
// raw, it never gets a true header above a false one.
func HoldsHeader(text []byte) bool { return bytes.Contains(text, []byte(headerStart)) }

// StartsWithHeader reports whether text is folded output.
func StartsWithHeader(text string) bool { return strings.HasPrefix(text, headerStart) }
