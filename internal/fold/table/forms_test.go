package table

import (
	"flag"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"token-optimizer/internal/fold/foldtest"
	"token-optimizer/internal/fold/text"
)

func TestForms(t *testing.T) {
	for format, want := range map[string]string{
		"\tmodified: src/shelf/%d.go":   "\tmodified: src/shelf/: 1.go 2.go 3.go 4.go 5.go 6.go\n",
		"dist/assets/%[1]d.js %[1]d kB": "dist/assets/:\n" + foldtest.Repeat(6, " %[1]d.js %[1]d kB"),
		"Installed pen%d from-the-shelf (amd64)": "[6 lines, each `Installed {} from-the-shelf (amd64)`:] " +
			"pen1 pen2 pen3 pen4 pen5 pen6\n",
		"-rw-r--r-- ann/dev %[1]d 2026-03-01 pen/%[1]d.c": "[6 lines, each `-rw-r--r-- ann/dev {} 2026-03-01 pen/{}`:]\n" +
			foldtest.Repeat(6, " %[1]d %[1]d.c"),
	} {
		foldtest.Want(t, Forms, foldtest.Repeat(6, format), want)
	}
}

func TestWhatIsReadInOnePieceStaysInOnePiece(t *testing.T) {
	for _, format := range []string{
		"FAILED tests/shelf/%d.py", "src/shelf/a.go:%d: is a long remark", "GET https://example.com/%d.tgz",
		"ok example.com/shelf/p%d", "Deleted record %d from table sessions", "+ a line that was added, number%d",
		"@workshop/pen%d", "tests/shelf/pen.py::test_%d",
	} {
		foldtest.Want(t, Forms, foldtest.Repeat(20, format), foldtest.Repeat(20, format))
	}
}

var formHeading = regexp.MustCompile("^\\[(\\d+) lines, each `(.*)`:\\] ?(.*)$")

// unfold reads a view as its reader would, and returns the words of each original line.
func unfold(view []text.Line) (rows []string) {
	for len(view) > 0 {
		line := view[0]
		form, names, count := "", "", 0
		if found := formHeading.FindStringSubmatch(line.Text); found != nil {
			form, names = found[2], found[3]
			count, _ = strconv.Atoi(found[1])
		} else if folder, rest, found := strings.Cut(line.Text, "/:"); found {
			form, names, count = folder+"/{}", rest, int(line.Last-line.First+1)
		}
		rests := strings.Fields(names)
		if view = view[1:]; form == "" {
			rows = append(rows, text.Squeeze(line.Text))
		}
		for len(rests) < count {
			rests, view = append(rests, view[0].Text), view[1:]
		}
		for _, rest := range rests {
			row := form
			for strings.Count(row, hole) > 1 {
				var word string
				word, rest, _ = strings.Cut(text.Squeeze(rest), " ")
				row = strings.Replace(row, hole, word, 1)
			}
			rows = append(rows, text.Squeeze(strings.Replace(row, hole, text.Squeeze(rest), 1)))
		}
	}
	return rows
}

func TestAFormGivesEveryRowBack(t *testing.T) {
	word := rapid.SampledFrom([]string{
		"2026-03-01", "Installed", "#", "#", "kB", "from", "src/shelf/#.go", "src/shelf/pens/#.go", "src/ink/", "@", "│",
	})
	rapid.Check(t, func(t *rapid.T) {
		var original strings.Builder
		var want []string
		for _, row := range rapid.SliceOfN(rapid.SliceOfN(word, 1, 15), 1, 8).Draw(t, "rows") {
			for i := range rapid.IntRange(1, 30).Draw(t, "copies") {
				shorter := row[:max(len(row)-rapid.SampledFrom([]int{0, 0, 0, 1}).Draw(t, "missing"), 1)]
				line := strings.NewReplacer("#", text.Itoa(i/2), "@", foldtest.Word(i)).Replace(strings.Join(shorter, " "))
				want = append(want, line)
				original.WriteString(line + "\n")
			}
		}
		view := Forms(foldtest.Lines(original.String()))
		foldtest.Balanced(t, view, len(want))
		if !slices.Equal(unfold(view), want) {
			t.Fatalf("the view of:\n%s\nis:\n%s", original.String(), text.Join(view))
		}
	})
}

func FuzzForms(f *testing.F) {
	foldtest.Fuzz(f, Forms, foldtest.Repeat(9, "M src/shelf/%d.go x"), foldtest.Repeat(9, "  %d\tcopied-to 'a/b/c/'"))
}

func TestMain(m *testing.M) {
	foldtest.Seed(flag.CommandLine)
	os.Exit(m.Run())
}
