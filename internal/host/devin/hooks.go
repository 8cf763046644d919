package devin

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/files"
	"token-optimizer/internal/files/jsonc"
	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/shell"
)

// maxHookFile is generous because ~/.claude.json also holds history.
const maxHookFile = 8 << 20

// Hook is someone else's hook that sees exec calls.
type Hook struct {
	File string
	// Event and Command are empty for a file that cannot be read, and so may hold any hook.
	Event   string
	Command string
}

// Guards reports whether the hook runs before a command, and so may rewrite or block it.
func (h Hook) Guards() bool { return h.Event != "PostToolUse" && h.Event != "post_run_command" }

func (h Hook) String() string {
	if h.Event == "" {
		return h.File + ", which cannot be read"
	}
	return h.Event + " hook `" + h.Command + "` in " + h.File
}

// OtherHooks lists the hooks, other than ours, that match exec: the user's and
// those in or above the given folders, Claude's and Windsurf's files included,
// as Devin loads them.
func OtherHooks(dirs paths.Dirs, folders ...string) []Hook {
	var places []string
	add := func(own []string, projectFolder string, names ...string) {
		for _, dir := range append(own, FoldersAbove(folders, projectFolder)...) {
			for _, name := range names {
				if file := filepath.Join(dir, name); !slices.Contains(places, file) {
					places = append(places, file)
				}
			}
		}
	}
	add(userFolders(dirs), ".devin", append(configNames[:], "hooks.v1.json", "hooks.json")...)
	add([]string{filepath.Join(dirs.Home, ".claude")}, ".claude", "settings.json", "settings.local.json")
	// Windsurf keeps a user's files in ~/.codeium, and below it for each release channel.
	windsurf := []string{filepath.Join(dirs.Home, ".codeium")}
	channels, _ := fs.Glob(os.DirFS(windsurf[0]), "windsurf*")
	for _, channel := range channels {
		windsurf = append(windsurf, filepath.Join(windsurf[0], channel))
	}
	add(windsurf, ".windsurf", "hooks.json")
	hooks := hooksIn(filepath.Join(dirs.Home, ".claude.json"))
	for _, file := range places {
		hooks = append(hooks, hooksIn(file)...)
	}
	return hooks
}

func hooksIn(file string) []Hook {
	events, err := readEvents(file)
	if err != nil {
		return []Hook{{File: file}}
	}
	var hooks []Hook
	for _, event := range []string{PreToolUse, PermissionRequest, "PostToolUse", "pre_run_command", "post_run_command"} {
		for _, group := range events.Get(event).Array() {
			entries := []gjson.Result{group} // Windsurf's stand in no group
			if nested := group.Get("hooks"); nested.Exists() {
				entries = nested.Array()
			}
			for _, entry := range entries {
				if command := entry.Get("command").Str; !isOurs(command) && matchesExec(group.Get("matcher")) {
					hooks = append(hooks, Hook{File: file, Event: event, Command: command})
				}
			}
		}
	}
	return hooks
}

// readEvents returns a file's map of events, which is empty if there is no file.
func readEvents(file string) (gjson.Result, error) {
	data, err := files.Read(file, maxHookFile)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return gjson.Result{}, nil
	case err != nil:
		return gjson.Result{}, err
	case !strings.HasPrefix(filepath.Base(file), "hooks") && !bytes.Contains(data, []byte(`"hooks"`)):
		return gjson.Result{}, nil // a file of other settings, and perhaps a large one
	}
	events, err := jsonc.Parse(data)
	if nested := events.Get("hooks"); nested.Exists() {
		events = nested
	}
	return events, err
}

// isOurs recognises `<path>/token-optimizer hook || true`, and nothing more.
func isOurs(command string) bool {
	calls := shell.Calls(command)
	if len(calls) == 2 && calls[1][0].Value == "true" {
		calls = calls[:1]
	}
	if len(calls) != 1 || len(calls[0]) != 2 {
		return false
	}
	return calls[0][0].Base() == paths.Name && calls[0][1].Value == "hook"
}

// matchesExec takes a pattern that does not compile as a match.
func matchesExec(matcher gjson.Result) bool {
	return !jsonc.Set(matcher) || slices.ContainsFunc(matcher.Array(), func(pattern gjson.Result) bool {
		matched, err := regexp.MatchString(pattern.Str, "exec")
		return matched || err != nil
	})
}
