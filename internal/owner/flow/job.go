package flow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/owner/agent"
	"token-optimizer/internal/owner/checkout"
	"token-optimizer/internal/owner/rest"
	"token-optimizer/internal/owner/review"
	"token-optimizer/internal/owner/sanitize"
	"token-optimizer/internal/owner/settings"
	"token-optimizer/internal/owner/thread"
)

func (v *visit) launch(ctx context.Context, s thread.Session) error {
	runner := v.agentOf(s)
	if runner == nil {
		return errors.New("the settings now name another kind of agent; this session is given up at its timeout")
	}
	makeJob, title := v.builderJob, "Build"
	if s.Reviewer {
		makeJob, title = v.reviewerJob, "Review"
	} else if s.Tester {
		makeJob, title = v.testerJob, "Test"
	}
	job, err := makeJob(ctx, s)
	if err == nil {
		err = v.attach(ctx, &job)
	}
	if err != nil {
		return err
	}
	job.Tag, job.Cap = s.Tag, s.Cap
	job.Title = fmt.Sprintf("%s %s#%d", title, v.Settings.Forge.Repository, v.issue.Number)
	for i := range job.Packet {
		job.Packet[i].Text = sanitize.Redact(job.Packet[i].Text)
	}
	if v.launched, err = runner.Start(ctx, job); rest.Final(err) {
		return v.fail(ctx, err)
	}
	return err
}

const maxAttachments = 20

var notInFileName = regexp.MustCompile(`[^\w.-]+`)

// attach adds the files of the issue to a packet, and says in issue.md what became of each link.
func (v *visit) attach(ctx context.Context, job *agent.Job) error {
	index := ""
	for i, link := range v.h.Attachments() {
		if i == maxAttachments {
			index += "- Older attachments are left out.\n"
			break
		}
		name, data, err := v.Forge.Attachment(ctx, link)
		if err != nil {
			index += fmt.Sprintf("- %s could NOT be fetched, so ask if you need what it shows: %v\n", link, err)
			v.log(v.issue.Number, "an attachment is left out: "+err.Error())
			continue
		}
		name = notInFileName.ReplaceAllString(name, "_")
		name = fmt.Sprintf("attachment-%d-%s", i+1, name[max(0, len(name)-100):])
		index += fmt.Sprintf("- %s is the packet's file `%s`.\n", link, name)
		job.Packet = append(job.Packet, agent.File{Name: name, Text: string(data)})
	}
	if index != "" {
		issue := slices.IndexFunc(job.Packet, func(f agent.File) bool { return f.Name == "issue.md" })
		job.Packet[issue].Text += "\n## Attachments\n\n" + index
	}
	return ctx.Err()
}

func (v *visit) testerJob(ctx context.Context, _ thread.Session) (agent.Job, error) {
	trunk := v.Mirror.Base()
	task := fmt.Sprintf("# Task\n\n- Site: %s\n- The fix is in `%s`, which stands at commit %s.\n\n## Steps\n\n%s\n",
		v.Settings.Team.DevURL, v.Mirror.Trunk, trunk, v.h.State.Work.Steps)
	job, err := agent.NewJob(ctx, v.Mirror.Repo, trunk, settings.Tester,
		agent.File{Name: "task.md", Text: task}, agent.File{Name: "issue.md", Text: v.h.Markdown()})
	job.Checkout = func(dir string) error { return checkout.Fresh(ctx, v.Mirror.Repo, dir, trunk) }
	return job, err
}

func (v *visit) builderJob(ctx context.Context, s thread.Session) (agent.Job, error) {
	trunk := v.Mirror.Base()
	playbook, unread := agent.LoadPrompt(ctx, v.Mirror.Repo, trunk, agent.PlaybookPrompt)
	if s.Machine == "" && v.Settings.Devin.Playbook != "" {
		playbook = "Follow the playbook that this session was started with.\n"
	}
	job, err := agent.NewJob(ctx, v.Mirror.Repo, trunk, settings.Builder,
		agent.File{Name: "task.md", Text: v.task(s)},
		agent.File{Name: "issue.md", Text: v.h.Markdown()},
		agent.File{Name: "handover.md", Text: cmp.Or(v.h.State.Handover, "There is no handover.\n")},
		agent.File{Name: "playbook.md", Text: playbook})
	job.Checkout = func(dir string) error {
		return checkout.Branch(ctx, v.Mirror.Repo, dir, v.Mirror.Trunk, trunk, v.h.Branch(), cmp.Or(v.h.Tip, trunk))
	}
	return job, cmp.Or(unread, err)
}

func (v *visit) task(s thread.Session) string {
	var b strings.Builder
	state := v.h.State
	fmt.Fprintf(&b, "# Task\n\n%s\n\n- Issue: %d\n- Branch: `%s`\n- Base: `%s`\n",
		state.Why, v.issue.Number, v.h.Branch(), v.Mirror.Trunk)
	if s.Machine != "" {
		b.WriteString("- Your working directory has the branch checked out, and no remote. We push what you leave there.\n")
	} else {
		fmt.Fprintf(&b, "- Go on from that branch of %s, or start it from the base if it does not exist. "+
			"Push it before you answer.\n- You have %d ACUs, which the review must also come out of.\n",
			v.Settings.Forge.Repository, s.Cap)
	}
	if setup := v.Settings.Review.Setup; setup != "" {
		fmt.Fprintf(&b, "- Set up with: `%s`\n", setup)
	}
	if tests := v.Settings.Tests.Command; tests != "" {
		fmt.Fprintf(&b, "- Test with: `%s`\n", tests)
	}
	if state.Unapproved != nil {
		b.WriteString("\nThe step in the last NEEDS OK is NOT approved, whatever the replies say.\n")
	}
	b.WriteString("\n## Approved\n\n" + cmp.Or(strings.Join(state.Approved, "\n\n"), "Nothing.") + "\n")
	return b.String()
}

func (v *visit) reviewerJob(ctx context.Context, s thread.Session) (agent.Job, error) {
	change, err := v.change(ctx)
	if err != nil {
		return agent.Job{}, err
	}
	evidence, err := v.evidence(ctx, change, nil)
	if err != nil {
		return agent.Job{}, err
	}
	state := v.h.State
	documents := review.Documents{Issue: v.h.Markdown(), Body: state.Work.Body, Handover: state.Handover}
	job, err := change.Job(ctx, documents, evidence)
	if s.Machine == "" {
		job.Packet = append(job.Packet, agent.File{Name: "task.md", Text: fmt.Sprintf(
			"Make your own copy: fetch `%s` of %s, and check out commit %s. The change is `git diff %s HEAD`. Push nothing.\n",
			v.h.Branch(), v.Settings.Forge.Repository, change.Head, change.Base.Commit)})
	}
	return job, err
}

// change is the commit under review.
func (v *visit) change(ctx context.Context) (review.Change, error) {
	s := v.h.State
	base, err := v.Mirror.Change(ctx, s.Head)
	if err != nil {
		return review.Change{}, err
	}
	tree, err := v.Mirror.Run(ctx, "rev-parse", s.Head+"^{tree}")
	if err != nil {
		return review.Change{}, err
	}
	c := review.Change{Repo: v.Mirror.Repo, Base: base, Head: s.Head, Tree: tree, Settings: v.Settings, Tier: s.Tier}
	return c.Sized(ctx)
}

// gather readies the evidence for a reviewer. Red tests need no reviewer to send them back.
func (v *visit) gather(ctx context.Context) error {
	change, err := v.change(ctx)
	if err != nil {
		return v.fail(ctx, err)
	}
	evidence, err := v.evidence(ctx, change, nil)
	if err != nil {
		return v.unlessDeferred(ctx, err)
	}
	v.h.HasEvidence, v.h.Tier = true, change.Tier
	if evidence.Red != "" {
		v.h.Verdict = new(review.Judge(change, evidence, review.Answer{}, review.Evidence{}))
	}
	return nil
}

func (v *visit) judge(ctx context.Context) error {
	answer, err := review.ParseAnswer(v.h.Session.Answer)
	if err != nil {
		return err
	}
	change, err := v.change(ctx)
	if err != nil {
		return v.fail(ctx, err)
	}
	evidence, first := v.evidence(ctx, change, nil)
	broken, second := v.evidence(ctx, change, answer.Breakages)
	if err := errors.Join(first, second); err != nil {
		return v.unlessDeferred(ctx, err)
	}
	v.h.Verdict = new(review.Judge(change, evidence, answer, broken))
	return nil
}

func (v *visit) unlessDeferred(ctx context.Context, err error) error {
	if errors.Is(err, errDeferred) {
		return errDeferred
	}
	return v.fail(ctx, fmt.Errorf("the tests could not be run: %w", err))
}
