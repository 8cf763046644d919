package report

import (
	_ "embed" // the template
	"io"
	"regexp"
	"strings"
	"text/template"
)

//go:embed summary.md
var summary string

// Markdown writes a summary of an audit for a pull request.
func Markdown(w io.Writer, a Audit) error {
	t, err := template.New("").Funcs(template.FuncMap{"text": markdownText, "plural": plural}).Parse(summary)
	if err != nil {
		return err
	}
	return t.Execute(w, a)
}

// span is a piece of text, which is Code if it stood in backticks.
type span struct {
	Text string
	Code bool
}

// spans splits text at its backticks. Where those do not pair up, it is all plain.
func spans(text string) []span {
	parts := strings.Split(text, "`")
	if len(parts)%2 == 0 || strings.Contains(text, "``") {
		return []span{{Text: text}}
	}
	var all []span
	for i, part := range parts {
		all = append(all, span{part, i%2 == 1})
	}
	return all
}

var (
	markup = regexp.MustCompile("[\\\\`*_~\\[\\]<>&|$]")
	// A forge acts on these however they are escaped: it notifies a person, closes an issue or makes a link.
	reference = regexp.MustCompile(`[@#]|:/|www|GH-`)
)

// markdownText keeps the code spans of a session's text, and makes the rest plain.
func markdownText(text string) string {
	var b strings.Builder
	for _, s := range spans(text) {
		if s.Code {
			b.WriteString("`" + s.Text + "`")
			continue
		}
		b.WriteString(reference.ReplaceAllStringFunc(markup.ReplaceAllString(s.Text, `\$0`), func(m string) string {
			return m[:1] + "&#8203;" + m[1:]
		}))
	}
	return b.String()
}
