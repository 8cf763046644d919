package fold

import (
	"path"
	"slices"
	"strings"

	"token-optimizer/internal/fold/fit"
	"token-optimizer/internal/fold/jsonpack"
	"token-optimizer/internal/fold/logs"
	"token-optimizer/internal/fold/text"
)

// asContent shows a file that the host would cut. Only a log is collapsed:
// in any other file, lines that are neighbours in the view must be so in the file.
func (s *stream) asContent() draft {
	switch {
	case len(s.original) <= s.opt.Cut.Limit:
		return s.asSource()
	case s.readsLog() && s.isPrefixed():
		return s.asPrefixed()
	case s.readsLog():
		return s.asLog()
	case jsonpack.Recognise(s.sample):
		return s.asJSON()
	case s.isSource():
		return s.asSource()
	}
	return s.asStretches()
}

// readsLog reports whether the file is a log, by its name or by its lines.
func (s *stream) readsLog() bool {
	if slices.ContainsFunc(s.line.Tool().Args, namesLog) {
		return true
	}
	stamped, sure := logs.Recognise(s.sample)
	seemsLog := sure || stamped && s.host.mostlyCut
	return seemsLog && !isRecords(s.sample) && !s.isSource()
}

// namesLog recognises app.log, app.log.2.gz and /var/log/syslog.
func namesLog(file string) bool {
	file = strings.TrimRight(strings.TrimSuffix(file, ".gz"), "0123456789.-")
	return path.Ext(file) == ".log" || strings.HasPrefix(file, "/var/log/")
}

// asSource changes no line, and cuts only what is far too long.
func (s *stream) asSource() draft {
	return draft{kind: kindExact, shrink: func(budget fit.Budget) []text.Line {
		if !s.host.mostlyCut {
			return nil
		}
		return budget.Ends(s.source.Verbatim())
	}}
}

// asStretches changes no line, and shows as many as fit, with a mark at each gap.
func (s *stream) asStretches() draft {
	return draft{kind: kindExact, shrink: func(budget fit.Budget) []text.Line {
		lines, held := collect(s.source.Verbatim().All())
		switch {
		case len(s.original) <= s.opt.Cut.Limit:
			return nil
		case !held:
			return budget.EndsAndComplaints(s.source.Verbatim())
		case s.host.mostlyCut && !hasComplaint(lines):
			return budget.ChooseData(lines)
		}
		return s.choose(lines, budget) // it may be the record of a failure
	}}
}

func hasComplaint(lines []text.Line) bool {
	return slices.ContainsFunc(lines, func(line text.Line) bool { return text.Complaining(line.Text) })
}

// isSource reports whether the stream reads as a program's source, at its start or,
// as that may be all licence and documentation, in its middle.
func (s *stream) isSource() bool {
	if text.HasAnyPrefix(view(s.original), "#!/", `"""`, `r"""`, "/*", "// ", "<?php", "import ", "# Copyright") {
		return true
	}
	middle := s.source
	middle.SkipToLast(len(s.original) / 2)
	return text.Mostly(s.sample, text.Many, isCode) || text.Mostly(middle.Head(sampleLines), text.Many, isCode)
}

func isCode(line string) bool {
	line = strings.TrimSpace(line)
	line = text.Unindent(line[text.Digits(line):]) // as cat -n prints it
	if line == "" || strings.HasPrefix(line, `{"`) {
		return false
	}
	name, _, assigns := strings.Cut(line, " = ")
	assigns = assigns && text.Letters(name) > 0 && !strings.Contains(name, " ")
	if assigns || strings.IndexByte("{};", line[len(line)-1]) >= 0 {
		return true
	}
	return text.HasAnyPrefix(line, "def ", "class ", "import ", "from ", "return ", "if ", "for ", "else", "elif ",
		"try:", "except ", "raise ", "self.", "// ", "#include", "func ")
}

// isRecords reports whether the lines are CSV, or the short form of git status.
func isRecords(sample []text.Line) bool {
	const least = 3
	if len(sample) < least {
		return false
	}
	commas := strings.Count(sample[0].Text, ",")
	hasHeader := commas > 0 && !strings.Contains(sample[0].Text, ", ")
	isCSV := func(line string) bool { return strings.Count(line, ",") >= commas && line[0] != '{' }
	return hasHeader && text.Mostly(sample, text.AllButOdd, isCSV) || text.Mostly(sample, text.AllButOdd, isStatus)
}

func isStatus(line string) bool {
	code := text.Prefix(line, len("MM"))
	return strings.HasPrefix(line[len(code):], " ") && !text.Blank(code) && text.Only(code, " MTADRCU?!")
}
