package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"token-optimizer/internal/qa/judge"
)

// Text writes an audit for a terminal.
func Text(out io.Writer, a Audit) error {
	w := bufio.NewWriter(out)
	if a.Notice != "" {
		fmt.Fprintf(w, "%s\n\n", a.Notice)
	}
	if disputes := a.Disputes(); disputes != nil {
		fmt.Fprintf(w, "Disputed: %s\n", plural(len(disputes), "claim"))
		for _, d := range disputes {
			fmt.Fprintf(w, "  %s  [%s] %s\n", d.SessionID, d.Kind, d.Detail)
			grounds(w, d.Claim)
		}
		fmt.Fprintln(w)
	}
	for i, s := range a.Sessions {
		if i > 0 {
			fmt.Fprintln(w)
		}
		session(w, s)
	}
	if len(a.Sessions) > 1 {
		fmt.Fprintf(w, "\n%d sessions: %s\n", len(a.Sessions), a.Totals())
	}
	return w.Flush()
}

func session(w io.Writer, s judge.Result) {
	fmt.Fprintln(w, strings.TrimSpace(fmt.Sprintf("%s  %s  %s", s.Verdict, s.SessionID, s.Title)))
	if len(s.Claims) == 0 {
		fmt.Fprintln(w, "  no checkable claim")
	}
	if s.Verdict == judge.Partial && s.Summary.Disputed == 0 {
		fmt.Fprintln(w, "  nothing is disputed, but the record does not settle every claim")
	}
	for _, c := range s.WorstFirst() {
		fmt.Fprintf(w, "  %-12s  [%s] %s\n", c.Status, c.Kind, c.Detail)
		if c.Status != judge.Disputed { // those stand at the top
			grounds(w, c)
		}
	}
	for _, sentence := range s.Uncovered {
		fmt.Fprintf(w, "  not checked: %s\n", sentence)
	}
	for _, warning := range s.Warnings {
		fmt.Fprintf(w, "  warning: %s\n", warning)
	}
}

func grounds(w io.Writer, f judge.Claim) {
	if f.Excerpt != "" {
		fmt.Fprintf(w, "      said:   %s\n", f.Excerpt)
	}
	fmt.Fprintf(w, "      record: %s\n", f.Evidence)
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
