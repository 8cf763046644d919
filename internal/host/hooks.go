package host

import (
	"bytes"
	"cmp"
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

// MaxHookFile is generous because ~/.claude.json also holds history.
const MaxHookFile = 8 << 20

// Hook is someone else's hook.
type Hook struct {
	File string
	// Event and Command are empty for a file that cannot be read, and so may hold any hook.
	Event   string
	Command string
	// Async is set for one that asks the host not to wait for its answer.
	Async bool
}

func (h Hook) String() string {
	switch {
	case h.Event == "":
		return h.File + ", which cannot be read"
	case h.Command == "":
		return h.Event + " hook in " + h.File
	}
	return h.Event + " hook `" + h.Command + "` in " + h.File
}

// HooksIn lists the hooks in some JSON files, other than ours, that run at one of the events for one of the tools.
func HooksIn(places, events []string, tools ...string) (hooks []Hook) {
	for _, file := range places {
		all, err := readEvents(file)
		if err != nil {
			hooks = append(hooks, Hook{File: file})
		}
		for _, event := range events {
			for _, group := range all.Get(event).Array() {
				entries := []gjson.Result{group} // Windsurf's and Copilot CLI's stand in no group
				if nested := group.Get("hooks"); nested.Exists() {
					entries = nested.Array()
				}
				for _, entry := range entries {
					command := cmp.Or(entry.Get("command").Str, entry.Get("bash").Str)
					if !isOurs(command) && matchesAny(group.Get("matcher"), tools) {
						hooks = append(hooks, Hook{File: file, Event: event, Command: command, Async: entry.Get("async").Bool()})
					}
				}
			}
		}
	}
	return hooks
}

// readEvents returns a file's map of events, which is empty if there is no file.
func readEvents(file string) (gjson.Result, error) {
	data, err := files.Read(file, MaxHookFile)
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

// isOurs recognises `<path>/token-optimizer hook [HOST] || true`, and nothing more.
func isOurs(command string) bool {
	calls := shell.Calls(command)
	if len(calls) == 2 && calls[1][0].Value == "true" {
		calls = calls[:1]
	}
	if len(calls) != 1 || len(calls[0]) < 2 || len(calls[0]) > 3 {
		return false
	}
	return calls[0][0].Base() == paths.Name && calls[0][1].Value == "hook"
}

// matchesAny takes a pattern that does not compile as a match. A pattern may also be a list, as in "Bash, Read".
func matchesAny(matcher gjson.Result, tools []string) bool {
	return !jsonc.Set(matcher) || slices.ContainsFunc(matcher.Array(), func(pattern gjson.Result) bool {
		compiled, err := regexp.Compile(pattern.Str)
		names := strings.FieldsFunc(pattern.Str, func(r rune) bool { return strings.ContainsRune(", |", r) })
		return err != nil || slices.ContainsFunc(tools, func(tool string) bool { return compiled.MatchString(tool) || slices.Contains(names, tool) })
	})
}

// Glob lists the paths below a folder that match a pattern. The folder's own name is no pattern.
func Glob(dir, pattern string) []string {
	found, _ := fs.Glob(os.DirFS(dir), pattern) // our patterns are valid
	for i, name := range found {
		found[i] = filepath.Join(dir, name)
	}
	return found
}

// PluginHookFiles lists where plugins keep hooks: in a file of the usual name, in the manifest, or in files that it names.
func PluginHookFiles(plugins []string, manifestFolder string) (places []string) {
	for _, dir := range plugins {
		path := filepath.Join(dir, manifestFolder, "plugin.json")
		places = append(places, path, filepath.Join(dir, "hooks.json"), filepath.Join(dir, "hooks", "hooks.json"))
		manifest, _ := jsonc.Load(path) // HooksIn reports a broken one
		for _, name := range manifest.Get("hooks").Array() {
			if name.Type == gjson.String {
				places = append(places, filepath.Join(dir, name.Str))
			}
		}
	}
	return places
}
