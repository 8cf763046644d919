package fold

import (
	"unicode/utf8"

	"token-optimizer/internal/fold/fit"
	"token-optimizer/internal/fold/text"
)

// draft is a stream that has been folded as far as it can be with no limit in mind.
type draft struct {
	original []byte
	kind     string
	lines    []text.Line // nil while the stream is as it was
	// shrink returns a view that fits the budget, or nil to leave the draft as
	// it is. It is nil for a stream that must not change.
	shrink func(budget fit.Budget) []text.Line
}

func (d *draft) size() int {
	if d.lines == nil {
		return len(d.original)
	}
	return text.Size(d.lines)
}

// cost returns the budget that the draft takes, or more than all of it.
func (d *draft) cost(budget fit.Budget) fit.Budget {
	if d.size() > budget.Width*utf8.UTFMax {
		return fit.Budget{Width: budget.Width + 1, Tokens: budget.Tokens + 1}
	}
	return fit.Cost(asString(d.print()))
}

func (d *draft) fitInto(budget fit.Budget) {
	if d.shrink == nil || budget.Less(d.cost(budget)).Open() {
		return
	}
	if lines := d.shrink(budget); lines != nil {
		d.lines = lines
	}
}

// print returns the folded stream, or the original if that is no larger.
func (d *draft) print() []byte {
	if d.size() >= len(d.original) {
		return d.original
	}
	return []byte(text.Join(d.lines))
}
