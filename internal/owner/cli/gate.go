package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"token-optimizer/internal/owner/gate"
	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/review"
	"token-optimizer/internal/owner/sanitize"
	"token-optimizer/internal/owner/settings"
)

func gateCommand() *cobra.Command {
	var body string
	cmd := &cobra.Command{
		Use:   "gate",
		Short: "Say whether this exact tree has passed its review",
		Long: `Say whether the files, as they are now, have passed a review, and whether the
description is free of claims that the review marked FALSE.

Exit status: 0 if so, 1 in every other case.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			record, err := checkGate(cmd.Context(), body)
			if err != nil {
				fmt.Fprintln(cmd.OutOrStdout(), "shut:", err)
				return errNo
			}
			fmt.Fprintln(cmd.OutOrStdout(), "open: this tree has the verdict", record.Verdict)
			return nil
		},
	}
	cmd.Flags().StringVar(&body, "pr-body", "", "the description, in `FILE` (default: the one that was reviewed)")
	return cmd
}

func checkGate(ctx context.Context, bodyFile string) (gate.Record, error) {
	repo, err := git.Open(ctx, ".")
	if err != nil {
		return gate.Record{}, err
	}
	record, err := gate.WorkTreePassed(ctx, repo, gate.Uncommitted(ctx, repo, bodyFile))
	if err != nil {
		return record, err
	}
	var body string
	if bodyFile != "" {
		if body, err = gate.ReadText(bodyFile); err != nil {
			return record, fmt.Errorf("--pr-body: %w", err)
		}
	} else if body, err = gate.ReadAgain(record.BodyFile); err != nil {
		body = record.Body
	}
	return record, record.Allows(body)
}

func hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook",
		Short: "As a PreToolUse hook, hold `gh pr create` at the gate and refuse `gh pr merge`",
		Long: `Read a PreToolUse payload from stdin. Hold ` + "`gh pr create`" + ` unless the gate is open for the
commit that it would show, and always refuse ` + "`gh pr merge`" + `. Any doubt about those two blocks them.

Exit status: 0 lets the command run; 2 blocks it, with the reason on stderr.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			payload, err := io.ReadAll(cmd.InOrStdin())
			if err != nil {
				return err
			}
			return gate.Hook(cmd.Context(), payload)
		},
	}
}

func guardCommand() *cobra.Command {
	var base, head string
	cmd := &cobra.Command{
		Use:   "guard",
		Short: "Block the known-bad patterns that this change adds",
		Long: `Run the [[guard]] patterns and commands of the base's settings, and object only to what is
new since the base. To bypass them, give the reason in a commit: "` + review.BypassTrailer + `: why".

Exit status: 0 if nothing is blocked, 1 if something is, 2 if the rules could not run.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			c, err := openChange(ctx, base)
			if err != nil {
				return err
			}
			check := c.Guards(sanitize.Environ())
			if head != "" {
				if check.Head, err = c.Repo.Commit(ctx, head); err != nil {
					return fmt.Errorf("--head: %w", err)
				}
				if check.Base, err = c.Repo.Run(ctx, "merge-base", c.Base.Tip, check.Head); err != nil {
					return fmt.Errorf("--head shares no history with %s: %w", c.Base.Ref, err)
				}
				check.Tree = check.Head
			}
			if len(check.Rules) == 0 {
				fmt.Fprintf(cmd.OutOrStdout(), "Nothing to check: %s has no [[guard]] rules in %s.\n", c.Base.Ref, settings.Path)
				return nil
			}
			result, err := check.Run(ctx)
			if err != nil {
				return err
			}
			return reportGuard(cmd.OutOrStdout(), result, c.Base.Ref)
		},
	}
	cmd.Flags().StringVar(&base, "base", "", baseUsage)
	cmd.Flags().StringVar(&head, "head", "", "check the commit `REF`, not the work tree")
	return cmd
}

func reportGuard(w io.Writer, result review.GuardResult, base string) error {
	list := func(mark string, hits []review.Violation) {
		for _, hit := range hits {
			place := ""
			if hit.File != "" {
				place = fmt.Sprintf("%s:%d: ", hit.File, hit.Line)
			}
			fmt.Fprintln(w, sanitize.Redact(mark+place+hit.String()))
		}
	}
	list("bypassed: ", result.Bypassed)
	if len(result.Reasons) > 0 {
		fmt.Fprintln(w, "reason for the bypass:", strings.Join(result.Reasons, "; "))
	}
	if list("", result.Blocked); len(result.Blocked) > 0 {
		fmt.Fprintf(w, "Blocked: the above is new since %s. Fix it, or give a reason, which the pull request will show:\n"+
			"  git commit --allow-empty -m 'Bypass the guard' -m '%s: why'\n", base, review.BypassTrailer)
		return errNo
	}
	fmt.Fprintf(w, "Nothing new is blocked since %s.\n", base)
	return nil
}
