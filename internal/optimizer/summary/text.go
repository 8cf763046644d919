package summary

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"token-optimizer/internal/optimizer/ledger"
)

const (
	chartDays  = 14
	chartWidth = 32
	topReasons = 5
	pageWidth  = 80
)

// View is what the text depends on besides the report.
type View struct {
	Colour bool
	// Automatic says that a hook is installed.
	Automatic bool
}

// Text is the report as people read it.
func (r Report) Text(view View) string {
	p := &page{colour: view.Colour}
	if len(r.Days) == 0 {
		p.empty(view.Automatic)
	} else {
		p.totals(r)
		if r.Folded+r.Recoveries > 0 {
			p.engines(r.Engines)
			p.days(r.Days)
			p.kinds(r.Kinds)
			p.recoveries(r)
		}
		p.reasons(r.Reasons)
		p.line("")
		p.line("%s", p.paint(faint, "These are estimates of output tokens, not of cost, ACUs or quality."))
	}
	if r.DamagedRows+r.RefusedFiles > 0 {
		p.line("")
		p.line("Not counted: %s and %s. See token-optimizer doctor.", counted(r.DamagedRows, "damaged row"), counted(r.RefusedFiles, "refused file"))
	}
	return p.String()
}

func (p *page) empty(automatic bool) {
	p.line("%s", p.paint(bold, fmt.Sprintf("Nothing was recorded in the last %d days.", ledger.MaxDays)))
	p.line("")
	if automatic {
		p.line("The hooks are installed. Restart your agent and let it run a command.")
		p.line("If this stays empty:  token-optimizer doctor")
	} else {
		p.line("To fold tool results:  token-optimizer install --after")
		p.line("To try it by hand:     token-optimizer run -- git log --stat -20")
	}
}

func (p *page) totals(r Report) {
	verdict := counted(r.Net, "token") + " saved"
	if r.Net < 0 {
		verdict = counted(r.Net, "token") + ", a loss"
	}
	if r.NativeShown > 0 {
		verdict += " (" + percent(r.Net, r.NativeShown) + " of measured output)"
	}
	p.line("%s %s", p.paint(bold, "Net estimate:"), p.paint(toneOf(r.Net), verdict))
	if r.Events+r.Recoveries > 0 {
		p.line("")
		p.line("  %11s  would have been shown, after the host's own truncation", number(r.NativeShown))
		p.line("  %11s  shown instead, our headers included", number(r.DeliveredShown))
		p.line("  %11s  read back with recover", number(r.Recovered))
	}
	p.line("")
	if r.HookCalls > 0 {
		p.line("The hook wrapped %s of %s in %s.", number(r.Wrapped), counted(r.HookCalls, "command"), counted(r.Sessions, "session"))
	}
	p.line("Folded %s of %s since %s.", number(r.Folded), counted(r.Events, "output"), r.Days[0].Date)
}

// days draws losses to the left of an axis, and savings to its right.
func (p *page) days(days []Day) {
	if len(days) > chartDays {
		days = days[len(days)-chartDays:]
		p.heading(fmt.Sprintf("By day (the latest %d)", chartDays))
	} else {
		p.heading("By day")
	}
	var lowest, highest int
	for _, day := range days {
		lowest, highest = min(lowest, day.Net), max(highest, day.Net)
	}
	// Rounding up keeps a small day visible.
	cells := func(n int) int {
		scale := max(1, highest-lowest)
		return (max(n, 0)*chartWidth + scale - 1) / scale
	}
	for _, day := range days {
		date, _ := time.Parse(time.DateOnly, day.Date)
		loss, gain := cells(-day.Net), cells(day.Net)
		p.line("  %s  %11s  %s%s│%s", date.Format("Mon Jan _2"), number(day.Net), strings.Repeat(" ", cells(-lowest)-loss),
			p.paint(red, strings.Repeat("░", loss)), p.paint(green, strings.Repeat("█", gain)))
	}
}

// engines is left out where the wrapper alone was at work.
func (p *page) engines(engines []Engine) {
	if !slices.ContainsFunc(engines, func(e Engine) bool { return e.Engine == engineAfter }) {
		return
	}
	p.heading("By engine, before recoveries")
	p.line("%s", p.paint(faint, fmt.Sprintf(tableLayout, "engine", "folded", "native", "shown", "saved", "share")))
	for _, e := range engines {
		name := engineWrapper
		if e.Engine == engineAfter {
			name = "after, " + e.Host
		}
		p.row(name, e.Folded, e.NativeShown, e.DeliveredShown)
	}
	if slices.ContainsFunc(engines, func(e Engine) bool { return e.Host == "devin" && e.Folded > 0 }) {
		p.line("  The after-hook cannot see whether Devin used its views.")
		p.line("  To check: devin-qa savings.")
	}
}

const tableLayout = "  %-16s %7s %11s %11s %11s %6s"

func (p *page) row(name string, folded, native, shown int) {
	p.line(tableLayout, name, number(folded), number(native), number(shown), number(native-shown), percent(native-shown, native))
}

func (p *page) kinds(kinds []Kind) {
	if len(kinds) == 0 {
		return
	}
	p.heading("By kind of output, before recoveries")
	p.line("%s", p.paint(faint, fmt.Sprintf(tableLayout, "kind", "folded", "native", "shown", "saved", "share")))
	for _, k := range kinds {
		p.row(k.Kind, k.Folded, k.NativeShown, k.DeliveredShown)
	}
}

func (p *page) recoveries(r Report) {
	p.heading("Recoveries")
	if r.Recoveries == 0 {
		p.line("  None.")
		return
	}
	p.line("  %s for %s, costing %s.", number(r.Recoveries), counted(r.Folded, "fold"), counted(r.Recovered, "token"))
	if r.Net < 0 {
		p.line("  recover --lines and --grep read less. If one command is always recovered,")
		p.line("  add it to exclude in settings.json.")
	}
}

func (p *page) reasons(reasons []Reason) {
	if len(reasons) == 0 {
		return
	}
	p.heading("Top reasons for not folding")
	const indent = "          "
	for _, r := range reasons[:min(len(reasons), topReasons)] {
		p.line("  %6s  %s", number(r.Count), strings.Join(wrap(r.Why, pageWidth-len(indent)), "\n"+indent))
		for _, line := range wrap(r.Advice, pageWidth-len(indent)-2) {
			p.line("%s  %s", indent, p.paint(faint, line))
		}
	}
}
