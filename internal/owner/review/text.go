package review

import (
	"fmt"
	"regexp"
	"strings"

	"token-optimizer/internal/owner/sanitize"
)

const (
	// falseMark starts a line that reports a false claim, and so does not make it.
	falseMark   = "- FALSE:"
	longestItem = 1500
)

// Markdown lists the findings, the false claims, the checks and what is not verified.
func (r Result) Markdown() string {
	var faults, bypasses, accepted []string
	for _, a := range r.Accepted {
		accepted = append(accepted, a.String())
	}
	for _, f := range r.Findings {
		place := ""
		if f.File != "" {
			place = " " + strings.TrimSuffix(fmt.Sprintf("%s:%d", f.File, f.Line), ":0")
		}
		faults = append(faults, fmt.Sprintf("%s%s: %s", f.Label, place, f.Text))
	}
	for _, c := range r.claims(False) {
		faults = append(faults, fmt.Sprintf("%s %s (%s)", strings.TrimPrefix(falseMark, "- "), c.Claim, c.Evidence))
	}
	for _, reason := range r.Guard.Reasons {
		bypasses = append(bypasses, "Reason: "+reason)
	}
	for _, hit := range r.Guard.Bypassed {
		bypasses = append(bypasses, strings.TrimSpace(hit.File+" "+hit.String()))
	}
	return strings.TrimSpace(List("Guard bypassed", bypasses) + List("Findings", faults) +
		List("Accepted without a test", accepted) + List("Checks", r.Checks) + List("Not verified", r.Unverified))
}

// List is a titled list of sanitized lines, or nothing if there are no items.
func List(title string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	text := "**" + title + "**\n\n"
	for _, item := range items {
		text += "- " + sanitize.Truncate(sanitize.Line(item), longestItem) + "\n"
	}
	return text + "\n"
}

// FalseClaims returns the sentences that the reviewer disproved.
func (r Result) FalseClaims() []string {
	var sentences []string
	for _, c := range r.claims(False) {
		sentences = append(sentences, c.Claim)
	}
	return sentences
}

// sentence matches a claim however it is wrapped, capitalised or marked up.
func sentence(claim string) *regexp.Regexp {
	const letters = `\pL\pN`
	words := regexp.MustCompile(`[`+letters+`]+`).FindAllString(claim, -1)
	if len(words) == 0 {
		words = []string{regexp.QuoteMeta(claim)}
	}
	gap := `[^` + letters + `]`
	return regexp.MustCompile(`(?i)(^|` + gap + `)` + strings.Join(words, gap+`+`) + `(?:[.!]|$|(` + gap + `))`)
}

// Holds reports whether a description makes a claim.
func Holds(body, claim string) bool {
	var kept strings.Builder
	for line := range strings.Lines(body) {
		if !strings.HasPrefix(line, falseMark) {
			kept.WriteString(line)
		}
	}
	return sentence(claim).MatchString(kept.String())
}

// Strike takes the false claims out of a description. If the reviewer did not
// quote one exactly, it cannot be found, and none of the description is kept.
func (r Result) Strike(body string) string {
	claims := r.FalseClaims()
	for _, claim := range claims {
		if !Holds(body, claim) {
			return "The builder's description is left out, since the review found part of it false."
		}
	}
	for _, claim := range claims {
		body = sentence(claim).ReplaceAllString(body, "$1[false claim removed]$2")
	}
	return body
}
