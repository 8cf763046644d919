package cli

import (
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"token-optimizer/internal/owner/flow"
	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/sanitize"
)

const (
	// trustedStreak is the run of clean pull requests at which a lighter review is worth a thought.
	trustedStreak = 5
	titleWidth    = 50
)

func statusCommand() *cobra.Command {
	var trunk string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show where each issue stands, and what it cost",
		Args:  cobra.NoArgs,
		RunE: inRepo(func(cmd *cobra.Command, repo git.Repo) error {
			c, err := flow.Connect(cmd.Context(), repo, trunk)
			if err != nil {
				return err
			}
			status, err := c.Status(cmd.Context())
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), status)
			}
			return printStatus(cmd.OutOrStdout(), status)
		}),
	}
	cmd.Flags().StringVar(&trunk, "base", "", trunkUsage)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func printStatus(w io.Writer, status flow.Status) error {
	if len(status.Issues) == 0 {
		_, err := fmt.Fprintln(w, "No issue has been taken up yet.")
		return err
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ISSUE\tPHASE\tSESSIONS\tTIME\tACUS\tTITLE\tNEXT")
	for _, i := range status.Issues {
		fmt.Fprintf(table, "#%d\t%s\t%d\t%s\t%s of %.0f\t%s\t%s\n", i.Number, i.Phase, i.Sessions,
			time.Duration(i.Seconds)*time.Second, cost(i.ACUs), i.Budget, sanitize.Truncate(i.Title, titleWidth), i.Next)
	}
	fmt.Fprintf(table, "\nACUs in all: %s. Pull requests in a row that passed their first review: %d.\n",
		cost(status.ACUs), status.CleanStreak)
	if status.CleanStreak >= trustedStreak {
		fmt.Fprintln(table, "After so many, the owner may want a lighter review: see review.small_lines and tests.quick.")
	}
	return table.Flush()
}

// cost words an amount of ACUs. Some plans, and all local agents, report 0 whatever they use.
func cost(acus float64) string {
	if acus == 0 {
		return "unknown"
	}
	return fmt.Sprintf("%.1f", acus)
}
