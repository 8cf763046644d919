package host

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tailscale/hujson"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/shell"
)

// Entry is one of our hooks in a host's config. It names its program by quoted
// absolute path, so PATH does not matter, and ends in "|| true", so a crashed or
// missing program blocks nothing.
type Entry struct {
	Event   string   // its key under "hooks"
	Matcher string   // the pattern for the tools that it sees
	Tool    string   // one of those tools
	Tools   []string // all of them
	Program string   // the absolute path that it runs
	Args    []string // plain words
	Seconds int      // how long the host waits for it
	// Rival is the Tool of our other entry under the same event, if there is one.
	Rival string
}

// Seconds is how long a host waits for token-optimizer.
const Seconds = 10

// On is the entry that runs `token-optimizer hook` at an event, for the given tools or else always.
func On(dirs paths.Dirs, event string, tools ...string) Entry {
	e := Entry{Event: event, Tools: tools, Program: dirs.Binary(), Args: []string{"hook"}, Seconds: Seconds}
	switch len(tools) {
	case 0:
	case 1:
		e.Tool, e.Matcher = tools[0], "^"+tools[0]+"$"
	default:
		e.Tool, e.Matcher = tools[0], "^("+strings.Join(tools, "|")+")$"
	}
	return e
}

// Auditing is the entry that runs devin-qa at an event.
func Auditing(dirs paths.Dirs, event string, args ...string) Entry {
	return Entry{Event: event, Program: filepath.Join(dirs.Bin(), "devin-qa"+paths.Exe), Args: args, Seconds: 30}
}

// Only makes the entry answer no host but the one named. It is for a file that other hosts run too.
func (e Entry) Only(host string) Entry {
	e.Args = []string{"hook", host}
	return e
}

// Group is the entry's matcher group, as JSON on one line.
func (e Entry) Group() string {
	return fmt.Sprintf(`{"matcher":%s,"hooks":[{"type":"command","command":%s,"timeout":%d}]}`,
		string(hujson.String(e.Matcher)), string(hujson.String(e.Command())), e.Seconds)
}

// Command is the line that the host hands to a shell, which on Windows is Git Bash.
func (e Entry) Command() string {
	return shell.AlwaysQuote(filepath.ToSlash(e.Program)) + " " + strings.Join(e.Args, " ") + " || true"
}
