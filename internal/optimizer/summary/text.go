package summary

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"token-optimizer/internal/fold/text"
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
		p.line("\n%s", p.paint(faint, "These are estimates of output tokens, not of cost or quality."))
	}
	if r.DamagedRows+r.RefusedFiles > 0 {
		p.line("\nNot counted: %s and %s. See token-optimizer doctor.", counted(r.DamagedRows, "damaged row"), counted(r.RefusedFiles, "refused file"))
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
	verdict, colour := counted(r.Net, "token")+" saved", green
	if r.Net < 0 {
		verdict, colour = counted(r.Net, "token")+", a loss", red
	}
	if r.NativeShown > 0 {
		verdict += " (" + percent(r.Net, r.NativeShown) + " of measured output)"
	}
	p.line("%s %s", p.paint(bold, "Net estimate:"), p.paint(colour, verdict))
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
	p.table("By agent", "agent")
	for _, e := range engines {
		name := "run, the wrapper"
		if e.Engine == engineAfter {
			name = e.Host
		}
		p.row(name, e.Share)
	}
	if slices.ContainsFunc(engines, func(e Engine) bool { return e.Host == "devin" && e.Folded > 0 }) {
		p.line("  The after-hook cannot see whether Devin used its views.")
		p.line("  To check: devin-qa savings.")
	}
}

const tableLayout = "  %-16s %7s %11s %11s %11s %6s"

func (p *page) table(title, firstColumn string) {
	p.heading(title + ", before recoveries")
	p.line("%s", p.paint(faint, fmt.Sprintf(tableLayout, firstColumn, "folded", "before", "after", "saved", "share")))
}

func (p *page) row(name string, s Share) {
	p.line(tableLayout, name, number(s.Folded), number(s.NativeShown), number(s.DeliveredShown), number(s.saved()), percent(s.saved(), s.NativeShown))
}

func (p *page) kinds(kinds []Kind) {
	if len(kinds) > 0 {
		p.table("By kind of output", "kind")
	}
	for _, k := range kinds {
		p.row(k.Kind, k.Share)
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

// A tone is the parameter of a terminal's colour code.
type tone string

const (
	bold  tone = "1"
	faint tone = "2"
	red   tone = "31"
	green tone = "32"
)

// A page collects lines. Colour only ever repeats what its text says.
type page struct {
	strings.Builder
	colour bool
}

func (p *page) line(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

func (p *page) heading(title string) { p.line("\n%s", p.paint(bold, title)) }

func (p *page) paint(t tone, text string) string {
	if !p.colour || text == "" {
		return text
	}
	return "\x1b[" + string(t) + "m" + text + "\x1b[0m"
}

// wrap breaks text only after punctuation, so that a command in it can be copied whole.
func wrap(text string, width int) []string {
	var lines []string
	for len(text) > width {
		fits := text[:width+1]
		end := max(strings.LastIndex(fits, "; "), strings.LastIndex(fits, ": "), strings.LastIndex(fits, ", "))
		if end < 0 {
			break
		}
		lines, text = append(lines, text[:end+1]), text[end+2:]
	}
	if text != "" {
		lines = append(lines, text)
	}
	return lines
}

// number puts a comma between thousands.
func number(n int) string {
	if n/1000 == 0 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", number(n/1000), max(n, -n)%1000)
}

func counted(n int, noun string) string {
	return number(n) + strings.TrimLeft(text.Count(max(n, -n), noun), "0123456789")
}

// percent rounds towards zero, so that it never says 100% while something was shown.
func percent(part, whole int) string {
	if whole == 0 {
		return "-"
	}
	return number(100*part/whole) + "%"
}
