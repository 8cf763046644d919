// Package compiled asks a language's own compiler what a file comes to. Two versions with one form are the
// same program, so no test could tell them apart. Two with different forms may still do the same.
package compiled

import (
	"context"
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
)

// Form returns what the file at path compiles to for the shell line tests, or "" if that is not known:
// its language has no reader here, its compiler is not on env's PATH, or it does not build.
func Form(ctx context.Context, path, tests string, env []string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		return ""
	}
	switch extension := filepath.Ext(path); extension {
	case ".go":
		return goForm(ctx, path, text, tests, env)
	case ".py":
		return run(ctx, path, env, `python3 -IS -c "$1" "$2"`, pythonForm, path)
	default:
		return scriptForm(extension, string(text))
	}
}

//go:embed form.py
var pythonForm string

// run returns what a shell line prints in the folder of path, or "" if it fails.
func run(ctx context.Context, path string, env []string, line string, args ...string) string {
	cmd := exec.CommandContext(ctx, "sh", append([]string{"-c", "exec " + line, "sh"}, args...)...)
	cmd.Dir, cmd.Env = filepath.Dir(path), env
	out, err := cmd.Output()
	if err != nil {
		return ""
	}
	return string(out)
}
