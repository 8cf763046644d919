package prove

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"token-optimizer/internal/owner/checkout"
	"token-optimizer/internal/owner/prove/change"
)

// runner runs one command in the copies of one tree.
type runner struct {
	Options
	tree     *checkout.Tree
	scratch  *checkout.Scratch
	command  checkout.Shell
	deadline time.Time
	terminal io.Writer // takes the line of progress
	report   Report

	// The baseline sets these.
	copies  []*checkout.Copy
	green   testRun
	slowest time.Duration

	// The trials find these out.
	failedTwice      set         // tests, in both runs of one trial
	flaked           atomic.Bool // a test failed in only one of them
	loaded, unloaded set         // files
	results          sync.Map    // of func() (testRun, error), by edits, since two trials often make the same tree

	mu       sync.Mutex
	running  int // test commands, since busyFrom
	busyFrom time.Time
	busy     time.Duration
}

// set holds what trials that run side by side have found out.
type set struct{ sync.Map }

func (s *set) add(item string) { s.Store(item, true) }

func (s *set) has(item string) bool {
	_, ok := s.Load(item)
	return ok
}

// runAll gives each job its outcome. Those for which the budget does not last are skipped.
func (r *runner) runAll(ctx context.Context, jobs []*job) error {
	timed, cancel := context.WithDeadline(ctx, r.deadline)
	defer cancel()
	queue := make(chan *job, len(jobs))
	for _, j := range jobs {
		if j.Outcome == "" {
			j.Outcome = Skipped
			queue <- j
		}
	}
	close(queue)
	start, total := time.Now(), int64(len(queue))
	var done, gaps atomic.Int64

	workers, working := errgroup.WithContext(timed)
	for _, c := range r.copies {
		workers.Go(func() error {
			for j := range queue {
				if err := r.runJob(working, c, j); err != nil {
					return err
				}
				if j.isGap() {
					gaps.Add(1)
				}
				n := done.Add(1)
				left := min(time.Until(r.deadline), time.Since(start)*time.Duration(total-n)/time.Duration(n))
				fmt.Fprintf(r.terminal, "%s%d of %d trials, %d survived, about %s left", clearLine, n, total, gaps.Load(), rounded(left))
			}
			return nil
		})
	}
	if err := workers.Wait(); timed.Err() == nil {
		return err
	}
	return ctx.Err()
}

func (r *runner) runJob(ctx context.Context, c *checkout.Copy, j *job) error {
	if r.isInUnloadedFile(j) {
		return nil
	}
	start := time.Now()
	got, err := r.try(ctx, c, j.edits(), j.isOwnMutant())
	if err != nil {
		return err
	}
	if j.Kind == KindHunk && got.outcome == NoBuild {
		for _, group := range j.hunks[0].Wider() {
			wider := hunkJob(group)
			if got, err = r.try(ctx, c, wider.edits(), false); err != nil {
				return err
			}
			if got.outcome != NoBuild {
				wider.Outcome = j.Outcome
				*j = *wider
				break
			}
		}
	}
	lostTests := got.passed < r.green.passed && slices.ContainsFunc(j.hunks, (*change.Hunk).TakesTests)
	switch {
	case got.outcome == Survived && lostTests:
		got.outcome, got.note = NoBuild, "its tests went with it"
	case j.Kind == KindBaseTests && (got.empty || slices.ContainsFunc(r.report.Change.Files, r.isNewScript)):
		got.outcome, got.note = Survived, NoteNoBaseTests
	}
	j.Outcome, j.Tests = got.outcome, got.tests
	j.Note = strings.Trim(j.Note+"; "+got.note, "; ")
	j.Seconds = seconds(time.Since(start))
	return r.checkLoaded(ctx, c, j)
}

// isNewScript reports whether f is the script that the command runs, and the base lacks it.
func (r *runner) isNewScript(f *change.File) bool {
	return !f.Old.Exists() && slices.Contains(scriptOf(r.command.Line, r.command.Dir), "/"+f.Path)
}

// checkLoaded tells weak tests from tests that never see a surviving hunk's file, by filling it with invalid code.
// No run is needed once a test has failed for an edit to that file alone.
func (r *runner) checkLoaded(ctx context.Context, c *checkout.Copy, j *job) error {
	inOther := func(h *change.Hunk) bool { return h.File.Path != j.File }
	if j.Outcome == Caught && !slices.ContainsFunc(j.hunks, inOther) {
		r.loaded.add(j.File)
	}
	if j.Kind != KindHunk || j.Outcome != Survived || r.loaded.has(j.File) {
		return nil
	}
	blob := j.hunks[0].File.New
	if !blob.Exists() || !blob.Mode.IsRegular() {
		return nil
	}
	got, err := r.try(ctx, c, checkout.Edits{j.File: {Mode: blob.Mode, Data: "))) not code\n"}}, true)
	if got.outcome == Survived {
		r.unloaded.add(j.File)
	}
	return err
}

// isInUnloadedFile is true of our mutants in a file that the tests never load. Its hunks say all that there is to say.
func (r *runner) isInUnloadedFile(j *job) bool { return j.isOwnMutant() && r.unloaded.has(j.File) }

// try returns what the tests make of edits. A failure has to repeat. With quick, which is for our own many
// mutants, one run is enough from a test that has failed twice in another trial, until some test flakes.
func (r *runner) try(ctx context.Context, c *checkout.Copy, edits checkout.Edits, quick bool) (testRun, error) {
	key := sha256.Sum256(fmt.Appendf(nil, "%q", edits)) // fmt sorts a map
	run, _ := r.results.LoadOrStore(key, sync.OnceValues(func() (testRun, error) { return r.confirm(ctx, c, edits, quick) }))
	return run.(func() (testRun, error))()
}

func (r *runner) confirm(ctx context.Context, c *checkout.Copy, edits checkout.Edits, quick bool) (testRun, error) {
	first, err := r.once(ctx, c, edits, r.limits())
	first.Output = ""
	reliable := slices.ContainsFunc(first.tests, r.failedTwice.has) && !r.flaked.Load()
	if err != nil || first.outcome != Caught || quick && reliable {
		return first, err
	}
	second, err := r.once(ctx, c, edits, r.limits())
	both := slices.DeleteFunc(slices.Clone(first.tests), func(name string) bool { return !slices.Contains(second.tests, name) })
	if second.outcome != Caught || len(both) < max(len(first.tests), len(second.tests)) {
		r.flaked.Store(true)
	}
	if second.outcome != Caught || len(both) == 0 && len(first.tests) > 0 { // the same test has to fail again
		first.outcome, first.note = Flaky, "the failure did not repeat"
		return first, err
	}
	for _, name := range both {
		r.failedTwice.add(name)
	}
	first.tests = both
	return first, err
}

func (r *runner) once(ctx context.Context, c *checkout.Copy, edits checkout.Edits, limits checkout.Limits) (testRun, error) {
	if err := c.Apply(ctx, edits); err != nil {
		return testRun{}, fmt.Errorf("set a trial up: %w", err)
	}
	r.count(+1)
	run, err := c.Run(ctx, r.command, limits)
	r.count(-1)
	return read(run, r.command.Line, r.green), err
}

// count keeps the time during which any test command runs.
func (r *runner) count(started int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := time.Now()
	if r.running > 0 {
		r.busy += now.Sub(r.busyFrom)
	}
	r.running, r.busyFrom = r.running+started, now
}

const (
	// A trial may take timeoutFactor times the baseline, and at least minTimeout.
	timeoutFactor = 5
	minTimeout    = 20 * time.Second
	// A trial may take memoryFactor times the memory of the baseline, and at least Options.Memory.
	memoryFactor = 3
	// A suite that takes more than one part in slowShare of the budget runs alone: warming more copies would cost too much.
	slowShare = 10
	// Runs side by side have overlapped well if the shortest took this part of the longest.
	goodOverlap = 0.7
	// tailLines is how much of a failed baseline's output its error holds.
	tailLines = 25
)

// baseline runs the change as it is: once alone, and then in all copies at
// once, which warms their caches and shows whether the suite can run beside itself.
func (r *runner) baseline(ctx context.Context, jobs int) error {
	r.copies = make([]*checkout.Copy, jobs)
	first := r.copies[:1]
	var work errgroup.Group
	for i := range r.copies {
		work.Go(func() (err error) {
			if r.copies[i], err = r.tree.Copy(ctx, r.scratch, i); err == nil && i == 0 {
				err = r.mustPass(ctx, first[0], "")
			}
			return err
		})
	}
	if err := work.Wait(); err != nil || time.Now().After(r.deadline) {
		return err
	}
	const again = "passed once and then did not, so it is flaky: it "
	if jobs == 1 || r.slowest > r.Budget/slowShare {
		r.copies = first
		return r.mustPass(ctx, first[0], again)
	}
	if green, err := r.sideBySide(ctx); green || err != nil {
		return err
	}
	if err := r.mustPass(ctx, first[0], again); err != nil {
		return err
	}
	// A clash over a port or a file happens again. A flake does not.
	if green, err := r.sideBySide(ctx); err != nil {
		return err
	} else if green {
		return fmt.Errorf("%w: `%s` failed once and passed otherwise, so it is flaky; "+
			"if it cannot run beside itself, pass --jobs 1", ErrBaseline, r.command.Line)
	}
	r.copies = first
	r.note("The suite fails beside itself, so trials ran one at a time. --jobs 1 skips that check.")
	return nil
}

// mustPass runs the baseline alone. Its error tells the failure, after the words lead.
func (r *runner) mustPass(ctx context.Context, c *checkout.Copy, lead string) error {
	limit := max(r.Budget, minTimeout)
	got, err := r.once(ctx, c, nil, checkout.Limits{Time: limit})
	if err != nil {
		return err
	}
	fault := "fails on the change as it is"
	switch {
	case got.outcome == Survived:
		r.green, r.slowest = got, max(r.slowest, got.Time)
		return nil
	case got.outcome == Timeout:
		fault = fmt.Sprintf("did not finish within %s; raise --budget, or give a quicker command after --", limit)
	case got.empty:
		fault = "ran no tests"
	case len(got.tests) > 0:
		fault += ", in " + list(got.tests, tailLines)
	}
	lines := slices.Collect(strings.Lines(strings.ReplaceAll(got.Output, c.Root, r.tree.Root)))
	tail := strings.Join(lines[max(0, len(lines)-tailLines):], "")
	details := strings.Join(append([]string{"", strings.TrimRight(tail, "\n")}, r.tree.Notes...), "\n\n")
	return fmt.Errorf("%w: `%s` %s%s%s", ErrBaseline, r.command.Line, lead, fault, strings.TrimRight(details, "\n"))
}

// sideBySide runs the baseline in all copies at once, and again if cold caches kept the runs apart.
func (r *runner) sideBySide(ctx context.Context) (green bool, err error) {
	for range 2 {
		times, green, err := r.inAllCopies(ctx)
		if !green {
			return false, err
		}
		if r.slowest = max(r.slowest, slices.Max(times)); slices.Min(times).Seconds() > goodOverlap*slices.Max(times).Seconds() {
			break
		}
	}
	return true, nil
}

func (r *runner) inAllCopies(ctx context.Context) (times []time.Duration, green bool, err error) {
	times = make([]time.Duration, len(r.copies))
	var runs errgroup.Group
	var failed atomic.Bool
	for i, c := range r.copies {
		runs.Go(func() error {
			got, err := r.once(ctx, c, nil, checkout.Limits{Time: r.limits().Time})
			times[i] = got.Time
			failed.CompareAndSwap(false, got.outcome != Survived)
			return err
		})
	}
	err = runs.Wait()
	return times, err == nil && !failed.Load(), err
}

// recheck runs the baseline once more after the trials. If it fails now, because the machine has slowed
// or a trial has spoilt something that the tests share, no failure before it can be put down to its trial.
func (r *runner) recheck(ctx context.Context, jobs []*job) error {
	some := func(o Outcome) bool { return slices.ContainsFunc(jobs, func(j *job) bool { return j.Outcome == o }) }
	if !some(Caught) || some(Skipped) && time.Now().After(r.deadline) {
		return nil
	}
	_, green, err := r.inAllCopies(ctx)
	for _, j := range jobs {
		if !green && j.Outcome == Caught {
			j.Outcome, j.Note = Flaky, "after the trials, the tests failed on the unbroken change too"
		}
	}
	return err
}

func (r *runner) limits() checkout.Limits {
	return checkout.Limits{Time: max(minTimeout, timeoutFactor*r.slowest), Memory: max(r.Memory, memoryFactor*r.green.Memory)}
}
