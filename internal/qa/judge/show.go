package judge

import (
	"strings"
	"unicode"

	"token-optimizer/internal/secret"
)

// Lengths, in characters, to which transcript text is cut.
const (
	shortText = 120
	longText  = 300
)

// Show makes transcript text fit to print or store: one line of at most limit
// characters, with no credential and nothing that a terminal would act on.
func Show(text string, limit int) string {
	// Mask first: a credential cut short may no longer look like one.
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}, secret.Mask(text))
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return string(runes)
}
