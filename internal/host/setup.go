package host

import (
	"slices"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/shell"
)

// Setup is all that the installer and the doctor know of a host.
type Setup struct {
	Name  string // its flag, its key in our files, and the program that doctor runs with --version
	Title string // what people call it
	Folds string // which of its results the after-hook folds
	Since string // its first version that lets a hook replace a result, if that is known

	// Config is the file that holds our hooks. It is the user's, and we add entries to it, unless it is the first of Files.
	Config string
	// Files are ours alone, and are there as long as the after-hook is. No two of any hosts have the same base name.
	Files []OwnFile
	// Plugin is there for a host that loads JavaScript of ours.
	Plugin *Plugin
	// Strict means that the host ignores a Config with comments or trailing commas.
	Strict bool
	// OffKey is a key of Config that turns all hooks off.
	OffKey string
	// After are the after-hook's entries, made with On. The first gets the results.
	After []Entry
	// Wrapper, Audit, Challenge and Skill are there only for a host that has them.
	Wrapper, Audit, Challenge []Entry
	Skill                     string

	// Rule is there for Devin and Claude Code. It allows `recover` and nothing else, under permissions.allow in Config.
	Rule string
	// Rules is for every host but Devin. It says whether a rule of the user's spares a `recover` our approval, and whether
	// one may stop it. In that case we approve none, and make no view that would need one. Advice says how to lift that.
	Rules  func(project string) (allowed, restricted bool)
	Advice string
	// Replacers lists the other hooks that could replace a result of one of the tools, for a session
	// in the given folders. One may be there to take out a secret, so we leave that result alone.
	Replacers func(folders []string, tools ...string) []Hook
	// Guards lists the other hooks that could rewrite or refuse a command, and that our approval would
	// override. We then approve no `recover`, and make no view that needs one unless a rule allows it.
	Guards func(folders []string) []Hook
	// AbsolutePath makes a header spell our binary without ~, for a host whose rules cannot match one.
	AbsolutePath bool

	// Sample is the payload for a command that succeeded, with a %s for the command and one for its output.
	// ReplyPath is the gjson path to the new text in our answer to it. `doctor --probe` uses both.
	Sample, ReplyPath string
}

// OwnFile is a file that we write whole.
type OwnFile struct{ Path, Text, Label string }

// Plugin describes our JavaScript in a host, for the doctor.
type Plugin struct {
	Kind  string // what the host calls it
	Since string // the host's first version that loads it, if that is known
	Folds string // what is folded only with it
	// AfterOthers is set where it gets each result after all other hooks.
	AfterOthers bool
	// OffKey is the path to a value in Config that is false where the user has turned it off.
	OffKey string
	// Sample is its payload for a read, with a %s for the numbered lines. Separator
	// follows each number, and ReplyPath leads to the new text in our answer.
	Sample, Separator, ReplyPath string
}

// OwnsConfig reports whether Config is ours alone.
func (s Setup) OwnsConfig() bool { return len(s.Files) > 0 && s.Files[0].Path == s.Config }

// Entries lists every hook entry that an install can write for the host.
func (s Setup) Entries() []Entry { return slices.Concat(s.Wrapper, s.After, s.Audit, s.Challenge) }

// Recover is the command that a header tells the model to run, less its ID.
func Recover(dirs paths.Dirs) string { return shell.Short(dirs.Binary(), dirs.Home) + " recover" }
