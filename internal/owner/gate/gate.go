// Package gate remembers which trees were reviewed, and holds back a pull
// request for any other. It stops an honest agent's slip: a program of the same
// user can write the record itself.
package gate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"token-optimizer/internal/files"
	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/review"
)

const (
	recordVersion = 1
	recordsKept   = 50
)

// Record is what the gate keeps of one review.
type Record struct {
	Tree    string         `json:"tree"`
	Base    string         `json:"base"` // the commit at which the reviewed change starts
	Verdict review.Verdict `json:"verdict"`
	// Body is the description that was reviewed, and BodyFile where it was read.
	Body     string   `json:"body"`
	BodyFile string   `json:"body_file"`
	False    []string `json:"false_claims,omitempty"`
	Bypasses []string `json:"bypasses,omitempty"`
	// Papers are the review's own input files, where they lay uncommitted in the work tree. They are no part of Tree.
	Papers []string `json:"papers,omitempty"`
}

type recordFile struct {
	Version int      `json:"version"`
	Records []Record `json:"records"` // newest first
}

// Refusal is why the gate is shut.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// folder returns our folder inside the git folder that all of a repository's worktrees share.
func folder(ctx context.Context, repo git.Repo) (string, error) {
	common, err := repo.Run(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
	return filepath.Join(common, "devin-owner"), err
}

func open(ctx context.Context, repo git.Repo) (b recordFile, path string, err error) {
	home, err := folder(ctx, repo)
	if err != nil {
		return recordFile{}, "", err
	}
	path = filepath.Join(home, "reviews.json")
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return recordFile{}, path, nil
	}
	if err == nil && (json.Unmarshal(data, &b) != nil || b.Version != recordVersion) {
		return recordFile{}, path, Refusal(path + " cannot be read; run `devin-owner review` again")
	}
	return b, path, err
}

// Keep records a review, in place of any earlier one of the same tree.
func Keep(ctx context.Context, repo git.Repo, record Record) error {
	home, err := folder(ctx, repo)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(home, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(home, "reviews.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	b, path, err := open(ctx, repo)
	if _, damaged := errors.AsType[Refusal](err); err != nil && !damaged {
		return err
	}
	records := append([]Record{record}, slices.DeleteFunc(b.Records, func(r Record) bool { return r.Tree == record.Tree })...)
	data, err := json.Marshal(recordFile{recordVersion, records[:min(len(records), recordsKept)]})
	if err != nil {
		return err
	}
	return files.Replace(path, data, 0o600)
}

// Papers returns those of the files that lie uncommitted in the work tree, as paths from its top.
func Papers(ctx context.Context, repo git.Repo, names ...string) []string {
	return slices.DeleteFunc(repo.Paths(names...), func(path string) bool {
		_, err := repo.File(ctx, "HEAD", path)
		return !errors.Is(err, fs.ErrNotExist)
	})
}

// Without returns the hash of a tree with the papers taken out.
func Without(ctx context.Context, repo git.Repo, tree string, papers []string) (string, error) {
	if len(papers) == 0 {
		return tree, nil
	}
	scratch, err := os.MkdirTemp("", "devin-owner-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	repo = repo.With("GIT_INDEX_FILE=" + filepath.Join(scratch, "index"))
	if _, err := repo.Run(ctx, "read-tree", tree); err != nil {
		return "", err
	}
	if _, err := repo.Run(ctx, append([]string{"update-index", "--force-remove", "--"}, papers...)...); err != nil {
		return "", err
	}
	return repo.Run(ctx, "write-tree")
}

// WorkTreePassed returns the passing review of the files as they are now, or a
// Refusal. Papers are files that do not count.
func WorkTreePassed(ctx context.Context, repo git.Repo, papers []string) (Record, error) {
	tree, err := repo.WorkTree(ctx)
	if err != nil {
		return Record{}, err
	}
	return passed(ctx, repo, tree, papers)
}

func passed(ctx context.Context, repo git.Repo, tree string, papers []string) (Record, error) {
	b, _, err := open(ctx, repo)
	if err != nil {
		return Record{}, err
	}
	stripped := map[string]string{}
	for _, record := range b.Records {
		key := strings.Join(record.Papers, "\x00")
		if stripped[key] == "" {
			if stripped[key], err = Without(ctx, repo, tree, slices.Concat(record.Papers, papers)); err != nil {
				return Record{}, err
			}
		}
		if record.Tree != tree && record.Tree != stripped[key] {
			continue
		}
		if !record.Verdict.Passed() {
			return Record{}, Refusal("the review of this tree said FIX FIRST; mend its findings and review again")
		}
		return record, nil
	}
	if len(b.Records) > 0 {
		return Record{}, Refusal("these files are not those that were reviewed; run `devin-owner review` again")
	}
	return Record{}, Refusal("this tree has had no review; run `devin-owner review`")
}

// Demands reports whether the review asks anything of the description.
func (r Record) Demands() bool { return len(r.False)+len(r.Bypasses) > 0 }

// Allows returns a Refusal if the description makes a false claim, or hides a bypass.
func (r Record) Allows(body string) error {
	unchanged := slices.Equal(strings.Fields(body), strings.Fields(r.Body))
	for _, claim := range r.False {
		// A reviewer may misquote, and then only an edit can be asked for.
		if unchanged || review.Holds(body, claim) {
			return Refusal(fmt.Sprintf("the description still holds a claim that the review marked FALSE: %q", claim))
		}
	}
	for _, reason := range r.Bypasses {
		if !review.Holds(body, reason) {
			return Refusal(fmt.Sprintf("the description must give the reason for bypassing a guard: %q", reason))
		}
	}
	return nil
}
