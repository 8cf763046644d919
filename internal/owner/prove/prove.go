// Package prove finds out whether a project's tests notice a change. It takes
// the change out, whole and hunk by hunk, breaks its lines in small ways, and
// runs the tests each time. All of that happens in copies: the user's tree,
// index and stash are only read.
package prove

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"token-optimizer/internal/files"
	"token-optimizer/internal/owner/checkout"
	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/prove/change"
	"token-optimizer/internal/owner/prove/source"
	"token-optimizer/internal/owner/settings"
)

// The defaults of Options.Budget and Options.Memory, and the limits that are fixed.
const (
	DefaultBudget = 5 * time.Minute
	DefaultMemory = 2 << 30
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
	opts.Budget, opts.Memory = cmp.Or(opts.Budget, DefaultBudget), cmp.Or(opts.Memory, DefaultMemory)
	r := &runner{Options: opts, deadline: start.Add(opts.Budget), terminal: io.Discard, report: Report{Version: ReportVersion}}
	if r.scratch, err = checkout.NewScratch(repo.Dir); err != nil {
		return Report{}, err
	}
	if file, ok := opts.Progress.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		r.terminal = file
	}
	err = r.prove(ctx, repo)
	fmt.Fprint(r.terminal, clearLine)
	r.scratch.Close()
	r.report.Seconds, r.report.TestSeconds = seconds(time.Since(start)), seconds(r.busy)
	return r.report.Accept(opts.Accepted), cmp.Or(ctx.Err(), err)
}

func seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }

func (r *runner) prove(ctx context.Context, repo git.Repo) error {
	planning, cancel := context.WithTimeoutCause(ctx, max(time.Until(r.deadline), minPlanning), ErrTooLarge)
	defer cancel()
	jobs, err := r.plan(planning, repo)
	if err := cmp.Or(context.Cause(planning), err); err != nil {
		return err
	}
	if r.Progress != nil && !r.OnlyGiven {
		fmt.Fprintln(r.Progress, "Testing with:", printable(r.command.Line))
	}
	fmt.Fprint(r.terminal, "baseline")
	if r.Tests.Serial {
		r.Jobs = cmp.Or(r.Jobs, 1)
	}
	if err := r.baseline(ctx, cmp.Or(r.Jobs, min(runtime.NumCPU(), maxDefaultJobs))); err != nil {
		return err
	}
	if err := r.runAll(ctx, jobs); err != nil {
		return err
	}
	err = r.recheck(ctx, jobs)
	r.noteUntried()
	r.markRewrites(jobs)
	jobs = slices.DeleteFunc(jobs, r.isInUnloadedFile)
	markUndecided(jobs)
	r.report.Lines = countLines(r.report.Change, jobs)
	for _, j := range withoutRepeats(jobs) {
		j.Tests = append([]string{}, j.Tests...) // a list in JSON, never null
		r.report.Trials = append(r.report.Trials, j.Trial)
	}
	return err
}

func (r *runner) note(text ...string) { r.report.Notes = append(r.report.Notes, text...) }

// noteUntried reports the parts of the change that no trial speaks for.
func (r *runner) noteUntried() {
	c := r.report.Change
	for _, name := range c.Submodules {
		r.note("The submodule " + name + " changed, and was not tried.")
	}
	for _, f := range c.Files {
		switch {
		case f.Class == change.Test:
			r.report.TestFiles = append(r.report.TestFiles, f.Path)
		case len(f.Hunks) > 0 && f.ForAnotherSystem():
			r.note(f.Path + " is for another system, and was not tried.")
		case r.unloaded.has(f.Path):
			r.note("The tests pass even with invalid code in " + f.Path + ", so they may never load it. " +
				"If they use a build or an installed package, make the command build it.")
		}
	}
	for _, h := range c.Hunks() {
		if h.Untried() {
			r.report.Untried = append(r.report.Untried, Untried{h.File.Path, h.Line(), h.SkipReason()})
		}
	}
}

// plan reads the change and the tree, settles the command, and returns the trials that the options ask for.
func (r *runner) plan(ctx context.Context, repo git.Repo) ([]*job, error) {
	base, baseErr := repo.Base(ctx, r.Base)
	prefix, prefixErr := git.Repo{Dir: r.Dir}.Run(ctx, "rev-parse", "--show-prefix")
	omit, omitErr := r.omitted(ctx, repo)
	repo, tree, err := snapshot(ctx, repo, r.scratch.Dir)
	if err := cmp.Or(baseErr, prefixErr, omitErr, err); err != nil {
		return nil, err
	}
	command := checkout.Shell{Line: r.Command, Dir: path.Clean(prefix), Env: append(settings.Environ(), r.Env...)}
	if command.Line == "" && r.Tests.Command != "" {
		command.Line, command.Dir = r.Tests.Command, "."
	}
	globs := slices.Concat(scriptOf(command.Line, command.Dir), r.Tests.Paths)
	c, err := change.Read(ctx, repo, base.Commit, tree, globs, filepath.Join(r.scratch.Dir, "diff"), omit...)
	if err == nil && !r.OnlyGiven {
		err = checkChange(c, base)
	}
	if err == nil && command.Line == "" {
		command.Line, command.Dir, err = obviousCommand(ctx, repo.Dir, command.Dir, c)
	}
	if err == nil {
		r.tree, err = checkout.ReadTree(ctx, repo, tree, r.Tests.Link)
	}
	if err != nil {
		return nil, err
	}
	r.note(r.tree.Notes...)
	r.command = r.tree.Prepare(ctx, r.scratch, command)
	r.report.Base, r.report.Command, r.report.Change = base.Commit, command.Line, c
	jobs, err := allJobs(ctx, repo.Dir, c, r.Mutants)
	for _, j := range jobs {
		if j.Outcome == Skipped && r.MutantsMustFit {
			return nil, fmt.Errorf("a mutant of %s: %s", j.File, j.Note)
		}
	}
	return slices.DeleteFunc(jobs, func(j *job) bool { return r.OnlyGiven && j.Given == nil }), err
}

// omitted returns the changed files that are no part of the change: the caller's
// own, and untracked ones that are binary or too large to be source.
func (r *runner) omitted(ctx context.Context, repo git.Repo) (names []string, err error) {
	untracked, err := repo.List(ctx, "--others", "--exclude-standard")
	for _, name := range untracked {
		full := filepath.Join(repo.Dir, name)
		if info, err := os.Lstat(full); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if data, err := files.Read(full, maxUntracked); err != nil || slices.Contains(data, 0) {
			names, r.report.Untried = append(names, name), append(r.report.Untried, Untried{name, 1, "untracked, and binary or over 4 MiB"})
		}
	}
	return append(names, repo.Paths(r.Leave...)...), err
}

// snapshot stores the work tree with an index and an object store of our own, and returns a repo that uses them.
func snapshot(ctx context.Context, repo git.Repo, scratch string) (git.Repo, string, error) {
	theirs, err := repo.Path(ctx, "objects")
	objects, index := filepath.Join(scratch, "objects"), filepath.Join(scratch, "index")
	if err := cmp.Or(err, files.Replace(filepath.Join(objects, "info", "alternates"), []byte(theirs+"\n"), 0o600)); err != nil {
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

// Options says what to prove. Only Dir is needed.
type Options struct {
	// Dir is a folder of the user's work tree. The test command runs in its counterpart in each copy.
	Dir string
	// Base is a ref; the change starts at its merge base with HEAD. Empty means the default branch.
	Base string
	// Command is a shell line. Empty means that of Tests, which runs at the top, or else the project's obvious one.
	Command string
	Tests   settings.Tests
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
	// Env holds NAME=value pairs that are added to the test command's environment.
	Env []string
	// Progress, if set, is told the test command. A terminal also gets a line that follows the run.
	Progress io.Writer
}

// Mutant replaces Old with New in File, a path from the top of the repository.
// Where Old stands more than once, the first on a changed line is taken.
type Mutant struct {
	File string `json:"file"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

// job is a trial that is yet to run. One whose Outcome is set needs no run.
type job struct {
	Trial
	// edits is called when the job's turn comes, since a large change has more jobs than time.
	edits    func() checkout.Edits
	hunks    []*change.Hunk     // those taken out
	within   *change.Hunk       // the hunk that one of our mutants breaks
	function int                // the line on which a mutant's function starts, or 0
	edit     func() change.Edit // set where the job brings old code back
}

func (t Trial) isOwnMutant() bool { return t.Kind == KindMutant && t.Given == nil }

// allJobs returns the trials, the most telling first.
func allJobs(ctx context.Context, root string, c *change.Change, given []Mutant) ([]*job, error) {
	jobs := []*job{{Trial: Trial{Kind: KindWhole}, edits: c.WithoutSource, hunks: c.Hunks()}}
	for _, group := range c.Groups(ctx) {
		jobs = append(jobs, hunkJob(group))
	}
	for _, m := range given {
		jobs = append(jobs, givenJob(root, c, m))
	}
	baseTests := &job{Trial: Trial{Kind: KindBaseTests}, edits: c.WithBaseTests}
	if len(c.WithBaseTests()) == 0 {
		baseTests.Outcome, baseTests.Note = Survived, "no test was changed, so this is the baseline"
	}
	return slices.Concat(jobs, []*job{baseTests}, mutantJobs(ctx, c)), ctx.Err()
}

// hunkJob tries the first of hunks. The others go with it.
func hunkJob(hunks []*change.Hunk) *job {
	h := hunks[0]
	j := &job{Trial: Trial{Kind: KindHunk, File: h.File.Path, Line: h.Line(), Diff: h.Diff()}, hunks: hunks}
	j.edits = func() checkout.Edits { return change.Without(hunks) }
	j.edit = sync.OnceValue(func() change.Edit { return change.EditOf(hunks) })
	var places []string
	for _, other := range hunks[1:] {
		places = append(places, fmt.Sprintf("%s:%d", other.File.Path, other.Line()))
	}
	if len(places) > 0 {
		j.Note = "together with " + list(places, shownPlaces)
	}
	return j
}

// mutantJobs gives every changed line its first mutant before any gets its second.
func mutantJobs(ctx context.Context, c *change.Change) []*job {
	var rounds [][]*job
	for _, h := range c.Hunks() {
		counted := countedLines(h)
		for _, l := range h.NewLogic() {
			if ctx.Err() != nil {
				return nil
			}
			mutants := h.File.Code.Mutants(l)
			if was := h.Replaced(l); was != nil {
				mutants = slices.Insert(mutants, 0, source.TakenBack(l, was))
			}
			if len(mutants) == 0 && len(counted) > 1 && hasWords(l) { // a hunk of one line is that line's trial
				mutants = h.File.Code.Fallback(l)
			}
			for round, m := range mutants {
				if round == len(rounds) {
					rounds = append(rounds, nil)
				}
				rounds[round] = append(rounds[round], mutantJob(h, l, m))
			}
		}
	}
	for _, round := range rounds {
		spread(round)
	}
	return slices.Concat(rounds...)
}

// spread lets the files take turns, and in each its functions, so that a short budget reaches all of them.
func spread(jobs []*job) {
	for _, owner := range []func(*job) line{
		func(j *job) line { return line{j.File, j.function} },
		func(j *job) line { return line{file: j.File} },
	} {
		turn, taken := map[*job]int{}, map[line]int{}
		for _, j := range jobs {
			taken[owner(j)]++
			turn[j] = taken[owner(j)]
		}
		slices.SortStableFunc(jobs, func(a, b *job) int { return turn[a] - turn[b] })
	}
}

func mutantJob(h *change.Hunk, l *source.Line, m source.Mutant) *job {
	f := h.File
	j := &job{Trial: Trial{Kind: KindMutant, File: f.Path, Line: l.Number, Note: m.Note, Diff: change.Diff(l.Text, m.Shown)}, within: h}
	j.edits = func() checkout.Edits { return replaced(f.Path, f.New, l.Offset, l.Offset+len(l.Text), m.Text) }
	j.function = cmp.Or(f.Code.Enclosing(l), &source.Line{}).Number
	if m.Note == source.NoteTakenBack {
		j.edit = sync.OnceValue(func() change.Edit { return h.Edit([]*source.Line{h.Replaced(l)}, []*source.Line{l}) })
	}
	return j
}

func replaced(name string, blob checkout.Blob, start, end int, text string) checkout.Edits {
	blob.Data = blob.Data[:start] + text + blob.Data[end:]
	return checkout.Edits{name: blob}
}

func givenJob(root string, c *change.Change, m Mutant) *job {
	j := &job{Trial: Trial{Kind: KindMutant, File: path.Clean(m.File), Given: &m}}
	var blob checkout.Blob
	file, err := os.OpenInRoot(root, j.File)
	if err == nil {
		defer file.Close()
		var data []byte
		data, err = io.ReadAll(file)
		info, _ := file.Stat() // it is open
		blob = checkout.Blob{Mode: info.Mode().Perm(), Data: string(data)}
	}
	old, text := m.Old, m.New
	if !strings.Contains(blob.Data, old) {
		old, text = strings.ReplaceAll(old, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r\n")
	}
	switch {
	case err != nil:
		j.Note = "its file cannot be read: " + err.Error()
	case old == text:
		j.Note = "old and new are the same"
	case old == "" || !strings.Contains(blob.Data, old):
		j.Note = fmt.Sprintf("%q is not in the file", m.Old)
	default:
		start := locate(c, j.File, blob.Data, old)
		end := start + len(old)
		lead := blob.Data[strings.LastIndexByte(blob.Data[:start], '\n')+1 : start]
		rest, _, _ := strings.Cut(blob.Data[end:], "\n")
		j.Line = 1 + strings.Count(blob.Data[:start], "\n")
		j.Diff = change.Diff(lead+old+rest, lead+text+rest)
		j.edits = func() checkout.Edits { return replaced(j.File, blob, start, end, text) }
		return j
	}
	j.Outcome = Skipped
	return j
}

// locate returns where old stands in a file: by choice in changed code, then in any code, and else anywhere.
func locate(c *change.Change, name, data, old string) int {
	changed := map[int]bool{}
	for _, h := range c.Hunks() {
		for _, l := range h.New {
			changed[l.Number] = changed[l.Number] || h.File.Path == name
		}
	}
	first, _, _ := strings.Cut(strings.TrimSpace(old), "\n")
	inCode := 0 // an offset plus one
	for _, l := range source.Read(name, data).Lines {
		at := strings.Index(data[l.Offset:min(len(data), l.Offset+len(l.Text)+len(old)-1)], old)
		if at >= 0 && !l.Test && strings.Contains(l.Bare, strings.TrimSpace(first)) {
			if changed[l.Number] {
				return l.Offset + at
			}
			inCode = cmp.Or(inCode, l.Offset+at+1)
		}
	}
	return cmp.Or(inCode, strings.Index(data, old)+1) - 1
}
