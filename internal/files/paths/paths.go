// Package paths says where our files and Devin's are. It touches none of them.
package paths

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"
)

// Name is our binary's name, and that of our folders.
const Name = "token-optimizer"

// ErrNoHome means that the environment names no usable home folder.
var ErrNoHome = errors.New(HomeVar + " is not set to an absolute path")

// Dirs holds the three roots from which every other place follows.
type Dirs struct {
	Home       string
	ConfigHome string
	StateHome  string
	// DevinHome, if set, takes the place of ConfigHome for Devin's own files.
	DevinHome string
}

// Under returns the default places for the given home folder.
func Under(home string) Dirs {
	return Dirs{
		Home:       filepath.Clean(home),
		ConfigHome: filepath.Join(home, defaultConfigHome),
		StateHome:  filepath.Join(home, defaultStateHome),
	}
}

// FromEnv reads the variables that name the three roots on this system. A
// relative value is ignored, as the XDG specification asks.
func FromEnv(getenv func(string) string) (Dirs, error) {
	home := getenv(HomeVar)
	if !filepath.IsAbs(home) {
		return Dirs{}, ErrNoHome
	}
	dirs := Under(home)
	if dir := getenv(ConfigHomeVar); filepath.IsAbs(dir) {
		dirs.ConfigHome = filepath.Clean(dir)
	}
	if dir := getenv(StateHomeVar); filepath.IsAbs(dir) {
		dirs.StateHome = filepath.Clean(dir)
	}
	if dir := getenv("DEVIN_CONFIG_HOME"); filepath.IsAbs(dir) {
		dirs.DevinHome = filepath.Clean(dir)
	}
	return dirs, nil
}

// Bin is the folder that holds the installed binaries.
func (d Dirs) Bin() string { return filepath.Join(d.Home, ".local", "bin") }

// Binary is the installed token-optimizer.
func (d Dirs) Binary() string { return filepath.Join(d.Bin(), Name+Exe) }

// Devin is Devin's user-level configuration folder.
func (d Dirs) Devin() string { return filepath.Join(cmp.Or(d.DevinHome, d.ConfigHome), "devin") }

// DevinConfig is the file that holds the hooks and the user's rules.
func (d Dirs) DevinConfig() string { return filepath.Join(d.Devin(), "config.json") }

// Config holds our settings, the install record and the user's fold rules.
func (d Dirs) Config() string { return filepath.Join(d.ConfigHome, Name) }

// FoldRules holds the user's own fold rules.
func (d Dirs) FoldRules() string { return filepath.Join(d.Config(), "rules") }

// State holds captures, tickets, the ledger and its key.
func (d Dirs) State() string { return filepath.Join(d.StateHome, Name) }

// Within reports whether path is dir or lies below it. Both must be clean.
func Within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	endsAtName := rest == "" || rest[0] == filepath.Separator || strings.HasSuffix(dir, string(filepath.Separator))
	return ok && endsAtName
}
