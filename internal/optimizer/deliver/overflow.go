package deliver

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"token-optimizer/internal/files/private"
	"token-optimizer/internal/optimizer/capture"
	"token-optimizer/internal/tokens"
)

// sureMatch is how many bytes at the start show that a file is the one behind a preview.
const sureMatch = 40

// sureEnd is the same for the end, where the last lines of two parts of one output are often alike.
const sureEnd = 200

// Untruncated returns the request with the whole output, from the file that the host wrote, in place of
// the host's preview of it. How the host truncates is read off the preview, since it varies by build.
func (r Request) Untruncated(file, preview string) (Request, bool) {
	whole, err := private.ReadOwn(file, capture.MaxStream)
	if err != nil {
		return r, false
	}
	lines := whole
	if bytes.Contains(whole, []byte("\r\n")) && !strings.Contains(preview, "\r") {
		lines = bytes.ReplaceAll(whole, []byte("\r\n"), []byte("\n")) // a host that numbers the lines may drop their CRs
	}
	shared := 0
	for shared < min(len(lines), len(preview)) && lines[shared] == preview[shared] {
		shared++
	}
	if firstLine, _, _ := strings.Cut(preview, "\n"); shared < min(len(firstLine)+1, sureMatch) {
		return r, false
	}
	// After a head or a tail the file may hold more than was asked for, and after a full disk less.
	if r.Line.Trimmed && !endsAlike(lines, preview) || !reachesEnd(lines, preview) {
		return r, false
	}
	kept, head := utf8.RuneCountInString(preview), utf8.RuneCountInString(preview[:shared])
	r.Stdout, r.Options.Truncation = whole, tokens.Truncation{Limit: kept, Head: head, Tail: kept - head}
	return r, true
}

func endsAlike(whole []byte, preview string) bool {
	preview = strings.TrimRight(preview, "\n")
	return bytes.HasSuffix(bytes.TrimRight(whole, "\n"), []byte(preview[max(0, len(preview)-sureEnd):]))
}

// reachesEnd reports whether the file has the last line of output that the preview shows.
func reachesEnd(whole []byte, preview string) bool {
	for _, line := range slices.Backward(strings.Split(preview, "\n")) {
		// What follows an ellipsis is the host's note of a truncation.
		if line, _, _ = strings.Cut(line, "…"); strings.TrimSpace(line) != "" {
			return bytes.Contains(whole, []byte(line))
		}
	}
	return false
}
