// Package gate remembers which trees were reviewed, and holds back a pull
// request for any other. It stops an honest agent's slip: a program of the same
// user can write the record itself.
package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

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
	// Inputs are the review's own input files, where they lay uncommitted in the work tree. They are no part of Tree.
	Inputs []string `json:"papers,omitempty"`
}

type recordFile struct {
	Version int      `json:"version"`
	Records []Record `json:"records"` // newest first
}

// Refusal is why the gate is shut.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// recordPath lies in the git folder that all of a repository's worktrees share.
func recordPath(ctx context.Context, repo git.Repo) (string, error) {
	common, err := repo.Run(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
	return filepath.Join(common, "devin-owner", "reviews.json"), err
}

func readRecords(path string) ([]Record, error) {
	var file recordFile
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil && (json.Unmarshal(data, &file) != nil || file.Version != recordVersion) {
		return nil, Refusal(path + " cannot be read; run `devin-owner review` again")
	}
	return file.Records, err
}

// Keep records a review, in place of any earlier one of the same tree.
func Keep(ctx context.Context, repo git.Repo, record Record) error {
	path, err := recordPath(ctx, repo)
	if err != nil {
		return err
	}
	lock := flock.New(filepath.Join(filepath.Dir(path), "reviews.lock"))
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), lock.Lock()); err != nil {
		return err
	}
	defer lock.Close()
	records, _ := readRecords(path) // a damaged file is replaced
	records = append([]Record{record}, slices.DeleteFunc(records, func(r Record) bool { return r.Tree == record.Tree })...)
	data, _ := json.Marshal(recordFile{recordVersion, records[:min(len(records), recordsKept)]}) // plain data
	return files.Replace(path, data, 0o600)
}

// Uncommitted returns those of the files that lie uncommitted in the work tree, as paths from its top.
func Uncommitted(ctx context.Context, repo git.Repo, names ...string) []string {
	return slices.DeleteFunc(repo.Paths(names...), func(path string) bool {
		_, err := repo.File(ctx, "HEAD", path)
		return !errors.Is(err, fs.ErrNotExist)
	})
}

// Passed returns the passing review of a commit, or a Refusal. An empty rev means the
// files as they are now. Inputs are files that do not count.
func Passed(ctx context.Context, repo git.Repo, rev string, inputs []string) (Record, error) {
	tree, unknown := repo.Run(ctx, "rev-parse", "--verify", "--end-of-options", rev+"^{tree}")
	if rev == "" {
		tree, unknown = repo.WorkTree(ctx)
	}
	path, lost := recordPath(ctx, repo)
	records, err := readRecords(path)
	if err := cmp.Or(unknown, lost, err); err != nil {
		return Record{}, err
	}
	stripped := map[string]string{}
	for _, record := range records {
		key := strings.Join(record.Inputs, "\x00")
		if stripped[key] == "" {
			stripped[key], err = repo.Without(ctx, tree, slices.Concat(record.Inputs, inputs))
		}
		switch {
		case err != nil:
			return Record{}, err
		case record.Tree != tree && record.Tree != stripped[key]:
		case record.Verdict.Passed():
			return record, nil
		default:
			return Record{}, Refusal("the review of this tree said FIX FIRST; fix its findings and review again")
		}
	}
	if len(records) > 0 {
		return Record{}, Refusal("these files are not those that were reviewed; run `devin-owner review` again")
	}
	return Record{}, Refusal("this tree has had no review; run `devin-owner review`")
}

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

const maxText = 1 << 20

// ReadText reads a description, an issue or a handover. It may be a pipe.
func ReadText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxText+1))
	text := strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n")
	switch {
	case err != nil:
		return "", err
	case len(data) > maxText:
		return "", fmt.Errorf("%s is larger than %d MiB", path, maxText>>20)
	case !utf8.ValidString(text) || strings.Contains(text, "\x00"):
		return "", fmt.Errorf("%s is not UTF-8 text; save it as such", path)
	}
	return text, nil
}

// ReadAgain is ReadText for a file that someone else named. It reads only a
// regular file: a pipe would have nothing, or never answer.
func ReadAgain(path string) (string, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file", path)
	}
	return ReadText(path)
}

// hookLimit is well inside the host's own, past which it lets the command run.
const hookLimit = 20 * time.Second
