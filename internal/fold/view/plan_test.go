package view

import (
	"errors"
	"strings"
	"testing"

	"token-optimizer/internal/fold/foldtest"
)

func always(int) bool { return true }

func truncated(original string) *Source {
	s := Output(original)
	s.Truncated = true
	return s
}

// byService takes "api| " and the like off each line.
func byService(original string) *Source {
	s := Output(original)
	s.Unprefix(func(line string) (Prefix, string) {
		label, rest, _ := strings.Cut(line, " ")
		return Prefix{Label: label}, rest
	})
	return s
}

func printed(source *Source, pieces ...Piece) (View, error) {
	plan := NewPlan(source)
	for _, piece := range pieces {
		plan.Add(piece)
	}
	return plan.Print()
}

var (
	hosts    = foldtest.Repeat(30, "Checking web-%d [OK]")
	jobs     = foldtest.Repeat(30, "10:00:00 job %d finished exit=0")
	longLine = strings.Repeat("é", LongLine)
)

func TestEachCheckRefusesAFalsePlan(t *testing.T) {
	const lint = "a.c:1:1: unused x\na.c:2:1: unused x\na.c:3:1: unused y\nunused x\n"
	template := func(lines []int, form string, values ...[]string) Template {
		return Template{Lines: lines, Form: []string{form}, Values: values}
	}
	rule := func(lines ...int) Rule { return Rule{Lines: lines, Label: "noise", Matches: always} }
	for name, c := range map[string]struct {
		source *Source
		pieces []Piece
		want   string
	}{
		"no lines":              {Output(hosts), []Piece{rule()}, "has no lines"},
		"lines out of order":    {Output(hosts), []Piece{rule(2, 1)}, "out of order"},
		"lines out of range":    {Output(hosts), []Piece{rule(30)}, "out of range"},
		"a line in two pieces":  {Output(hosts), []Piece{rule(1, 2), rule(2, 3)}, "taken"},
		"lines of two programs": {byService("api| up\ndb| up\n"), []Piece{Alike{Lines: []int{1}}}, "two programs"},

		"a rule that does not match": {Output(hosts), []Piece{Rule{Lines: Span(0, 3), Label: "noise", Matches: func(i int) bool { return i < 2 }}}, "does not match line 3"},
		"a rule with no name":        {Output(hosts), []Piece{Rule{Lines: Span(0, 3), Matches: always}}, "does not match"},

		"alike with another word":       {Output(hosts + "Checking web-31 [DOWN]\n"), []Piece{Alike{Lines: Span(1, 31)}}, "line 31 has another shape"},
		"alike with a word more":        {Output(hosts + "Checking web-31 [OK] spät\n"), []Piece{Alike{Lines: Span(1, 31)}}, "line 31 has another shape"},
		"alike with another status":     {Output(jobs + "10:00:00 job 31 finished exit=1\n"), []Piece{Alike{Lines: Span(1, 31)}}, "line 31 has another shape"},
		"alike in another section":      {Output(jobs + "== green ==\n" + jobs), []Piece{Alike{Lines: Span(31, 40)}}, "another section"},
		"alike below its lines":         {Output(hosts), []Piece{Alike{Lines: Span(0, 9), Like: 9}}, "not kept above"},
		"alike with no line to be like": {Output(hosts), []Piece{rule(0), Alike{Lines: Span(1, 9)}}, "no place in the view"},

		"places with another message": {Output(lint), []Piece{Places{Like: []int{0}, Entries: [][]int{{1}, {2}}}}, "line 3 has no location, or another message"},
		"places with no location":     {Output(lint), []Piece{Places{Like: []int{0}, Entries: [][]int{{3}}}}, "line 4 has no location"},
		"places with half a message":  {Output("a.c:1:1: no x\n  try y\na.c:2:1: no x\n  try y\n"), []Piece{rule(1), Places{Like: Span(0, 2), Entries: [][]int{{2, 3}}}}, "the message is not kept"},
		"places with no message":      {Output(lint), []Piece{rule(0), Places{Like: []int{0}, Entries: [][]int{{1}}}}, "no place in the view"},
		"places in another file":      {Output("a.js\n  1:1  no x\nb.js\n  2:1  no x\n"), []Piece{Places{Like: []int{1}, Entries: [][]int{{3}}}}, "another file"},

		"matches of another file":       {Exact("a.go:1:x\nb.go:2:x\n"), []Piece{Matches{Lines: Span(0, 2), Path: "a.go"}}, "does not read back"},
		"matches around another":        {Exact("a.go:1:x\nb.go:2:x\na.go:3:y\n"), []Piece{Matches{Lines: []int{0, 2}, Path: "a.go"}}, "stands among them"},
		"a name with a space":           {Output("src/a b\nsrc/c\n"), []Piece{Names{Lines: Span(0, 2), Folder: "src/"}}, "does not read back"},
		"a template that is not true":   {Output("a UP\nb DOWN\n"), []Piece{template(Span(0, 2), "{} UP", []string{"a"}, []string{"b"})}, "does not read back"},
		"a value with the separator":    {Output("Mary Ann=Lee\nBo=Ek\n"), []Piece{template(Span(0, 2), "{}={}", []string{"Mary Ann", "Lee"}, []string{"Bo", "Ek"})}, "does not read back"},
		"a row moved from its heading":  {Output("blue\n  a UP\ngreen\n  b UP\n"), []Piece{template([]int{1, 3}, "  {} UP", []string{"a"}, []string{"b"})}, "from under its heading"},
		"a tree with a line of text":    {Output("├── a\ntotal\n"), []Piece{Tree{Lines: Span(0, 2)}}, "no branch"},
		"a tree whose depths are close": {Output("├── a\n └── b\n"), []Piece{Tree{Lines: Span(0, 2)}}, "read as one"},
		"JSON that is code":             {Output("{\n  a\n  b\n}\n"), []Piece{JSON{Lines: Span(0, 4)}}, "not one JSON value"},

		"a repeat of few lines":          {Output(hosts), []Piece{Repeat{Lines: Span(0, 2), First: 1, Has: always}}, "too few"},
		"a repeat of a line not seen":    {Output(hosts), []Piece{Repeat{Lines: Span(0, 9), First: 1, Has: func(i int) bool { return i != 4 }}}, "does not have"},
		"a repeat that forges a line":    {Output(hosts), []Piece{Repeat{Lines: Span(0, 9), First: 1, Of: "a]\nb", Has: always}}, "cannot name"},
		"a repeat with other numbers":    {Numbered(foldtest.Repeat(9, "%d|x")), []Piece{Repeat{Lines: Span(0, 9), First: 2, Of: "a.go", Has: always}}, "other numbers"},
		"a rule in the text of a file":   {Numbered(foldtest.Repeat(9, "%d|x")), []Piece{rule(1)}, "changes the text of a file"},
		"no room where there is room":    {Output(hosts), []Piece{Room{Span(1, 9)}}, "would have shown it all"},
		"an index where there is room":   {Output(hosts), []Piece{Index{Lines: Span(1, 9)}}, "would have shown it all"},
		"a clip where there is room":     {Output(longLine), []Piece{Clip{Gaps: [][2]int{{10, 900}}}}, "would have shown it all"},
		"a clip of a short line":         {truncated(hosts), []Piece{Clip{Gaps: [][2]int{{1, 9}}}}, "the line is short"},
		"a clip that splits a character": {truncated(longLine), []Piece{Clip{Gaps: [][2]int{{11, 900}}}}, "out of place"},
		"a row without its heading":      {truncated("commit 1a2b3c4\n    Add pens\ncommit 5d6e7f8\n    Add ink\n"), []Piece{Room{Span(1, 3)}}, "line 4 is shown without its heading"},
	} {
		if v, err := printed(c.source, c.pieces...); !errors.Is(err, ErrRefused) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: want a refusal that says %q; got %v, and the view %q", name, c.want, err, v.Text)
		}
	}
}

func TestWhatAViewLosesIsComputedFromThePlan(t *testing.T) {
	for name, c := range map[string]struct {
		source *Source
		piece  Piece
		want   View
	}{
		"neighbours":     {Output("src/a\nsrc/b\n"), Names{Lines: Span(0, 2), Folder: "src/"}, View{"src/: a b\n", Lossless}},
		"CRLF":           {Output("src/a\r\nsrc/b\r\nc\r\n"), Names{Lines: Span(0, 2), Folder: "src/"}, View{"src/: a b\r\nc\r\n", Lossless}},
		"colour":         {Output("src/a\n\x1b[1msrc/b\n"), Names{Lines: Span(0, 2), Folder: "src/"}, View{"src/: a b\n", Lossy}},
		"gathered lines": {Output("src/a\nc\nsrc/b\n"), Names{Lines: []int{0, 2}, Folder: "src/"}, View{"src/: a b\nc\n", Lossy}},
		"like lines": {
			Output(hosts), Alike{Lines: Span(1, 29)},
			View{"Checking web-1 [OK]\n[… 28 lines (2-29): like the line above]\nChecking web-30 [OK]\n", Lossy},
		},
		"a known file": {
			Numbered(foldtest.Repeat(7, "%d|x")), Repeat{Lines: Span(0, 6), First: 1, Of: "a.go", Has: always},
			View{"[… lines 1-6 of a.go: unchanged since you last saw them; read again to get them]\n7|x\n", Known},
		},
		"a line that reads as a form": {
			Output("src/a\nsrc/b\nlib/: c d\n"), Names{Lines: Span(0, 2), Folder: "src/"},
			View{"src/: a b\n[as printed:] lib/: c d\n", Lossless},
		},
	} {
		if got, err := printed(c.source, c.piece); err != nil || got != c.want {
			t.Errorf("%s: got %+v and %v, want %+v", name, got, err, c.want)
		}
	}
}

func TestAnOfferThatIsFalseOrNoShorterLeavesThePlanSound(t *testing.T) {
	const original = "some/folder/a b\nsome/folder/c\nx\n"
	plan := NewPlan(Output(original))
	if plan.Offer(Names{Lines: Span(0, 2), Folder: "some/folder/"}) || plan.Offer(Rule{Lines: []int{2}, Label: "noise", Matches: always}) {
		t.Error("an offer was taken")
	}
	if got, err := plan.Print(); err != nil || got.Text != original {
		t.Errorf("got %q and %v", got.Text, err)
	}
}
