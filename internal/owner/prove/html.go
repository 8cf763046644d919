package prove

import (
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"

	"token-optimizer/internal/owner/prove/source"
)

//go:embed page.html
var pageTemplate string

// page is the report as the template sees it.
type page struct {
	Report
	unplaced map[place][]*Trial // the trials that the page has yet to show
}

type place struct {
	kind Kind
	line
}

// WriteHTML writes one page that needs nothing else: the diff, coloured by outcome.
func WriteHTML(w io.Writer, r Report) error {
	p := page{r, map[place][]*Trial{}}
	for _, t := range r.Trials {
		at := place{t.Kind, line{t.File, t.Line}}
		p.unplaced[at] = append(p.unplaced[at], &t)
	}
	tmpl, err := template.New("page").Funcs(template.FuncMap{
		"advice": advice, "notes": notes, "tallies": tallies, "describe": describe, "shortDiff": shortDiff,
		"colour": colour, "worst": worst, "aboutRewrites": func() string { return aboutRewrites },
		"text":  func(l *source.Line) string { return printable(strings.TrimRight(l.Text, "\r\n")) },
		"tests": func(names []string) string { return strings.Join(few(names, shownTests), ", ") },
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return tmpl.Execute(w, p)
}

// Take returns the trials of a kind at a place, the first time that it is asked.
func (p page) Take(kind Kind, file string, number int) []*Trial {
	at := place{kind, line{file, number}}
	defer delete(p.unplaced, at)
	return p.unplaced[at]
}

// colour is a trial's outcome, unless it survived and is no gap.
func colour(t *Trial) Outcome {
	if t.Accepted != nil {
		return "accepted"
	} else if t.Rewrite {
		return "rewrite"
	}
	return t.Outcome
}

// worst returns the colour that most needs a reader's eye.
func worst(lists ...[]*Trial) Outcome {
	for _, c := range slices.Insert(slices.Clone(outcomes), 1, "rewrite", "accepted") {
		if slices.ContainsFunc(slices.Concat(lists...), func(t *Trial) bool { return colour(t) == c }) {
			return c
		}
	}
	return "none"
}
