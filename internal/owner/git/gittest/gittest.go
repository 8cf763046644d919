// Package gittest makes throw-away repositories for tests.
package gittest

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"token-optimizer/internal/owner/git"
)

// Files maps a path to its content.
type Files map[string]string

// Repo is a repository whose methods fail the test on any error.
type Repo struct {
	git.Repo
	t testing.TB
}

// New returns a repository with files as the one commit on main.
func New(t testing.TB, files Files) Repo {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	r := Repo{t: t, Repo: git.Repo{Dir: dir}.With(
		"GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")}
	r.Git("init", "--quiet", "--template=", "--initial-branch=main")
	r.Write(files)
	r.CommitAll()
	return r
}

// Git runs git and returns what it printed.
func (r Repo) Git(args ...string) string {
	r.t.Helper()
	out, err := r.Run(r.t.Context(), args...)
	if err != nil {
		r.t.Fatal(err)
	}
	return out
}

// Write writes files into the work tree.
func (r Repo) Write(files Files) {
	r.t.Helper()
	for name, content := range files {
		path := filepath.Join(r.Dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			r.t.Fatal(err)
		}
	}
}

// CommitAll commits the work tree.
func (r Repo) CommitAll() {
	r.t.Helper()
	r.Git("add", "--all")
	r.Git("-c", "maintenance.auto=false", "commit", "--quiet", "--allow-empty", "--message=Change")
}
