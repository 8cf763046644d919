// Package hooks holds the entries that the installer puts in Devin's config.
// Each names its program by quoted absolute path, so PATH does not matter, and
// ends in "|| true", so a crashed or missing program blocks nothing.
package hooks

import (
	_ "embed"
	"path/filepath"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/shell"
)

// Auditor is the name of the optional second binary.
const Auditor = "devin-qa"

const placeholder = "{{program}}"

//go:embed entries.json
var entries string

// Entry is one of our hooks.
type Entry struct {
	Event   string // its key under "hooks"
	Program string // the absolute path that it runs
}

// Folding returns the two entries of automatic mode.
func Folding(dirs paths.Dirs) []Entry {
	return []Entry{{"PreToolUse", dirs.Binary()}, {"PermissionRequest", dirs.Binary()}}
}

// Audit returns the entry that audits a session when it ends.
func Audit(dirs paths.Dirs) Entry {
	return Entry{"SessionEnd", filepath.Join(dirs.Bin(), Auditor)}
}

// Group is the entry's matcher group, as JSON on one line.
func (e Entry) Group() string {
	quoted := hujson.String(shell.AlwaysQuote(e.Program))
	return strings.Replace(e.template("@ugly").Raw, placeholder, string(quoted[1:len(quoted)-1]), 1)
}

// Matcher is the pattern for the tools that the entry sees.
func (e Entry) Matcher() string { return e.template("matcher").Str }

// Command is the line that Devin hands to a shell.
func (e Entry) Command() string {
	return strings.Replace(e.template("hooks.0.command").Str, placeholder, shell.AlwaysQuote(e.Program), 1)
}

// Subcommand is the one argument that the program gets.
func (e Entry) Subcommand() string { return strings.Fields(e.template("hooks.0.command").Str)[1] }

func (e Entry) template(path string) gjson.Result { return gjson.Get(entries, e.Event).Get(path) }
