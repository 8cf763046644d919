// Package git runs the git program. Apart from Run and Output, which do as
// they are told, nothing here changes a work tree, an index or a ref.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Repo is a folder in which git runs.
type Repo struct {
	Dir string
	// Env holds NAME=value pairs added to git's environment.
	Env []string
}

// Error is a git command that ran and failed.
type Error struct {
	Command string // such as "push"; the arguments may hold a token, and are left out
	Status  int
	Stderr  string
}

func (e *Error) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("git %s: exit status %d", e.Command, e.Status)
	}
	return fmt.Sprintf("git %s: %s", e.Command, e.Stderr)
}

// Open returns the repository that holds dir, at the top of its work tree.
func Open(ctx context.Context, dir string) (Repo, error) {
	top, err := Repo{Dir: dir}.Run(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		return Repo{}, fmt.Errorf("run this inside a git repository: %w", err)
	}
	return Repo{Dir: top}, nil
}

// With returns r with more NAME=value pairs in its environment.
func (r Repo) With(env ...string) Repo {
	return Repo{Dir: r.Dir, Env: slices.Concat(r.Env, env)}
}

// Run returns what git printed, without the last line end.
func (r Repo) Run(ctx context.Context, args ...string) (string, error) {
	out, err := r.Output(ctx, nil, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// Output gives git stdin, and returns exactly what it printed.
func (r Repo) Output(ctx context.Context, stdin []byte, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = r.Dir
	cmd.Env = slices.Concat(Unbound(os.Environ()), []string{"GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0"}, r.Env)
	cmd.Stdin = bytes.NewReader(stdin)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return out, &Error{Command: args[0], Status: exit.ExitCode(), Stderr: strings.TrimSpace(stderr.String())}
	}
	return out, err
}

// Unbound returns env without the variables that tie git to one repository.
// Git sets them for its hooks, and they would outrank the working directory.
func Unbound(env []string) []string {
	bound := []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"}
	return slices.DeleteFunc(slices.Clone(env), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(bound, name)
	})
}

// List returns the entries that ls-files prints with these flags.
func (r Repo) List(ctx context.Context, flags ...string) ([]string, error) {
	out, err := r.Run(ctx, append([]string{"ls-files", "-z"}, flags...)...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// Paths returns those of the files that lie in the work tree, as paths from its top.
func (r Repo) Paths(files ...string) (inside []string) {
	for _, file := range files {
		path, _ := filepath.Abs(file)
		dir, _ := filepath.EvalSymlinks(filepath.Dir(path))
		if path, err := filepath.Rel(r.Dir, filepath.Join(dir, filepath.Base(path))); file != "" && err == nil && filepath.IsLocal(path) {
			inside = append(inside, path)
		}
	}
	return inside
}

// Path returns the absolute path of a file in the git folder, such as "index".
func (r Repo) Path(ctx context.Context, name string) (string, error) {
	return r.Run(ctx, "rev-parse", "--path-format=absolute", "--git-path", name)
}

// File returns a file as a commit or tree holds it, or fs.ErrNotExist.
func (r Repo) File(ctx context.Context, rev, path string) ([]byte, error) {
	entry, err := r.Run(ctx, "ls-tree", "--full-tree", rev, "--", path)
	if err != nil {
		return nil, err
	}
	if entry == "" {
		return nil, fmt.Errorf("%s in %s: %w", path, rev, fs.ErrNotExist)
	}
	return r.Output(ctx, nil, "cat-file", "blob", rev+":"+path)
}

// WorkTree stores the files as they are now, uncommitted and new ones too, and
// returns the tree's hash. It works on a copy of the index.
func (r Repo) WorkTree(ctx context.Context) (string, error) {
	scratch, err := os.MkdirTemp("", "devin-owner-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	return r.WorkTreeAt(ctx, filepath.Join(scratch, "index"))
}

// WorkTreeAt is WorkTree with the copy of the index left at the given path.
func (r Repo) WorkTreeAt(ctx context.Context, index string) (string, error) {
	own, err := r.Path(ctx, "index")
	if err != nil {
		return "", err
	}
	if err := copyIndex(own, index); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	r = r.With("GIT_INDEX_FILE=" + index)
	if _, err := r.Run(ctx, "add", "--all"); err != nil {
		return "", err
	}
	return r.Run(ctx, "write-tree")
}

// copyIndex keeps the index's time, by which git knows which entries to doubt.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to, data, 0o600); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}
