package after

import (
	"slices"
	"strings"

	"token-optimizer/internal/fold"
	"token-optimizer/internal/fold/numbered"
	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/host"
	"token-optimizer/internal/host/cut"
	"token-optimizer/internal/optimizer/deliver"
	"token-optimizer/internal/optimizer/reason"
)

// The kinds of view that only the after-hook makes, for the ledger.
const (
	kindRead    = "read"
	kindExcerpt = "excerpt"
	kindGlob    = "glob"
	kindRepeat  = "repeat"
)

// file thins out the line numbers of a read or an excerpt, and folds a read's repeats.
func (j job) file() Outcome {
	rows, ok := numbered.Parse(j.Body)
	switch {
	case !ok:
		return j.raw(reason.Exact)
	case j.Tool == host.Excerpt:
		return j.thinned(rows, kindExcerpt)
	case !allFromTheHost(rows):
		return j.raw(reason.UnknownFrame)
	}
	plain := j.thinned(rows, kindRead)
	if j.repeats == nil {
		return plain
	}
	lines := make([]text.Line, len(rows))
	for i, row := range rows {
		lines[i] = text.Line{Text: row.Text, Span: text.Span{First: int32(i + 1), Last: int32(i + 1), Count: 1}}
	}
	gaps := j.repeats.find(lines, true)
	if len(gaps) == 0 {
		return plain
	}
	view := j.print(withMarks(rows, gaps, func(mark string) numbered.Row { return numbered.Row{Text: mark} }))
	request := deliver.Request{
		Input: fold.Input{Stdout: []byte(j.Body)}, Options: fold.Options{Cut: cut.None()}, Rival: plain.DeliveredShown, Repeats: true,
	}
	outcome := j.sealed(request, fold.Result{Stdout: []byte(view), Kind: kindRepeat})
	if outcome.Replaced() || outcome.Reason == reason.NoStore {
		return outcome
	}
	return plain
}

func (j job) thinned(rows []numbered.Row, kind string) Outcome {
	if j.Settings.LineNumbers == 1 {
		return j.raw(reason.Exact)
	}
	return j.lossless(j.print(rows), kind)
}

func (j job) print(rows []numbered.Row) string { return numbered.Print(rows, j.Settings.LineNumbers) }

// allFromTheHost reports whether each line of a read has a number, or says that some were left out.
func allFromTheHost(rows []numbered.Row) bool {
	return !slices.ContainsFunc(rows, func(row numbered.Row) bool { return row.Number == 0 && !strings.HasPrefix(row.Text, "… ") })
}
