package prove

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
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
	tree     *checkout.Tree
	scratch  *checkout.Scratch
	command  checkout.Shell
	budget   time.Duration
	memory   uint64
	deadline time.Time
	progress func(Progress)

	// The baseline sets these.
	copies  []*checkout.Copy
	green   testRun
	slowest time.Duration
	notes   []string
	untried []Untried

	// The trials find these out.
	failedTwice      set         // tests, in both runs of one trial
	flaked           atomic.Bool // a test failed in only one of them
	loaded, unloaded set         // files
	results          sync.Map    // of func() (testRun, error), by edits, since two trials often make the same tree

	mu       sync.Mutex
	state    Progress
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
	start := time.Now()
	r.state.Total = len(queue)
	r.state.Left = min(time.Until(r.deadline), r.slowest*time.Duration(len(queue)))
	r.progress(r.state)

	workers, working := errgroup.WithContext(timed)
	for _, c := range r.copies {
		workers.Go(func() error {
			for j := range queue {
				if err := r.runJob(working, c, j); err != nil {
					return err
				}
				r.advance(j, time.Since(start))
			}
			return nil
		})
	}
	if err := workers.Wait(); timed.Err() == nil {
		return err
	}
	return ctx.Err()
}

func (r *runner) advance(j *job, spent time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := &r.state
	if s.Done++; j.isGap() {
		s.Survived++
	}
	s.Left = min(time.Until(r.deadline), spent*time.Duration(s.Total-s.Done)/time.Duration(s.Done))
	r.progress(*s)
}

func (r *runner) runJob(ctx context.Context, c *checkout.Copy, j *job) error {
	if r.isInUnloadedFile(j) {
		return nil
	}
	start, proof := time.Now(), twice
	if j.isOwnMutant() {
		proof = twiceByTest
	}
	got, err := r.try(ctx, c, j.edits(), proof)
	if err != nil {
		return err
	}
	if j.Kind == KindHunk && got.outcome == NoBuild {
		for _, group := range j.hunks[0].Wider() {
			wider := hunkJob(group)
			if got, err = r.try(ctx, c, wider.edits(), twice); err != nil {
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
	case got.empty && j.Kind == KindBaseTests:
		got.outcome, got.note = Survived, NoteNoBaseTests
	}
	j.Outcome, j.Tests = got.outcome, got.tests
	j.Note = strings.Trim(j.Note+"; "+got.note, "; ")
	j.Seconds = seconds(time.Since(start))
	return r.checkLoaded(ctx, c, j)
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
	got, err := r.try(ctx, c, checkout.Edits{j.File: {Mode: blob.Mode, Data: "))) not code\n"}}, unconfirmed)
	if got.outcome == Survived {
		r.unloaded.add(j.File)
	}
	return err
}

// isInUnloadedFile is true of our mutants in a file that the tests never load. Its hunks say all that there is to say.
func (r *runner) isInUnloadedFile(j *job) bool { return j.isOwnMutant() && r.unloaded.has(j.File) }

// repeat says how sure a failure has to be.
type repeat int

const (
	twice repeat = iota
	// twiceByTest takes one run from a test that has failed twice in another trial, until some test flakes.
	// It is for our own mutants, which are many.
	twiceByTest
	unconfirmed
)

// try returns what the tests make of edits.
func (r *runner) try(ctx context.Context, c *checkout.Copy, edits checkout.Edits, proof repeat) (testRun, error) {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		fmt.Fprintf(hash, "%q %d %x", name, edits[name].Mode, sha256.Sum256([]byte(edits[name].Data)))
	}
	run, _ := r.results.LoadOrStore(string(hash.Sum(nil)), sync.OnceValues(func() (testRun, error) {
		return r.confirm(ctx, c, edits, proof)
	}))
	return run.(func() (testRun, error))()
}

func (r *runner) confirm(ctx context.Context, c *checkout.Copy, edits checkout.Edits, proof repeat) (testRun, error) {
	first, err := r.once(ctx, c, edits, r.limits())
	first.Output = ""
	if err != nil || first.outcome != Caught {
		return first, err
	}
	reliable := slices.ContainsFunc(first.tests, r.failedTwice.has) && !r.flaked.Load()
	if proof == unconfirmed || proof == twiceByTest && reliable {
		return first, nil
	}
	second, err := r.once(ctx, c, edits, r.limits())
	both := repeated(first, second)
	if both.outcome == Flaky || len(both.tests) < max(len(first.tests), len(second.tests)) {
		r.flaked.Store(true)
	}
	for _, name := range both.tests {
		r.failedTwice.add(name)
	}
	return both, err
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
