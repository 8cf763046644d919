// Package savings replays sessions through the after-hook's own code, to show
// where their tokens went and what each option would have saved. It stores
// nothing and runs nothing. Its figures are estimates of tool output, not of a bill.
package savings

import (
	"cmp"
	"maps"
	"slices"

	"token-optimizer/internal/host"
	"token-optimizer/internal/optimizer/after"
	"token-optimizer/internal/optimizer/deliver"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/optimizer/settings"
	"token-optimizer/internal/qa/judge"
	"token-optimizer/internal/session/event"
	"token-optimizer/internal/tokens"
	"token-optimizer/internal/version"
)

// Format is the version of the Report's JSON.
const Format = 1

// Report is the result of a replay, and the shape of its JSON.
type Report struct {
	Format   int    `json:"format"`
	Version  string `json:"version"`
	Source   string `json:"source"`
	Sessions int    `json:"sessions"`
	Total    Row    `json:"total"`
	// Tools and Programs are in order of tokens. Programs divides the shell's share.
	Tools    []Row    `json:"by_tool"`
	Programs []Row    `json:"by_program"`
	Unfolded []Output `json:"largest_unfolded"`
	Views    Views    `json:"views_in_record"`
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

// Plus returns r with the figures of another row added.
func (r Row) Plus(o Row) Row {
	a, b := r.Saved, o.Saved
	r.Calls, r.Tokens = r.Calls+o.Calls, r.Tokens+o.Tokens
	r.Saved = Saved{a.Default + b.Default, a.Failures + b.Failures, a.Repeats + b.Repeats, a.All + b.All}
	return r
}

// Output is one result that no option would fold.
type Output struct {
	SessionID string      `json:"session_id"`
	NodeID    int64       `json:"node_id"`
	Tool      string      `json:"tool"`
	Input     string      `json:"input"`
	Tokens    int         `json:"tokens"`
	Reason    reason.Code `json:"reason"`
}

// Views counts the results on record that are views of ours.
type Views struct {
	// Commands were folded under a header, by the wrapper or the after-hook.
	Commands int `json:"commands"`
	// Reads can come from the after-hook alone.
	Reads int `json:"reads"`
}

const (
	// mostUnfolded is the length of the list of the largest outputs.
	mostUnfolded = 10
	longestInput = 100
	longestName  = 40
	// program is how the header of a usual install spells our binary.
	program = "~/.local/bin/token-optimizer"
)

// Replay adds up sessions.
type Replay struct {
	settings        settings.Settings
	fold            deliver.Folder
	report          Report
	tools, programs map[string]Row
}

// New returns a Replay with the user's settings, of which it varies the two options.
func New(chosen settings.Settings, fold deliver.Folder) *Replay {
	return &Replay{
		settings: chosen, fold: fold, tools: map[string]Row{}, programs: map[string]Row{},
		report: Report{Format: Format, Version: version.Version, Total: Row{Name: "all"}, Unfolded: []Output{}},
	}
}

// engines are the after-hook under each choice of options, each with a memory of its own.
type engines struct{ plain, failures, repeats, all after.Engine }

func (r *Replay) engine(failures, repeats bool) after.Engine {
	chosen := r.settings
	chosen.FoldFailures, chosen.FoldRepeats = failures, repeats
	return after.Engine{Settings: chosen, Program: program, Fold: r.fold, Notes: after.NewRAM()}
}

// handle gives a call to each engine, and returns the savings, and why even the last left the result alone.
func (e engines) handle(call host.Call) (Saved, reason.Code) {
	all := e.all.Handle(call)
	return Saved{
		Default: gain(e.plain.Handle(call)), Failures: gain(e.failures.Handle(call)),
		Repeats: gain(e.repeats.Handle(call)), All: gain(all),
	}, all.Reason
}

func gain(o after.Outcome) int {
	if !o.Replaced() {
		return 0
	}
	return o.NativeShown - o.DeliveredShown
}

// Add replays a session. It calls progress with the number of calls that are done.
func (r *Replay) Add(s *event.Session, progress func(done, total int)) {
	e := engines{r.engine(false, false), r.engine(true, false), r.engine(false, true), r.engine(true, true)}
	r.report.Sessions++
	compactions := 0
	for i, x := range s.Exchanges {
		progress(i, len(s.Exchanges))
		if x.Compactions > compactions {
			compactions = x.Compactions
			e.handle(host.Call{Event: host.Forgot, Session: s.ID})
		}
		row, why := Row{Calls: 1, Tokens: tokens.Estimate([]byte(x.Text))}, reason.UnknownFrame
		call, hooked := hookCall(s, x)
		if hooked {
			row.Saved, why = e.handle(call)
		} else if x.Failed {
			why = reason.Failed
		}
		r.count(x, call, row)
		switch {
		case r.report.Views.count(call.Result):
		case why == reason.Overflow && call.Preview != "":
			r.report.Cut++
		case row.Saved == Saved{} && row.Tokens > 0:
			r.noteUnfolded(s, x, row.Tokens, cmp.Or(why, reason.UnknownFrame))
		}
	}
}

// count counts a result that is one of our views, and reports whether it is.
func (v *Views) count(result host.Result) bool {
	switch {
	case !after.IsView(result):
		return false
	case result.Tool == host.File:
		v.Reads++
	default:
		v.Commands++
	}
	return true
}

func (r *Replay) count(x event.Exchange, call host.Call, row Row) {
	r.report.Total = r.report.Total.Plus(row)
	r.tools[x.Tool] = r.tools[x.Tool].Plus(row)
	if name := programOf(x, call); name != "" {
		r.programs[name] = r.programs[name].Plus(row)
	}
}

func (r *Replay) noteUnfolded(s *event.Session, x event.Exchange, size int, why reason.Code) {
	list := r.report.Unfolded
	at := slices.IndexFunc(list, func(o Output) bool { return o.Tokens < size })
	if at < 0 {
		at = len(list)
	}
	if at < mostUnfolded {
		list = slices.Insert(list, at, Output{
			SessionID: judge.Show(s.ID, longestName), NodeID: x.Node, Tool: judge.Show(x.Tool, longestName),
			Input: judge.Show(subject(x), longestInput), Tokens: size, Reason: why,
		})
		r.report.Unfolded = list[:min(len(list), mostUnfolded)]
	}
}

// Report returns the sums so far, for sessions that came from source.
func (r *Replay) Report(source string) Report {
	report := r.report
	report.Source, report.Tools, report.Programs = source, ranked(r.tools), ranked(r.programs)
	return report
}

func ranked(byName map[string]Row) []Row {
	rows := []Row{}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		rows = append(rows, Row{Name: judge.Show(name, longestName)}.Plus(byName[name]))
	}
	slices.SortStableFunc(rows, func(a, b Row) int { return b.Tokens - a.Tokens })
	return rows
}
