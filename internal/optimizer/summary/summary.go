// Package summary adds up the ledger for devin-summary.
//
// Its net figure takes no credit for text that the host would have truncated,
// pays for every header and every recovery, and can be negative. All figures
// are estimates of output, never of cost or quality.
package summary

import (
	"cmp"
	"slices"
	"time"

	"token-optimizer/internal/optimizer/ledger"
	"token-optimizer/internal/optimizer/reason"
)

const (
	formatVersion = 1
	source        = "devin_captured_output_estimate"
)

// Report is the summary, in the shape of its JSON. docs/token-optimizer-reference.md defines each field.
type Report struct {
	Version int    `json:"version"`
	Source  string `json:"source"`

	Net            int `json:"net_estimate"`
	Events         int `json:"events"`
	Folded         int `json:"folded"`
	Original       int `json:"original_estimate"`
	Delivered      int `json:"delivered_estimate"`
	Reduction      int `json:"estimated_output_reduction"`
	NativeShown    int `json:"native_shown_estimate"`
	DeliveredShown int `json:"delivered_shown_estimate"`
	Recoveries     int `json:"recoveries"`
	Recovered      int `json:"recovered_estimate"`

	// What we cannot know is stated as such.
	ProviderTokens   *int     `json:"provider_tokens"`
	Cost             *float64 `json:"cost"`
	QualityScore     *float64 `json:"quality_score"`
	DeliveryVerified bool     `json:"delivery_verified"`

	HookCalls int      `json:"hook_calls"`
	Wrapped   int      `json:"wrapped"`
	Sessions  int      `json:"sessions"`
	Engines   []Engine `json:"engines"`
	Days      []Day    `json:"days"`
	Kinds     []Kind   `json:"kinds"`
	Reasons   []Reason `json:"reasons"`

	DamagedRows  int `json:"damaged_rows"`
	RefusedFiles int `json:"refused_files"`
}

// Engine is the share of the wrapper, or of the after-hook in one host, before
// recoveries. The after-hook's is less sure: a host may pass over a replacement.
type Engine struct {
	Engine string `json:"engine"`
	Host   string `json:"host,omitempty"`
	Events int    `json:"events"`
	Share
}

// The values of Engine.Engine.
const (
	engineWrapper = "wrapper"
	engineAfter   = "after_hook"
)

// Share is a part of the totals.
type Share struct {
	Folded         int `json:"folded"`
	NativeShown    int `json:"native_shown_estimate"`
	DeliveredShown int `json:"delivered_shown_estimate"`
}

func (s *Share) add(row ledger.Row) {
	if row.Reason == reason.Folded {
		s.Folded++
	}
	s.NativeShown += row.NativeShown
	s.DeliveredShown += row.DeliveredShown
}

func (s *Share) saved() int { return s.NativeShown - s.DeliveredShown }

// Day is one local day on which something was recorded.
type Day struct {
	Date   string `json:"date"`
	Folded int    `json:"folded"`
	Net    int    `json:"net_estimate"`
}

// Kind is the folded output of one kind. Recoveries have no kind.
type Kind struct {
	Kind string `json:"kind"`
	Share
}

// Reason is one cause for which commands were not wrapped, or not folded.
type Reason struct {
	Code   reason.Code `json:"reason"`
	Count  int         `json:"count"`
	Why    string      `json:"why"`
	Advice string      `json:"advice"`
}

// New adds up a ledger, with days as they fall in zone.
func New(c ledger.Contents, zone *time.Location) Report {
	r := Report{Version: formatVersion, Source: source, DamagedRows: c.Damaged, RefusedFiles: len(c.Refused)}
	engines, days, kinds, reasons := groups[Engine]{}, groups[Day]{}, groups[Kind]{}, groups[Reason]{}
	sessions := map[string]bool{}
	// Where the after-hook is at work, a command that was not wrapped has a second row, which says whether it was folded.
	afterHook := slices.ContainsFunc(c.Rows, func(row ledger.Row) bool { return row.Event == ledger.After && row.Host == "devin" })
	for _, row := range asReceived(c.Rows) {
		date := row.Time.In(zone).Format(time.DateOnly)
		day := days.get(date, Day{Date: date})
		switch row.Event {
		case ledger.Hook:
			r.HookCalls++
		case ledger.Run, ledger.After:
			name := engineWrapper
			if row.Event == ledger.After {
				name = engineAfter
			}
			engine := engines.get(name+row.Host, Engine{Engine: name, Host: row.Host})
			engine.Events++
			engine.add(row)
			r.Events++
			r.Original += row.Original
			r.Delivered += row.Delivered
			r.NativeShown += row.NativeShown
			r.DeliveredShown += row.DeliveredShown
			day.Net += row.NativeShown - row.DeliveredShown
		case ledger.Recover:
			r.Recoveries++
			r.Recovered += row.DeliveredShown
			day.Net -= row.DeliveredShown
		}
		switch text := row.Reason.Text(); {
		case row.Reason == reason.Folded:
			name := cmp.Or(row.Kind, "other")
			kinds.get(name, Kind{Kind: name}).add(row)
			r.Folded++
			day.Folded++
		case row.Reason == reason.Wrapped && row.Event == ledger.Hook:
			r.Wrapped++
		case row.Reason != "" && (row.Event != ledger.Hook || !afterHook):
			reasons.get(string(row.Reason), Reason{Code: row.Reason, Why: text.Why, Advice: text.Advice}).Count++
		}
		if row.Session != "" && row.Event != ledger.Recover {
			sessions[row.Session] = true
		}
	}
	r.Sessions = len(sessions)
	r.Reduction = r.Original - r.Delivered
	r.Net = r.NativeShown - r.DeliveredShown - r.Recovered
	r.Engines = engines.sorted(func(a, b Engine) int { return cmp.Compare(a.Host, b.Host) })
	r.Days = days.sorted(func(a, b Day) int { return cmp.Compare(a.Date, b.Date) })
	r.Kinds = kinds.sorted(func(a, b Kind) int { return cmp.Or(b.saved()-a.saved(), cmp.Compare(a.Kind, b.Kind)) })
	r.Reasons = reasons.sorted(func(a, b Reason) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Code, b.Code)) })
	return r
}

// asReceived charges each recovery for what reached the model, where the
// after-hook saw that: `recover ID | tail -1` prints far more than is read.
func asReceived(all []ledger.Row) []ledger.Row {
	rows := make([]ledger.Row, 0, len(all))
	latest := map[string]int{}
	for _, row := range all {
		if row.Event == ledger.Recover {
			latest[row.Session] = len(rows)
		}
		if row.Event != ledger.Seen {
			rows = append(rows, row)
		} else if at, ok := latest[row.Session]; ok {
			rows[at].DeliveredShown = min(rows[at].DeliveredShown, row.DeliveredShown)
			delete(latest, row.Session)
		}
	}
	return rows
}

// groups holds one running total for each name.
type groups[T any] map[string]*T

func (g groups[T]) get(name string, empty T) *T {
	if g[name] == nil {
		g[name] = &empty
	}
	return g[name]
}

// sorted is never nil, so that its JSON is a list.
func (g groups[T]) sorted(compare func(a, b T) int) []T {
	list := make([]T, 0, len(g))
	for _, total := range g {
		list = append(list, *total)
	}
	slices.SortFunc(list, compare)
	return list
}
