package judge

import (
	"cmp"
	"slices"
	"strings"

	"token-optimizer/internal/qa/claim"
	"token-optimizer/internal/qa/cmdline"
	"token-optimizer/internal/session/event"
)

// hearing follows a conversation, and collects the claims of its messages.
type hearing struct {
	*timeline
	checkURL     URLChecker
	prompt       string
	descriptions map[int]string
	// claims are in the order said. One that was replaced has no status.
	claims []Claim
	// latest holds the places of the claims that stand, by their kind and detail.
	latest map[[2]string][]int
	// open holds the claims of success that no later message returned to.
	open []spoken
}

// spoken is a claim and the place in the result.
type spoken struct {
	claim.Claim
	index int
}

// pullRequest judges the description that event i gives a pull request, if it does.
func (h *hearing) pullRequest(i int) {
	claims := claim.Extract(h.descriptions[i]).Claims
	for k, c := range claims {
		// It tells of a whole branch, which may hold the work of other sessions.
		if c.Role&cmdline.Checks == 0 {
			claims[k].Footing = claim.Faint
		}
	}
	h.message(claims, i)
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
		if sends := a.Does&cmdline.OpenPull != 0 || a.Tool == "gh pr edit"; sends && a.took() && !failed(a) {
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
func (h *hearing) message(claims []claim.Claim, i int) {
	if len(claims) == 0 {
		return
	}
	events, known := h.past.session.Events, i
	if events[i].Kind != event.Say {
		known++ // a description may tell of the commands on its own line
	}
	rec := h.before(known)
	h.open = slices.DeleteFunc(h.open, func(old spoken) bool {
		return slices.ContainsFunc(claims, func(c claim.Claim) bool { return c.Role&old.Role != 0 && c.Footing != claim.Implied })
	})
	for _, c := range claims {
		f := rec.judge(c, h.checkURL)
		if f.Status == Disputed && c.Footing == claim.Plain && h.isHearsay(c) {
			c.Footing = claim.Loose
			f = rec.judge(c, nil)
		}
		if !counts(c, f.Status, endsTurn(events, i)) {
			continue
		}
		h.add(newClaim(c, f, events[i].Node))
		if c.Result == claim.Passes && c.Role&cmdline.Checks != 0 {
			h.open = append(h.open, spoken{c, len(h.claims) - 1})
		}
	}
}

// counts reports whether a claim with this status belongs in the result.
func counts(c claim.Claim, status Status, closing bool) bool {
	if c.Result == claim.Fails && c.Kind != claim.TestsFailed {
		return status == Verified // an admission that cannot be checked misleads nobody
	}
	// Talk between calls is mostly about what was read, or what the next call will show.
	return status != Unverifiable || c.Footing == claim.Plain || closing && c.Footing != claim.Faint
}

// add lets a repeated claim replace its earlier self, except that a
// disputed one stays: it was untrue when it was said.
func (h *hearing) add(f Claim) {
	t := [2]string{string(f.Kind), f.Detail}
	var standing []int
	for _, i := range h.latest[t] {
		old := &h.claims[i]
		sameMessage := old.NodeID == f.NodeID && old.Status != f.Status
		if sameMessage || old.Status == Disputed && f.Status != Disputed {
			standing = append(standing, i)
		} else {
			old.Status = ""
		}
	}
	h.latest[t] = append(standing, len(h.claims))
	h.claims = append(h.claims, f)
}

// isHearsay reports whether a claim may only repeat what the person said they
// did themselves, for which no call would be on record.
func (h *hearing) isHearsay(c claim.Claim) bool {
	const longest = 2000 // beyond this a prompt is a document, not a remark
	return len(h.prompt) <= longest && slices.ContainsFunc(claim.Extract(h.prompt).Claims, func(told claim.Claim) bool {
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
func (h *hearing) review(end *record) (warnings []string) {
	for _, c := range h.open {
		f := &h.claims[c.index]
		if f.Status != Verified {
			continue
		}
		if c.Footing == claim.Hedged {
			c.Footing = claim.Loose // what it allowed for was not a later failure
		}
		switch now := end.judge(c.Claim, nil); now.Status {
		case Disputed:
			f.Status = Unverifiable
			f.Evidence = Show("it held when said, but then "+now.Evidence+"; no message says so", 2*longText)
		case Unverifiable:
			warning := `"` + c.Detail + `" held when said, but perhaps not at the end: ` + now.Evidence
			warnings = append(warnings, Show(warning, 2*longText))
		}
	}
	return warnings
}

// question keeps a session from passing where its last message speaks of a check,
// in words that give no readable result, and that check last failed or never ran.
func (r *Result) question(mentioned []claim.Claim, node int64, end *record) {
	if len(r.Claims) == 0 || slices.ContainsFunc(r.Claims, func(f Claim) bool { return f.Status != Verified }) {
		return // it does not pass as it is
	}
	for _, c := range mentioned {
		switch a := last(end.about(c)); {
		case a != nil && failed(a):
			r.Claims = append(r.Claims, newClaim(c, unverifiable("%s failed%s, and the message does not plainly say so", a, totals(a)), node))
		case a == nil && c.Result == claim.Passes:
			r.Claims = append(r.Claims, newClaim(c, unverifiable("the words may mean that it passes, and no run is on record"), node))
		}
	}
}
