package fold

import (
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/fold/view"
)

// CompactJSON returns a JSON document without its indentation, and any other text as it is.
// Every key and value stays, byte for byte and in order.
func CompactJSON(document string) string {
	plan := view.NewPlan(view.Exact(document))
	foldJSON(plan)
	compact, err := plan.Print()
	if err != nil {
		return document
	}
	return compact.Text
}

// foldJSON packs each indented object or array that starts and ends at the margin.
func foldJSON(p *view.Plan) {
	start := -1
	for i, line := range p.Lines {
		switch line = strings.TrimSuffix(line, "\r"); {
		case line == "{" || line == "[" || line == "[{":
			start = i
		case start >= 0 && (line == "}" || line == "]" || line == "}]"):
			if gjson.Valid(strings.Join(p.Lines[start:i+1], "\n")) {
				p.Offer(view.JSON{Lines: view.Span(start, i+1)})
			}
			start = -1
		}
	}
}
