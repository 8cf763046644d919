package review

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/owner/prove"
	"token-optimizer/internal/owner/sanitize"
)

// Verdict says whether a change may become a pull request.
type Verdict string

// The verdicts.
const (
	FixFirst     Verdict = "FIX FIRST"
	PassWithGaps Verdict = "PASS WITH GAPS"
	Pass         Verdict = "PASS"
)

// Passed is false for anything but the two passing verdicts.
func (v Verdict) Passed() bool { return v == Pass || v == PassWithGaps }

// ResultVersion is the format of a Result as JSON.
const ResultVersion = 1

// Result is a finished review of one tree.
type Result struct {
	Version int     `json:"version"`
	Verdict Verdict `json:"verdict"`
	Tier    Tier    `json:"tier"`
	Tree    string  `json:"tree"`
	// Findings are the reviewer's and ours, gravest first.
	Findings  []Finding  `json:"findings"`
	Claims    []Claim    `json:"claims"`
	Breakages []Breakage `json:"breakages"`
	// Accepted are the survivors that the reviewer dismissed, each with a reason.
	Accepted []prove.Acceptance `json:"accepted,omitempty"`
	// Checks say what was run, and Unverified what could not be settled.
	Checks     []string      `json:"checks"`
	Unverified []string      `json:"unverified"`
	Guard      GuardResult   `json:"guard"`
	Proof      *prove.Report `json:"prove"`
}

// Breakage is one of the reviewer's, and what the tests made of it.
type Breakage struct {
	prove.Mutant
	Outcome prove.Outcome `json:"outcome"`
}

// Judge gives the verdict. broken is the evidence of the run with the answer's breakages.
func Judge(c Change, evidence Evidence, answer Answer, broken Evidence) Result {
	var accepted []prove.Acceptance
	if evidence.Proof != nil {
		evidence.Proof = new(evidence.Proof.Accept(answer.Equivalent))
		accepted = evidence.Proof.Accepted()
	}
	r := Result{
		Version: ResultVersion, Tier: c.Tier, Tree: c.Tree, Guard: evidence.Guard, Proof: evidence.Proof,
		Findings: append([]Finding{}, answer.Findings...), Claims: append([]Claim{}, answer.Claims...),
		Breakages: []Breakage{}, Checks: []string{}, Unverified: []string{}, Accepted: accepted,
	}
	if c.Raised != "" {
		r.Checks = append(r.Checks, "Reviewed as a standard change, since "+c.Raised+".")
	}
	r.addEvidence(evidence)
	r.addBreakages(answer.Breakages, broken)
	for _, claim := range r.claims(Unverified) {
		r.Unverified = append(r.Unverified, claim.Claim+" ("+claim.Evidence+")")
	}
	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		return slices.Index(labels(), a.Label) - slices.Index(labels(), b.Label)
	})
	switch {
	case slices.ContainsFunc(r.Findings, r.blocks):
		r.Verdict = FixFirst
	case len(r.Findings)+len(r.claims(False)) > 0:
		r.Verdict = PassWithGaps
	default:
		r.Verdict = Pass
	}
	return r
}

func (r Result) blocks(f Finding) bool {
	return f.Label != Wording && (f.Label != TestGap || r.Tier != Small)
}

func (r Result) claims(status string) []Claim {
	return slices.DeleteFunc(slices.Clone(r.Claims), func(c Claim) bool { return c.Status != status })
}

func (r *Result) addEvidence(e Evidence) {
	for _, hit := range e.Guard.Blocked {
		r.Findings = append(r.Findings, Finding{ProcessGap, "A guard objects: " + hit.String(), hit.File, hit.Line})
	}
	if e.Red != "" {
		r.Findings = append(r.Findings, Finding{Label: Defect, Text: "No reviewer was asked, since " + e.Red})
	}
	if e.Note != "" {
		r.Checks = append(r.Checks, e.Note)
	}
	if e.Proof == nil {
		return
	}
	r.Checks = append(r.Checks, fmt.Sprintf("`%s` passes. prove: %s (%s).", e.Proof.Command, e.Proof.Verdict, e.Proof.Tried()))
	switch e.Proof.Verdict {
	case prove.NotProved:
		r.Findings = append(r.Findings, Finding{Label: TestGap, Text: "prove: the tests pass without the change."})
	case prove.Inconclusive:
		r.Unverified = append(r.Unverified, "prove could not tell whether the tests notice the whole change.")
	}
	for _, t := range e.Proof.Rewrites() {
		text := "The tests pass with either version of " + t.Place() + ", which looks like a refactoring."
		r.Unverified = append(r.Unverified, text)
	}
	for _, t := range e.Proof.Survivors() {
		if t.Kind == prove.KindHunk {
			text := "prove: no test fails when this part of the change is taken out."
			r.Findings = append(r.Findings, Finding{TestGap, text, t.File, t.Line})
		}
	}
}

func (r *Result) addBreakages(breakages []prove.Mutant, broken Evidence) {
	caught := 0
	for _, b := range breakages {
		trial := prove.Trial{Outcome: prove.Skipped, Note: broken.Red + broken.Note}
		for _, t := range broken.trials() {
			if t.Given != nil && *t.Given == b {
				trial = t
			}
		}
		r.Breakages = append(r.Breakages, Breakage{b, trial.Outcome})
		edit := fmt.Sprintf("`%s` becomes `%s`", b.Old, b.New)
		switch trial.Outcome {
		case prove.Caught:
			caught++
		case prove.Survived:
			r.Findings = append(r.Findings, Finding{TestGap, "No test fails when " + edit + ".", b.File, trial.Line})
		default:
			text := fmt.Sprintf("The breakage in %s, where %s: %s. %s", b.File, edit, trial.Outcome, trial.Note)
			r.Unverified = append(r.Unverified, strings.TrimSpace(text))
		}
	}
	if len(breakages) > 0 {
		r.Checks = append(r.Checks, fmt.Sprintf("The tests caught %d of the reviewer's %d breakages.", caught, len(breakages)))
	}
}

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
