// Package after folds a tool's result after the fact, for any host. It gives a
// view only where it knows the result's format and the view costs fewer tokens
// than what the model would have read. Any fault means no view, and the model
// then reads the original.
package after

import (
	"strings"

	"token-optimizer/internal/fold"
	"token-optimizer/internal/fold/view"
	"token-optimizer/internal/host"
	"token-optimizer/internal/optimizer/capture"
	"token-optimizer/internal/optimizer/deliver"
	"token-optimizer/internal/optimizer/ledger"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/optimizer/repeats"
	"token-optimizer/internal/optimizer/settings"
	"token-optimizer/internal/shell/command"
	"token-optimizer/internal/tokens"
)

// Engine is the after-hook. A replay leaves Store nil and uses NewRAM, and then stores nothing.
type Engine struct {
	Settings settings.Settings
	// Program is how a header spells our binary.
	Program string
	Fold    deliver.Folder
	Store   *capture.Store
	Notes   Notes
	// CanRecover reports whether the model may run `recover`. If it is nil, the model may.
	CanRecover func() bool
}

// Outcome is what became of one result.
type Outcome struct {
	// View replaces the result's Body, where Replaced.
	View string
	// Entry is for the ledger. Its Event is empty where there is nothing to
	// count, as when the wrapper has counted the result already.
	ledger.Entry
	// plan is what View was printed from.
	plan *view.Plan
}

// Replaced reports whether there is a view.
func (o Outcome) Replaced() bool { return o.Reason == reason.Folded }

// Handle takes each hook call of a session, in order.
func (e Engine) Handle(call host.Call) Outcome {
	s := session{Notes: e.Notes, name: call.Session}
	if call.Agent != "" {
		s.name += "\x00\x00" + call.Agent
	}
	switch call.Event {
	case host.ContextCleared:
		s.forget()
		return Outcome{}
	case host.SubagentStarted:
		s.share()
		return Outcome{}
	case host.PermissionRequest:
		return Outcome{}
	}
	j := job{Engine: e, Call: call, session: s, native: tokens.EstimateString(call.Body)}
	var err error
	switch {
	case !call.TracksContext || call.Session == "":
	case e.Settings.FoldRepeats, call.Context != nil && !e.Settings.RepeatsChosen:
		j.repeats, err = s.track(call)
	case len(call.Changes) > 0:
		s.forget() // repeats may be turned on again, and the journal would lack this change
	}
	outcome := j.result()
	if j.repeats != nil {
		err = j.record(outcome)
	}
	if err != nil {
		s.forget() // a journal that lacks a call would give wrong markers
		if outcome.Event == ledger.After {
			outcome = j.raw(reason.NoStore)
		}
	}
	return outcome
}

// job is one result on its way to a view.
type job struct {
	Engine
	host.Call
	session session
	repeats *repeats.Tracker // nil where they are off
	native  int              // the tokens of Body
}

func (j job) result() (outcome Outcome) {
	defer func() {
		if recover() != nil {
			outcome = j.raw(reason.FoldPanic)
		}
	}()
	switch {
	case j.Exact:
		return j.raw(reason.Exact)
	case j.Tool == host.Shell, j.Tool == host.Poll:
		return j.command()
	case j.Tool == host.Unknown && len(j.Changes) > 0:
		return j.raw(reason.Small) // only the host's word that it wrote a file
	case j.Tool == host.Unknown:
		return j.raw(reason.UnknownFormat)
	case j.ReadsOverflow, j.Preview != "":
		return j.raw(reason.Overflow)
	case deliver.HoldsHeader([]byte(j.Body)):
		return j.raw(reason.OwnHeader)
	case j.Tool == host.JSON:
		blocks := strings.Split(j.Body, host.BlockSeparator)
		for i, block := range blocks {
			blocks[i] = fold.CompactJSON(block)
		}
		return j.lossless(strings.Join(blocks, host.BlockSeparator), kindJSON)
	case j.Tool == host.Paths:
		return j.regrouped(command.Naming)
	case j.Tool == host.Matches:
		return j.regrouped(command.Searching)
	}
	return j.file()
}

func (j job) raw(why reason.Code) Outcome {
	return Outcome{Entry: ledger.Entry{
		Event: ledger.After, Reason: why, Original: j.native, Delivered: j.native, NativeShown: j.native, DeliveredShown: j.native,
	}}
}

// lossless offers a view that leaves nothing out, and so needs no header and no capture.
func (j job) lossless(view, kind string) Outcome {
	o := j.raw(reason.LowGain)
	if cost := tokens.EstimateString(view); deliver.Enough(j.native, cost, false) {
		o.Reason, o.View, o.Kind, o.Delivered, o.DeliveredShown = reason.Folded, view, kind, cost, cost
	} else if len(j.Body) < deliver.MinSize {
		o.Reason = reason.Small
	}
	return o
}

// IsView reports whether a result on record is beyond doubt one of our views.
// A regrouped listing or search with no header is not told from any other.
func IsView(r host.Result) bool {
	if deliver.StartsWithHeader(r.Body) {
		return true
	}
	read := view.Numbered(r.Body)
	isOurs := len(read.Lines) > 0 && (read.Number(0) > 0 || strings.HasPrefix(r.Body, "[… "))
	return r.Tool == host.File && isOurs && !allFromTheHost(read)
}
