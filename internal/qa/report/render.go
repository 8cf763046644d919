package report

import (
	"embed"
	"encoding/json"
	"fmt"
	htmltemplate "html/template"
	"io"
	"regexp"
	"strings"
	"text/template"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"token-optimizer/internal/qa/judge"
)

//go:embed templates
var templates embed.FS

// Write fills in one of the files in templates/. An HTML page has no script and no outside resource.
func Write[T Audit | *Savings | judge.Intent](w io.Writer, name string, data T) error {
	funcs := template.FuncMap{
		"spans": spans, "markdown": markdown, "plural": plural, "join": strings.Join, "chart": chart, "title": Title,
		"grouped": func(n int) string { return humanize.Comma(int64(n)) },
		"percent": func(part, whole int) string { return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(max(1, whole))) },
	}
	files := []string{"templates/" + name, "templates/head.html", "templates/notes.txt"}
	if strings.HasSuffix(name, ".html") {
		return htmltemplate.Must(htmltemplate.New(name).Funcs(funcs).ParseFS(templates, files...)).Execute(w, data)
	}
	return template.Must(template.New(name).Funcs(funcs).ParseFS(templates, files...)).Execute(w, data)
}

// JSON writes any of the auditor's results as indented JSON.
func JSON[T any](w io.Writer, value T) error {
	enc := json.NewEncoder(w)
	enc.SetIndent("", "  ")
	enc.SetEscapeHTML(false)
	return enc.Encode(value)
}

func plural(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
}

// span is a piece of text, which is Code if it stood in backticks.
type span struct {
	Text string
	Code bool
}

// codeSpan matches text in backticks. The last may have lost its end when the text was shortened.
var codeSpan = regexp.MustCompile("`+([^`]+)(?:`+|…$)")

func spans(text string) (all []span) {
	plain := codeSpan.Split(text, -1)
	for i, code := range codeSpan.FindAllString(text, -1) {
		all = append(all, span{Text: plain[i]}, span{strings.Trim(code, "`"), true})
	}
	return append(all, span{Text: plain[len(plain)-1]})
}

var (
	markup = regexp.MustCompile("[\\\\`*_~\\[\\]<>&|$]")
	// A forge acts on these however they are escaped: it notifies a person, closes an issue or makes a link.
	reference = regexp.MustCompile(`(?i)[@#]|:/|www|GH-`)
)

// markdown keeps the code spans of a session's text, and makes the rest plain.
func markdown(text string) (safe string) {
	for _, s := range spans(text) {
		if s.Code {
			safe += "`" + s.Text + "`"
		} else {
			safe += reference.ReplaceAllStringFunc(markup.ReplaceAllString(s.Text, `\$0`), func(m string) string { return m[:1] + "&#8203;" + m[1:] })
		}
	}
	return safe
}
