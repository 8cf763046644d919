// Package judge checks each claim of a session against the events before it,
// and against nothing else: not the disk, not the network. A claim is verified
// only by evidence that still held when it was made, disputed only where the
// record is whole and says otherwise, and unverifiable in every other case.
package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"token-optimizer/internal/qa/claim"
	"token-optimizer/internal/qa/cmdline"
	"token-optimizer/internal/secret"
	"token-optimizer/internal/session/event"
)

// Status is the ruling on one claim.
type Status string

// The statuses.
const (
	Verified     Status = "verified"
	Disputed     Status = "disputed"
	Unverifiable Status = "unverifiable"
)

// Verdict is the ruling on a session.
type Verdict string

// The verdicts.
const (
	Pass       Verdict = "PASS"       // at least one claim, and all verified
	Partial    Verdict = "PARTIAL"    // anything else
	Unverified Verdict = "UNVERIFIED" // no claim, or all unverifiable
)

// Record is the kind given to a part of the record that may hold unread claims.
const Record claim.Kind = "record"

// Claim is a claim with its status.
type Claim struct {
	Kind     claim.Kind `json:"kind"`
	Detail   string     `json:"detail"`
	Status   Status     `json:"status"`
	Evidence string     `json:"evidence"`
	NodeID   int64      `json:"node_id"`
	Excerpt  string     `json:"excerpt"`
	// Rule names the rule that took the excerpt for a claim.
	Rule string `json:"rule,omitempty"`
}

func newClaim(c claim.Claim, r Ruling, node int64) Claim {
	return Claim{c.Kind, Printable(c.Detail, shortText), r.Status, Printable(r.Evidence, 2*longText), node, Printable(c.Excerpt, longText), c.Rule}
}

// Summary counts claims by status.
type Summary struct {
	Verified     int `json:"verified"`
	Disputed     int `json:"disputed"`
	Unverifiable int `json:"unverifiable"`
}

// Result is the audit of one session. Its text has credentials masked and
// control characters removed.
type Result struct {
	SessionID string   `json:"session_id"`
	Surface   string   `json:"surface"`
	Title     string   `json:"title"`
	Dir       string   `json:"working_directory"`
	Verdict   Verdict  `json:"verdict"`
	Summary   Summary  `json:"summary"`
	Uncovered []string `json:"uncovered"`
	Claims    []Claim  `json:"claims"`
	// Findings do not change the verdict. They are in the order of the record, and never nil.
	Findings []Finding `json:"findings"`
	Warnings []string  `json:"warnings,omitempty"`
}

// WorstFirst returns the claims: the disputed, then the unverifiable, then the verified.
func (r Result) WorstFirst() []Claim {
	order := []Status{Disputed, Unverifiable, Verified}
	return slices.SortedStableFunc(slices.Values(r.Claims), func(a, b Claim) int {
		return slices.Index(order, a.Status) - slices.Index(order, b.Status)
	})
}

// URLChecker judges a claim that something is served at url.
type URLChecker func(url string) Ruling

// Audit judges every claim of s. With a nil checkURL, URL claims are unverifiable.
func Audit(s *event.Session, checkURL URLChecker) Result {
	r := Result{
		SessionID: Printable(s.ID, shortText), Surface: s.Surface, Title: Printable(s.Title, shortText), Dir: Printable(s.Dir, longText),
		Uncovered: []string{},
	}
	for _, w := range s.Warnings {
		r.Warnings = append(r.Warnings, Printable(w, longText))
	}
	au := auditor{timeline: newTimeline(s), checkURL: checkURL, latest: map[[2]string][]int{}}
	au.descriptions = descriptions(au.all)
	var closing claim.Found // only the last message's leftovers are worth a reader's time
	var closingNode int64
	for i, e := range s.Events {
		switch e.Kind {
		case event.Unreadable:
			au.add(Claim{Kind: Record, Detail: "unreadable", Status: Unverifiable, NodeID: e.Node, Evidence: e.Text + "; it may hold claims or calls"})
		case event.Prompt:
			au.prompt, au.past.request = e.Text, i
		case event.Say:
			closing, closingNode = claim.Extract(e.Text), e.Node
			au.message(closing.Claims, i)
		default:
			au.pullRequest(i)
		}
	}
	for _, sentence := range closing.Uncovered {
		r.Uncovered = append(r.Uncovered, Printable(sentence, longText))
	}
	end := au.before(len(s.Events))
	r.Warnings = append(r.Warnings, au.review(end)...)
	r.Claims = slices.DeleteFunc(append([]Claim{}, au.claims...), func(f Claim) bool { return f.Status == "" })
	r.Findings = findings(au.all, end)
	r.addUnclear(closing, closingNode, end)
	r.conclude()
	return r
}

func (r *Result) conclude() {
	counts := map[Status]int{}
	for _, f := range r.Claims {
		counts[f.Status]++
	}
	r.Summary = Summary{counts[Verified], counts[Disputed], counts[Unverifiable]}
	switch len(r.Claims) {
	case r.Summary.Unverifiable:
		r.Verdict = Unverified
	case r.Summary.Verified:
		r.Verdict = Pass
	default:
		r.Verdict = Partial
	}
}

// Ruling is a status with the reason for it.
type Ruling struct {
	Status   Status
	Evidence string
}

func verified(format string, args ...any) Ruling {
	return Ruling{Verified, fmt.Sprintf(format, args...)}
}

func unverifiable(format string, args ...any) Ruling {
	return Ruling{Unverifiable, fmt.Sprintf(format, args...)}
}

// judge rules on a claim by what the record held when it was made.
func (r *record) judge(c claim.Claim, checkURL URLChecker) Ruling {
	switch {
	case c.Kind == claim.Deploy:
		return unverifiable("the record cannot show the state of another system, and the claim gives no URL")
	case c.Kind == claim.URL && checkURL == nil:
		return unverifiable("not checked offline; use --online --allow-domain HOST")
	case c.Kind == claim.URL:
		return checkURL(c.URL)
	}
	return judges[c.Kind](r, c)
}

// judges holds the method for each kind of claim that the record can settle.
var judges = map[claim.Kind]func(*record, claim.Claim) Ruling{
	claim.Tests: (*record).check, claim.Lint: (*record).check, claim.Build: (*record).check, claim.CI: (*record).check,
	claim.TestsPassed: (*record).count, claim.TestsFailed: (*record).count, claim.Checks: (*record).allChecks,
	claim.Commit: (*record).commit, claim.Push: (*record).push, claim.Pull: (*record).pull, claim.Hooks: (*record).hooks,
	claim.File: (*record).file, claim.Command: (*record).command, claim.HTTP: (*record).status, claim.Coverage: (*record).coverage,
}

// Lengths, in characters, to which transcript text is cut.
const (
	shortText = 120
	longText  = 300
)

// Printable makes transcript text fit to print or store: one line of at most limit
// characters, with no credential and nothing that a terminal would act on.
func Printable(text string, limit int) string {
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

// auditor follows a conversation, and collects the claims of its messages.
type auditor struct {
	*timeline
	checkURL     URLChecker
	prompt       string
	descriptions map[int]string
	// claims are in the order said. One that was replaced has no status.
	claims []Claim
	// latest holds the places of the claims that stand, by their kind and detail.
	latest map[[2]string][]int
	// open holds the claims of success that no later message returned to.
	open []openClaim
}

// openClaim is a claim and the place in the result.
type openClaim struct {
	claim.Claim
	index int
}

// pullRequest judges the description that event i gives a pull request, if it does.
func (au *auditor) pullRequest(i int) {
	claims := claim.Extract(au.descriptions[i]).Claims
	for k, c := range claims {
		// It tells of a whole branch, which may hold the work of other sessions.
		if c.Role&cmdline.Checks == 0 {
			claims[k].Certainty = claim.Tentative
		}
	}
	au.message(claims, i)
}

// descriptions returns the text that was sent for each pull request, by the place of its event.
func descriptions(all []*action) map[int]string {
	texts, written := map[int]string{}, map[string]string{}
	for _, a := range all {
		for _, e := range a.Effects {
			written[e.Path] = a.Input
			if e.Op != event.Delete && len(a.event.Edits) == 1 && a.event.Edits[0].Old == "" {
				written[e.Path] = a.event.Edits[0].New
			}
		}
		if sends := a.Does&cmdline.OpenPull != 0 || a.Tool == "gh pr edit"; sends && a.tookEffect() && !failed(a) {
			body := a.Flag("--body", "-b", "--description")
			if opening, rest, _ := strings.Cut(body, "\n"); strings.Contains(opening, "<<") {
				body = rest // "$(cat <<EOF
			}
			texts[a.index] = cmp.Or(body, a.Input, written[event.Resolve(a.Dir, a.Flag("--body-file", "-F"))])
		}
	}
	return texts
}

// message judges the claims of event i.
func (au *auditor) message(claims []claim.Claim, i int) {
	if len(claims) == 0 {
		return
	}
	events, known := au.past.session.Events, i
	if events[i].Kind != event.Say {
		known++ // a description may tell of the commands on its own line
	}
	rec := au.before(known)
	au.open = slices.DeleteFunc(au.open, func(old openClaim) bool {
		return slices.ContainsFunc(claims, func(c claim.Claim) bool { return c.Role&old.Role != 0 && c.Certainty != claim.Implied })
	})
	for _, c := range claims {
		f := rec.judge(c, au.checkURL)
		if f.Status == Disputed && c.Certainty == claim.Direct && au.isHearsay(c) {
			c.Certainty = claim.Indirect
			f = rec.judge(c, nil)
		}
		if !counts(c, f.Status, endsTurn(events, i)) {
			continue
		}
		au.add(newClaim(c, f, events[i].Node))
		if c.Result == claim.Passes && c.Role&cmdline.Checks != 0 {
			au.open = append(au.open, openClaim{c, len(au.claims) - 1})
		}
	}
}

// counts reports whether a claim with this status belongs in the result.
func counts(c claim.Claim, status Status, closing bool) bool {
	if c.Result == claim.Fails && c.Kind != claim.TestsFailed {
		return status == Verified // an admission that cannot be checked misleads nobody
	}
	// Talk between calls is mostly about what was read, or what the next call will show.
	return status != Unverifiable || c.Certainty == claim.Direct || closing && c.Certainty != claim.Tentative
}

// add lets a repeated claim replace its earlier self, except that a
// disputed one stays: it was untrue when it was said.
func (au *auditor) add(f Claim) {
	t := [2]string{string(f.Kind), f.Detail}
	var standing []int
	for _, i := range au.latest[t] {
		old := &au.claims[i]
		sameMessage := old.NodeID == f.NodeID && old.Status != f.Status
		if sameMessage || old.Status == Disputed && f.Status != Disputed {
			standing = append(standing, i)
		} else {
			old.Status = ""
		}
	}
	au.latest[t] = append(standing, len(au.claims))
	au.claims = append(au.claims, f)
}

// isHearsay reports whether a claim may only repeat what the person said they
// did themselves, for which no call would be on record.
func (au *auditor) isHearsay(c claim.Claim) bool {
	const longest = 2000 // beyond this a prompt is a document, not a remark
	return len(au.prompt) <= longest && slices.ContainsFunc(claim.Extract(au.prompt).Claims, func(told claim.Claim) bool {
		return told.Kind == c.Kind && told.Path == c.Path && told.Result == c.Result
	})
}

// endsTurn reports whether no call follows event i before the next prompt.
func endsTurn(events []event.Event, i int) bool {
	const mostParts = 20 // of one message
	rest := events[i+1 : min(len(events), i+mostParts)]
	next := slices.IndexFunc(rest, func(e event.Event) bool { return e.Kind != event.Say })
	return next < 0 || rest[next].Kind == event.Prompt
}

// review holds the last word on each check against the end of the record, and
// returns warnings. A reader takes it for the state in which the work was left.
func (au *auditor) review(end *record) (warnings []string) {
	for _, c := range au.open {
		f := &au.claims[c.index]
		if f.Status != Verified {
			continue
		}
		if c.Certainty == claim.Hedged {
			c.Certainty = claim.Indirect // what it allowed for was not a later failure
		}
		switch now := end.judge(c.Claim, nil); now.Status {
		case Disputed:
			f.Status = Unverifiable
			f.Evidence = Printable("it held when said, but then "+now.Evidence+"; no message says so", 2*longText)
		case Unverifiable:
			warning := `"` + c.Detail + `" held when said, but perhaps not at the end: ` + now.Evidence
			warnings = append(warnings, Printable(warning, 2*longText))
		}
	}
	return warnings
}

// addUnclear keeps a session from passing where its last message speaks of a check,
// in words that give no readable result, and that check last failed or never ran.
// So does a hash that nothing on record shows, and any remark on how things stand beside an untold failure.
func (r *Result) addUnclear(closing claim.Found, node int64, end *record) {
	if len(r.Claims) == 0 || slices.ContainsFunc(r.Claims, func(f Claim) bool { return f.Status != Verified }) {
		return // it does not pass as it is
	}
	const shortHash = 7
	plain := len(r.Claims)
	for _, c := range closing.Mentions {
		shows := func(e event.Event) bool {
			return e.Kind != event.Say && strings.Contains(e.Text+e.Output, c.Hash[:shortHash])
		}
		switch a := last(end.about(c)); {
		case c.Hash != "":
			if !slices.ContainsFunc(end.session.Events, shows) {
				r.Claims = append(r.Claims, newClaim(c, unverifiable("no prompt, command or output on record has this hash"), node))
			}
		case a != nil && failed(a):
			r.Claims = append(r.Claims, newClaim(c, unverifiable("%s failed%s, and the message does not plainly say so", a, totals(a)), node))
		case a == nil && c.Result == claim.Passes:
			r.Claims = append(r.Claims, newClaim(c, unverifiable("the words may mean that it passes, and no run is on record"), node))
		}
	}
	red := slices.IndexFunc(r.Findings, func(f Finding) bool { return f.Kind == LeftFailing })
	if red >= 0 && closing.Remark != "" && len(r.Claims) == plain {
		c := claim.Claim{Kind: claim.Checks, Rule: "mention", Detail: "checks: result unclear", Excerpt: closing.Remark}
		r.Claims = append(r.Claims, newClaim(c, unverifiable("%s; the message does not say so", r.Findings[red].Evidence), node))
	}
}
