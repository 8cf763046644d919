package fold

import (
	"path"
	"slices"
	"strings"

	"token-optimizer/internal/fold/fit"
	"token-optimizer/internal/fold/jsonpack"
	"token-optimizer/internal/fold/logs"
	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/shell/command"
)

// asContent shows a file that the host would cut. Only a log is collapsed:
// in any other file, lines that are neighbours in the view must be so in the file.
func (s *stream) asContent() draft {
	switch {
	case len(s.original) <= s.opt.Cut.Limit:
		return s.asSource()
	case picksLines(s.line.Tool()):
		return s.asStretches()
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

// picksLines reports whether a reader prints only the lines that match, as grep does.
func picksLines(reader command.Call) bool {
	if reader.Program == "sed" {
		return slices.ContainsFunc(reader.Args, func(script string) bool { return strings.HasSuffix(script, "/p") })
	}
	return strings.HasSuffix(reader.Program, "awk")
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
	if text.HasAnyPrefix(asString(s.original), "#!/", `"""`, `r"""`, "/*", "// ", "<?php", "import ", "# Copyright") {
		return true
	}
	middle := s.source
	middle.SkipToLast(len(s.original) / 2)
	return readsAsCode(s.sample) || readsAsCode(middle.Head(sampleLines))
}

func isCode(line string) bool {
	line = strings.TrimSpace(line)
	line = text.Unindent(line[text.Digits(line):]) // as cat -n prints it
	if line == "" || strings.HasPrefix(line, `{"`) {
		return false
	}
	name, value, assigns := strings.Cut(line, " = ")
	assigns = assigns && isIdentifier(name, " ") && !strings.Contains(value, " = ")
	if assigns || strings.IndexByte("{};", line[len(line)-1]) >= 0 || isCall(line) {
		return true
	}
	first, _, _ := strings.Cut(line, " ")
	switch first {
	case "def", "class", "import", "from", "return", "if", "for", "else", "else:", "elif", "try:", "except", "raise",
		"#include", "func", "function", "local", "let", "set", "end", "endif", "fi", "esac", "then", "elseif", "case",
		"when", "while", "unless", "require", "use", "val", "var", "const", "type", "syn", "call", "export",
		"//", "///", "/*", "/**", "*/", ";;", "dnl":
		return true
	}
	return text.HasAnyPrefix(first, "self.", "(def", "(let", "(if", "(setq")
}

func isIdentifier(word, forbidden string) bool {
	return text.Letters(word) > 0 && !strings.ContainsAny(word, forbidden)
}

// isCall reports whether a line starts as f(x) does. A stack frame starts with a path or ends with a place.
func isCall(line string) bool {
	name, _, opens := strings.Cut(line, "(")
	return opens && isIdentifier(name, " /\t") && text.IsAt(line, len(line)-1, "()[],")
}

// isRemark reports whether a line may be a comment, or as well a heading or a message.
func isRemark(line text.Line) bool {
	first, _, _ := strings.Cut(text.Unindent(line.Text), " ")
	return text.Only(first, `#*%"-!;`)
}

// readsAsCode reports whether much of the lines is code, their comments aside, or most are a script's comments.
func readsAsCode(lines []text.Line) bool {
	const least = 20
	if text.Mostly(lines, text.Most, func(line string) bool { return strings.HasPrefix(text.Unindent(line), "# ") }) {
		return true
	}
	if code := slices.DeleteFunc(slices.Clone(lines), isRemark); len(code) >= least {
		lines = code
	}
	return text.Mostly(lines, text.Many, isCode)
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
