package devin

import (
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"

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

func (h Hook) String() string {
	if h.Event == "" {
		return h.File + ", which cannot be read"
	}
	return h.Event + " hook `" + h.Command + "` in " + h.File
}

// OtherHooks lists the hooks, other than ours, that match exec: the user's and
// those in or above the given folders, Claude's files included, as Devin loads them.
func OtherHooks(dirs paths.Dirs, folders ...string) []Hook {
	files := []string{filepath.Join(dirs.Home, ".claude.json")}
	for _, dir := range append([]string{dirs.Devin()}, foldersAbove(folders, ".devin")...) {
		for _, name := range append(configNames[:], "hooks.v1.json") {
			files = append(files, filepath.Join(dir, name))
		}
	}
	for _, dir := range append([]string{filepath.Join(dirs.Home, ".claude")}, foldersAbove(folders, ".claude")...) {
		if file := filepath.Join(dir, "settings.json"); !slices.Contains(files, file) {
			files = append(files, file, filepath.Join(dir, "settings.local.json"))
		}
	}
	var hooks []Hook
	for _, file := range files {
		hooks = append(hooks, hooksIn(file)...)
	}
	return hooks
}

func hooksIn(file string) []Hook {
	data, err := files.Read(file, maxHookFile)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !bytes.Contains(data, []byte(`"hooks"`)) {
		return nil
	}
	var events gjson.Result
	if err == nil {
		events, err = jsonc.Parse(data)
	}
	if err != nil {
		return []Hook{{File: file}}
	}
	if nested := events.Get("hooks"); nested.Exists() {
		events = nested
	}
	var hooks []Hook
	for _, event := range []string{PreToolUse, PermissionRequest, "PostToolUse"} {
		for _, group := range events.Get(event).ForEach {
			for _, entry := range group.Get("hooks").ForEach {
				if command := entry.Get("command").Str; !isOurs(command) && matchesExec(group.Get("matcher")) {
					hooks = append(hooks, Hook{File: file, Event: event, Command: command})
				}
			}
		}
	}
	return hooks
}

// isOurs recognises `<path>/token-optimizer hook || true`, and nothing more.
func isOurs(command string) bool {
	calls := shell.Calls(command)
	if len(calls) == 2 && calls[1][0].Value == "true" {
		calls = calls[:1]
	}
	return len(calls) == 1 && len(calls[0]) == 2 && calls[0][0].Base() == paths.Name && calls[0][1].Value == "hook"
}

// matchesExec takes a pattern that does not compile as a match.
func matchesExec(matcher gjson.Result) bool {
	return !jsonc.Set(matcher) || slices.ContainsFunc(matcher.Array(), func(pattern gjson.Result) bool {
		matched, err := regexp.MatchString(pattern.Str, "exec")
		return matched || err != nil
	})
}
