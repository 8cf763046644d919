package fold

import (
	"slices"
	"strings"

	"token-optimizer/internal/fold/diff"
	"token-optimizer/internal/fold/listing"
	"token-optimizer/internal/fold/search"
	"token-optimizer/internal/fold/stem"
	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/shell/command"
)

// KindPaths is the kind of a view in which only the start of some paths is shortened.
const KindPaths = "paths"

// Regroup says the paths in a successful command's output once. It loses nothing,
// so its view needs no header. Where there is nothing to do it returns no kind.
func Regroup(line command.Line, output string) (view, kind string) {
	switch line.Purpose {
	case command.Searching:
		if lines := verbatim(output); !line.Tool().HasShort("h") && search.Recognise(lines, true) {
			return text.Join(search.Regroup(lines)), kindSearch
		}
	case command.Naming:
		if lines := verbatim(output); len(lines) > 0 {
			return text.Join(listing.RegroupInOrder(listing.Long(lines, true))), kindListing
		}
	}
	if mayShortenPaths(line) {
		if short := shortened(verbatim(output)); short != nil {
			return text.Join(short), KindPaths
		}
	}
	return "", ""
}

func mayShortenPaths(line command.Line) bool {
	return !line.Chosen && slices.Contains([]command.Purpose{command.Unknown, command.Enumerates, command.Logging}, line.Purpose)
}

// shortened returns nil where the lines stay as they are.
func shortened(lines []text.Line) []text.Line {
	if short := stem.Shorten(lines); len(short) > len(lines) && !mayBeQuoted(lines) {
		return short
	}
	return nil
}

// mayBeQuoted reports a file or a patch from a program that we do not know.
func mayBeQuoted(lines []text.Line) bool {
	return diff.Recognise(lines) || text.Mostly(lines, text.Many, isCode) || isRecords(lines)
}

// ShortenPaths does the same for what Fold made of in, where that was a whole shell line.
func ShortenPaths(in Input, r Result) Result {
	if in.ExitCode != 0 || r.Kind == kindExact || !mayShortenPaths(*in.Line) {
		return r
	}
	lines := r.Lines
	if lines == nil && len(r.Stdout) <= maxHeldBytes {
		lines = verbatim(asString(r.Stdout))
	}
	if short := shortened(lines); short != nil {
		r.Lines, r.Stdout = short, []byte(text.Join(short))
	}
	return r
}

// verbatim returns no lines for output that has colour or redraws.
func verbatim(output string) []text.Line {
	if strings.ContainsAny(output, "\x1b\r") {
		return nil
	}
	return slices.Collect(text.NewScanner(output, false).Verbatim().All())
}
