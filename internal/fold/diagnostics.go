package fold

import (
	"slices"
	"strings"

	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/fold/view"
)

// diagnostic is one message of a compiler or a linter, with all its lines.
type diagnostic struct {
	from, to int
	at       text.Location
	isError  bool
}

// fewDiagnostics is how many may each keep their own excerpt of code, and their own path.
const fewDiagnostics = 20

// diagnostics shows the first diagnostic with each message as it was printed, and under it where the others point.
// Only neighbours are grouped: any other line between two may say what they belong to.
func diagnostics(s *stream) {
	type key struct {
		message string
		section int
	}
	var groups text.Groups[key, diagnostic]
	var all []diagnostic
	section, errors := 0, 0
	for i := 0; i < len(s.Lines); i++ {
		d, ok := s.diagnosticAt(i)
		if !ok {
			if s.Kept(i) && !text.Blank(s.Lines[i]) && !isLead(s.Lines[i]) {
				section++
			}
			continue
		}
		groups.Add(key{text.Message(s.Lines[d.from:d.to]), section}, d)
		if all, i = append(all, d), d.to-1; d.isError {
			errors++
		}
	}
	if len(all) > 1 && s.kind == kindText {
		s.kind = kindBuild
	}
	var quoted []int
	isQuoted := func(i int) bool { return text.IsQuoted(s.Lines, i) || isLead(s.Lines[i]) }
	for _, group := range groups.Values {
		first := group[0]
		for i := first.from; i < first.to && len(all) > fewDiagnostics && !first.isError && !s.hasLabels(first); i++ {
			if isQuoted(i) {
				quoted = append(quoted, i)
			}
		}
		// While errors are few, each keeps the code that it quotes.
		if first.isError && errors <= fewDiagnostics && len(group) <= leastRows && slices.ContainsFunc(view.Span(first.from, first.to), isQuoted) {
			group = group[:1]
		}
		places := view.Places{Like: view.Span(first.from, first.to), FileOnce: len(all) > 5*fewDiagnostics || len(all) > fewDiagnostics && !first.isError}
		places.Like = slices.DeleteFunc(places.Like, func(i int) bool { return slices.Contains(quoted[max(len(quoted)-(first.to-first.from), 0):], i) })
		for _, d := range group[1:] {
			for d.from > 0 && s.Free(d.from-1) && text.Blank(s.Lines[d.from-1]) {
				d.from--
			}
			places.Entries = append(places.Entries, view.Span(d.from, d.to))
		}
		s.Offer(places)
	}
	quoted = append(quoted, s.emptyLeads(all)...)
	slices.Sort(quoted)
	s.omitAll(quoted, "quoted code, and the functions that repeated messages are in", isQuoted)
}

// isLead recognises the lines by which GCC says what function the next diagnostics are in.
func isLead(line string) bool {
	return strings.HasSuffix(line, ":") && text.ContainsAny(line, ": In function ", ": In member function ", ": At top level")
}

// emptyLeads returns the leads under which no diagnostic is left.
func (s *stream) emptyLeads(all []diagnostic) (idle []int) {
	for n, d := range all {
		if !s.Free(d.from-1) || !isLead(s.Lines[d.from-1]) {
			continue
		}
		end := n + 1
		for end < len(all) && all[end].from == all[end-1].to {
			end++
		}
		if !slices.ContainsFunc(all[n:end], func(d diagnostic) bool { return s.Kept(d.from) }) {
			idle = append(idle, d.from-1)
		}
	}
	return idle
}

func (s *stream) hasLabels(d diagnostic) bool {
	for i := d.from; i < d.to; i++ {
		if _, inGutter := text.ParseGutter(s.Lines[i]); inGutter && !text.IsQuoted(s.Lines, i) {
			return true
		}
	}
	return false
}

// diagnosticAt reads "path:1:2: message", a row of ESLint, or a message above "--> path:1:2", with what goes with it below.
func (s *stream) diagnosticAt(i int) (d diagnostic, ok bool) {
	if !s.Free(i) || text.Blank(s.Lines[i]) {
		return d, false
	}
	line, indent := s.Lines[i], text.Indent(s.Lines[i])
	lead, at, message := text.Locate(line)
	d = diagnostic{from: i, to: i + 1, at: at}
	arrowed := false
	if at.Place == "" && indent == 0 && s.Free(i+1) {
		lead, d.at, _ = text.Locate(s.Lines[i+1])
		arrowed, d.to = strings.ContainsAny(lead, "->─▸"), i+2
	}
	message = strings.TrimPrefix(message, ":")
	// An indented line with no column is what a test logged, and belongs where it is.
	loggedByTest := indent > 0 && !at.HasColumn()
	hasMessage := strings.HasPrefix(message, " ") && !strings.HasPrefix(message, " in ")
	if !arrowed && (at.Place == "" || !hasMessage || loggedByTest) {
		return d, false
	}
	for ; s.Free(d.to) && !text.Blank(s.Lines[d.to]); d.to++ {
		next := s.Lines[d.to]
		_, other, rest := text.Locate(next)
		goesOn := text.Indent(next) > indent || text.IsQuoted(s.Lines, d.to) || arrowed && text.HasAnyPrefix(next, "help:", "note:", "...")
		if other.Place != "" && !arrowed {
			goesOn = d.at.HasColumn() && strings.HasPrefix(rest, ": note:") && !strings.HasSuffix(rest, "]")
		}
		if !goesOn {
			break
		}
	}
	d.isError = !isAdvice(lead + text.Unindent(message))
	return d, true
}

// isAdvice reports whether a message starts as a warning or a linter's code does.
func isAdvice(message string) bool {
	first, _, _ := strings.Cut(strings.TrimPrefix(message, "--> "), " ")
	code := strings.TrimSuffix(first, ":")
	isCode := text.Letters(code) > 0 && text.IsNumber(code[text.Letters(code):])
	return isCode || text.HasAnyPrefix(first, "warn", "Warn", "[WARN", "w:", "note", "info", "style", "C:", "W:")
}

// excerpts leaves out the lines of code excerpts that nothing points at.
func excerpts(s *stream) {
	gutter := func(i int) text.Gutter { g, _ := text.ParseGutter(s.Lines[i]); return g }
	remarks := func(i int) bool { g := gutter(i); return !g.Numbered && !g.Pointed && !text.Blank(g.Content) }
	var context []int
	s.runs(leastRows, func(line string) bool { _, ok := text.ParseGutter(line); return ok }, func(from, to int) {
		// A pointer tells code from a table that has bars.
		if !slices.ContainsFunc(view.Span(from, to), func(i int) bool {
			return remarks(i) && strings.HasPrefix(strings.TrimLeft(gutter(i).Content, " \t|_~-"), "^")
		}) {
			return
		}
		for i := from; i < to; i++ {
			g := gutter(i)
			spanned := g.Numbered && text.HasAnyPrefix(g.Content, " /", " |") && !strings.HasPrefix(g.Content, " //")
			if !g.Pointed && !spanned && !remarks(i) && (!g.Numbered || i+1 == to || !remarks(i+1)) {
				context = append(context, i)
			}
		}
	})
	s.omitAll(context, "code around the marked lines", func(i int) bool { return text.IsQuoted(s.Lines, i) })
}

// systemNotes leaves out what a C++ compiler says of its way through the system's headers, once that
// is more than a few notes. Errors and warnings stay wherever they are, and so does every line about the project's files.
func systemNotes(s *stream) {
	const few = 6
	isNote := func(i int) bool {
		line := text.Unindent(s.Lines[i])
		place, message, _ := strings.Cut(line, ": ")
		place = strings.TrimPrefix(strings.TrimPrefix(place, "In file included "), "from ")
		inSystem := text.HasAnyPrefix(place, "/usr/include/", "/usr/lib/") || strings.HasPrefix(place, "/") && text.ContainsAny(place, "/include/c++/", ".sdk/usr/include/")
		return inSystem && (message == "" && strings.Contains(line, "from ") ||
			text.HasAnyPrefix(message, "note: ", "In instantiation of ", "In substitution of ", "  required ", "  recursively required "))
	}
	if !strings.Contains(s.original, "/include/") {
		return
	}
	var lines []int
	notes := 0
	for i := range s.Lines {
		if s.Free(i) && isNote(i) {
			lines, notes = append(lines, i), notes+1
		} else if s.Free(i) && len(lines) > 0 && lines[len(lines)-1] == i-1 && text.IsQuoted(s.Lines, i) {
			lines = append(lines, i)
		}
	}
	if notes > few {
		s.omitAll(lines, "notes and include chains in system headers", func(i int) bool { return isNote(i) || text.IsQuoted(s.Lines, i) })
	}
}
