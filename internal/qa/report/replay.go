package report

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host"
	"token-optimizer/internal/optimizer/after"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/qa/judge"
	"token-optimizer/internal/session"
	"token-optimizer/internal/session/event"
	"token-optimizer/internal/tokens"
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
	// Cut counts the results that the host had cut, and whose whole a replay cannot reach.
	Cut int `json:"cut_by_host"`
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

// Add replays a session through copies of an engine, one for each choice of options.
// It calls progress with the number of calls that are done.
func (r *Savings) Add(engine after.Engine, s *event.Session, progress func(done, total int)) {
	name := session.Host(s.Surface)
	at := slices.IndexFunc(r.Hosts, func(u *Usage) bool { return u.Host == name })
	if at < 0 {
		at, r.Hosts = len(r.Hosts), append(r.Hosts, newUsage(name))
	}
	own, e, compactions := r.Hosts[at], newEngines(engine, name), 0
	r.Sessions, own.Sessions = r.Sessions+1, own.Sessions+1
	for i, x := range s.Exchanges {
		if progress(i, len(s.Exchanges)); x.Compactions > compactions {
			compactions = x.Compactions
			e.handle(host.Call{Event: host.Forgot, Session: s.ID})
		}
		one := replayed{Exchange: x, session: s.ID, row: Row{Calls: 1, Tokens: tokens.Estimate([]byte(x.Text))}}
		if call, hooked := hookCall(name, s.ID, x); hooked {
			one.row.Saved, one.why = e.handle(call)
			one.result = call.Result
		}
		one.Tool, one.program = judge.Show(x.Tool, longestName), judge.Show(programOf(x, one.result), longestName)
		r.count(one)
		own.count(one)
	}
	slices.SortStableFunc(r.Hosts, func(a, b *Usage) int { return b.Total.Tokens - a.Total.Tokens })
}

// replayed is one call, and what the hook made of it.
type replayed struct {
	event.Exchange
	session, program string
	result           host.Result
	row              Row
	why              reason.Code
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
		u.Cut++
	case x.row.Saved == Saved{} && x.row.Tokens > 0 && rank < mostUnfolded:
		u.Unfolded = slices.Insert(u.Unfolded[:min(len(u.Unfolded), mostUnfolded-1)], rank, Output{
			SessionID: judge.Show(x.session, longestName), NodeID: x.Node, Tool: x.Tool,
			Input: judge.Show(subject(x.Exchange), longestInput), Tokens: x.row.Tokens, Reason: x.reason(),
		})
	}
}

// replayReasons explains the results for which the hook is not called, or has no reason of its own.
var replayReasons = map[reason.Code]string{
	"not_run":     "the call was refused or cancelled, so it never ran",
	"tool_failed": "the tool reported an error",
	"own_command": "it is the output of token-optimizer itself, such as an original that the agent recovered",
	"other_tool":  "token-optimizer leaves this tool's results as they are",
}

func (x replayed) reason() reason.Code {
	switch unexplained := x.why == "" || x.why == reason.UnknownFormat; {
	case x.Outcome == event.NotRun:
		return "not_run"
	case x.Outcome == event.Failed && x.Exit == nil && (unexplained || x.why == reason.Running):
		return "tool_failed"
	case x.program == paths.Name:
		return "own_command"
	case unexplained && x.program == "":
		return "other_tool"
	}
	return cmp.Or(x.why, reason.UnknownFormat)
}

// Why explains the reason.
func (o Output) Why() string { return cmp.Or(replayReasons[o.Reason], o.Reason.Text().Why) }
