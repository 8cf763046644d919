package diagnostic

import (
	"slices"
	"strings"

	"token-optimizer/internal/fold/text"
)

// isLead recognises the lines by which GCC says what function the next
// diagnostics are in, or what included their file.
func isLead(line string) bool { return isFunctionLead(line) || isIncludeLead(line) }

func isIncludeLead(line string) bool { return strings.HasPrefix(line, "In file included from ") }

func isFunctionLead(line string) bool {
	return strings.HasSuffix(line, ":") &&
		text.ContainsAny(line, ": In function ", ": In member function ", ": At top level")
}

// printer puts the pieces back together.
type printer struct {
	total    int
	out      []text.Line
	leads    []text.Line // held until a diagnostic under them is shown
	moved    bool        // the last diagnostic is shown elsewhere
	excerpts text.Span
	worded   map[text.Hash]int // how many messages of each wording were shown
}

func render(pieces []piece, twice text.Span, total int) []text.Line {
	p := &printer{total: total, worded: map[text.Hash]int{}}
	for _, each := range pieces {
		switch {
		case each.line != nil:
			p.line(*each.line, each.lead)
		case each.group != nil:
			p.out, p.leads, p.moved = append(p.out, p.leads...), nil, false
			p.group(each.group)
		default:
			p.moved = true
			p.dropLeads(func(lead text.Line) bool { return isIncludeLead(lead.Text) })
		}
	}
	p.settleLeads()
	if p.excerpts.Count > 0 {
		p.out = append(p.out, p.excerpts.Mark("quoted code, and headings and notes of repeats"))
	}
	if twice.Count > 0 {
		p.out = append(p.out, twice.Mark("diagnostics printed a second time"))
	}
	return p.out
}

func (p *printer) line(line text.Line, lead bool) {
	switch last := len(p.out) - 1; {
	case lead:
		if p.moved && !isIncludeLead(line.Text) {
			p.settleLeads()
		}
		p.leads = append(p.leads, line)
	case p.moved && text.Blank(line.Text) && p.endsBlank():
		p.settleLeads()
		p.out[last].Add(line.Span)
	default:
		p.settleLeads()
		p.out = append(p.out, line)
		p.moved = p.moved && text.Blank(line.Text)
	}
}

func (p *printer) endsBlank() bool { return len(p.out) > 0 && text.Blank(p.out[len(p.out)-1].Text) }

// settleLeads ends the wait of the leads. Those above moved diagnostics go with them.
func (p *printer) settleLeads() {
	p.dropLeads(func(text.Line) bool { return p.moved })
	p.out, p.leads = append(p.out, p.leads...), nil
}

func (p *printer) dropLeads(unwanted func(text.Line) bool) {
	p.leads = slices.DeleteFunc(p.leads, func(lead text.Line) bool {
		if unwanted(lead) {
			p.excerpts.Add(lead.Span)
			return true
		}
		return false
	})
}

func (p *printer) group(g *group) {
	first := &g.first
	p.worded[first.wording()]++
	isFamiliar := !first.isError() || p.worded[first.wording()] > fewInGroup
	bare := p.total > maxExcerpted && isFamiliar && !first.hasLabels()
	body, ruler := first.lines, []text.Line(nil)
	if last := len(body) - 1; isRuler(body[last].Text) && last > first.head {
		body, ruler = body[:last], body[last:] // it closes the list of the other places too
	}
	for i, line := range body {
		if i < first.head && len(g.again) > 0 {
			line.Last = g.again[len(g.again)-1].lines[0].Last // the message is wanted wherever a repeat is
		}
		switch {
		case first.listed && isPadded(line.Text):
			p.out = append(p.out, line.Regrouped("  "+squeezeListed(line.Text)))
		case bare && i >= first.head && first.quotesAt(i):
			p.excerpts.Add(line.Span)
		default:
			p.out = append(p.out, line)
		}
	}
	if len(g.again) > 0 {
		p.again(g)
	}
	p.out = append(p.out, ruler...)
}

// again lists the other places of a message.
func (p *printer) again(g *group) {
	var span text.Span
	for _, e := range g.again {
		span.Add(e.lines[0].Span)
		if e.hasExcerpt() {
			p.excerpts.Add(text.Cover(e.lines[1:]))
		} else {
			span.Add(text.Cover(e.lines[1:]))
		}
	}
	indent := strings.Repeat(" ", min(text.Indent(g.first.lines[0].Text), 2)+2)
	p.out = append(p.out, span.Regrouped(indent+"also at "+g.locations(p.total)))
}

// isPadded reports whether a row starts as ESLint's do, with "12:5" and its padding.
func isPadded(row string) bool {
	place, _, _ := strings.Cut(text.Unindent(row), " ")
	return strings.Contains(place, ":") && text.Digits(place) > 0
}

// squeezeListed removes the padding around the message of an ESLint row, and none inside it.
func squeezeListed(row string) string {
	place, rest, _ := strings.Cut(text.Unindent(row), " ")
	severity, rest, _ := strings.Cut(text.Unindent(rest), " ")
	rest = text.Unindent(rest)
	if at := strings.LastIndex(rest, "  "); at >= 0 {
		rest = strings.TrimRight(rest[:at], " ") + rest[at:]
	}
	return place + " " + severity + " " + rest
}

func (g *group) locations(total int) string {
	isCrowded := total > fewInAll && len(g.again) >= fewInGroup
	fileOnce := isCrowded && (total > fewErrors || !g.first.isError())
	var folders text.Groups[string, location]
	for _, e := range g.again {
		folder, name := "", e.path
		if total > fewInAll {
			folder, name = text.SplitPath(e.path)
		}
		folders.Add(folder, location{path: name, place: e.place})
	}
	var out strings.Builder
	for i, folder := range folders.Keys {
		if i > 0 {
			out.WriteString("; ")
		}
		writeFolder(&out, folder, folders.Values[i], fileOnce)
	}
	return out.String()
}

func writeFolder(out *strings.Builder, folder string, locations []location, fileOnce bool) {
	out.WriteString(folder)
	oneName := len(locations) == 1 || fileOnce && locations[0].path == locations[len(locations)-1].path
	for _, at := range locations {
		oneName = oneName && at.path == locations[0].path
	}
	if folder != "" && !oneName {
		out.WriteString(": ")
	}
	for i, at := range locations {
		bare := strings.TrimPrefix(strings.TrimPrefix(at.place, ":"), " line ")
		switch {
		case i == 0 && at.path == "":
			out.WriteString("line " + bare)
		case i == 0:
			out.WriteString(at.path + at.place)
		case at.path == "" || fileOnce && at.path == locations[i-1].path:
			out.WriteString("," + bare)
		default:
			out.WriteString(" " + at.path + at.place)
		}
	}
}
