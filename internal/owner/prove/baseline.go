package prove

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"token-optimizer/internal/owner/checkout"
)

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
	if err := r.addCopies(ctx, 1); err != nil {
		return err
	}
	others := make(chan error, 1)
	first := r.copies[:1:1]
	go func() { others <- r.addCopies(ctx, jobs-1) }()
	err := r.mustPass(ctx, first[0], "")
	if copyErr := <-others; err == nil {
		err = copyErr
	}
	if err != nil || time.Now().After(r.deadline) {
		return err
	}
	const again = "passed once and then did not, so it is flaky: it "
	if jobs == 1 || r.slowest > r.budget/slowShare {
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
	r.notes = append(r.notes, "The suite fails beside itself, so trials ran one at a time. --jobs 1 skips that check.")
	return nil
}

func (r *runner) addCopies(ctx context.Context, n int) error {
	for range n {
		c, err := r.tree.Copy(ctx, r.scratch, len(r.copies))
		if err != nil {
			return err
		}
		r.copies = append(r.copies, c)
	}
	return nil
}

// mustPass runs the baseline alone. Its error tells the failure, after the words lead.
func (r *runner) mustPass(ctx context.Context, c *checkout.Copy, lead string) error {
	limit := max(r.budget, minTimeout)
	got, err := r.once(ctx, c, nil, checkout.Limits{Time: limit})
	if err != nil {
		return err
	}
	var fault string
	switch {
	case got.outcome == Survived:
		r.green, r.slowest = got, max(r.slowest, got.Time)
		return nil
	case got.outcome == Timeout:
		fault = fmt.Sprintf("did not finish within %s; raise --budget, or give a quicker command after --", limit)
	case got.empty:
		fault = "ran no tests"
	case len(got.tests) > 0:
		fault = "fails on the change as it is, in " + strings.Join(few(got.tests, tailLines), ", ")
	default:
		fault = "fails on the change as it is"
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
		r.slowest = max(r.slowest, slices.Max(times))
		if slices.Min(times).Seconds() > goodOverlap*slices.Max(times).Seconds() {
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
			got, err := r.once(ctx, c, nil, r.limits())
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
	return checkout.Limits{Time: max(minTimeout, timeoutFactor*r.slowest), Memory: max(r.memory, memoryFactor*r.green.Memory)}
}
