// Package report writes audits for people and for programs. The same audit
// always gives the same bytes: nothing here reads a clock.
package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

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
// by all findings, by claims that are left open, and then the most recent.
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
			y.Summary.Unverifiable-x.Summary.Unverifiable, y.Active.Compare(x.Active))
	})
	uses := map[string]int{}
	for _, s := range ranked {
		uses[shortID.FindString(s.SessionID)]++
	}
	for i, s := range ranked {
		if ranked[i].Name = shortID.FindString(s.SessionID); uses[ranked[i].Name] > 1 {
			ranked[i].Name = s.SessionID
			if !strings.HasSuffix(s.Source, ".db") { // copies of a transcript share an ID
				ranked[i].Name = judge.Show(session.FileID(s.Source), longestName)
			}
		}
	}
	return ranked
}

const longestName = 60

// shortID matches enough of a UUID or of OpenCode's ID to tell it from others, and all of any other.
var shortID = regexp.MustCompile(`^(?:[0-9a-f]{8}\b|ses_\w{12}|.*)`)

// Count returns the number of sessions with a verdict.
func (a Audit) Count(verdict judge.Verdict) int {
	n := 0
	for _, s := range a.Sessions {
		if s.Verdict == verdict {
			n++
		}
	}
	return n
}

// Tally counts the disputed claims and the findings of every session.
func (a Audit) Tally() (t struct{ Disputed, Findings int }) {
	for _, s := range a.Sessions {
		t.Disputed, t.Findings = t.Disputed+s.Summary.Disputed, t.Findings+len(s.Findings)
	}
	return t
}

// Totals words the count of each verdict, of disputes and of findings.
func (a Audit) Totals() string {
	t := a.Tally()
	return fmt.Sprintf("%d PASS, %d PARTIAL, %d UNVERIFIED; %s disputed, %s", a.Count(judge.Pass), a.Count(judge.Partial),
		a.Count(judge.Unverified), plural(t.Disputed, "claim"), plural(t.Findings, "finding"))
}

func plural(n int, noun string) string { return english.Plural(n, noun, "") }

func grouped(n int) string { return humanize.Comma(int64(n)) }

// JSON writes any of the auditor's results as indented JSON.
func JSON[T any](w io.Writer, value T) error {
	enc := json.NewEncoder(w)
	enc.SetIndent("", "  ")
	enc.SetEscapeHTML(false)
	return enc.Encode(value)
}
