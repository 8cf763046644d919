package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"token-optimizer/internal/qa/intent"
	"token-optimizer/internal/qa/judge"
)

// Text writes an audit for a terminal.
func Text(out io.Writer, a Audit) error {
	w := bufio.NewWriter(out)
	if a.Notice != "" {
		fmt.Fprintf(w, "%s\n\n", a.Notice)
	}
	for i, s := range a.Sessions {
		if i > 0 {
			fmt.Fprintln(w)
		}
		session(w, s)
	}
	if len(a.Sessions) > 1 {
		fmt.Fprintf(w, "\n%d sessions: %d PASS, %d PARTIAL, %d UNVERIFIED\n",
			len(a.Sessions), a.Count(judge.Pass), a.Count(judge.Partial), a.Count(judge.Unverified))
	}
	return w.Flush()
}

func session(w io.Writer, s judge.Result) {
	fmt.Fprintln(w, strings.TrimSpace(fmt.Sprintf("%s  %s  %s", s.Verdict, s.SessionID, s.Title)))
	if len(s.Claims) == 0 {
		fmt.Fprintln(w, "  no checkable claim")
	}
	for _, c := range s.Claims {
		fmt.Fprintf(w, "  %-12s  [%s] %s\n", c.Status, c.Kind, c.Detail)
		if c.Excerpt != "" {
			fmt.Fprintf(w, "      said:   %s\n", c.Excerpt)
		}
		fmt.Fprintf(w, "      record: %s\n", c.Evidence)
	}
	for _, sentence := range s.Uncovered {
		fmt.Fprintf(w, "  not checked: %s\n", sentence)
	}
	for _, warning := range s.Warnings {
		fmt.Fprintf(w, "  warning: %s\n", warning)
	}
}

// Intent writes the hint for a terminal.
func Intent(out io.Writer, r intent.Result) error {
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
