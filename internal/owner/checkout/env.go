package checkout

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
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

// Prepare returns cmd, whose Dir starts at the top of the tree, with an environment in which no cache answers for a test.
func (t *Tree) Prepare(ctx context.Context, scratch *Scratch, cmd Shell) Shell {
	cmd.Env = append(slices.Clone(cmd.Env),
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
	return cmd
}

// topmost returns the folder nearest the top that holds a tracked file of that name.
func (t *Tree) topmost(name string) (dir string, ok bool) {
	for _, file := range t.tracked {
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
	out, _ := cmd.Output() // without Go there is only the variable
	return cmp.Or(strings.TrimSpace(string(out)), lookup(env, "GOFLAGS"))
}

func lookup(env []string, name string) string {
	for _, pair := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

// Run runs a prepared command in the copy, and then ends every process that it started.
func (c *Copy) Run(ctx context.Context, cmd Shell, limits Limits) (Result, error) {
	c.runs++
	env, err := Redirect(cmd.Env, c.tree.Root, c.Root, filepath.Dir(c.Root))
	if err != nil {
		return Result{}, err
	}
	return Shell{Line: movePaths(cmd.Line, c.tree.Root, c.Root), Dir: c.path(cmd.Dir), Env: env}.run(ctx, limits, false)
}

// Redirect returns env for a command that runs in dir, a copy of original. The original's paths become
// the copy's, and Python imports the copy's code, by means of a file that is written under scratch.
func Redirect(env []string, original, dir, scratch string) ([]string, error) {
	hooks := filepath.Join(scratch, ".owner-python")
	err := errors.Join(os.MkdirAll(hooks, 0o700), os.WriteFile(filepath.Join(hooks, "sitecustomize.py"), siteCustomize, 0o600))
	env = strings.Split(movePaths(strings.Join(env, "\x00"), original, dir), "\x00")
	return append(env, "OWNER_PROVE_ORIGINAL="+original, "OWNER_PROVE_COPY="+dir,
		"PYTHONPATH="+strings.TrimSuffix(hooks+":"+lookup(env, "PYTHONPATH"), ":"),
		// Python takes a file of the same size, written within the same second, for unchanged.
		"PYTHONDONTWRITEBYTECODE=1",
		// uv would point the user's environment at the copy.
		"UV_NO_SYNC=1"), err
}

// movePaths makes each path in text that starts with the folder from start with to.
func movePaths(text, from, to string) string {
	if !strings.Contains(text, from) {
		return text
	}
	original := regexp.MustCompile(`(^|[^\w./~-]|:/+|\s-[A-Za-z])` + regexp.QuoteMeta(from) + `($|[^\w.+@~\x{80}-\x{10ffff}-])`)
	for range 2 { // neighbours in a list share the mark between them
		text = original.ReplaceAllString(text, "${1}"+strings.ReplaceAll(to, "$", "$$")+"${2}")
	}
	return text
}
