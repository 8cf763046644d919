package after

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"

	"token-optimizer/internal/files/private"
	"token-optimizer/internal/host/cut"
	"token-optimizer/internal/optimizer/capture"
)

// sureMatch is how many bytes at the start show that a file is the one behind a preview.
const sureMatch = 40

// sureEnd is the same for the end, where the last lines of two parts of one output are often alike.
const sureEnd = 200

// readOverflow returns the whole output behind a preview, and the cut that made
// the one of the other. The cut is read off the preview, since it varies by build.
func readOverflow(path, preview string) ([]byte, cut.Cut, error) {
	whole, err := private.ReadOwn(path, capture.MaxStream)
	if err != nil {
		return nil, cut.Cut{}, err
	}
	shared := 0
	for shared < min(len(whole), len(preview)) && whole[shared] == preview[shared] {
		shared++
	}
	if firstLine, _, _ := strings.Cut(preview, "\n"); shared < min(len(firstLine)+1, sureMatch) {
		return nil, cut.Cut{}, errors.New("the overflow file does not start as the output does")
	}
	kept, head := utf8.RuneCountInString(preview), utf8.RuneCountInString(preview[:shared])
	return whole, cut.Cut{Limit: kept, Head: head, Tail: kept - head}, nil
}

func endsAlike(whole []byte, preview string) bool {
	preview = strings.TrimRight(preview, "\n")
	return bytes.HasSuffix(bytes.TrimRight(whole, "\n"), []byte(preview[max(0, len(preview)-sureEnd):]))
}
