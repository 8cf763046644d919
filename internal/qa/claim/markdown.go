package claim

import (
	"regexp"
	"strings"

	"token-optimizer/internal/output"
)

var (
	listMarker = regexp.MustCompile(`^(?:[-*+•]|\d+[.)])\s+`)
	heading    = regexp.MustCompile(`^(?:#+ |\*\*[^*]+\*\*:?$)`)
	markup     = regexp.MustCompile(`~~.*?~~|\[([^\]\n]*)\]\((?:(http\S+?)|\S+?)\)`)
	typography = strings.NewReplacer("**", "", "’", "'", "“", `"`, "”", `"`, "\u00a0", " ", "\ufe0f", "",
		"[x]", tick, "e.g.", "like", "i.e.", "like")
)

// isPlanLabel reports a heading or label under which nothing is reported as done.
func (p phrase) isPlanLabel() bool {
	const longestLabel = 4
	p = p.until(":")
	return len(p) <= longestLabel && p.has(`next plan todo to-do follow-up follow-ups future goal goals criteria requirements
		expected before baseline example examples option options alternative previously initially originally proposed suggested
		recommended recommendation recommendations possible potential optional how steps scenario`)
}

// sentences splits a message into the sentences that may report something.
func sentences(message string) []sentence {
	var d document
	for line := range strings.Lines(message) {
		d.line(strings.TrimSpace(line))
	}
	return d.sentences
}

// document tracks what the lines so far mean for the next.
type document struct {
	sentences []sentence
	// heading is the last heading; lead, the end of the last line that ended in a colon.
	heading, lead phrase
	columns       []string
	fenced        bool
}

func (d *document) line(line string) {
	switch {
	case strings.HasPrefix(line, "```"), strings.HasPrefix(line, "~~~"):
		d.fenced = !d.fenced
	case d.fenced && d.lead.has("committed") && commitLine.MatchString(line):
		d.add("`"+line+"`", false)
	case d.fenced:
		// A pasted total is a claim like any other: it can be made up.
		if t := output.ParseTests(line); t.Green && !t.Red && len(t.Readings) > 0 {
			d.add(line, false)
		}
	case strings.HasPrefix(line, "|"):
		d.row(line)
	case line == "", strings.HasPrefix(line, ">"):
		d.columns = nil
	default:
		d.prose(line)
	}
}

func plain(text string) string {
	return strings.TrimSpace(typography.Replace(markup.ReplaceAllString(text, "$1 $2")))
}

func (d *document) prose(line string) {
	item, isHeading := listMarker.MatchString(line), heading.MatchString(line)
	text := listMarker.ReplaceAllString(plain(line), "")
	if isHeading {
		text, d.heading = listMarker.ReplaceAllString(strings.TrimLeft(text, "# "), ""), nil
	}
	// A paragraph after a list is no longer part of it.
	if d.columns = nil; !item {
		if d.lead = nil; d.heading.isPlanLabel() {
			d.heading = nil
		}
	}
	if !strings.HasPrefix(text, "[ ]") {
		d.add(text, item)
	}
	if isHeading {
		d.heading = lastWords(text)
	} else if strings.HasSuffix(text, ":") && !item {
		d.lead = lastWords(text)
	}
}

// lastWords returns the last sentence of a line, or the end of a very long one.
func lastWords(text string) phrase {
	words := lex(text[strings.LastIndex(text, ". ")+1:])
	return words[max(0, len(words)-longestSentence):]
}

// row reads a table row as a list item, with what its column says of a bare number.
func (d *document) row(line string) {
	cells := strings.Split(strings.Trim(plain(line), "|"), "|")
	if d.columns == nil && !lex(line).has(tick+" "+cross) {
		d.columns, d.lead = cells, append(d.lead, lastWords(strings.Join(cells, " "))...)
		return
	}
	for i, column := range d.columns[:min(len(cells), len(d.columns))] {
		switch name := lex(column); {
		case name.isPlanLabel():
			cells[i] = ""
		case name.at(0).is("passed failed passing failing coverage"):
			cells[i] += name[0].text + " "
		}
	}
	d.add("|"+strings.Join(cells, "|")+"|", true)
}

func (d *document) add(text string, item bool) {
	context := d.heading
	if d.lead != nil {
		context = d.lead
	}
	planned := d.lead.at(len(d.lead)-1).is(":") && (d.lead.supposes() || d.lead.isPlanLabel())
	// A ticked box is done, even under "Test plan".
	if (planned || d.heading.isPlanLabel()) && !strings.HasPrefix(text, tick) {
		return
	}
	for i, s := range split(text) {
		s.item, s.context = item && i == 0, context
		d.sentences = append(d.sentences, s)
	}
}
