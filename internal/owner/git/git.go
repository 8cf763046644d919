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
	if exit, ok := errors.AsType[*exec.ExitError](err); ok { // the arguments may hold a token, and are left out
		err = fmt.Errorf("git %s: %s (%w)", args[0], bytes.TrimSpace(exit.Stderr), exit)
	}
	return out, cmp.Or(ctx.Err(), err)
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
	if entry, err := r.Run(ctx, "ls-tree", "--full-tree", rev, "--", path); entry == "" {
		return nil, cmp.Or(err, fmt.Errorf("%s in %s: %w", path, rev, fs.ErrNotExist))
	}
	return r.Output(ctx, nil, "cat-file", "blob", rev+":"+path)
}

// Do runs git commands in turn, until one fails.
func (r Repo) Do(ctx context.Context, commands ...[]string) (err error) {
	for i := 0; i < len(commands) && err == nil; i++ {
		_, err = r.Run(ctx, commands[i]...)
	}
	return err
}

// WorkTree stores the files as they are now, uncommitted and new ones too, and returns the tree's hash.
func (r Repo) WorkTree(ctx context.Context) (string, error) { return r.WorkTreeAt(ctx, "") }

// WorkTreeAt is WorkTree with the copy of the index left at the given path.
func (r Repo) WorkTreeAt(ctx context.Context, index string) (string, error) {
	return r.writeTree(ctx, index, []string{"add", "--all"})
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
	if info, absent := os.Stat(own); absent == nil { // the copy keeps the time, by which git knows which entries to doubt
		data, unread := os.ReadFile(own)
		err = errors.Join(unread, os.WriteFile(index, data, 0o600), os.Chtimes(index, info.ModTime(), info.ModTime()))
	}
	r = r.With("GIT_INDEX_FILE=" + index)
	if err := cmp.Or(err, r.Do(ctx, commands...)); err != nil {
		return "", err
	}
	return r.Run(ctx, "write-tree")
}

// Base is what a change is measured against.
type Base struct {
	Ref    string // as the user gave it, or the default branch
	Tip    string // the commit that Ref names; settings are read here
	Commit string // where HEAD left Ref; the change starts here
}

// Base resolves ref, or the default branch if ref is empty.
func (r Repo) Base(ctx context.Context, ref string) (b Base, err error) {
	if b.Ref = ref; ref == "" {
		if b.Ref, err = r.DefaultBranch(ctx); err != nil {
			return b, err
		}
	}
	if b.Tip, err = r.Commit(ctx, b.Ref); err != nil {
		return b, fmt.Errorf("base: %w", err)
	}
	if b.Commit, err = r.Run(ctx, "merge-base", b.Tip, "HEAD"); SaidNo(err) {
		err = fmt.Errorf("base %q shares no history with HEAD; in a shallow clone, run `git fetch --unshallow`", b.Ref)
	}
	return b, err
}

// Commit returns the hash of the commit that ref names.
func (r Repo) Commit(ctx context.Context, ref string) (string, error) {
	hash, err := r.Run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if SaidNo(err) {
		return "", fmt.Errorf("%q names no commit in this repository", ref)
	}
	return hash, err
}

// DefaultBranch returns the branch that origin calls its default, or else the
// first of the usual names that exists.
func (r Repo) DefaultBranch(ctx context.Context) (string, error) {
	head, _ := r.Run(ctx, "symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD") // origin may not say
	for _, name := range strings.Fields(head + " origin/main origin/master main master trunk develop") {
		if _, err := r.Commit(ctx, name); err == nil {
			return name, nil
		}
	}
	return "", errors.New("found no default branch, such as main; name the base with --base")
}

// SaidNo reports whether a git query ran well, and its answer was no.
func SaidNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}
