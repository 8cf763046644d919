package review

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/owner/prove"
	"token-optimizer/internal/secret"
)

// Label is the kind of a finding.
type Label string

// The labels, gravest first.
const (
	Defect     Label = "defect"
	ProcessGap Label = "process_gap"
	TestGap    Label = "test_gap"
	Wording    Label = "wording"
)

var labels = []Label{Defect, ProcessGap, TestGap, Wording}

// The statuses of a claim.
const (
	True       = "TRUE"
	False      = "FALSE"
	Unverified = "UNVERIFIED"
)

// Finding is one fault.
type Finding struct {
	Label Label  `json:"label"`
	Text  string `json:"text"`
	File  string `json:"file"`
	Line  int    `json:"line"`
}

// Name is the finding's label and place.
func (f Finding) Name() string {
	return strings.TrimSpace(string(f.Label) + " " + prove.Place(f.File, f.Line))
}

// Claim is a sentence of the PR description, and whether it holds.
type Claim struct {
	Claim    string `json:"claim"`
	Status   string `json:"status"`
	Evidence string `json:"evidence"`
}

// Answer is what a reviewer hands in.
type Answer struct {
	Findings  []Finding      `json:"findings"`
	Claims    []Claim        `json:"claims"`
	Breakages []prove.Mutant `json:"breakages"`
	// Equivalent are prove's survivors that change nothing which a test could see.
	Equivalent []prove.Acceptance `json:"equivalent,omitempty"`
}

// ParseAnswer refuses whatever it does not understand: a slip in an answer must not read as a pass.
func ParseAnswer(data []byte) (Answer, error) {
	var answer Answer
	var present struct{ Findings json.RawMessage }
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if err := cmp.Or(json.Unmarshal(data, &answer), json.Unmarshal(data, &present)); err != nil {
		return Answer{}, fmt.Errorf("its answer is not the JSON asked for: %w", err)
	}
	if present.Findings == nil {
		return Answer{}, errors.New(`its answer has no "findings" list`)
	}
	for i, f := range answer.Findings {
		if !slices.Contains(labels, f.Label) || strings.TrimSpace(f.Text) == "" {
			return Answer{}, fmt.Errorf("its finding %d needs a text and one of the labels %v; it has %q",
				i+1, labels, f.Label)
		}
	}
	for i, c := range answer.Claims {
		if !slices.Contains([]string{True, False, Unverified}, c.Status) || strings.TrimSpace(c.Claim) == "" {
			return Answer{}, fmt.Errorf("its claim %d needs a sentence and TRUE, FALSE or UNVERIFIED; it has %q",
				i+1, c.Status)
		}
	}
	for i, b := range answer.Breakages {
		if b.File == "" || b.Old == "" {
			return Answer{}, fmt.Errorf(`its breakage %d needs "file" and "old"`, i+1)
		}
	}
	for i, e := range answer.Equivalent {
		if e.File == "" || e.Line < 1 || strings.TrimSpace(e.Reason) == "" {
			return Answer{}, fmt.Errorf(`its equivalent %d needs "file", "line" and "reason"`, i+1)
		}
		answer.Equivalent[i].By = "the reviewer"
	}
	return answer, nil
}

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
	r := Result{
		Version: ResultVersion, Tier: c.Tier, Tree: c.Tree, Guard: evidence.Guard,
		Findings: append([]Finding{}, answer.Findings...), Claims: append([]Claim{}, answer.Claims...),
		Breakages: []Breakage{}, Checks: []string{}, Unverified: []string{},
	}
	if c.Raised != "" {
		r.Checks = append(r.Checks, "Reviewed as a standard change, since "+c.Raised+".")
	}
	r.addEvidence(evidence, answer.Equivalent)
	r.addBreakages(answer.Breakages, broken)
	for _, claim := range r.claims(Unverified) {
		r.Unverified = append(r.Unverified, claim.Claim+" ("+claim.Evidence+")")
	}
	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		return slices.Index(labels, a.Label) - slices.Index(labels, b.Label)
	})
	switch {
	case slices.ContainsFunc(r.Findings, r.Blocks):
		r.Verdict = FixFirst
	case len(r.Findings)+len(r.claims(False)) > 0:
		r.Verdict = PassWithGaps
	default:
		r.Verdict = Pass
	}
	return r
}

// Blocks reports whether a finding sends the change back.
func (r Result) Blocks(f Finding) bool {
	return f.Label != Wording && (f.Label != TestGap || r.Tier != Small)
}

func (r Result) claims(status string) []Claim {
	return slices.DeleteFunc(slices.Clone(r.Claims), func(c Claim) bool { return c.Status != status })
}

func (r *Result) addEvidence(e Evidence, equivalent []prove.Acceptance) {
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
	e.Proof = new(e.Proof.Accept(equivalent))
	r.Proof, r.Accepted = e.Proof, e.Proof.Accepted()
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
		for _, t := range cmp.Or(broken.Proof, &prove.Report{}).Trials {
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

const longestItem = 1500

// Markdown lists the findings, the false claims, the checks and what is not verified.
func (r Result) Markdown() string {
	var faults, bypasses, accepted []string
	for _, a := range r.Accepted {
		accepted = append(accepted, a.String())
	}
	for _, f := range r.Findings {
		faults = append(faults, f.Name()+": "+f.Text)
	}
	for _, c := range r.claims(False) {
		faults = append(faults, fmt.Sprintf("FALSE: %s (%s)", c.Claim, c.Evidence))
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
		text += "- " + Truncate(SafeLine(item), longestItem) + "\n"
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

// Holds reports whether a description makes a claim. A line that reports it as false does not.
func Holds(body, claim string) bool {
	return sentence(claim).MatchString(regexp.MustCompile(`(?m)^- FALSE:.*\n?`).ReplaceAllString(body, ""))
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

// joiner has no width, and unlike an escape it does not show inside a code span.
const joiner = "\u2060"

var (
	active  = regexp.MustCompile(`(<)([A-Za-z!/?])|(\B@)(\w)|(!)(\[)`)
	closing = regexp.MustCompile(`(?i)\b(close[sd]?|fix(?:e[sd])?|resolve[sd]?)(:?\s+(?:[\w./-]*#\d|https?://))`)
	heading = regexp.MustCompile(`(?m)^ {0,3}#{1,6}[ \t]+(.*)$`)
	fence   = regexp.MustCompile("(?m)^ {0,3}(```+|~~~+)[^`\n]*$")
	control = regexp.MustCompile(`[\x00-\x08\x0b-\x1f\x7f]`)
)

// SafeText makes text that a model or a user wrote safe to publish as Markdown. It reads the same, but mentions nobody,
// closes no issue, loads no image, hides nothing and holds no credential that we can recognise.
// Its headings become bold lines, so that none passes for ours.
func SafeText(text string) string {
	text = control.ReplaceAllString(secret.Mask(strings.TrimSpace(text)), "")
	text = active.ReplaceAllString(text, "$1$3$5"+joiner+"$2$4$6")
	text = closing.ReplaceAllString(text, "$1 issue$2")
	var out strings.Builder
	open := ""
	for line := range strings.Lines(text) {
		mark := fence.FindStringSubmatch(line)
		switch {
		case mark != nil && open == "":
			open = mark[1]
		case mark != nil && strings.HasPrefix(mark[1], open):
			open = ""
		case open == "":
			line = heading.ReplaceAllString(line, "**$1**")
		}
		out.WriteString(line)
	}
	if open != "" {
		out.WriteString("\n" + open)
	}
	return out.String()
}

// SafeLine is SafeText on one line.
func SafeLine(text string) string { return strings.Join(strings.Fields(SafeText(text)), " ") }

// Visible takes out what SafeText put in unseen, for a reader that may copy the words into code.
func Visible(text string) string { return strings.ReplaceAll(text, joiner, "") }

// Truncate shortens text to about limit bytes, at the end of a word where there is one.
func Truncate(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	text = text[:limit]
	if space := strings.LastIndexAny(text, " \n"); space > 0 {
		text = text[:space]
	}
	return strings.ToValidUTF8(text, "") + " […]"
}
