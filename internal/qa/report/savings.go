package report

import (
	"fmt"
	"strings"
)

// Chart is a table of rows, each with a bar.
type Chart struct {
	Title string
	Rows  []Row
	// Longest is the tokens of the largest row, and All those of the whole that the rows are a part of.
	Longest, All int
}

// chart keeps ten rows, the last of them for all the rest.
func chart(title string, named Rows, all int) Chart {
	const most = 10
	c := Chart{Title: title, All: all}
	for i, row := range named.sorted() {
		if i < most {
			c.Rows = append(c.Rows, row)
		} else {
			c.Rows[most-1] = c.Rows[most-1].plus(row, fmt.Sprintf("%d others", i-most+2))
		}
		c.Longest = max(c.Longest, c.Rows[len(c.Rows)-1].Tokens)
	}
	return c
}

// ByHost compares the hosts.
func (r *Savings) ByHost() Chart {
	rows := Rows{}
	for _, u := range r.Hosts {
		rows[u.Host] = Row{}.plus(u.Total, u.Host)
	}
	return chart("By agent", rows, r.Total.Tokens)
}

// Size words how much was replayed.
func (u *Usage) Size() string {
	return strings.Join([]string{plural(u.Sessions, "session"), plural(u.Total.Calls, "call"), plural(u.Total.Tokens, "token")}, ", ") + " of tool output"
}

// Proof says what the record shows of an install.
func (u *Usage) Proof() string {
	counts := fmt.Sprintf("%s with fewer line numbers, and %s folded under a header.", plural(u.Views.Reads, "read"), plural(u.Views.Commands, "result"))
	if u.Views.Reads > 0 {
		return counts + " Your agent lets the hook replace results."
	} else if u.Views.Commands > 0 {
		return counts + " Folding reaches your agent."
	}
	return "none. If token-optimizer was installed for these sessions, run `token-optimizer doctor`."
}

// Caveats returns what a reader needs to weigh the figures.
func (u *Usage) Caveats() (notes []string) {
	if u.Views.Reads+u.Views.Commands > 0 {
		notes = append(notes, "Those results count as they stand, so the savings above are on top of theirs.")
	}
	if u.Cut > 0 {
		notes = append(notes, "The agent cut "+plural(u.Cut, "result")+" short. The hook can fold those from a file that a replay lacks.")
	}
	if note := hostNotes[u.Host]; note != "" {
		notes = append(notes, note)
	}
	return notes
}

var hostNotes = map[string]string{
	"devin":    "These figures need Devin 3000.11.205 or later. On an older build, only the commands that `--auto` wraps are folded.",
	"claude":   "These figures need Claude Code 2.1.287 or later, where reads and repeats are folded by default.",
	"copilot":  "Repeats are never folded in Copilot CLI.",
	"opencode": "Repeats are folded by default in OpenCode.",
}
