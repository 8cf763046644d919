package judge

import (
	"slices"

	"token-optimizer/internal/qa/claim"
	"token-optimizer/internal/qa/shell"
)

// isHearsay reports whether a claim may only repeat what the person said they
// did themselves, for which no call would be on record.
func isHearsay(c claim.Claim, prompt string) bool {
	const longest = 2000 // beyond this a prompt is a document, not a remark
	return len(prompt) <= longest && slices.ContainsFunc(claim.Extract(prompt).Claims, func(told claim.Claim) bool {
		return told.Kind == c.Kind && told.Path == c.Path && told.Result == c.Result
	})
}

// spoken is a claim and the node of its message.
type spoken struct {
	claim.Claim
	node int64
}

// lastWords keeps, for each check, the claims of success that no later message returned to.
func lastWords(open []spoken, claims []claim.Claim, node int64) []spoken {
	open = slices.DeleteFunc(open, func(old spoken) bool {
		return slices.ContainsFunc(claims, func(c claim.Claim) bool { return c.Role&old.Role != 0 && c.Result != claim.Ran })
	})
	for _, c := range claims {
		if c.Result == claim.Passes && c.Role&shell.Checks != 0 {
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
