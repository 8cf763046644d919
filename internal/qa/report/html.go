package report

import (
	_ "embed"
	"html/template"
	"io"
)

//go:embed report.html
var page string

// HTML writes an audit as one page with no script and no outside resource.
func HTML(w io.Writer, a Audit) error {
	t, err := template.New("report").Parse(page)
	if err != nil {
		return err
	}
	return t.Execute(w, a)
}
