// Package gittest makes throw-away repositories for tests.
package gittest

import (
	"os"
	"path/filepath"
	"testing"

	"token-optimizer/internal/files"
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
	dir := Repo{t: t}.must(filepath.EvalSymlinks(t.TempDir()))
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
func (r Repo) Git(args ...string) string { return r.must(r.Run(r.t.Context(), args...)) }

func (r Repo) must(text string, err error) string {
	if err != nil {
		r.t.Fatal(err)
	}
	return text
}

// Write writes files into the work tree.
func (r Repo) Write(contents Files) {
	for name, content := range contents {
		r.must("", files.Replace(filepath.Join(r.Dir, name), []byte(content), 0o644))
	}
}

// CommitAll commits the work tree.
func (r Repo) CommitAll() {
	r.Git("add", "--all")
	r.Git("-c", "maintenance.auto=false", "commit", "--quiet", "--allow-empty", "--message=Change")
}
