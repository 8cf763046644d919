// Package prove finds out whether a project's tests notice a change. It takes
// the change out, whole and hunk by hunk, breaks its lines in small ways, and
// runs the tests each time. All of that happens in copies: the user's tree,
// index and stash are only read.
package prove

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"token-optimizer/internal/files"
	"token-optimizer/internal/owner/checkout"
	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/prove/change"
	"token-optimizer/internal/owner/settings"
)

const (
	// maxDefaultJobs is low because test runners use several cores themselves.
	maxDefaultJobs = 4
	// minPlanning is the time that reading the change may take, however small the budget.
	minPlanning = 10 * time.Second
	// maxUntracked is the size past which an untracked file is taken for data.
	maxUntracked = 4 << 20
)

// Run proves the change in the work tree that holds opts.Dir.
func Run(ctx context.Context, opts Options) (Report, error) {
	start := time.Now()
	repo, err := git.Open(ctx, opts.Dir)
	if err != nil {
		return Report{}, err
	}
	base, err := repo.Base(ctx, opts.Base)
	if err != nil {
		return Report{}, err
	}
	scratch, err := checkout.NewScratch(repo.Dir)
	if err != nil {
		return Report{}, err
	}
	r := &runner{scratch: scratch, budget: cmp.Or(opts.Budget, DefaultBudget), memory: cmp.Or(opts.Memory, DefaultMemory), progress: opts.Progress}
	r.deadline = start.Add(r.budget)
	if r.progress == nil {
		r.progress = func(Progress) {}
	}
	report, err := r.prove(ctx, repo, base, opts)
	scratch.Close()
	report.Seconds, report.TestSeconds = seconds(time.Since(start)), seconds(r.busy)
	return report, err
}

func seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }

func (r *runner) prove(ctx context.Context, repo git.Repo, base git.Base, opts Options) (Report, error) {
	planning, cancel := context.WithTimeout(ctx, max(time.Until(r.deadline), minPlanning))
	defer cancel()
	c, jobs, err := r.plan(planning, repo, base, opts)
	if planning.Err() != nil {
		err = cmp.Or(ctx.Err(), ErrTooLarge)
	}
	if err != nil {
		return Report{}, err
	}
	r.state.Command = r.command.Line
	r.progress(r.state)
	if opts.Tests.Serial {
		opts.Jobs = cmp.Or(opts.Jobs, 1)
	}
	if err := r.baseline(ctx, cmp.Or(opts.Jobs, min(runtime.NumCPU(), maxDefaultJobs))); err != nil {
		return Report{}, err
	}
	if err := r.runAll(ctx, jobs); err != nil {
		return Report{}, err
	}
	if err := r.recheck(ctx, jobs); err != nil {
		return Report{}, err
	}
	report := Report{Version: ReportVersion, Base: base.Commit, Command: r.command.Line, Change: c, Untried: r.untried}
	for _, f := range c.Files {
		if f.Class == change.Test {
			report.TestFiles = append(report.TestFiles, f.Path)
		}
		if r.unloaded.has(f.Path) {
			r.notes = append(r.notes, "The tests pass even with invalid code in "+f.Path+", so they may never load it. "+
				"If they use a build or an installed package, make the command build it.")
		}
	}
	r.markRewrites(jobs)
	jobs = slices.DeleteFunc(jobs, r.isInUnloadedFile)
	markUndecided(jobs)
	report.Lines = countLines(c, jobs)
	for _, j := range withoutRepeats(jobs) {
		j.Tests = append([]string{}, j.Tests...) // a list in JSON, never null
		report.Trials = append(report.Trials, j.Trial)
	}
	report.Notes = r.notes
	return report.Accept(opts.Accepted), ctx.Err()
}

// plan readies the runner, and returns the change and the trials that opts asks for.
func (r *runner) plan(ctx context.Context, repo git.Repo, base git.Base, opts Options) (*change.Change, []*job, error) {
	c, err := r.prepare(ctx, repo, base, opts)
	if err != nil {
		return nil, nil, err
	}
	jobs, err := allJobs(ctx, repo.Dir, c, opts.Mutants)
	if opts.OnlyGiven {
		jobs = slices.DeleteFunc(jobs, func(j *job) bool { return j.Given == nil })
	}
	for _, j := range jobs {
		if j.Outcome == Skipped && opts.MutantsMustFit {
			return nil, nil, fmt.Errorf("a mutant of %s: %s", j.File, j.Note)
		}
	}
	return c, jobs, err
}

// prepare reads the change and the tree, and settles the command.
func (r *runner) prepare(ctx context.Context, repo git.Repo, base git.Base, opts Options) (*change.Change, error) {
	prefix, err := git.Repo{Dir: opts.Dir}.Run(ctx, "rev-parse", "--show-prefix")
	if err != nil {
		return nil, err
	}
	command := checkout.Shell{Line: opts.Command, Dir: path.Clean(prefix), Env: opts.Env}
	if command.Env == nil {
		command.Env = Environ()
	}
	omit, err := r.omitted(ctx, repo, opts.Leave)
	if err != nil {
		return nil, err
	}
	repo, tree, err := snapshot(ctx, repo, r.scratch.Dir)
	if err != nil {
		return nil, err
	}
	globs := slices.Concat(scriptOf(command.Line, command.Dir), opts.Tests.Paths)
	c, err := change.Read(ctx, repo, base.Commit, tree, globs, filepath.Join(r.scratch.Dir, "diff"), omit...)
	if err != nil {
		return nil, err
	}
	if err := checkChange(c, base); err != nil && !opts.OnlyGiven {
		return nil, err
	}
	if command.Line == "" {
		if command.Line, command.Dir, err = obviousCommand(ctx, repo.Dir, command.Dir, c); err != nil {
			return nil, err
		}
	}
	if r.tree, err = checkout.ReadTree(ctx, repo, tree, opts.Tests.Link); err != nil {
		return nil, err
	}
	for _, name := range c.Submodules {
		r.notes = append(r.notes, fmt.Sprintf("The submodule %s changed, and was not tried.", name))
	}
	for _, f := range c.Files {
		if len(f.Hunks) > 0 && f.ForAnotherSystem() {
			r.notes = append(r.notes, fmt.Sprintf("%s is for another system, and was not tried.", f.Path))
		}
	}
	for _, h := range c.Hunks() {
		if h.Untried() {
			r.untried = append(r.untried, Untried{h.File.Path, h.Line(), h.SkipReason()})
		}
	}
	r.notes = append(r.notes, r.tree.Notes...)
	r.command = r.tree.Prepare(ctx, r.scratch, command)
	return c, nil
}

// omitted returns the changed files that are no part of the change: the caller's
// own, and untracked ones that are binary or too large to be source.
func (r *runner) omitted(ctx context.Context, repo git.Repo, own []string) (names []string, err error) {
	untracked, err := repo.List(ctx, "--others", "--exclude-standard")
	for _, name := range untracked {
		full := filepath.Join(repo.Dir, name)
		if info, err := os.Lstat(full); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if data, err := files.Read(full, maxUntracked); err != nil || slices.Contains(data, 0) {
			names, r.untried = append(names, name), append(r.untried, Untried{name, 1, "untracked, and binary or over 4 MiB"})
		}
	}
	return append(names, repo.Paths(own...)...), err
}

// snapshot stores the work tree with an index and an object store of our own, and returns a repo that uses them.
func snapshot(ctx context.Context, repo git.Repo, scratch string) (git.Repo, string, error) {
	theirs, err := repo.Path(ctx, "objects")
	if err != nil {
		return repo, "", err
	}
	objects, index := filepath.Join(scratch, "objects"), filepath.Join(scratch, "index")
	if err := files.Replace(filepath.Join(objects, "info", "alternates"), []byte(theirs+"\n"), 0o600); err != nil {
		return repo, "", err
	}
	// With these settings git streams a large file, and spends no time on compressing it.
	repo = repo.With("GIT_OBJECT_DIRECTORY="+objects, "GIT_CONFIG_PARAMETERS='core.bigFileThreshold=1m' 'core.compression=0'")
	tree, err := repo.WorkTreeAt(ctx, index)
	return repo.With("GIT_INDEX_FILE=" + index), tree, err
}

// checkChange returns ErrNoChange unless some source does something else than it did.
func checkChange(c *change.Change, base git.Base) error {
	switch {
	case len(c.WithoutSource()) > 0:
		return nil
	case len(c.Files)+len(c.Submodules) == 0:
		return fmt.Errorf("%w: no change since %s; name an earlier commit with --base", ErrNoChange, base.Ref)
	case len(c.WithBaseTests()) > 0:
		aside := ""
		if i := slices.IndexFunc(c.Files, func(f *change.File) bool { return f.Class == change.Support }); i >= 0 {
			aside = " (" + c.Files[i].Path + " counts as docs or tooling)"
		}
		return fmt.Errorf("%w: only tests changed since %s, and no source%s; "+
			"tests.paths in the settings says which is which", ErrNoChange, base.Ref, aside)
	}
	return fmt.Errorf("%w: only docs, comments, layout, manifests or tooling changed since %s, and those get no trial",
		ErrNoChange, base.Ref)
}

// The defaults of Options.Budget and Options.Memory.
const (
	DefaultBudget = 5 * time.Minute
	DefaultMemory = 2 << 30
)

// Options says what to prove. Only Dir is needed.
type Options struct {
	// Dir is a folder of the user's work tree. The test command runs in its counterpart in each copy.
	Dir string
	// Base is a ref; the change starts at its merge base with HEAD. Empty means the default branch.
	Base string
	// Command is a shell line. Empty means the project's obvious one. The settings' is for the caller to pass.
	Command string
	// Tests are the settings, of which Paths, Link and Serial are read.
	Tests settings.Tests
	// Leave names files of the caller's own, such as a report, that are no part of the change if they lie in the tree.
	Leave []string
	// Budget counts from the start of the run. Zero means DefaultBudget.
	Budget time.Duration
	// Memory is the bytes at which a trial is stopped, unless the baseline needs over a third of that. Zero means DefaultMemory.
	Memory uint64
	// Accepted are the lines whose survivors need no test.
	Accepted []Acceptance
	// Jobs is the most trials that run side by side. Zero means one for each core, up to a few.
	Jobs int
	// Mutants are tried ahead of our own. One that fits nowhere is skipped, with a Note that says why.
	Mutants []Mutant
	// MutantsMustFit makes one that fits nowhere an error.
	MutantsMustFit bool
	// OnlyGiven runs the baseline and Mutants, and no other trial, even where no source changed.
	OnlyGiven bool
	// Env is the test command's whole environment. Nil means Environ().
	Env []string
	// Progress, if set, is called as the run moves on, never twice at once.
	Progress func(Progress)
}

// Mutant replaces Old with New in File, a path from the top of the repository.
// Where Old stands more than once, the first on a changed line is taken.
type Mutant struct {
	File string `json:"file"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

// Progress is how far a run has come. Total is zero during the baseline.
type Progress struct {
	Command     string
	Done, Total int
	Survived    int
	Left        time.Duration
}

// Environ returns this process's environment without the tokens of forges and agents.
func Environ() []string {
	return git.Unbound(os.Environ(), "GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GITEA_TOKEN",
		"DEVIN_API_KEY", "DEVIN_API_TOKEN", "DEVIN_TOKEN", "ACTIONS_RUNTIME_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN")
}
