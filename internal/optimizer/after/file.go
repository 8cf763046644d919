package after

import (
	"slices"
	"strings"

	"token-optimizer/internal/fold/view"
	"token-optimizer/internal/host"
	"token-optimizer/internal/optimizer/reason"
)

// The kinds of view that only the after-hook makes, for the ledger.
const (
	kindRead    = "read"
	kindExcerpt = "excerpt"
	kindGlob    = "glob"
	kindRepeat  = "repeat"
	kindJSON    = "json"
)

// file thins out the line numbers of a read or an excerpt, and leaves out its repeats.
func (j job) file() Outcome {
	plan, kind := view.NewPlan(view.Numbered(j.Body)), kindRead
	if j.Tool == host.Excerpt {
		kind = kindExcerpt
	} else if !allFromTheHost(plan.Source) {
		return j.raw(reason.UnknownFormat)
	}
	if outcome := j.withoutFileRepeats(); outcome.Replaced() {
		return outcome
	}
	plan.NumberEvery = j.Settings.LineNumbers
	if isSearch := j.Tool == host.Excerpt && j.Path == ""; isSearch && !slices.ContainsFunc(plan.Lines, marksMatch) {
		plan.NumberEvery = 0 // each row is a match, whose number was asked for
	}
	if plan.NumberEvery <= 1 {
		return j.raw(reason.Exact)
	}
	return j.printed(plan, kind)
}

// marksMatch reports a row of a search with context lines, where each match starts with ">".
func marksMatch(row string) bool {
	rest, found := strings.CutPrefix(row, ">")
	return found && rest != "" && view.Numbered(rest).Number(0) > 0
}

// printed offers the view of a plan that loses nothing.
func (j job) printed(plan *view.Plan, kind string) Outcome {
	v, err := plan.Print()
	if err != nil {
		return j.raw(reason.Refused)
	}
	outcome := j.lossless(v.Text, kind)
	outcome.plan = plan
	return outcome
}

// allFromTheHost reports whether each line of a read has a number, or says that some were left out.
func allFromTheHost(read *view.Source) bool {
	for i, line := range read.Lines {
		if read.Number(i) == 0 && !strings.HasPrefix(line, "… ") {
			return false
		}
	}
	return true
}
