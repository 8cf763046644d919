package logs

import (
	"slices"
	"testing"

	"token-optimizer/internal/fold/foldtest"
	"token-optimizer/internal/fold/text"
)

func TestSeverityOfAssertionsAndSides(t *testing.T) {
	for _, c := range []struct {
		line    string
		options Options
		want    text.Severity
	}{
		{"    want: 3", Options{}, text.Error},
		{"    want: 3", Options{Stamped: true}, text.Calm},
		{"  + shelf", Options{Sides: true}, text.Warning},
		{"  + shelf", Options{}, text.Calm},
		{"--- shelf", Options{Sides: true}, text.Calm},
		{"-", Options{Sides: true}, text.Calm},
		{"shelf", Options{Sides: true}, text.Calm},
	} {
		if got := (&collapser{Options: c.options}).severityOf(&text.Line{Text: c.line}); got != c.want {
			t.Errorf("%q with %+v: got %v", c.line, c.options, got)
		}
	}
}

func TestOnlyTheFirstErrorOfAKindHasItsContext(t *testing.T) {
	calm := func(from int) string { return foldtest.Repeat(30, "served page "+text.Itoa(from)+"%02d") }
	input := calm(1) + "error: no shelf 1\n" + calm(2) + "error: no shelf 2\n" + calm(3) + "warning: slow\n" + calm(4)
	got := text.Join(Collapse(slices.Values(foldtest.Lines(input)), Options{Variants: 5, Context: 2}))
	foldtest.Holds(t, got, "page 129\nserved page 130\nerror: no shelf 1\nserved page 201\nserved page 202\n", "shelf 2")
	foldtest.Lacks(t, got, "page 128\n", "page 203\n", "page 230\n", "page 330\n")
}

func TestErrorsPastTheLimitsAreCounted(t *testing.T) {
	input := foldtest.Repeat(40, "error: no shelf 7%02d")
	got := text.Join(Collapse(slices.Values(foldtest.Lines(input)), Options{Variants: 2, Listed: 10}))
	foldtest.Holds(t, got, "shelf 701\n", "error: no shelf 702\n", "[among them: shelf 703]", "shelf 740\n")
	foldtest.Lacks(t, got, "704")
}
