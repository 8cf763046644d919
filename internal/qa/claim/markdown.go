package claim

import (
	"regexp"
	"strings"

	"token-optimizer/internal/output"
)

var (
	listMarker = regexp.MustCompile(`^(?:[-*+•]|\d+[.)])\s+`)
	link       = regexp.MustCompile(`\[([^\]\n]*)\]\((\S+?)\)`)
	struck     = regexp.MustCompile(`~~.*?~~`)
	emphasis   = regexp.MustCompile(`(^|\s)[*_](\w[^*_\n]*)[*_]([\s.,;:]|$)`)
	tableRule  = regexp.MustCompile(`^[|:\s-]+$`)
	// notYet matches a heading or label under which nothing is reported as done.
	notYet = regexp.MustCompile(`^\W*(?:(?:the |my |suggested |recommended |possible )?(?:next(?: steps?)?|plan|to-?dos?|to do|follow-?ups?|future work|goals?|` +
		`remaining(?: work| steps| tasks)?|acceptance criteria|definition of done|requirements|expected(?: \w+)?|before(?: (?:the|my|this) \w+| merging)?|baseline|` +
		`examples?(?: \w+)?|(?:option|alternative) \w+|not (?:yet )?done|previously|initially)\W*$|to (?:verify|check|test|confirm|reproduce)\b|how to\b)|` +
		`\b(?:i'll|i will|i'm going to|i plan to|you should see|should (?:print|show)|make sure|done when)(?: (?:now|then|do|that|the|following|this|these|next))*\W*$|\b(?:here's|here is) (?:my|the) plan\b|` +
		`^\W*(?:possible|potential|suggested|optional|proposed|future) (?:\w+ )?(?:improvements|changes|fixes|enhancements)\b|\bi (?:did not|didn't|have not|haven't) (?:do|done|make|made)\W*$`)
)

// sentences splits a message into the sentences that may report something.
func sentences(message string) []*sentence {
	var d document
	for line := range strings.Lines(message) {
		d.line(strings.TrimSpace(line))
	}
	return d.sentences
}

// document tracks what the lines so far mean for the next.
type document struct {
	sentences []*sentence
	// heading is the last heading; lead, the last line that ended in a colon.
	heading, lead string
	columns       []string
	fenced        bool
}

func (d *document) line(line string) {
	switch {
	case strings.HasPrefix(line, "```"), strings.HasPrefix(line, "~~~"):
		d.fenced = !d.fenced
	case d.fenced:
		// A pasted total is a claim like any other: it can be made up.
		if t := output.ParseTests(line); len(t.Readings) > 0 && !t.Listed && !t.Red {
			d.add(line, strings.Trim(line, "= "), false)
		}
	case strings.HasPrefix(line, "|"):
		d.row(line)
	case line == "", strings.HasPrefix(line, ">"):
		d.columns = nil
	default:
		d.prose(line)
	}
}

func (d *document) prose(line string) {
	d.columns = nil
	item := listMarker.MatchString(line)
	text := listMarker.ReplaceAllString(line, "")
	if strings.HasPrefix(text, "[ ]") {
		return
	}
	bold := strings.HasPrefix(line, "**") && strings.HasSuffix(strings.TrimSuffix(line, ":"), "**") && strings.Count(line, "**") == 2
	heading := strings.HasPrefix(line, "#") && strings.HasPrefix(strings.TrimLeft(line, "#"), " ") || bold
	text = plain(text)
	if heading {
		text = strings.TrimLeft(text, "# ")
		d.heading = ""
	}
	// A paragraph after a list is no longer part of it.
	if !item {
		if d.lead = ""; !heading && notYet.MatchString(d.heading) {
			d.heading = ""
		}
	}
	d.add("", text, item)
	if heading {
		d.heading = strings.ToLower(text)
	} else if strings.HasSuffix(text, ":") && !item {
		d.lead = strings.ToLower(text[strings.LastIndex(text, ". ")+1:])
	}
}

func plain(text string) string {
	text = link.ReplaceAllStringFunc(struck.ReplaceAllString(text, ""), func(s string) string {
		m := link.FindStringSubmatch(s)
		if strings.HasPrefix(m[2], "http") && m[1] != m[2] {
			return m[1] + " " + m[2]
		}
		return m[1]
	})
	text = strings.NewReplacer("**", "", "’", "'", "“", `"`, "”", `"`, "\u00a0", " ", "\ufe0f", "").Replace(text)
	return emphasis.ReplaceAllString(text, "$1$2$3")
}

// row reads a table row as "first cell: next cell: ...".
func (d *document) row(line string) {
	cells := strings.Split(strings.Trim(plain(line), "|"), "|")
	if tableRule.MatchString(line) {
		return
	}
	if d.columns == nil && !strings.ContainsAny(line, "✅✓✔❌") {
		for _, cell := range cells {
			d.columns = append(d.columns, strings.ToLower(strings.TrimSpace(cell)))
		}
		return
	}
	var parts []string
	for i, cell := range cells {
		cell = strings.TrimSpace(cell)
		column := ""
		if i < len(d.columns) {
			column = d.columns[i]
		}
		switch {
		case cell == "", notYet.MatchString(column):
			continue
		case among(column, "passed failed passing failing") && isNumber(cell):
			cell += " " + column
		case among(column, "coverage commit pr"), column == "status" && isNumber(cell):
			cell = column + " " + cell
		}
		parts = append(parts, cell)
	}
	d.add(line, strings.Join(parts, ": "), true)
}

// add splits text into sentences. A non-empty original stands for them all.
func (d *document) add(original, text string, item bool) {
	if notYet.MatchString(d.heading) || notYet.MatchString(d.lead) {
		return
	}
	context := d.lead
	if context == "" {
		context = d.heading
	}
	if len(d.columns) > 1 && strings.HasPrefix(d.columns[0], "file") && strings.Contains(d.columns[1], "change") {
		context = "changes"
	}
	for i, s := range split(text) {
		s.item = item && i == 0
		if s.context = context; original != "" {
			s.original = original
		}
		d.sentences = append(d.sentences, s)
	}
}
