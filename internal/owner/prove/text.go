package prove

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/term"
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
	kinds    = []Kind{KindWhole, KindHunk, KindMutant, KindBaseTests}
	outcomes = []Outcome{Survived, Timeout, Flaky, Skipped, Caught, NoBuild}
)

const aboutRewrites = "These look like refactorings, and the tests pass with either version. " +
	"If one is meant to change a result, it has no test."

// WriteText writes the report for a terminal or an agent.
func WriteText(w io.Writer, r Report) error {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s\n", r.Verdict, advice(r))
	b.WriteString(diffs(r.Survivors()))
	if rewrites := r.Rewrites(); len(rewrites) > 0 {
		b.WriteString("\n" + aboutRewrites + "\n" + diffs(rewrites))
	}
	if open := undecided(r); len(open) > 0 {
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
	_, err := io.WriteString(w, printable(b.String()))
	return err
}

func advice(r Report) string {
	switch r.Verdict {
	case NotProved:
		return "the tests pass without the change. Add a test that fails without it."
	case Gaps:
		return "the tests still pass after each edit below. Add a test that fails on it, " +
			"or say why it needs none with --accept FILE:LINE=REASON."
	}
	has := func(o Outcome) bool {
		return slices.ContainsFunc(r.Trials, func(t Trial) bool { return t.Outcome == o && t.Undecided && t.Accepted == nil })
	}
	switch {
	case r.Verdict == Proved && len(r.Accepted()) > 0:
		return "the tests notice this change, apart from what was accepted."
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
			fmt.Fprintf(&b, "    the same at %s\n", strings.Join(few(others, shownPlaces), ", "))
		}
	}
	return b.String()
}

func describe(t Trial) string {
	switch {
	case t.Kind == KindHunk:
		return strings.TrimSpace("hunk taken out " + t.Note)
	case t.Given != nil:
		return strings.TrimSuffix("given mutant: "+t.Note, ": ")
	}
	return strings.TrimSuffix(string(t.Kind)+": "+t.Note, ": ")
}

// undecided lists the trials that stand in the way of a proof, and the user's mutants that say nothing.
func undecided(r Report) []string {
	var lines []string
	for _, t := range r.Trials {
		if t.Accepted == nil && (t.Undecided || t.Given != nil && t.Outcome != Caught && t.Outcome != Survived) {
			lines = append(lines, fmt.Sprintf("%s  %s  %s", t.Place(), t.Outcome, describe(t)))
		}
	}
	return lines
}

// tallies returns the closing table: the outcomes of each kind, and what had no trial.
func tallies(r Report) (rows [][2]string) {
	for _, kind := range kinds {
		rows = append(rows, [2]string{string(kind), tally(r, kind)})
	}
	var untried []string
	for _, u := range r.Untried {
		untried = append(untried, u.String())
	}
	rows = append(rows,
		[2]string{"tried", r.Tried()},
		[2]string{"no trial", strings.Join(few(untried, shownPlaces), ", ")},
		[2]string{"test files", strings.Join(few(r.TestFiles, shownPlaces), ", ")})
	return slices.DeleteFunc(rows, func(row [2]string) bool { return row[1] == "" })
}

func notes(r Report) []string {
	all := slices.Clone(r.Notes)
	for _, a := range r.Accepted() {
		all = append(all, "Accepted: "+a.String())
	}
	for _, t := range r.Trials {
		if t.Kind == KindBaseTests && t.Outcome == Caught {
			names := strings.Join(few(t.Tests, shownTests), ", ")
			all = append(all, strings.TrimSuffix("The base's tests fail on the new code: "+names, ": ")+
				". Check that they were meant to be changed, skipped or deleted.")
		}
	}
	return all
}

func tally(r Report, kind Kind) string {
	var parts, tests []string
	for _, outcome := range outcomes {
		n := 0
		for _, t := range r.Trials {
			if t.Kind == kind && t.Outcome == outcome {
				n, tests = n+1, t.Tests
			}
		}
		switch {
		case n == 0:
		case kind == KindHunk, kind == KindMutant:
			parts = append(parts, fmt.Sprintf("%d %s", n, outcome))
		case kind == KindBaseTests && outcome == Survived:
			if slices.ContainsFunc(r.Trials, func(t Trial) bool { return t.Note == NoteNoBaseTests }) {
				return NoteNoBaseTests
			}
			return "pass on the new code"
		default:
			return strings.TrimSuffix(string(outcome)+" by "+strings.Join(few(tests, shownTests), ", "), " by ")
		}
	}
	return strings.Join(parts, ", ")
}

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
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString("    " + line)
	}
	return b.String()
}

// printable keeps source text from steering a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && !strings.ContainsRune("\n\t", r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func rounded(d time.Duration) time.Duration { return max(time.Second, d.Round(time.Second)) }

// clearLine takes a terminal back to the start of an empty line.
const clearLine = "\r\x1b[K"

// ShowProgress names the test command on w. On a terminal it then keeps one line up to date, which done clears.
func ShowProgress(w io.Writer) (show func(Progress), done func()) {
	file, ok := w.(*os.File)
	live := ok && term.IsTerminal(int(file.Fd()))
	named := false
	show = func(p Progress) {
		if !named {
			named = true
			fmt.Fprintf(w, "Testing with: %s\n", printable(p.Command))
		}
		switch {
		case !live:
		case p.Total == 0:
			fmt.Fprint(w, clearLine, "baseline")
		default:
			fmt.Fprintf(w, "%s%d of %d trials, %d survived, about %s left",
				clearLine, p.Done, p.Total, p.Survived, rounded(p.Left))
		}
	}
	return show, func() {
		if live {
			fmt.Fprint(w, clearLine)
		}
	}
}
