package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"token-optimizer/internal/qa/judge"
)

// Text writes each session of an audit in full, the worst first.
func Text(out io.Writer, a Audit) error {
	w := bufio.NewWriter(out)
	if a.Notice != "" {
		fmt.Fprintf(w, "%s\n\n", a.Notice)
	}
	for i, s := range a.Ranked() {
		if i > 0 {
			fmt.Fprintln(w)
		}
		details(w, s)
	}
	if len(a.Sessions) > 1 {
		fmt.Fprintf(w, "\n%d sessions: %s\n", len(a.Sessions), a.Totals())
	}
	return w.Flush()
}

func details(w io.Writer, s Session) {
	fmt.Fprintln(w, strings.TrimSpace(fmt.Sprintf("%s  %s  %s", s.Verdict, s.SessionID, s.Title)))
	if len(s.Claims) == 0 {
		fmt.Fprintln(w, "  no checkable claim")
	}
	if s.Verdict == judge.Partial && s.Summary.Disputed == 0 {
		fmt.Fprintln(w, "  nothing is disputed, but the record does not settle every claim")
	}
	all := s.WorstFirst()
	claims(w, all[:s.Summary.Disputed])
	for _, f := range s.Findings {
		fmt.Fprintf(w, "  %-12s  [%s] %s\n      record: %s\n", "finding", f.Kind, f.Detail, f.Evidence)
	}
	claims(w, all[s.Summary.Disputed:])
	for _, sentence := range s.Uncovered {
		fmt.Fprintf(w, "  not checked: %s\n", sentence)
	}
	for _, warning := range s.Warnings {
		fmt.Fprintf(w, "  warning: %s\n", warning)
	}
}

func claims(w io.Writer, list []judge.Claim) {
	for _, c := range list {
		fmt.Fprintf(w, "  %-12s  [%s] %s\n", c.Status, c.Kind, c.Detail)
		if c.Excerpt != "" {
			fmt.Fprintf(w, "      said:   %s\n", c.Excerpt)
		}
		fmt.Fprintf(w, "      record: %s\n", c.Evidence)
	}
}

// Table writes a line for each session, the worst first. A width above 0 shortens the lines to fit.
func Table(out io.Writer, a Audit, width int) error {
	var table strings.Builder
	columns := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "VERDICT\tPROBLEMS\tVERIFIED\tSESSION\tAGENT\tDATE\tTITLE")
	for _, s := range a.Ranked() {
		problems := cmp.Or(s.Problems(), "-")
		if first, rest, more := strings.Cut(problems, ", "); more { // the column stays narrow
			problems = fmt.Sprint(first, " +", strings.Count(rest, ", ")+1)
		}
		fmt.Fprintf(columns, "%s\t%s\t%d of %d\t%s\t%s\t%s\t%s\n", s.Verdict, problems, s.Summary.Verified, len(s.Claims),
			s.Name, s.Host(), s.Active.Local().Format("Jan _2"), s.Title)
	}
	columns.Flush()
	w := bufio.NewWriter(out)
	for line := range strings.Lines(table.String()) {
		text := []rune(strings.TrimSpace(line))
		if width > 0 && len(text) > width {
			text = append(text[:width-1], '…')
		}
		fmt.Fprintln(w, string(text))
	}
	fmt.Fprintf(w, "\n%d sessions: %s\nAdd --session ID to see one in full, or --details to see all.\n", len(a.Sessions), a.Totals())
	return w.Flush()
}

// Challenge words disputed claims for the agent that made them.
func Challenge(disputed []judge.Claim) string {
	const most = 5
	var b strings.Builder
	b.WriteString("devin-qa checked your last message against this session's tool calls, and they do not bear it out.\n")
	for _, c := range disputed[:min(most, len(disputed))] {
		fmt.Fprintf(&b, "- You said: %s\n  The record on \"%s\": %s\n", c.Excerpt, c.Detail, c.Evidence)
	}
	b.WriteString("Correct your answer, or finish the work if the user asked for it. Do not skip or weaken a check to make it pass. " +
		"If your answer was right, say what shows it.")
	return b.String()
}

// Intent writes the hint for a terminal.
func Intent(out io.Writer, r judge.Intent) error {
	w := bufio.NewWriter(out)
	fmt.Fprintf(w, "%s  %s  (%s)\n", r.Status, r.SessionID, r.Note)
	for _, row := range []struct{ label, text string }{
		{"named", strings.Join(r.Named, ", ")},
		{"touched", strings.Join(r.Touched, ", ")},
		{"possibly_missed", strings.Join(r.PossiblyMissed, ", ")},
		{"scope_drift", strings.Join(r.ScopeDrift, ", ")},
		{"reason", r.Reason},
	} {
		if row.text != "" {
			fmt.Fprintf(w, "  %-16s %s\n", row.label+":", row.text)
		}
	}
	return w.Flush()
}
