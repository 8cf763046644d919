package fold

import (
	"path"
	"slices"
	"strings"

	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/fold/view"
	"token-optimizer/internal/shell/command"
)

// form is what a stream is, as far as folding it goes.
type form uint8

const (
	messages form = iota // what a program says of its work
	file                 // text that the model may quote
	patch
	blame
	document // JSON
	search
	listing
	picked // lines that the reader chose, in no form that is known
	rows   // what a command was asked for, where one line does not stand for its like
	log
)

// How much of a stream decides its form.
const (
	sampleLines = 200
	sampleBytes = 32 << 10
)

// Shares of a sample, in percent.
const (
	some      = 30
	many      = 40
	half      = 50
	most      = 70
	nearlyAll = 90
	allButOdd = 95
)

// sampleOf returns the first lines of some output.
func sampleOf(output string) []string {
	end := 0
	for lines := 0; lines < sampleLines && end < min(len(output), sampleBytes); lines++ {
		size := strings.IndexByte(output[end:], '\n') + 1
		if end += size; size == 0 {
			end = len(output)
		}
	}
	return view.Output(output[:min(end, sampleBytes)]).Lines
}

// classify goes by what the command is for, and failing that by the look of its output.
func (s *stream) classify(stderr bool) form {
	if s.purpose == command.Content && !s.room.truncated {
		return file
	}
	s.sample = sampleOf(s.original)
	sample := s.sample
	switch {
	case s.line.Chosen:
		return s.classifyPicked(sample)
	case isPatch(sample):
		return patch
	case s.purpose == command.Content:
		return s.classifyFile(sample)
	case s.purpose == command.Searching:
		return s.searchOr(file, sample)
	case s.purpose == command.Fetching && !isJSON(sample):
		return file
	case isJSON(sample) && !s.isLog(sample) && (s.purpose != command.Unknown || !s.filter().Specific):
		return document
	case s.purpose == command.Naming || isListing(sample):
		return listing
	case text.Mostly(sample, allButOdd, isBlamed):
		return blame
	case s.isLog(sample):
		return log
	case stderr || s.ExitCode != 0:
		return messages
	case s.isSource(sample) || isRecords(sample, ",|;") && s.purpose != command.Enumerates:
		return file
	case s.purpose == command.Enumerates:
		return rows
	case s.filter().Specific:
		return messages
	case isSearch(sample):
		return search
	case isMarkup(sample):
		return file
	case text.Mostly(sample, most, isPaddedRow) || text.Mostly(sample, most, isBranch):
		return rows
	}
	return messages
}

// classifyPicked is for lines that the reader chose, of which none may be left out.
func (s *stream) classifyPicked(sample []string) form {
	defer func() { s.room.picked = true }()
	switch {
	case s.purpose == command.Content, s.purpose == command.Fetching && !isJSON(sample):
		return file
	case s.purpose == command.Searching:
		return s.searchOr(picked, sample)
	case isSearch(sample):
		return search
	case s.purpose == command.Naming, isListing(sample):
		return listing
	case s.purpose == command.Unknown:
		return file // code written in the line may print anything
	case isJSON(sample):
		return document
	}
	return picked
}

// classifyFile is for a file that the host would truncate. Only a log is collapsed:
// in any other file, lines that are neighbours in the view must be so in the file.
func (s *stream) classifyFile(sample []string) form {
	reader := s.line.Tool()
	picks := strings.HasSuffix(reader.Program, "awk") ||
		reader.Program == "sed" && slices.ContainsFunc(reader.Args, func(script string) bool { return strings.HasSuffix(script, "/p") })
	if !picks && (slices.ContainsFunc(reader.Args, namesLog) || looksLikeLog(sample) && !s.isSource(sample)) {
		return log
	}
	return file
}

// namesLog recognises app.log, app.log.2.gz and /var/log/syslog.
func namesLog(file string) bool {
	file = strings.TrimRight(strings.TrimSuffix(file, ".gz"), "0123456789.-")
	return path.Ext(file) == ".log" || strings.HasPrefix(file, "/var/log/")
}

// searchOr is for the output of a search, whose lines may name no file.
func (s *stream) searchOr(other form, sample []string) form {
	const amidContext = 5 // percent of the lines
	namesFiles := text.Mostly(sample, amidContext, func(line string) bool { return text.MatchedFile(line) != "" })
	if namesFiles && !s.line.Tool().HidesFileNames() {
		return search
	}
	return other
}

// isSearch reports whether lines of unknown origin are numbered matches, and no diagnostics.
func isSearch(sample []string) bool {
	isMatch := func(line string) bool {
		file := text.MatchedFile(line)
		return line == "--" || strings.ContainsAny(file, `./\`) && text.StartsNumbered(line[len(file)+1:], line[len(file)])
	}
	return text.Mostly(sample, nearlyAll, isMatch) && !text.Mostly(sample, some, func(line string) bool {
		_, at, rest := text.Locate(line)
		return at.HasColumn() || text.HasAnyPrefix(rest, ": error", ": warning", ": note")
	})
}

// isListing reports whether lines of unknown origin are a list of paths.
func isListing(sample []string) bool {
	isName := func(line string) bool {
		return !strings.ContainsAny(line[text.Drive(line):], "\t:,=\"") && (text.Drive(line) > 0 || !strings.Contains(line, " "))
	}
	return text.Mostly(sample, nearlyAll, isName) && text.Mostly(sample, half, func(line string) bool { return strings.ContainsAny(line, `/\`) })
}

// isPatch reports whether the lines start a patch, perhaps after a commit's message.
func isPatch(sample []string) bool {
	return text.HasAnyPrefix(sample[0], "diff ", "--- ", "commit ", "From ", "Index: ", "Only in ", "tag ") &&
		slices.ContainsFunc(sample, func(line string) bool { return text.HasAnyPrefix(line, "@@ -", "@@@ -", "diff --git ") })
}

// isJSON reports whether the lines start an indented JSON document, or are JSON Lines.
func isJSON(sample []string) bool {
	return sample[0] == "{" || sample[0] == "[" || sample[0] == "[{" ||
		text.Mostly(sample, nearlyAll, func(line string) bool { return text.HasAnyPrefix(line, `{"`, `[{"`) })
}

// isLog reports whether the stream is a log, and neither a known tool's report nor rows that were asked for.
func (s *stream) isLog(sample []string) bool {
	return s.purpose == command.Logging || s.purpose == command.Unknown && looksLikeLog(sample) && !s.filter().Specific
}

// looksLikeLog reports whether most lines at the margin have a level or a request, and a time.
func looksLikeLog(sample []string) bool {
	var words text.Words
	entries := slices.DeleteFunc(slices.Clone(sample), func(line string) bool { return text.Indent(line) > 0 })
	return text.Mostly(entries, half, func(line string) bool {
		line = line[:min(len(line), 300)]
		isRow := text.HasAnyPrefix(line, "(", "{'") // as Python prints the result of a query
		if isRow || !strings.Contains(line, ":") ||
			!text.ContainsAny(line, "INFO", "DEBUG", "WARN", "ERROR", "TRACE", "LOG:", "level=", `"level"`, "[info]", "[debug]", "[notice]", " HTTP/") {
			return false
		}
		words.Read(line)
		return words.Timed || strings.HasPrefix(line, `{"`)
	}) && !isRecords(sample, ",|;\t")
}

// isRecords reports whether the lines are rows with one of the separators between their cells, as in CSV.
func isRecords(sample []string, separators string) bool {
	const least = 3
	middle := sample[len(sample)/2]
	return len(sample) >= least && !strings.HasPrefix(middle, "{") && slices.ContainsFunc(strings.Split(separators, ""), func(separator string) bool {
		count := func(line string) int { return strings.Count(line, separator) - strings.Count(line, separator+" ") }
		cells := count(middle)
		return (cells > 1 || cells == 1 && !text.HasBlank(sample[0])) && text.Mostly(sample, allButOdd, func(line string) bool { return count(line) >= cells })
	})
}

// isPaddedRow reports whether a line has three or more columns with padding or tabs between them.
func isPaddedRow(line string) bool {
	line = strings.TrimSpace(line)
	_, rest, _ := strings.Cut(line, "  ")
	return strings.Contains(text.Unindent(rest), "  ") || strings.Count(line, "\t") > 1
}

// isMarkup reports whether the lines nest keys or tags, as YAML and XML do, or hold a Markdown table.
func isMarkup(sample []string) bool {
	nests := text.Mostly(sample, some, func(line string) bool { return text.Indent(line) > 0 }) &&
		text.Mostly(sample, most, func(line string) bool {
			first, _, _ := strings.Cut(text.Unindent(line), " ")
			return first == "-" || strings.HasSuffix(first, ":") || strings.HasPrefix(first, "<")
		})
	return nests || slices.ContainsFunc(sample, func(line string) bool { return text.HasAnyPrefix(line, "|---", "| ---", "|:--", "```") })
}

// isSource reports whether the stream reads as a program's source, at its start or,
// as that may be all licence and documentation, in its middle.
func (s *stream) isSource(sample []string) bool {
	if text.HasAnyPrefix(s.original, "#!/", `"""`, `r"""`, "/*", "// ", "<?php", "import ", "# Copyright") || readsAsCode(sample) {
		return true
	}
	_, middle, _ := strings.Cut(s.original[len(s.original)/2:], "\n")
	return len(sample) == sampleLines && readsAsCode(sampleOf(middle))
}

// readsAsCode reports whether much of the lines is code, their comments aside, or most are a script's comments.
func readsAsCode(lines []string) bool {
	const least = 20
	if text.Mostly(lines, most, func(line string) bool { return strings.HasPrefix(text.Unindent(line), "# ") }) {
		return true
	}
	code := slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		first, _, _ := strings.Cut(text.Unindent(line), " ")
		return text.Only(first, `#*%"-!;`) // a comment, or as well a heading or a message
	})
	if len(code) >= least {
		lines = code
	}
	return text.Mostly(lines, many, isCode)
}

func isCode(line string) bool {
	line = strings.TrimSpace(line)
	line = text.Unindent(line[text.Digits(line):]) // as cat -n prints it
	if line == "" || strings.HasPrefix(line, `{"`) {
		return false
	}
	first, rest, _ := strings.Cut(line, " ")
	callee, _, opens := strings.Cut(first, "(")
	assigns := strings.HasPrefix(rest, "= ") && !strings.Contains(rest, " = ")
	// A stack frame, unlike a call, starts with a path or ends with a place.
	calls := opens && !strings.ContainsAny(callee, "/\\\t") && text.IsAt(line, len(line)-1, "()[],")
	if text.IsLetter(line[0]) && (assigns || calls) || text.IsAt(line, len(line)-1, "{};") {
		return true
	}
	switch first {
	case "def", "class", "import", "from", "return", "if", "for", "else", "else:", "elif", "try:", "except", "raise",
		"#include", "func", "function", "local", "let", "set", "end", "endif", "fi", "esac", "then", "elseif", "case",
		"when", "while", "unless", "require", "use", "val", "var", "const", "type", "syn", "call", "export",
		"//", "///", "/*", "/**", "*/", ";;", "dnl":
		return true
	}
	return text.HasAnyPrefix(first, "self.", "(def", "(let", "(if", "(setq")
}
