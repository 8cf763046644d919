package rules

import (
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/fold/pattern"
	"token-optimizer/internal/fold/text"
)

// Filter is the compiled rules for one command. It is not safe for concurrent use.
type Filter struct {
	// Kind is that of the first rule that has one.
	Kind string
	// Specific is set if a rule fits that is not one for every command.
	Specific bool

	failed bool
	cuts   []*cut
	fields []string
}

// cut is a compiled drop.
type cut struct {
	*drop
	ofTests                                     bool
	keep, lines, while, end, ifNext, unlessNext *pattern.Matcher
}

// add compiles r into the filter, or skips it if a pattern is broken.
func (f *Filter) add(r *rule, failed bool) {
	var broken error
	compile := func(patterns []string) *pattern.Matcher {
		matcher, err := pattern.Compile(patterns...)
		broken = errors.Join(broken, err)
		return matcher
	}
	keep := compile(r.Keep)
	var cuts []*cut
	for i := range r.Drops {
		d := &r.Drops[i]
		if d.Only == "" || failed == (d.Only == "failure") {
			cuts = append(cuts, &cut{
				drop: d, ofTests: r.Kind == "tests", keep: keep, lines: compile(d.Lines), while: compile(d.While),
				end:    compile(slices.Concat(d.Until, d.Before)),
				ifNext: compile(d.IfNext), unlessNext: compile(d.UnlessNext),
			})
		}
	}
	if broken != nil {
		return
	}
	f.cuts, f.failed = append(f.cuts, cuts...), failed
	if r.JSONField != "" {
		f.fields = append(f.fields, r.JSONField)
	}
	if f.Kind == "" {
		f.Kind = r.Kind
	}
	f.Specific = f.Specific || !r.general()
}

// unwrap replaces a JSON object by the text of the field that a rule names.
func (f *Filter) unwrap(line *text.Line) {
	if len(f.fields) == 0 || !strings.HasPrefix(line.Text, "{") || !gjson.Valid(line.Text) {
		return
	}
	for _, field := range f.fields {
		if value := gjson.Get(line.Text, field); value.Type == gjson.String {
			line.Text = strings.TrimRight(value.Str, "\n")
			return
		}
	}
}
