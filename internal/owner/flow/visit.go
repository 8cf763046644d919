package flow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"token-optimizer/internal/owner/agent"
	"token-optimizer/internal/owner/checkout"
	"token-optimizer/internal/owner/forge"
	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/rest"
	"token-optimizer/internal/owner/review"
	"token-optimizer/internal/owner/settings"
	"token-optimizer/internal/owner/thread"
)

// maxActions ends a visit that goes round in circles, as it would if the forge dropped our writes.
const maxActions = 40

// visit is one issue's part of a pass.
type visit struct {
	*Coordinator
	issue       forge.Issue
	noFreeAgent bool
	h           thread.History
	// What this visit did itself outranks what it reads back, which may lag.
	wrote    bool
	launched string
	stopped  bool
	// posted says that the visit has posted its one comment, not counting WORKING.
	posted bool
	// labelsPending says that a label could not be set, and may be at a later try.
	labelsPending bool
}

// run returns the action that it stopped short of.
func (v *visit) run(ctx context.Context) (next thread.Action, err error) {
	if err := v.read(ctx, v.issue.Comments > 0); err != nil {
		return next, err
	}
	next = thread.Decide(v.h)
	if v.DryRun && next.Kind != thread.Wait {
		v.log(v.issue.Number, "would "+next.String())
	}
	if v.DryRun || next.Kind == thread.Wait && len(v.wrongLabels()) == 0 {
		return next, nil
	}
	held, lock, err := v.Mirror.Lock(ctx, fmt.Sprint("issue-", v.issue.Number))
	if err != nil {
		return next, err
	}
	next, err = v.advance(held)
	next.Idle = next.Idle && !v.labelsPending
	if err != nil && held.Err() != nil {
		err = context.Cause(held)
	}
	// A call that timed out may still land. Nobody may look for its result until it has had time to.
	var settle time.Duration
	if errors.Is(err, rest.ErrTimeout) {
		settle = v.Settings.Forge.Timeout.Duration
	}
	lock.Release(ctx, settle)
	return next, err
}

// advance acts under the lock. It reads everything afresh before each action,
// since a reply or a push may have come while the last one ran.
func (v *visit) advance(ctx context.Context) (next thread.Action, err error) {
	for range maxActions {
		if err := v.refresh(ctx); err != nil {
			return next, err
		}
		next = thread.Decide(v.h)
		isCleanup := slices.Contains([]thread.Kind{thread.Archive, thread.Close, thread.RunOnDone}, next.Kind)
		if next.Kind == thread.Wait || v.posted && !isCleanup {
			return next, nil
		}
		if err = v.do(ctx, next); errors.Is(err, errDeferred) {
			return thread.Action{Kind: thread.Wait, Why: err.Error()}, nil
		} else if err != nil {
			return next, err
		}
	}
	return next, fmt.Errorf("gave up after %d actions; the next would %s", maxActions, next)
}

func (v *visit) refresh(ctx context.Context) (err error) {
	if err := v.reread(ctx); err != nil {
		return err
	}
	wrong := v.wrongLabels()
	for _, label := range wrong {
		err := v.Forge.SetLabel(ctx, v.issue.Number, label, !slices.Contains(v.issue.Labels, label))
		if err != nil {
			v.log(v.issue.Number, "the label "+label+" is left as it was: "+err.Error())
		}
		// A closed issue is found again only by the label that would come off next.
		if v.labelsPending = err != nil && !rest.Final(err); v.labelsPending {
			break
		}
	}
	if len(wrong) > 0 {
		err = v.reread(ctx)
	}
	// The branch is read last: a session pushes before it says that it has finished.
	finished := v.h.Session != nil && v.h.Session.Progress == agent.Finished
	if err == nil && (finished || v.h.State.NeedsPulls() && v.h.State.Ended == nil) {
		err = v.Mirror.Fetch(ctx)
		v.h.Tip = v.Mirror.Branch(v.h.Branch())
	}
	return err
}

// reread takes the issue before its comments, so that the cache never counts a comment that was not seen.
func (v *visit) reread(ctx context.Context) (err error) {
	if v.issue, err = v.Forge.Issue(ctx, v.issue.Number); err != nil {
		return err
	}
	return v.read(ctx, true)
}

// wrongLabels lists ours that the issue has and should not, or lacks.
func (v *visit) wrongLabels() []string {
	s := v.h.State
	if s.Phase == thread.Unclaimed {
		return nil
	}
	over := (s.Phase.Inactive() || v.issue.Closed) && thread.Decide(v.h).Idle
	var wrong []string
	if slices.Contains(v.issue.Labels, EndedLabel) != (over && s.Phase != thread.Declined) {
		wrong = append(wrong, EndedLabel)
	}
	if slices.Contains(v.issue.Labels, OwnedLabel) == over {
		wrong = append(wrong, OwnedLabel)
	}
	return wrong
}

// read gathers the history of v.issue.
func (v *visit) read(ctx context.Context, hasComments bool) (err error) {
	var comments []forge.Comment
	if hasComments {
		comments, err = v.Forge.Comments(ctx, v.issue.Number)
	}
	t, stateErr := thread.Read(v.issue, comments, v.Settings.Team, v.Self)
	if err := cmp.Or(err, stateErr); err != nil {
		return err
	}
	if v.wrote {
		t.State, t.Latest = v.h.State, v.h.Latest
	}
	v.h = thread.History{
		Thread: t, Settings: v.Settings, Self: v.Self, Machine: v.Mirror.Machine, Now: time.Now(), NoFreeAgent: v.noFreeAgent,
		Tip: v.Mirror.Branch(t.Branch()), Results: v.h.Results,
	}
	switch s := t.State; {
	case s.Session != nil:
		err = v.readSession(ctx, *s.Session)
	case s.NeedsPulls() && s.PR == 0:
		v.h.Pulls, err = v.Forge.Pulls(ctx, t.Branch(), v.Mirror.Trunk)
	}
	// A session that is about to start needs the requests for changes too, for their attachments.
	if err == nil && t.State.PR != 0 && v.h.Session == nil {
		err = v.readPull(ctx, t.State)
	}
	return err
}

// readPull reads our pull request, and what stands in the way of its merge.
func (v *visit) readPull(ctx context.Context, s thread.State) error {
	pull, err := v.Forge.Pull(ctx, s.PR)
	if v.h.Pulls = []forge.Pull{pull}; err != nil || pull.Closed || v.h.Tip == "" {
		return err
	}
	// Both forges look for conflicts in the background, and may not know yet. Git older than 2.38 cannot tell.
	_, err = v.Mirror.Run(ctx, "merge-tree", "--write-tree", v.Mirror.Base(), v.h.Tip)
	v.h.Conflict = git.SaidNo(err) || pull.Unmergeable && (err != nil || v.Settings.Forge.Kind == settings.GitHub)
	// A token may be unable to see checks, which doctor reports. That must not hold up the rest.
	v.h.FailedChecks, err = v.Forge.FailedChecks(ctx, v.h.Tip)
	if err == nil || rest.Final(err) || errors.Is(err, rest.ErrNotFound) {
		v.h.ChangeRequests, err = v.Forge.ChangeRequests(ctx, s.PR)
	}
	return err
}

// agentOf returns the agent that runs a session, or nil if that is on another machine.
func (v *visit) agentOf(s thread.Session) agent.Agent {
	switch line := v.Settings.Agent(s.Role()).Command; {
	case line == "" && s.Machine == "":
		return v.Cloud(s.Role())
	case line != "" && s.Machine == v.Mirror.Machine:
		return v.command(line)
	}
	return nil
}

func (v *visit) readSession(ctx context.Context, s thread.Session) (err error) {
	runner := v.agentOf(s)
	if runner == nil {
		return nil
	}
	if v.h.SessionID = cmp.Or(s.ID, v.launched); v.h.SessionID == "" {
		if v.h.SessionID, err = runner.Find(ctx, s.Tag); err != nil || v.h.SessionID == "" {
			return err
		}
	}
	status, err := runner.Poll(ctx, v.h.SessionID)
	status.Answer, status.Detail = []byte(settings.Redact(string(status.Answer))), settings.Redact(status.Detail)
	if v.stopped {
		status.Progress = agent.Failed
	}
	v.h.Session = &status
	return err
}

func (v *visit) do(ctx context.Context, a thread.Action) error {
	s, number := v.h.State, v.issue.Number
	// Bookkeeping stays out of the log, and a comment is logged once it is posted.
	isQuiet := a.Kind == thread.Record || a.Kind == thread.Archive || a.Kind == thread.RunOnDone && v.Settings.Team.OnDone == ""
	if !isQuiet || a.Why != "" {
		v.log(number, a.String())
	}
	switch a.Kind {
	case thread.Launch:
		return v.launch(ctx, *s.Session)
	case thread.Stop:
		v.stopped = true
		return v.agentOf(*s.Session).Stop(ctx, v.h.SessionID)
	case thread.Collect:
		return v.collect(ctx, *s.Session)
	case thread.Gather, thread.Judge:
		return v.judge(ctx, a.Kind == thread.Judge)
	case thread.Publish:
		return v.publish(ctx)
	case thread.Reopen:
		return v.Forge.SetClosed(ctx, number, false)
	case thread.RunOnDone:
		return v.runOnDone(ctx, a)
	case thread.Close:
		v.forgetEvidence()
		if err := v.Forge.SetClosed(ctx, number, true); err != nil {
			return err
		}
	case thread.Archive:
		if runner := v.agentOf(*s.Ended); runner != nil {
			if err := runner.Archive(ctx, s.Ended.ID); err != nil && !rest.Final(err) {
				return err
			}
		}
	}
	return v.record(ctx, a)
}

// record writes the next state, in a new comment or into our latest.
func (v *visit) record(ctx context.Context, a thread.Action) error {
	latest := v.h.Latest
	if a.Heading != "" {
		latest.Text = settings.Redact(a.Comment())
		comment, err := v.Forge.Post(ctx, v.issue.Number, thread.WithState(latest.Text, a.Next))
		if err != nil {
			return err
		}
		latest.ID, v.posted = comment.ID, a.Heading != thread.Working
		v.log(v.issue.Number, "posted "+a.Heading)
	} else {
		latest.Text = strings.TrimSpace(latest.Text + "\n\n" + a.Text)
		if err := v.Forge.Edit(ctx, latest.ID, thread.WithState(latest.Text, a.Next)); err != nil {
			return err
		}
	}
	v.h.State, v.h.Latest, v.h.Results = a.Next, latest, thread.Results{}
	v.wrote, v.launched, v.stopped = true, "", false
	return nil
}

// collect pushes what a local builder left, committed or not. A cloud builder has pushed its own.
func (v *visit) collect(ctx context.Context, s thread.Session) error {
	v.forgetEvidence()
	tip := v.h.Tip
	if s.Machine != "" {
		var err error
		if tip, err = v.commitLeftovers(ctx, s); err != nil {
			return v.fail(ctx, fmt.Errorf("its work cannot be read: %w", err))
		}
	}
	v.h.Collected, v.h.Empty = true, true
	if tip == "" {
		return nil
	}
	base, err := v.Mirror.Change(ctx, tip)
	if err != nil {
		return v.fail(ctx, fmt.Errorf("its branch shares no history with %s", v.Mirror.Trunk))
	}
	changed, err := checkout.Diff(ctx, v.Mirror.Repo, base.Commit, tip, "--name-only")
	if v.h.Empty = changed == ""; err != nil || v.h.Empty || tip == v.h.Tip {
		return err
	}
	err = v.Mirror.CompareAndSwap(ctx, "refs/heads/"+v.h.Branch(), s.From, tip)
	if errors.Is(err, errMoved) {
		return v.fail(ctx, errors.New("someone pushed to the branch while it worked"))
	}
	if errors.Is(err, errRejected) {
		return v.fail(ctx, err)
	}
	return err
}

// commitLeftovers commits what a local builder left, and copies its last commit into the mirror.
func (v *visit) commitLeftovers(ctx context.Context, s thread.Session) (string, error) {
	work := checkout.Own(v.command("").Copy(s.Tag))
	work = work.With("GIT_DIR=" + work.Dir + "/.git") // if the builder removed it, no outer repository may stand in
	left, err := work.Run(ctx, "status", "--porcelain", "--untracked-files=all")
	if err == nil && left != "" {
		message := fmt.Sprint("Work on issue ", v.issue.Number)
		err = work.Do(ctx, []string{"add", "--all"}, []string{"commit", "--quiet", "--allow-empty", "-m", message})
	}
	commit, unknown := work.Commit(ctx, "HEAD")
	_, unread := v.Mirror.Run(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", work.Dir, "HEAD")
	return commit, cmp.Or(err, unknown, unread)
}

// fail hands a failure to the next decision, unless it is only that the step was told to end.
func (v *visit) fail(ctx context.Context, err error) error {
	v.h.Failure = settings.Redact(err.Error())
	return ctx.Err()
}

// publish opens the pull request, or brings the open one's description up to date.
func (v *visit) publish(ctx context.Context) error {
	draft := v.h.Draft()
	draft.Base, draft.Body = v.Mirror.Trunk, settings.Redact(draft.Body)
	pull, err := v.Forge.SavePull(ctx, v.h.Pull().Number, draft)
	if rest.Final(err) {
		return v.fail(ctx, err)
	}
	v.h.Published = &pull
	return err
}

// runOnDone runs on_done. That is recorded first, so a kill can lose the run but never repeat it.
func (v *visit) runOnDone(ctx context.Context, a thread.Action) error {
	before := v.h.State
	if err := v.record(ctx, a); err != nil || v.Settings.Team.OnDone == "" {
		return err
	}
	_, line, _ := strings.Cut(review.Visible(v.h.Latest.Text), "\n\n")
	output, status, err := checkout.Shell{
		Line: v.Settings.Team.OnDone, Dir: v.Dir, Stdin: fmt.Sprintf("DONE #%d: %s\n", v.issue.Number, line),
		Env: append([]string{fmt.Sprint("OWNER_ISSUE=", v.issue.Number)}, settings.Environ()...),
	}.Run(ctx)
	if err != nil || status == 0 {
		return err
	}
	failed := fmt.Errorf("on_done exited with status %d, and the next step tries again: %s", status, strings.TrimSpace(output))
	return errors.Join(failed, v.record(ctx, thread.Action{Next: before}))
}
