package sandbox

import (
	"cmp"
	"context"
	_ "embed"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

//go:embed sitecustomize.py
var siteCustomize []byte

// Command is a test command, as the user would run it in the original.
type Command struct {
	Line string // for sh
	Dir  string // from the top of the tree
	Env  []string
}

// Prepare returns cmd with an environment in which no cache answers for a test and Python imports the copy.
func (t *Tree) Prepare(ctx context.Context, scratch *Scratch, cmd Command) (Command, error) {
	hooks := filepath.Join(scratch.Dir, "python")
	if err := os.MkdirAll(hooks, 0o700); err != nil {
		return Command{}, err
	}
	if err := os.WriteFile(filepath.Join(hooks, "sitecustomize.py"), siteCustomize, 0o600); err != nil {
		return Command{}, err
	}
	pythonPath := strings.TrimSuffix(hooks+":"+lookup(cmd.Env, "PYTHONPATH"), ":")
	cmd.Env = append(slices.Clone(cmd.Env),
		"PYTHONPATH="+pythonPath,
		// Python takes a file of the same size, written within the same second, for unchanged.
		"PYTHONDONTWRITEBYTECODE=1",
		// uv would point the user's environment at the copy.
		"UV_NO_SYNC=1",
		"TURBO_FORCE=true", "NX_SKIP_NX_CACHE=true", "NX_DAEMON=false",
		"npm_config_update_notifier=false")
	if _, ok := t.topmost("go.mod"); ok {
		// vet would refuse some mutants before a test saw them.
		cmd.Env = append(cmd.Env, "GOFLAGS="+strings.TrimSpace(goFlags(ctx, cmd.Env)+" -count=1 -vet=off"))
		// A go test that is killed leaves its build behind.
		cmd.Env = append(cmd.Env, "GOTMPDIR="+cmp.Or(lookup(cmd.Env, "GOTMPDIR"), scratch.Dir))
	}
	if dir, ok := t.topmost("Cargo.toml"); ok {
		// Copies that shared a target folder would run each other's builds.
		cmd.Env = append(cmd.Env, "CARGO_TARGET_DIR="+filepath.Join(t.Root, dir, "target"))
	}
	return cmd, nil
}

// topmost returns the folder nearest the top that holds a tracked file of that name.
func (t *Tree) topmost(name string) (dir string, ok bool) {
	for _, file := range t.Tracked {
		if path.Base(file) == name && (!ok || strings.Count(file, "/") < strings.Count(path.Join(dir, name), "/")) {
			dir, ok = path.Dir(file), true
		}
	}
	return dir, ok
}

// goFlags asks Go, since the variable would hide what `go env -w` has stored.
func goFlags(ctx context.Context, env []string) string {
	cmd := exec.CommandContext(ctx, "go", "env", "GOFLAGS")
	cmd.Env, cmd.Dir = env, os.TempDir()
	out, err := cmd.Output()
	if err != nil {
		return lookup(env, "GOFLAGS")
	}
	return strings.TrimSpace(string(out))
}

func lookup(env []string, name string) string {
	for _, pair := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

// localise turns the original's paths in cmd into the copy's.
func (c *Copy) localise(cmd Command) Command {
	original := regexp.MustCompile(`(^|[\s:='"])` + regexp.QuoteMeta(c.tree.Root) + `($|[/\s:;'"])`)
	move := func(text string) string {
		return original.ReplaceAllString(text, "${1}"+strings.ReplaceAll(c.Root, "$", "$$")+"${2}")
	}
	local := Command{Line: move(cmd.Line), Dir: c.path(cmd.Dir)}
	for _, pair := range cmd.Env {
		local.Env = append(local.Env, move(pair))
	}
	local.Env = append(local.Env, "PWD="+local.Dir, "OWNER_PROVE_ORIGINAL="+c.tree.Root, "OWNER_PROVE_COPY="+c.Root)
	return local
}
