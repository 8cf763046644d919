package prove

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"token-optimizer/internal/owner/prove/source"
)

// What a report shows at most: lines of one side of a diff, their columns, names of tests, undecided trials, and
// places in one line.
const (
	shownLines     = 6
	shownColumns   = 200
	shownTests     = 5
	shownUndecided = 10
	shownPlaces    = 5
)

var (
	control  = regexp.MustCompile(`[^\P{Cc}\n\t]|\x{fffd}`) // bytes that are not UTF-8 too
	outcomes = []Outcome{Survived, Timeout, Flaky, Skipped, Caught, NoBuild}
)

const aboutRewrites = "These look like refactorings, and the tests pass with either version. " +
	"If one is meant to change a result, it has no test."

// Text is the report for a terminal or an agent.
func (r Report) Text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s\n", r.Verdict, advice(r))
	b.WriteString(diffs(r.Survivors()))
	if rewrites := r.Rewrites(); len(rewrites) > 0 {
		b.WriteString("\n" + aboutRewrites + "\n" + diffs(rewrites))
	}
	var open []string // the trials that stand in the way of a proof, and the user's mutants that say nothing
	for _, t := range r.Trials {
		if t.Accepted == nil && (t.Undecided || t.Given != nil && t.Outcome != Caught && t.Outcome != Survived) {
			open = append(open, fmt.Sprintf("%s  %s  %s", t.Place(), t.Outcome, describe(t)))
		}
	}
	if len(open) > 0 {
		b.WriteString("\nUndecided:\n" + indented(strings.Join(few(open, shownUndecided), "\n")+"\n"))
	}
	for _, note := range notes(r) {
		b.WriteString("\n" + note + "\n")
	}
	b.WriteString("\n")
	for _, row := range tallies(r) {
		fmt.Fprintf(&b, "%-11s %s\n", row[0], row[1])
	}
	took := rounded(time.Duration(r.Seconds * float64(time.Second)))
	fmt.Fprintf(&b, "Ran `%s` against %.12s in %s.\n", r.Command, r.Base, took)
	return printable(b.String())
}

func advice(r Report) string {
	has := func(o Outcome) bool {
		return slices.ContainsFunc(r.Trials, func(t Trial) bool { return t.Outcome == o && t.Undecided && t.Accepted == nil })
	}
	switch {
	case r.Verdict == NotProved:
		return "the tests pass without the change. Add a test that fails without it."
	case r.Verdict == Gaps:
		return "the tests still pass after each edit below. Add a test that fails on it, " +
			"or say why it needs none with --accept FILE:LINE=REASON."
	case r.Verdict == Proved && len(r.Accepted()) > 0:
		return "the tests notice this change, apart from what was accepted."
	case r.Verdict == Proved && r.Lines.WithHunk > 0:
		return "the tests notice this change, as far as its lines could be tried one at a time."
	case r.Verdict == Proved:
		return "the tests notice this change."
	case has(Skipped):
		return "the budget ran out. Raise --budget, or give a quicker test command."
	case has(Flaky):
		return "a failure did not repeat, or came without a breakage too. Fix the flaky test, or pass --jobs 1 if runs disturb each other."
	case len(r.Rewrites()) > 0:
		return "no gap was found, but a reader has to judge the rewrites below."
	case has(Timeout):
		return "the tests hung or ran out of memory in the trials below. Add a test that fails first, or use --accept."
	case has(Caught):
		return "the tests notice each hunk below, but perhaps for only one of its lines. Break the lines with --mutants, or use --accept."
	case len(r.Accepted()) > 0 && !has(NoBuild):
		return "no gap is left, but what was accepted is no proof."
	}
	return "some of the change has no trial that built and then failed a test. Write breakages that do build, and pass them with --mutants."
}

// diffs shows survivors in the order of the source.
func diffs(survivors []Trial) string {
	slices.SortStableFunc(survivors, func(a, b Trial) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	var b strings.Builder
	alike, shown := map[string][]string{}, map[string]bool{}
	for _, t := range survivors {
		alike[t.Like] = append(alike[t.Like], t.Place())
	}
	for _, t := range survivors {
		if t.Like != "" || shown[t.Place()+t.Diff] { // a mutant may undo the very edit that its hunk makes
			continue
		}
		shown[t.Place()+t.Diff] = true
		fmt.Fprintf(&b, "\n%s  %s\n%s", t.Place(), describe(t), indented(shortDiff(t.Diff)))
		if others := alike[t.Place()]; t.Rewrite && others != nil {
			fmt.Fprintf(&b, "    the same at %s\n", list(others, shownPlaces))
		}
	}
	return b.String()
}

func describe(t Trial) string {
	what := string(t.Kind)
	if t.Kind == KindHunk {
		what = "hunk taken out"
	} else if t.Given != nil {
		what = "given mutant"
	}
	return strings.TrimSuffix(what+": "+t.Note, ": ")
}

// tallies returns the closing table: the outcomes of each kind, and what had no trial.
func tallies(r Report) [][2]string {
	var untried []string
	for _, u := range r.Untried {
		untried = append(untried, u.String())
	}
	row := func(kind Kind) [2]string { return [2]string{string(kind), tally(r, kind)} }
	return slices.DeleteFunc([][2]string{
		row(KindWhole), row(KindHunk), row(KindMutant), row(KindBaseTests),
		{"tried", r.Tried()}, {"no trial", list(untried, shownPlaces)}, {"test files", list(r.TestFiles, shownPlaces)},
	}, func(row [2]string) bool { return row[1] == "" })
}

func notes(r Report) []string {
	all := slices.Clone(r.Notes)
	for _, a := range r.Accepted() {
		all = append(all, "Accepted: "+a.String())
	}
	for _, t := range r.where(func(t Trial) bool { return t.Kind == KindBaseTests && t.Outcome == Caught }) {
		all = append(all, strings.TrimSuffix("The base's tests fail on the new code: "+list(t.Tests, shownTests), ": ")+
			". Check that they were meant to be changed, skipped or deleted.")
	}
	return all
}

func tally(r Report, kind Kind) string {
	var parts []string
	for _, outcome := range outcomes {
		switch found := r.where(func(t Trial) bool { return t.Kind == kind && t.Outcome == outcome }); {
		case len(found) == 0:
		case kind == KindHunk, kind == KindMutant:
			parts = append(parts, fmt.Sprintf("%d %s", len(found), outcome))
		case found[0].Note == NoteNoBaseTests:
			return NoteNoBaseTests
		case kind == KindBaseTests && outcome == Survived:
			return "pass on the new code"
		default:
			return strings.TrimSuffix(string(outcome)+" by "+list(found[0].Tests, shownTests), " by ")
		}
	}
	return strings.Join(parts, ", ")
}

func list(items []string, most int) string { return strings.Join(few(items, most), ", ") }

func few(items []string, most int) []string {
	if len(items) <= most+1 {
		return items
	}
	return append(items[:most:most], fmt.Sprintf("and %d more", len(items)-most))
}

// shortDiff shortens each side of a diff to a few lines.
func shortDiff(diff string) string {
	var b strings.Builder
	for _, sign := range []string{"-", "+"} {
		side := slices.DeleteFunc(strings.Split(diff, "\n"), func(line string) bool { return !strings.HasPrefix(line, sign) })
		for _, line := range few(side, shownLines) {
			if runes := []rune(line); len(runes) > shownColumns {
				line = string(runes[:shownColumns]) + "…"
			}
			b.WriteString(line + "\n")
		}
	}
	return b.String()
}

func indented(text string) string {
	return regexp.MustCompile(`(?m)^.`).ReplaceAllString(text, "    $0")
}

// printable keeps source text from steering a terminal.
func printable(text string) string { return control.ReplaceAllString(text, "\ufffd") }

func rounded(d time.Duration) time.Duration { return max(time.Second, d.Round(time.Second)) }

// clearLine takes a terminal back to the start of an empty line.
const clearLine = "\r\x1b[K"

//go:embed page.html
var pageTemplate string

// page is the report as the template sees it.
type page struct {
	Report
	unplaced map[string][]*Trial // the trials that the page has yet to show, by kind and place
}

// WriteHTML writes one page that needs nothing else: the diff, coloured by outcome.
func WriteHTML(w io.Writer, r Report) error {
	p := page{r, map[string][]*Trial{}}
	for _, t := range r.Trials {
		at := string(t.Kind) + t.Place()
		p.unplaced[at] = append(p.unplaced[at], &t)
	}
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"advice": advice, "notes": notes, "tallies": tallies, "describe": describe, "shortDiff": shortDiff,
		"colour": colour, "worst": worst, "aboutRewrites": func() string { return aboutRewrites },
		"text":  func(l *source.Line) string { return printable(strings.TrimRight(l.Text, "\r\n")) },
		"tests": func(names []string) string { return list(names, shownTests) },
	}).Parse(pageTemplate)).Execute(w, p)
}

// Take returns the trials of a kind at a place, the first time that it is asked.
func (p page) Take(kind Kind, file string, number int) []*Trial {
	at := string(kind) + Place(file, number)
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
