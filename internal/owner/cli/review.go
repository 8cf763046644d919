package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"token-optimizer/internal/owner/gate"
	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/prove"
	"token-optimizer/internal/owner/review"
	"token-optimizer/internal/owner/sanitize"
	"token-optimizer/internal/owner/settings"
)

const baseUsage = "the change starts at the merge base with `REF` (default: the default branch)"

type reviewFlags struct {
	base, issue, body, handover, tier, reviewer string
	json                                        bool
}

func reviewCommand() *cobra.Command {
	var f reviewFlags
	cmd := &cobra.Command{
		Use:   "review --issue FILE --pr-body FILE [flags] [-- TEST COMMAND]",
		Short: "Have a fresh agent review this change",
		Long: `Run prove, give its evidence, the issue, the diff and the draft description to a fresh
agent, run the breakages that it proposes, and record the verdict for this exact tree.

The reviewer is a shell line. It works in a throw-away copy, gets its instructions on
stdin and its input files in the folder $OWNER_PACKET, and writes JSON to $OWNER_ANSWER.

Exit status: 0 for PASS or PASS WITH GAPS, 1 for FIX FIRST, 2 if there was no review.`,
		Example: `  devin-owner review --issue ../issue.md --pr-body ../pr.md \
    --reviewer 'claude -p --allowedTools Bash,Read,Write'`,
		Args: afterDashes,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.base, "base", "", baseUsage)
	flags.StringVar(&f.issue, "issue", "", "what was asked for, in `FILE`")
	flags.StringVar(&f.body, "pr-body", "", "the draft description of the pull request, in `FILE`")
	flags.StringVar(&f.handover, "handover", "", "the author's notes, in `FILE`")
	flags.StringVar(&f.tier, "tier", string(review.Standard), "small or standard")
	flags.StringVar(&f.reviewer, "reviewer", "", "the reviewer's `COMMAND` (default: reviewer.command in the settings)")
	flags.BoolVar(&f.json, "json", false, "print the result as JSON")
	return cmd
}

// openBase returns the repository with its base, and the base's settings.
func openBase(ctx context.Context, ref string) (c review.Change, err error) {
	if c.Repo, err = git.Open(ctx, "."); err != nil {
		return c, err
	}
	if c.Base, err = c.Repo.Base(ctx, ref); err == nil {
		c.Settings, err = settings.Load(ctx, c.Repo, c.Base)
	}
	return c, err
}

// openChange adds the change in the work tree.
func openChange(ctx context.Context, ref string) (c review.Change, err error) {
	if c, err = openBase(ctx, ref); err == nil {
		c.Head = "HEAD"
		c.Tree, err = c.Repo.WorkTree(ctx)
	}
	return c, err
}

func (f *reviewFlags) documents() (review.Documents, error) {
	if f.issue == "" || f.body == "" {
		return review.Documents{}, errors.New("a review needs both --issue FILE and --pr-body FILE")
	}
	if f.tier != string(review.Small) && f.tier != string(review.Standard) {
		return review.Documents{}, fmt.Errorf("--tier is small or standard, not %q", f.tier)
	}
	var problems []error
	read := func(flag, path string) string {
		if path == "" {
			return ""
		}
		text, err := gate.ReadText(path)
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", flag, err))
		}
		return sanitize.Redact(text)
	}
	documents := review.Documents{
		Issue: read("--issue", f.issue), Body: read("--pr-body", f.body), Handover: read("--handover", f.handover),
	}
	return documents, errors.Join(problems...)
}

func (f *reviewFlags) run(cmd *cobra.Command, args []string) error {
	ctx := cmd.Context()
	documents, err := f.documents()
	if err != nil {
		return err
	}
	c, err := openChange(ctx, f.base)
	if err != nil {
		return err
	}
	reviewer := cmp.Or(f.reviewer, c.Settings.Reviewer.Command)
	if reviewer == "" {
		return fmt.Errorf("there is no reviewer; give --reviewer COMMAND, or reviewer.command in %s on %s",
			settings.Path, c.Base.Ref)
	}
	record := gate.Record{Base: c.Base.Commit, Body: documents.Body}
	record.Inputs = gate.Uncommitted(ctx, c.Repo, f.issue, f.body, f.handover)
	if c.Tree, err = c.Repo.Without(ctx, c.Tree, record.Inputs); err != nil {
		return err
	}
	c.Tier = review.Tier(f.tier)
	if c, err = c.Sized(ctx); err != nil {
		return err
	}
	runner := review.Runner{Dir: ".", Command: commandLine(args), Env: sanitize.Environ(), Leave: []string{f.issue, f.body, f.handover}}
	if runner.Command == "" && c.TestCommand() != "" {
		runner.Dir = c.Repo.Dir
	}
	var done func()
	runner.Progress, done = prove.ShowProgress(cmd.ErrOrStderr())
	result, err := review.Run(ctx, c, documents, runner, reviewer)
	if done(); err != nil {
		return fmt.Errorf("no review: %w", err)
	}
	record.Tree, record.Verdict = c.Tree, result.Verdict
	record.False, record.Bypasses = result.FalseClaims(), result.Guard.Reasons
	if record.BodyFile, err = filepath.Abs(f.body); err != nil {
		return err
	}
	if err := gate.Keep(ctx, c.Repo, record); err != nil {
		return err
	}
	return f.report(cmd.OutOrStdout(), result)
}

func (f *reviewFlags) report(w io.Writer, result review.Result) (err error) {
	if f.json {
		err = printJSON(w, result)
	} else {
		_, err = fmt.Fprintf(w, "%s\n\n%s\n", result.Verdict, sanitize.Redact(result.Markdown()))
	}
	if err == nil && !result.Verdict.Passed() {
		return errNo
	}
	return err
}

func printJSON[T any](w io.Writer, value T) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(w, sanitize.Redact(text.String()))
	return err
}
