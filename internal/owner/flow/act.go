package flow

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"token-optimizer/internal/owner/checkout"
	"token-optimizer/internal/owner/rest"
	"token-optimizer/internal/owner/sanitize"
	"token-optimizer/internal/owner/thread"
)

func (v *visit) do(ctx context.Context, a thread.Action) error {
	s, number := v.h.State, v.issue.Number
	if v.isLogged(a) {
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
	case thread.Gather:
		return v.gather(ctx)
	case thread.Judge:
		return v.judge(ctx)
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

// isLogged leaves bookkeeping out of the log. A comment is logged once it is posted.
func (v *visit) isLogged(a thread.Action) bool {
	switch a.Kind {
	case thread.Record, thread.Archive:
		return a.Why != ""
	case thread.RunOnDone:
		return v.Settings.Team.OnDone != ""
	}
	return true
}

// record writes the next state, in a new comment or into our latest.
func (v *visit) record(ctx context.Context, a thread.Action) error {
	latest := v.h.Latest
	if a.Heading != "" {
		latest.Text = sanitize.Redact(a.Comment())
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

func (v *visit) commitLeftovers(ctx context.Context, s thread.Session) (string, error) {
	work := checkout.Own(v.command("").Copy(s.Tag))
	work = work.With("GIT_DIR=" + work.Dir + "/.git") // if the builder removed it, no outer repository may stand in
	left, err := work.Run(ctx, "status", "--porcelain", "--untracked-files=all")
	if err == nil && left != "" {
		message := fmt.Sprint("Work on issue ", v.issue.Number)
		err = checkout.Do(ctx, work, []string{"add", "--all"}, []string{"commit", "--quiet", "--allow-empty", "-m", message})
	}
	if err != nil {
		return "", err
	}
	return v.Mirror.Import(ctx, work)
}

// fail hands a failure to the next decision, unless it is only that the step was told to end.
func (v *visit) fail(ctx context.Context, err error) error {
	v.h.Failure = sanitize.Redact(err.Error())
	return ctx.Err()
}

// publish opens the pull request, or brings the open one's description up to date.
func (v *visit) publish(ctx context.Context) error {
	draft := v.h.Draft()
	draft.Base, draft.Body = v.Mirror.Trunk, sanitize.Redact(draft.Body)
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
	_, line, _ := strings.Cut(sanitize.Visible(v.h.Latest.Text), "\n\n")
	output, status, err := checkout.Shell{
		Line: v.Settings.Team.OnDone, Dir: v.Dir, Stdin: fmt.Sprintf("DONE #%d: %s\n", v.issue.Number, line),
		Env: append([]string{fmt.Sprint("OWNER_ISSUE=", v.issue.Number)}, v.env...),
	}.Run(ctx)
	if err != nil || status == 0 {
		return err
	}
	failed := fmt.Errorf("on_done exited with status %d, and the next step tries again: %s", status, strings.TrimSpace(output))
	return errors.Join(failed, v.record(ctx, thread.Action{Next: before}))
}
