package secret

import (
	"slices"
	"strings"
	"testing"
)

func TestEveryClueIsNoticedAtEveryAlignment(t *testing.T) {
	x := clueIndex()
	for _, c := range slices.Concat(x.groups...) {
		for pad := range 12 {
			text := []byte(strings.Repeat("\n", pad) + c.text + "\n")
			noticed := false
			for i, group := x.next(text, 0); group != 0; i, group = x.next(text, i+1) {
				noticed = noticed || i == pad && slices.ContainsFunc(x.groups[group], func(o clue) bool { return o.text == c.text })
			}
			if !noticed {
				t.Errorf("%q after %d bytes", c.text, pad)
			}
		}
	}
}
