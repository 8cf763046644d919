package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"token-optimizer/internal/owner/review"
	"token-optimizer/internal/owner/sanitize"
	"token-optimizer/internal/owner/settings"
)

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
		fmt.Fprintf(w, "Blocked: the above is new since %s. Mend it, or give a reason, which the pull request will show:\n"+
			"  git commit --allow-empty -m 'Bypass the guard' -m '%s: why'\n", base, review.BypassTrailer)
		return errNo
	}
	fmt.Fprintf(w, "Nothing new is blocked since %s.\n", base)
	return nil
}
