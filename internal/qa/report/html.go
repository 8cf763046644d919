package report

import (
	"embed"
	"html/template"
	"io"

	"token-optimizer/internal/qa/savings"
)

//go:embed *.html
var pages embed.FS

// HTML writes an audit as one page with no script and no outside resource.
func HTML(w io.Writer, a Audit) error { return page(w, "report.html", a) }

// SavingsHTML writes a replay as such a page.
func SavingsHTML(w io.Writer, r savings.Report) error { return page(w, "savings.html", r) }

func page[T Audit | savings.Report](w io.Writer, name string, data T) error {
	t, err := template.New(name).Funcs(template.FuncMap{
		"spans": spans, "plural": plural, "grouped": grouped, "percent": percent, "chart": chart, "proof": proof, "caveats": caveats,
	}).ParseFS(pages, name, "head.html")
	if err != nil {
		return err
	}
	return t.Execute(w, data)
}
