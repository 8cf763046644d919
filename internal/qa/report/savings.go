package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"token-optimizer/internal/qa/savings"
)

// mostBars is how many rows a table has, the last of them for all the rest.
const mostBars = 10

// bar is a row of a chart. Its widths are percentages of the longest bar.
type bar struct {
	savings.Row
	Width, DefaultWidth, AllWidth float64
}

func chart(rows []savings.Row) []bar {
	var bars []bar
	longest := 1
	for i, row := range rows {
		if i < mostBars {
			bars = append(bars, bar{Row: row})
		} else {
			rest := &bars[mostBars-1].Row
			*rest = rest.Plus(row)
			rest.Name = fmt.Sprintf("%d others", i-mostBars+2)
		}
		longest = max(longest, bars[len(bars)-1].Tokens)
	}
	for i, b := range bars {
		bars[i].Width, bars[i].DefaultWidth, bars[i].AllWidth =
			share(b.Tokens, longest), share(b.Saved.Default, longest), share(b.Saved.All, longest)
	}
	return bars
}

func share(part, whole int) float64 { return 100 * float64(part) / float64(max(1, whole)) }

func percent(part, whole int) string { return fmt.Sprintf("%.1f%%", share(part, whole)) }

// proof says what the views on record show.
func proof(v savings.Views) string {
	counts := fmt.Sprintf("%s with fewer line numbers, and %s folded under a header", plural(v.Reads, "read"),
		plural(v.Commands, "result"))
	switch {
	case v.Reads > 0:
		return counts + ". Your agent applies the after-hook's views."
	case v.Commands > 0:
		return counts + ". Folding reaches your agent, from the wrapper or from the after-hook."
	}
	return "none. If token-optimizer was installed for these sessions, run `token-optimizer doctor`."
}

// caveats returns what a reader needs to weigh the figures.
func caveats(r savings.Report) []string {
	var notes []string
	if r.Views != (savings.Views{}) {
		notes = append(notes, "Views that are on record count as they stand, so the savings are on top of theirs.")
	}
	if r.Cut > 0 {
		notes = append(notes, fmt.Sprintf("The agent cut %s, which the hook can fold from a file that a replay lacks.", plural(r.Cut, "result")))
	}
	return append(notes, "These are estimates of tool output. They say nothing of cost, or of what the model would have done.")
}

// Savings writes a replay for a terminal.
func Savings(out io.Writer, r savings.Report) error {
	w := bufio.NewWriter(out)
	all, saved := r.Total.Tokens, r.Total.Saved
	fmt.Fprintf(w, "%s, %s, %s of tool output\n\nWould have been saved\n",
		plural(r.Sessions, "session"), plural(r.Total.Calls, "call"), plural(all, "token"))
	for _, option := range []struct {
		name   string
		tokens int
	}{
		{"by default", saved.Default}, {"--fold-failures", saved.Failures},
		{"--fold-repeats", saved.Repeats}, {"--fold-all", saved.All},
	} {
		fmt.Fprintf(w, "  %-24s %12s %7s\n", option.name, grouped(option.tokens), percent(option.tokens, all))
	}
	table(w, "By tool", r.Tools, all)
	table(w, "By program", r.Programs, all)
	if len(r.Unfolded) > 0 {
		fmt.Fprintln(w, "\nLargest outputs that nothing folds")
	}
	for _, o := range r.Unfolded {
		fmt.Fprintf(w, "  %8s  %s\n", grouped(o.Tokens), strings.TrimSpace(o.Tool+"  "+o.Input))
		fmt.Fprintf(w, "            %s (%s, node %d)\n", o.Reason.Text().Why, o.SessionID, o.NodeID)
	}
	fmt.Fprintf(w, "\nOur views in the record: %s\n%s\n", proof(r.Views), strings.Join(caveats(r), "\n"))
	return w.Flush()
}

func table(w io.Writer, title string, rows []savings.Row, all int) {
	const layout = "%-26s %12s %7s %8s %9s %11s\n"
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(w, "\n"+layout, title, "tokens", "share", "calls", "saved", "--fold-all")
	for _, b := range chart(rows) {
		fmt.Fprintf(w, layout, "  "+b.Name, grouped(b.Tokens), percent(b.Tokens, all), grouped(b.Calls),
			percent(b.Saved.Default, b.Tokens), percent(b.Saved.All, b.Tokens))
	}
}
