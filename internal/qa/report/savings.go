package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"token-optimizer/internal/host"
	"token-optimizer/internal/optimizer/after"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/qa/judge"
	"token-optimizer/internal/version"
)

// Savings is the result of replaying sessions through the hook's own code, and the shape of its JSON.
// A replay stores nothing and runs nothing. Its figures are estimates of tool output, not of a bill.
type Savings struct {
	Format  int    `json:"format"`
	Version string `json:"version"`
	Source  string `json:"source"`
	Usage
	Hosts []*Usage `json:"by_host"`
}

// Usage adds up the sessions of one host, or of all.
type Usage struct {
	Host     string   `json:"host,omitempty"`
	Sessions int      `json:"sessions"`
	Total    Row      `json:"total"`
	Tools    Rows     `json:"by_tool"`
	Programs Rows     `json:"by_program"`
	Unfolded []Output `json:"largest_unfolded"`
	// Views counts the results on record that token-optimizer had shortened already.
	Views struct {
		Commands int `json:"commands"`
		Reads    int `json:"reads"`
	} `json:"views_in_record"`
	// Truncated counts the results that the host had cut, and whose whole a replay cannot reach.
	Truncated int `json:"cut_by_host"`
}

// Row is what some calls returned, and what would have been saved of it.
type Row struct {
	Name   string `json:"name"`
	Calls  int    `json:"calls"`
	Tokens int    `json:"tokens"`
	Saved  Saved  `json:"saved"`
}

// Saved is the tokens saved under each choice of the installer's options.
type Saved struct {
	Default  int `json:"default"`
	Failures int `json:"fold_failures"`
	Repeats  int `json:"fold_repeats"`
	All      int `json:"fold_all"`
}

func (r Row) plus(o Row, name string) Row {
	a, b := r.Saved, o.Saved
	return Row{name, r.Calls + o.Calls, r.Tokens + o.Tokens, Saved{a.Default + b.Default, a.Failures + b.Failures, a.Repeats + b.Repeats, a.All + b.All}}
}

// Rows holds a row for each name. In JSON it is a list, the largest first.
type Rows map[string]Row

func (r Rows) sorted() []Row {
	rows := slices.AppendSeq([]Row{}, maps.Values(r))
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Or(b.Tokens-a.Tokens, cmp.Compare(a.Name, b.Name)) })
	return rows
}

// MarshalJSON implements json.Marshaler.
func (r Rows) MarshalJSON() ([]byte, error) { return json.Marshal(r.sorted()) }

// Output is one result that no option would fold.
type Output struct {
	SessionID string      `json:"session_id"`
	NodeID    int64       `json:"node_id"`
	Tool      string      `json:"tool"`
	Input     string      `json:"input"`
	Tokens    int         `json:"tokens"`
	Reason    reason.Code `json:"reason"`
}

// NewSavings returns the result for no session.
func NewSavings() *Savings {
	return &Savings{Format: 1, Version: version.String(), Usage: *newUsage("")}
}

func newUsage(hostName string) *Usage {
	return &Usage{Host: hostName, Total: Row{Name: "all"}, Tools: Rows{}, Programs: Rows{}, Unfolded: []Output{}}
}

func (u *Usage) count(x replayed) {
	const mostUnfolded, longestInput = 10, 100
	u.Total, u.Tools[x.Tool] = u.Total.plus(x.row, "all"), u.Tools[x.Tool].plus(x.row, x.Tool)
	if x.program != "" {
		u.Programs[x.program] = u.Programs[x.program].plus(x.row, x.program)
	}
	rank := len(u.Unfolded)
	for rank > 0 && u.Unfolded[rank-1].Tokens < x.row.Tokens {
		rank--
	}
	switch isView := after.IsView(x.result); {
	case isView && x.result.Tool == host.File:
		u.Views.Reads++
	case isView:
		u.Views.Commands++
	case x.why == reason.Overflow && x.result.Preview != "":
		u.Truncated++
	case x.row.Saved == Saved{} && x.row.Tokens > 0 && rank < mostUnfolded:
		u.Unfolded = slices.Insert(u.Unfolded[:min(len(u.Unfolded), mostUnfolded-1)], rank, Output{
			SessionID: judge.Printable(x.session, longestName), NodeID: x.Node, Tool: x.Tool,
			Input: judge.Printable(subject(x.Exchange), longestInput), Tokens: x.row.Tokens, Reason: x.reason(),
		})
	}
}

// Why explains the reason.
func (o Output) Why() string { return cmp.Or(replayReasons[o.Reason], o.Reason.Text().Why) }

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
