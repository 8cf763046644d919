package fold

import (
	"token-optimizer/internal/fold/jsonpack"
	"token-optimizer/internal/fold/listing"
	"token-optimizer/internal/fold/search"
	"token-optimizer/internal/shell/command"
)

// asChosen regroups lines that the reader picked. It leaves none out, even
// where they do not fit.
func (s *stream) asChosen() draft {
	lines, ok := collect(s.source.All())
	switch {
	case !ok, s.purpose == command.Content:
		return draft{kind: kindExact}
	case search.Recognise(s.sample, s.purpose == command.Searching):
		return draft{kind: kindSearch, lines: search.Regroup(lines)}
	case s.purpose == command.Naming, listing.Recognise(s.sample):
		return draft{kind: kindListing, lines: listing.RegroupInOrder(listing.Long(lines, true))}
	case s.purpose != command.Unknown && jsonpack.Recognise(s.sample):
		packed, _ := collect(jsonpack.Pack(s.source.All()))
		return draft{kind: kindJSON, lines: packed}
	}
	return draft{kind: kindText}
}
