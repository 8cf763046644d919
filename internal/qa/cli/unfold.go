package cli

import (
	"os"
	"regexp"
	"strconv"
	"strings"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/optimizer/capture"
	"token-optimizer/internal/optimizer/state"
	"token-optimizer/internal/session/event"
)

// viewHeader matches the first line of our views, with their length and their capture.
var viewHeader = regexp.MustCompile(`(?m)^\[token-optimizer: (?:\d+ lines folded to|shortened in the next) (\d{1,9})(?: lines?)?; original: .* recover (\d+)\]$`)

// unfolded puts the original in place of each view whose capture is still there.
func unfolded(s *event.Session) *event.Session {
	dirs, err := paths.FromEnv(os.Getenv)
	if err != nil {
		return s // with no home there are no captures
	}
	folders := state.Folders(dirs)
	for i := range s.Events {
		if e := &s.Events[i]; e.Kind == event.Run && strings.Contains(e.Output, "[token-optimizer: ") {
			unfold(e, folders)
		}
	}
	return s
}

func unfold(e *event.Event, stateFolders []string) {
	var text strings.Builder
	rest, views := e.Output, 0
	for at := viewHeader.FindStringSubmatchIndex(rest); at != nil; at = viewHeader.FindStringSubmatchIndex(rest) {
		lines, _ := strconv.Atoi(rest[at[2]:at[3]])
		id, err := capture.ParseID(rest[at[4]:at[5]])
		if err != nil {
			return
		}
		original, err := capture.Holder(stateFolders, id).Open(id)
		if err != nil {
			return // the view is then judged as it stands
		}
		text.WriteString(rest[:at[0]] + string(original.Stdout) + string(original.Stderr))
		rest, views = rest[at[1]:], views+1
		for n := 0; n <= lines && rest != ""; n++ {
			_, rest, _ = strings.Cut(rest, "\n")
		}
	}
	// A result that is one view from end to end stands for all that the host had cut.
	whole := views == 1 && rest == "" && strings.HasPrefix(e.Output, "[token-optimizer: ")
	e.Output, e.Truncated = event.Bound(text.String()+rest, e.Truncated && (!whole || e.OwnStatus))
}
