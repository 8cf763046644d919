package claim

import (
	"regexp"
	"slices"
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
	planned := d.lead.at(len(d.lead)-1).is(":") && (d.lead.isHypothetical() || d.lead.isPlanLabel())
	// A ticked box is done, even under "Test plan".
	if (planned || d.heading.isPlanLabel()) && !strings.HasPrefix(text, tick) {
		return
	}
	for i, s := range split(text) {
		s.item, s.context = item && i == 0, context
		d.sentences = append(d.sentences, s)
	}
}

const (
	tick, cross = "✓", "✗"
	// openers may come before any report.
	openers = "✓ also now then just finally already successfully first next additionally so good great yes ok okay perfect"
	speaker = "i i've we we've"

	negations  = "not never nothing neither nor unable cannot"
	conditions = "if once when whenever until unless whether assuming provided"
	// intentions put what follows them in the future, in doubt or in another's mouth.
	intentions = `will shall should would may might could can must let let's going need needs want try please ensure ensures
		ensuring expect probably likely hopefully maybe perhaps think believe assume hope seems appears sure verify confirm
		verifying checking confirming waiting says said claims asserts expects verifies requires be`
	// tight connectors carry a clause's mood on to the next.
	tightConnectors = "and or then , : ( & + /"
	connectors      = tightConnectors + " ; - – — | · • but so because since although though while which"

	// longestSentence, in tokens, is where a run of words stops being read as one sentence.
	longestSentence = 200
)

// sentence is a sentence, a list item or a table row.
type sentence struct {
	text    string
	clauses []clause
	// context is the heading or lead-in line above it.
	context phrase
	// item is set where it opens a list item or a table row.
	item bool
}

// clause is the words between two connectors.
type clause struct {
	// connector is the word or mark before it; "comma-and" stands for ", and".
	connector string
	words     phrase
	// hypothetical is set where it belongs to a plan, a condition, a question or a denial.
	hypothetical bool
	// sentence holds the clause, at index.
	sentence *sentence
	index    int
}

// split returns the sentences of a line.
func split(line string) []sentence {
	var out []sentence
	tokens, start := lex(line), 0
	for len(tokens) > 0 {
		body := tokens[:min(len(tokens), longestSentence)].until(". ! ?")
		stop := tokens[min(len(body), len(tokens)-1)]
		s := sentence{text: strings.TrimSpace(line[start:stop.end]), clauses: clauses(body)}
		s.markHypothetical(stop.is("?"))
		if len(s.clauses) > 0 {
			out = append(out, s)
		}
		tokens, start = tokens.from(len(body)+1), stop.end
	}
	return out
}

// clauses splits at connectors. What stands in brackets follows the clause that it interrupts.
func clauses(p phrase) []clause {
	var done, asides []clause
	var open clause
	finish := func(connector string) {
		if len(open.words) > 0 {
			done = append(done, open)
		} else if open.connector == "," && connector == "and" {
			connector = "comma-and"
		}
		done, asides, open = append(done, asides...), nil, clause{connector: connector}
	}
	for i := 0; i < len(p); i++ {
		switch t := p[i]; {
		case t.is("("):
			inside := p[i+1:].until(")")
			if aside := clauses(inside); len(aside) > 0 {
				aside[0].connector = "("
				asides = append(asides, aside...)
			}
			i += len(inside) + 1
		case t.is(", and /") && continuesNames(open.words, p[i:]), t.is(")"):
		case t.is(connectors):
			finish(t.text)
		default:
			open.words = append(open.words, t)
		}
	}
	finish("")
	return done
}

// continuesNames reports a connector within a list of names: "added a.log and b.log to .gitignore".
func continuesNames(before, rest phrase) bool {
	isName := func(t token) bool { return t.class == file || t.class == quoted }
	rest = rest.skip(", and /")
	return isName(before.at(len(before)-1)) && isName(rest.at(0)) && !rest.at(1).is("is was has now")
}

// markHypothetical carries a plan, a condition or a denial on to the clauses that share it:
// "if lint is clean and tests pass", "not committed, pushed or merged".
func (s *sentence) markHypothetical(question bool) {
	governor := -1 // the clause whose mood still holds
	for i := range s.clauses {
		c := &s.clauses[i]
		// "This should fix it, and tests pass" starts afresh; the end of a longer list does not.
		shares := among(c.connector, tightConnectors) || c.connector == "comma-and" && governor < i-1
		if !shares || c.words.at(0).is(speaker) {
			governor = -1
		}
		c.hypothetical = governor >= 0 || question && i == len(s.clauses)-1
		switch {
		case i > 0 && c.words.retracts():
			s.clauses[i-1].hypothetical = true
		case question && c.words.at(0).is("do does did is are was were have has why what how"):
			c.hypothetical, governor = true, i
		case governor < 0 && (c.words.isHypothetical() || c.words.isPlanLabel()):
			governor = i
		}
	}
}

// afterOpeners drops "also", "I have" and their like from the front.
func (p phrase) afterOpeners() phrase { return p.skip(openers + " have " + speaker) }

// isHypothetical reports words that deny, plan or suppose what comes after them.
func (p phrase) isHypothetical() bool {
	if p.afterOpeners().at(0).isPast() || p.at(1).is(speaker) && p.at(2).isPast() {
		return false // "fixed the crash when it is empty", "when I ran them"
	}
	return slices.ContainsFunc(p, func(t token) bool {
		_, suffix, _ := strings.Cut(t.text, "'")
		contracted := t.class == word && among(suffix, "t ll d") // can't, I'll, I'd
		return contracted || t.is(negations+" "+conditions+" "+intentions)
	})
}

// retracts reports a clause that takes back the one before it: "pushed: no", "tests pass, I think".
func (p phrase) retracts() bool {
	doubts := len(p) <= 2 && p.has("think believe hope assume probably hopefully")
	denies := p.has("no not pending skipped todo") && len(p.skip("✗ no not yet pending skipped todo run done")) == 0
	return doubts || denies
}

func (t token) isPast() bool {
	regular := t.class == word && strings.HasSuffix(t.text, "ed") && !t.is("need based red")
	return regular || t.is("ran reran made built wrote rewrote written rewritten put set split kept")
}

// isOwnReport reports a clause that tells of the agent's work: "rebased on main", "all done".
func (p phrase) isOwnReport() bool {
	rest := p.skip(openers + " " + ownWork + " " + copulas)
	return len(rest) == 0 || rest[0].is(speaker+" done complete") || rest[0].isPast()
}

// opensWithAction reports a sentence such as "Rotated the keys" or "I rotated the keys".
func (s sentence) opensWithAction() bool {
	p := s.clauses[0].words.afterOpeners()
	return !s.clauses[0].hypothetical && p.at(0).isPast() && len(p) > 1
}

// later returns the rest of the sentence's clauses.
func (cl clause) later() []clause { return cl.sentence.clauses[cl.index+1:] }

// next returns the following clause, or an empty one.
func (cl clause) next() clause {
	if len(cl.later()) == 0 {
		return clause{}
	}
	return cl.later()[0]
}

// previous returns the clause before this one, or else this one.
func (cl clause) previous() clause { return cl.sentence.clauses[max(0, cl.index-1)] }

// withNextName adds the next clause to p, where that is a name alone: "committed (9f3c2ab)".
func (cl clause) withNextName(p phrase) phrase {
	words := cl.next().words.skip("commit")
	isName := len(words) == 1 && (words[0].class != word || isPullRef(words[0]))
	if isName && among(cl.next().connector, "( : - – — ,") {
		return slices.Concat(p, words)
	}
	return p
}
