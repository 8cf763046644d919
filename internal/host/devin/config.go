package devin

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/files/jsonc"
	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host"
)

// Rules is what Devin's configuration files say about running a command.
type Rules struct {
	All []Rule
	// ShellSetting names a setting, with its file, that takes commands off
	// plain bash on pipes.
	ShellSetting string
}

var configNames = [...]string{"config.json", "config.local.json"}

// LoadRules reads the user's rules, and those of every .devin folder in or
// above the given folders. An error names the file.
func LoadRules(dirs paths.Dirs, folders ...string) (Rules, error) {
	// With our hooks in the default folder too, this may be a build that reads only that one.
	var usual gjson.Result
	if folders := userFolders(dirs); len(folders) > 1 {
		usual, _ = jsonc.Load(filepath.Join(folders[1], configNames[0])) // an error is returned below
	}
	isRead := !strings.Contains(usual.Get("hooks").Raw, paths.Name)
	var rules Rules
	for _, dir := range append(userFolders(dirs), FoldersAbove(folders, ".devin")...) {
		for _, name := range configNames {
			file := filepath.Join(dir, name)
			config, err := jsonc.Load(file)
			if err != nil {
				return Rules{}, err
			}
			if err := rules.read(config, Rule{File: file, User: isRead && file == dirs.DevinConfig()}); err != nil {
				return Rules{}, fmt.Errorf("%s: %w", file, err)
			}
		}
	}
	return rules, nil
}

// userFolders includes the default folder where DEVIN_CONFIG_HOME names another, since older builds ignore that variable.
func userFolders(dirs paths.Dirs) []string {
	return slices.Compact([]string{dirs.Devin(), filepath.Join(dirs.ConfigHome, "devin")})
}

// ProjectRoot returns the folder that Devin, started in dir, takes for the
// project: the nearest one with .git or .jj, or else dir itself.
func ProjectRoot(dir string) string {
	found := append(FoldersAbove([]string{dir}, ".git"), FoldersAbove([]string{dir}, ".jj")...)
	if len(found) == 0 {
		return dir
	}
	return filepath.Dir(slices.MaxFunc(found, func(a, b string) int { return len(filepath.Dir(a)) - len(filepath.Dir(b)) }))
}

// FoldersAbove finds name in each of the folders and their ancestors. One that
// may not be looked at is returned too, so that reading it fails.
func FoldersAbove(folders []string, name string) []string {
	var seen, found []string
	for _, dir := range folders {
		for ; filepath.IsAbs(dir) && !slices.Contains(seen, dir); dir = filepath.Dir(dir) {
			seen = append(seen, dir)
			path := filepath.Join(dir, name)
			if _, err := os.Lstat(path); err == nil || errors.Is(err, fs.ErrPermission) {
				found = append(found, path)
			}
		}
	}
	return found
}

// read adds one file's rules. Each starts as a copy of origin.
func (r *Rules) read(config gjson.Result, origin Rule) error {
	permissions, sandbox := config.Get("permissions"), config.Get("sandbox")
	if permissions.Type != gjson.Null && !permissions.IsObject() {
		return errors.New("permissions is not an object")
	}
	for _, object := range []gjson.Result{config, permissions, sandbox} {
		if err := host.Unrepeated(object); object.IsObject() && err != nil {
			return err
		}
	}
	for _, setting := range []string{
		"pty_for_noninteractive_exec", "shell.exec_shell", `shell\.exec_shell`, "shell.pty_for_noninteractive_exec",
	} {
		if jsonc.Set(config.Get(setting)) {
			r.ShellSetting = setting + " in " + origin.File
		}
	}
	for key, list := range permissions.ForEach {
		switch origin.List = List(key.Str); {
		case origin.List == Allow && (permissions.Get("deny").Raw == "null" || permissions.Get("ask").Raw == "null"):
			// Devin then ignores the allow rules.
		case origin.List == Allow, origin.List == Ask, origin.List == Deny:
			if err := r.readList(list, origin); err != nil {
				return err
			}
		case list.Type == gjson.JSON && jsonc.Set(list):
			return fmt.Errorf("permissions.%s is a list that we do not know", key.Str)
		}
	}
	origin.List = Excluded
	excluded := sandbox.Get("excluded")
	if !excluded.IsObject() {
		return r.readList(excluded, origin)
	}
	for _, list := range excluded.ForEach {
		if err := r.readList(list, origin); err != nil {
			return err
		}
	}
	return nil
}

// maxRules bounds the work that rule files can cause.
const maxRules = 20_000

func (r *Rules) readList(list gjson.Result, rule Rule) error {
	if list.Type == gjson.Null {
		return nil
	}
	if !list.IsArray() {
		return fmt.Errorf("%s is not a list", rule.List)
	}
	for _, item := range list.ForEach {
		if len(r.All) == maxRules {
			return fmt.Errorf("there are more than %d rules", maxRules)
		}
		if item.Type != gjson.String {
			return fmt.Errorf("%s holds %.60s, which is not a string", rule.List, item.Raw)
		}
		if rule.Text = item.Str; rule.List == Allow {
			rule.Kind, rule.Pattern = readAllow(rule.Text)
		} else {
			rule.Kind, rule.Pattern = rule.readRestriction()
		}
		r.All = append(r.All, rule)
	}
	return nil
}

// Restriction returns the first deny, ask or sandbox rule that passes the test.
func (r Rules) Restriction(test func(Rule) bool) (Rule, bool) {
	for _, rule := range r.All {
		if rule.List != Allow && test(rule) {
			return rule, true
		}
	}
	return Rule{}, false
}

// OtherHooks lists the hooks, other than ours, that match exec.
func OtherHooks(dirs paths.Dirs, folders ...string) []host.Hook {
	events := []string{PreToolUse, PermissionRequest, "PostToolUse", "pre_run_command", "post_run_command"}
	return host.HooksIn(hookFiles(dirs, folders), events, "exec")
}

// hookFiles lists the user's files and those in or above the given folders,
// Claude's and Windsurf's included, as Devin loads them.
func hookFiles(dirs paths.Dirs, folders []string) []string {
	places := []string{filepath.Join(dirs.Home, ".claude.json")}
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
	codeium := filepath.Join(dirs.Home, ".codeium")
	add(append(host.Glob(codeium, "windsurf*"), codeium), ".windsurf", "hooks.json")
	return places
}
