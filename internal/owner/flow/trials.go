package flow

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"token-optimizer/internal/files"
	"token-optimizer/internal/owner/checkout"
	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/prove"
	"token-optimizer/internal/owner/review"
	"token-optimizer/internal/owner/sanitize"
	"token-optimizer/internal/owner/settings"
)

// A branch's code is run by way of two files, so that in CI it can run in a job that holds no secrets.
const (
	trialsVersion  = 1
	requestSuffix  = ".request.json"
	resultSuffix   = ".result.json"
	maxResultBytes = 32 << 20
	outputTail     = 1000
)

var errDeferred = errors.New("waits for `devin-owner trials`")

type request struct {
	Version   int            `json:"version"`
	Base      git.Base       `json:"base"`
	Head      string         `json:"head"`
	Tier      review.Tier    `json:"tier"`
	Breakages []prove.Mutant `json:"breakages,omitempty"`
}

type result struct {
	Version  int             `json:"version"`
	Evidence review.Evidence `json:"evidence"`
	Error    string          `json:"error,omitempty"`
}

// trialsPrefix starts the name of each of the issue's files.
func (v *visit) trialsPrefix() string {
	return filepath.Join(cmp.Or(v.Trials, filepath.Join(v.Mirror.Home, "trials")), fmt.Sprintf("issue-%d-", v.issue.Number))
}

func (v *visit) forgetEvidence() {
	dir, prefix := filepath.Split(v.trialsPrefix())
	names, _ := fs.Glob(os.DirFS(dir), prefix+"*") // no folder, no files
	for _, name := range names {
		os.Remove(filepath.Join(dir, name))
	}
}

// evidence returns what the change's code did, from an earlier run if there was one.
func (v *visit) evidence(ctx context.Context, c review.Change, breakages []prove.Mutant) (review.Evidence, error) {
	req := request{trialsVersion, c.Base, c.Head, c.Tier, breakages}
	s := v.Settings
	path := v.trialsPrefix() + digest(c.Base.Commit, c.Head, fmt.Sprint(c.Tier, breakages, s.Tests, s.Review, s.Guards))
	r, err := readJSON[result](path + resultSuffix)
	switch {
	case err == nil && r.Version == trialsVersion:
	case v.Trials != "":
		return review.Evidence{}, cmp.Or(writeJSON(path+requestSuffix, req), errDeferred)
	default:
		// The same folder each time: build caches go by path, and what a kill leaves is cleared.
		evidence, err := req.run(ctx, v.Mirror.Repo, filepath.Join(v.Mirror.Home, "checkouts", fmt.Sprint(v.issue.Number)), v.env)
		if err = cmp.Or(ctx.Err(), err); err == nil {
			err = writeJSON(path+resultSuffix, result{Version: trialsVersion, Evidence: evidence})
		}
		if err == nil {
			r, err = readJSON[result](path + resultSuffix) // without the tokens
		}
		return r.Evidence, err
	}
	if r.Error != "" {
		return review.Evidence{}, errors.New(r.Error)
	}
	return r.Evidence, nil
}

// RunTrials answers the requests that `step --trials` left in dir, and returns how many there were.
func RunTrials(ctx context.Context, repo git.Repo, dir string) (int, error) {
	scratch, err := os.MkdirTemp("", "devin-owner-trials-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(scratch)
	names, _ := fs.Glob(os.DirFS(dir), "*"+requestSuffix) // no folder, no requests
	for count, name := range names {
		path := filepath.Join(dir, name)
		req, err := readJSON[request](path)
		if err != nil || req.Version != trialsVersion {
			return count, errors.Join(fmt.Errorf("%s is not a request that this devin-owner reads", name), err)
		}
		r := result{Version: trialsVersion}
		if r.Evidence, err = req.run(ctx, repo, filepath.Join(scratch, "branch"), sanitize.Environ()); err != nil {
			r.Error = err.Error()
		}
		if ctx.Err() != nil {
			return count, ctx.Err()
		}
		if err := writeJSON(strings.TrimSuffix(path, requestSuffix)+resultSuffix, r); err != nil {
			return count, err
		}
		os.Remove(path)
	}
	return len(names), nil
}

func (req request) run(ctx context.Context, from git.Repo, dir string, env []string) (review.Evidence, error) {
	s, err := settings.Load(ctx, from, req.Base)
	if err != nil {
		return review.Evidence{}, err
	}
	if err := os.RemoveAll(dir); err != nil {
		return review.Evidence{}, err
	}
	defer os.RemoveAll(dir)
	if err := checkout.Branch(ctx, from, dir, req.Base.Ref, req.Base.Commit, "devin/change", req.Head); err != nil {
		return review.Evidence{}, err
	}
	if s.Review.Setup != "" {
		if err := RunLine(ctx, checkout.Shell{Line: s.Review.Setup, Dir: dir, Env: env}); err != nil {
			return review.Evidence{Red: err.Error()}, ctx.Err()
		}
	}
	c := review.Change{Repo: git.Repo{Dir: dir}, Base: req.Base, Head: req.Head, Tree: req.Head, Settings: s, Tier: req.Tier}
	return review.Runner{Dir: dir, Env: env}.Gather(ctx, c, req.Breakages)
}

// RunLine runs a line of the settings. If that fails, the error quotes the end of its output.
func RunLine(ctx context.Context, line checkout.Shell) error {
	output, status, err := line.Run(ctx)
	if output = sanitize.Redact(output); err == nil && status != 0 {
		err = fmt.Errorf("`%s` exits with status %d: %s", line.Line, status, output[max(0, len(output)-outputTail):])
	}
	return err
}

func readJSON[T any](path string) (value T, err error) {
	data, err := files.Read(path, maxResultBytes)
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	return value, err
}

func writeJSON[T any](path string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return files.Replace(path, []byte(sanitize.Redact(string(data))), 0o600)
}
