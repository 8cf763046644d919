// Package git runs the git program. Apart from Run, Do and Output, which do as
// they are told, nothing here changes a work tree, an index or a ref.
package git

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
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
	return fmt.Sprintf("git %s: %s", e.Command, cmp.Or(e.Stderr, fmt.Sprint("exit status ", e.Status)))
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
	out, err := cmd.Output()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return out, &Error{Command: args[0], Status: exit.ExitCode(), Stderr: strings.TrimSpace(string(exit.Stderr))}
	}
	return out, err
}

// Unbound returns env without the variables that tie git to one repository, and without the others named.
// Git sets those for its hooks, and they would outrank the working directory.
func Unbound(env []string, others ...string) []string {
	bound := []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"}
	return slices.DeleteFunc(slices.Clone(env), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(bound, name) || slices.Contains(others, name)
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

// Do runs git commands in turn, until one fails. It returns what the last one printed.
func (r Repo) Do(ctx context.Context, commands ...[]string) (out string, err error) {
	for i := 0; i < len(commands) && err == nil; i++ {
		out, err = r.Run(ctx, commands[i]...)
	}
	return out, err
}

// addAll puts the files as they are now into the index, uncommitted and new ones too.
var addAll = []string{"add", "--all"}

// WorkTree stores the files as they are now, and returns the tree's hash.
func (r Repo) WorkTree(ctx context.Context) (string, error) { return r.writeTree(ctx, "", addAll) }

// WorkTreeAt is WorkTree with the copy of the index left at the given path.
func (r Repo) WorkTreeAt(ctx context.Context, index string) (string, error) {
	return r.writeTree(ctx, index, addAll)
}

// Without returns the hash of a tree with the named files taken out.
func (r Repo) Without(ctx context.Context, tree string, names []string) (string, error) {
	if len(names) == 0 {
		return tree, nil
	}
	return r.writeTree(ctx, "", []string{"read-tree", tree}, append([]string{"update-index", "--force-remove", "--"}, names...))
}

// writeTree runs commands on a copy of the index, and stores that as a tree. With no path the copy is temporary.
func (r Repo) writeTree(ctx context.Context, index string, commands ...[]string) (string, error) {
	if index == "" {
		index = filepath.Join(os.TempDir(), "devin-owner-index-"+rand.Text())
		defer os.Remove(index)
	}
	own, err := r.Path(ctx, "index")
	if err != nil {
		return "", err
	}
	if err := copyIndex(own, index); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return r.With("GIT_INDEX_FILE="+index).Do(ctx, append(commands, []string{"write-tree"})...)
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
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// Base is what a change is measured against.
type Base struct {
	Ref    string // as the user gave it, or the default branch
	Tip    string // the commit that Ref names; settings are read here
	Commit string // where HEAD left Ref; the change starts here
}

// Base resolves ref, or the default branch if ref is empty.
func (r Repo) Base(ctx context.Context, ref string) (Base, error) {
	var err error
	if ref == "" {
		if ref, err = r.DefaultBranch(ctx); err != nil {
			return Base{}, err
		}
	}
	tip, err := r.Commit(ctx, ref)
	if err != nil {
		return Base{}, fmt.Errorf("base: %w", err)
	}
	fork, err := r.Run(ctx, "merge-base", tip, "HEAD")
	if saidNo(err) {
		return Base{}, fmt.Errorf("base %q shares no history with HEAD; in a shallow clone, run `git fetch --unshallow`", ref)
	}
	return Base{Ref: ref, Tip: tip, Commit: fork}, err
}

// Commit returns the hash of the commit that ref names.
func (r Repo) Commit(ctx context.Context, ref string) (string, error) {
	hash, err := r.Run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if saidNo(err) {
		return "", fmt.Errorf("%q names no commit in this repository", ref)
	}
	return hash, err
}

// DefaultBranch returns the branch that origin calls its default, or else the
// first of the usual names that exists.
func (r Repo) DefaultBranch(ctx context.Context) (string, error) {
	names := []string{"origin/main", "origin/master", "main", "master", "trunk", "develop"}
	if head, err := r.Run(ctx, "symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD"); err == nil {
		names = append([]string{head}, names...)
	}
	for _, name := range names {
		if _, err := r.Commit(ctx, name); err == nil {
			return name, nil
		}
	}
	return "", errors.New("found no default branch, such as main; name the base with --base")
}

// saidNo reports whether a git query ran well and found nothing.
func saidNo(err error) bool {
	failed, ok := errors.AsType[*Error](err)
	return ok && failed.Status == 1
}
