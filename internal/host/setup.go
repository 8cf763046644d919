package host

import (
	"slices"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/shell"
)

// Setup is all that the installer and the doctor know of a host.
type Setup struct {
	Name  string // its flag, its program, and its key in our files
	Title string // what people call it
	Folds string // which of its results the after-hook folds
	Since string // its first version that lets a hook replace a result, if that is known

	// Config is the file that holds our hooks. It is the user's, and we splice entries in, unless Own is set.
	Config string
	// Own is the whole text of a Config that is ours alone.
	Own string
	// Strict means that the host ignores a Config with comments or trailing commas.
	Strict bool
	// Switch is a key of Config that turns all hooks off.
	Switch string
	// After are the after-hook's entries. The first gets the results.
	After []Entry
	// Wrapper, Audit and Skill are there only for a host that has them.
	Wrapper, Audit []Entry
	Skill          string

	// Rule allows `recover` and nothing else, under permissions.allow in Config. With none, Advice says what to do.
	Rule, Advice string

	// Sample is the payload for a command that succeeded, with a %s for the command and one for its output.
	// ReplyPath leads to the new text in our answer to it.
	Sample, ReplyPath string
}

// OwnsConfig reports whether Config is ours alone.
func (s Setup) OwnsConfig() bool { return s.Own != "" }

// Entries lists every hook entry that an install can write for the host.
func (s Setup) Entries() []Entry { return slices.Concat(s.Wrapper, s.After, s.Audit) }

// Recover is the command that a header tells the model to run, less its ID.
func Recover(dirs paths.Dirs) string { return shell.Short(dirs.Binary(), dirs.Home) + " recover" }
