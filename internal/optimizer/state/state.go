// Package state keeps the hook and the shell on the same captures. A hook gets
// the environment that its host was started in, and a command that of a login
// shell, so the two may disagree on XDG_STATE_HOME. Each stores where its own
// says, and looks wherever the other may have.
package state

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"token-optimizer/internal/files"
	"token-optimizer/internal/files/paths"
)

const (
	heading = "# Version 1. Each XDG_STATE_HOME that a hook has used, the newest first.\n"
	// maxHomes bounds the list where each session has a folder of its own.
	maxHomes = 8
	maxList  = 1 << 20
)

// ListPath is the file that names the hooks' folders. It lies beside the
// install record, which both sides find.
func ListPath(dirs paths.Dirs) string { return filepath.Join(dirs.Config(), "state-homes") }

// Folders returns every state folder that may be in use, the caller's own first.
func Folders(dirs paths.Dirs) []string {
	usual := paths.Under(dirs.Home)
	homes := append(listed(dirs), usual.StateHome)
	if dirs.ConfigHome != usual.ConfigHome {
		homes = append(homes, listed(usual)...)
	}
	folders := []string{dirs.State()}
	for _, home := range homes {
		folder := paths.Dirs{StateHome: home}.State()
		if !slices.ContainsFunc(folders, func(known string) bool { return same(known, folder) }) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// same also knows two paths that a link makes one folder.
func same(a, b string) bool {
	if a == b {
		return true
	}
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errors.Join(errFirst, errSecond) == nil && os.SameFile(first, second)
}

// Announce makes the caller's state folder known to Folders in any environment.
// The usual folder is known already, and costs nothing.
func Announce(dirs paths.Dirs) error {
	if dirs.StateHome == paths.Under(dirs.Home).StateHome {
		return nil
	}
	homes := listed(dirs)
	if slices.Contains(homes, dirs.StateHome) {
		return nil
	}
	text := heading
	for _, home := range append([]string{dirs.StateHome}, homes[:min(len(homes), maxHomes-1)]...) {
		text += strconv.Quote(home) + "\n"
	}
	if _, err := os.Stat(dirs.Config()); err != nil {
		return err // nothing is installed
	}
	return files.Replace(ListPath(dirs), []byte(text), 0o600)
}

func listed(dirs paths.Dirs) []string {
	text, _ := files.Read(ListPath(dirs), maxList) // the next Announce replaces a list that cannot be read
	var homes []string
	for line := range strings.Lines(string(text)) {
		if home, _ := strconv.Unquote(strings.TrimSpace(line)); filepath.IsAbs(home) {
			homes = append(homes, home)
		}
	}
	return homes[:min(len(homes), maxHomes)]
}
