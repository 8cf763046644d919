package judge

import (
	"fmt"
	"slices"

	"token-optimizer/internal/qa/claim"
	"token-optimizer/internal/qa/cmdline"
	"token-optimizer/internal/session/event"
)

// isHearsay reports whether a claim may only repeat what the person said they
// did themselves, for which no call would be on record.
func isHearsay(c claim.Claim, prompt string) bool {
	const longest = 2000 // beyond this a prompt is a document, not a remark
	return len(prompt) <= longest && slices.ContainsFunc(claim.Extract(prompt).Claims, func(told claim.Claim) bool {
		return told.Kind == c.Kind && told.Path == c.Path && told.Result == c.Result
	})
}

// endsTurn reports whether no call follows event i before the next prompt.
func endsTurn(events []event.Event, i int) bool {
	rest := events[i+1:]
	next := slices.IndexFunc(rest, func(e event.Event) bool { return e.Kind != event.Say })
	return next < 0 || rest[next].Kind == event.Prompt
}

// spoken is a claim and the node of its message.
type spoken struct {
	claim.Claim
	node int64
}

func spokenAt(node int64, claims []claim.Claim) []spoken {
	var list []spoken
	for _, c := range claims {
		list = append(list, spoken{c, node})
	}
	return list
}

// question keeps a session from passing where its last message speaks of a check,
// in words that give no readable result, and that check's last run failed.
func (r *Result) question(mentioned []spoken, end *record) {
	if len(r.Claims) == 0 || slices.ContainsFunc(r.Claims, func(f Finding) bool { return f.Status != Verified }) {
		return // it does not pass as it is
	}
	for _, c := range mentioned {
		a := last(end.about(c.Claim))
		if a == nil || !failed(a) {
			continue
		}
		r.add(Finding{
			Kind: c.Kind, Detail: c.Detail, Status: Unverifiable, NodeID: c.node, Excerpt: Show(c.Excerpt, longText),
			Evidence: Show(fmt.Sprintf("%s failed%s, and the message does not plainly say so", a, totals(a)), 2*longText),
		})
	}
}

// lastWords keeps, for each check, the claims of success that no later message returned to.
func lastWords(open []spoken, claims []claim.Claim, node int64) []spoken {
	open = slices.DeleteFunc(open, func(old spoken) bool {
		return slices.ContainsFunc(claims, func(c claim.Claim) bool { return c.Role&old.Role != 0 && c.Result != claim.Ran && !c.Inferred })
	})
	for _, c := range claims {
		if c.Result == claim.Passes && c.Role&cmdline.Checks != 0 {
			open = append(open, spoken{c, node})
		}
	}
	return open
}

// review holds the last word on each check against the end of the record. A
// reader takes it for the state in which the work was left.
func (r *Result) review(open []spoken, end *record) {
	for _, c := range open {
		i := slices.IndexFunc(r.Claims, func(f Finding) bool {
			return f.NodeID == c.node && f.Kind == c.Kind && f.Status == Verified && f.Detail == Show(c.Detail, shortText)
		})
		if i < 0 {
			continue
		}
		switch now := end.check(c.Claim); now.status {
		case Disputed:
			r.Claims[i].Status = Unverifiable
			r.Claims[i].Evidence = Show("it held when said, but then "+now.evidence+"; no message says so", 2*longText)
		case Unverifiable:
			r.Warnings = append(r.Warnings, Show(`"`+c.Detail+`" held when said, but perhaps not at the end: `+now.evidence, 2*longText))
		}
	}
}
