// Package report builds what devin-qa prints: audits, and replays that show where the tokens went.
// The same input always gives the same bytes: nothing here reads a clock.
package report

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"token-optimizer/internal/qa/claim"
	"token-optimizer/internal/qa/judge"
	"token-optimizer/internal/session"
)

// Audit is the result of one run, and the shape of its JSON.
type Audit struct {
	Version string `json:"version"`
	// Sources are the stores, files and folders that were read, and Source is the first.
	Source   string    `json:"sessions_db"`
	Sources  []string  `json:"sources"`
	Sessions []Session `json:"sessions"`
	// Notice is set where the data is made up.
	Notice string `json:"notice,omitempty"`
}

// Session is the audit of one session, and where it came from.
type Session struct {
	judge.Result
	Source string    `json:"source"`
	Active time.Time `json:"last_active"`
	// Name is short, and selects the session with --session. Only Ranked sets it.
	Name string `json:"-"`
}

// Host names the agent.
func (s Session) Host() string { return session.Host(s.Surface) }

// Disputed returns the claims that the record contradicts.
func (s Session) Disputed() []judge.Claim { return s.WorstFirst()[:s.Summary.Disputed] }

// Undisputed returns the rest, the unverifiable first.
func (s Session) Undisputed() []judge.Claim { return s.WorstFirst()[s.Summary.Disputed:] }

// titles words the kinds of claim whose detail means little alone.
var titles = map[claim.Kind]string{
	claim.TestsPassed: "%s tests passed", claim.TestsFailed: "%s tests failed", claim.Commit: "committed %s", claim.Push: "pushed to %s",
	claim.Pull: "pull request %s", claim.HTTP: "HTTP status %s", claim.Coverage: "coverage %s", claim.URL: "deployed to %s",
}

// Title words what a claim is about.
func Title(c judge.Claim) string {
	form, ok := titles[c.Kind]
	if !ok || strings.HasPrefix(form, c.Detail) || strings.Contains(c.Detail, ": ") {
		return c.Detail // such as "pushed", or "push: result unclear"
	} else if c.Detail == "1" {
		form = strings.Replace(form, "tests", "test", 1)
	}
	return fmt.Sprintf(form, c.Detail)
}

// Problems counts the disputed claims and names the kinds of finding. It is empty if there is neither.
func (s Session) Problems() string {
	var parts []string
	if s.Summary.Disputed > 0 {
		parts = append(parts, fmt.Sprint(s.Summary.Disputed, " disputed"))
	}
	for _, f := range s.Findings {
		if !slices.Contains(parts, string(f.Kind)) {
			parts = append(parts, string(f.Kind))
		}
	}
	return strings.Join(parts, ", ")
}

// Ranked returns the sessions, the worst first: by disputes, by findings that hide a failure,
// by all findings, by claims that are left open or are lacking, and then the most recent.
func (a Audit) Ranked() []Session {
	hiding := func(s Session) (n int) {
		for _, f := range s.Findings {
			if slices.Contains([]judge.FindingKind{judge.TestSkipped, judge.TestRemoved, judge.TestWeakened, judge.HookBypassed}, f.Kind) {
				n++
			}
		}
		return n
	}
	ranked := slices.SortedStableFunc(slices.Values(a.Sessions), func(x, y Session) int {
		return cmp.Or(y.Summary.Disputed-x.Summary.Disputed, hiding(y)-hiding(x), len(y.Findings)-len(x.Findings),
			y.Summary.Unverifiable-x.Summary.Unverifiable, min(1, len(x.Claims))-min(1, len(y.Claims)), y.Active.Compare(x.Active))
	})
	uses := map[string]int{}
	for _, s := range ranked {
		uses[shortID.FindString(s.SessionID)]++
	}
	for i, s := range ranked {
		if ranked[i].Name = shortID.FindString(s.SessionID); uses[ranked[i].Name] > 1 {
			ranked[i].Name = s.SessionID
			if !strings.HasSuffix(s.Source, ".db") { // copies of a transcript share an ID
				ranked[i].Name = judge.Printable(session.FileID(s.Source), longestName)
			}
		}
	}
	return ranked
}

const longestName = 60

// shortID matches enough of a UUID or of OpenCode's ID to tell it from others, and all of any other.
var shortID = regexp.MustCompile(`^(?:[0-9a-f]{8}\b|ses_\w{12}|.*)`)

// Tally counts the sessions with each verdict, and the disputed claims and findings of them all.
func (a Audit) Tally() (t struct{ Pass, Partial, Unverified, Disputed, Findings int }) {
	verdicts := map[judge.Verdict]*int{judge.Pass: &t.Pass, judge.Partial: &t.Partial, judge.Unverified: &t.Unverified}
	for _, s := range a.Sessions {
		*verdicts[s.Verdict]++
		t.Disputed, t.Findings = t.Disputed+s.Summary.Disputed, t.Findings+len(s.Findings)
	}
	return t
}

// Totals words the count of each verdict, of disputes and of findings.
func (a Audit) Totals() string {
	t := a.Tally()
	return fmt.Sprintf("%d PASS, %d PARTIAL, %d UNVERIFIED; %s disputed, %s", t.Pass, t.Partial, t.Unverified,
		plural(t.Disputed, "claim"), plural(t.Findings, "finding"))
}

// Table writes a line for each session, the worst first. A width above 0 shortens the lines to fit.
func Table(w io.Writer, a Audit, width int) error {
	var table, fitted strings.Builder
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
	for line := range strings.Lines(table.String()) {
		text := []rune(strings.TrimSpace(line))
		if width > 0 && len(text) > width {
			text = append(text[:width-1], '…')
		}
		fmt.Fprintln(&fitted, string(text))
	}
	_, err := fmt.Fprintf(w, "%s\n%d sessions: %s\nAdd --session ID to see one in full, or --details to see all.\n", &fitted, len(a.Sessions), a.Totals())
	return err
}
