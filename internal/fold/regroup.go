package fold

import (
	"cmp"
	"slices"
	"strings"

	"token-optimizer/internal/fold/listing"
	"token-optimizer/internal/fold/search"
	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/shell/command"
)

// Regroup says the paths of a search or a listing once. It loses nothing, so
// its view needs no header. For any other output it returns no kind.
func Regroup(line command.Line, output string) (view, kind string) {
	switch line.Purpose {
	case command.Searching:
		if lines := verbatim(output); search.Recognise(lines, true) {
			return text.Join(search.Regroup(lines)), kindSearch
		}
	case command.Naming:
		if lines := verbatim(output); len(lines) > 0 {
			return text.Join(listing.Regroup(listing.Long(lines, true))), kindListing
		}
	}
	return "", ""
}

// RegroupPaths is Regroup for a list of paths from a host's own tool.
func RegroupPaths(output string) string {
	view, _ := Regroup(command.Line{Purpose: command.Naming}, output)
	return cmp.Or(view, output)
}

// verbatim returns no lines for output that has colour or redraws.
func verbatim(output string) []text.Line {
	if strings.ContainsAny(output, "\x1b\r") {
		return nil
	}
	return slices.Collect(text.NewScanner(output, false).Verbatim().All())
}
