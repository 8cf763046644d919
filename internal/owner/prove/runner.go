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
	deadline time.Time
	progress func(Progress)

	// The baseline sets these.
	copies  []*checkout.Copy
	green   reading
	slowest time.Duration
	notes   []string

	// The trials find these out.
	failedTwice      set           // tests, in both runs of one trial
	flaked           atomic.Bool   // a test failed in only one of them
	loaded, unloaded set           // files
	rewrites         set           // keys of edits
	readings         memo[reading] // by edits, since two trials often make the same tree

	mu       sync.Mutex
	state    Progress
	running  int // test commands, since busyFrom
	busyFrom time.Time
	busy     time.Duration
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
	if r.isPointless(j) {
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
	r.noteLoaded(j)
	if !j.survived() {
		return nil
	}
	return r.weigh(ctx, c, j)
}

// weigh finds out what it means that a job survived.
func (r *runner) weigh(ctx context.Context, c *checkout.Copy, j *job) (err error) {
	if j.Kind == KindHunk {
		err = r.checkLoaded(ctx, c, j)
	}
	if err == nil {
		j.Rewrite, err = r.isRewrite(ctx, c, j)
	}
	return err
}

// repeat says how sure a failure has to be.
type repeat int

const (
	twice repeat = iota
	// twiceByTest takes one run from a test that has failed twice in another trial, until some test flakes.
	// It is for our own mutants, whose flaking would change no verdict.
	twiceByTest
	unconfirmed
)

// try returns what the tests make of edits.
func (r *runner) try(ctx context.Context, c *checkout.Copy, edits checkout.Edits, proof repeat) (reading, error) {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		fmt.Fprintf(hash, "%q %d %d %s", name, edits[name].Mode, len(edits[name].Data), edits[name].Data)
	}
	return r.readings.get(string(hash.Sum(nil)), func() (reading, error) { return r.confirm(ctx, c, edits, proof) })
}

func (r *runner) confirm(ctx context.Context, c *checkout.Copy, edits checkout.Edits, proof repeat) (reading, error) {
	first, err := r.once(ctx, c, edits, r.limit())
	first.output = ""
	if err != nil || first.outcome != Caught {
		return first, err
	}
	vouched := slices.ContainsFunc(first.tests, r.failedTwice.has) && !r.flaked.Load()
	if proof == unconfirmed || proof == twiceByTest && vouched {
		return first, nil
	}
	second, err := r.once(ctx, c, edits, r.limit())
	both := repeated(first, second)
	if both.outcome == Flaky || len(both.tests) < max(len(first.tests), len(second.tests)) {
		r.flaked.Store(true)
	}
	r.failedTwice.add(both.tests...)
	return both, err
}

func (r *runner) once(ctx context.Context, c *checkout.Copy, edits checkout.Edits, limit time.Duration) (reading, error) {
	if err := c.Apply(ctx, edits); err != nil {
		return reading{}, fmt.Errorf("set a trial up: %w", err)
	}
	r.count(+1)
	run, err := c.Run(ctx, r.command, checkout.Limits{Time: limit})
	r.count(-1)
	return read(run, r.command.Line, r.green.known), err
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
