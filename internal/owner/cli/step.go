package cli

import (
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"token-optimizer/internal/owner/flow"
	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/review"
	"token-optimizer/internal/owner/settings"
)

const (
	defaultWait     = 10 * time.Second
	defaultInterval = time.Minute
	trunkUsage      = "the `BRANCH` of origin that holds the settings and takes the pull requests (default: the default branch)"
)

type stepFlags struct {
	trunk, trials string
	issue         int
	dryRun        bool
	wait          time.Duration
}

func (f *stepFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.trunk, "base", "", trunkUsage)
	cmd.Flags().IntVar(&f.issue, "issue", 0, "only the issue numbered `N`")
	cmd.Flags().DurationVar(&f.wait, "wait", defaultWait, "wait this long for a local agent, and then leave it running")
}

func (f stepFlags) step(cmd *cobra.Command, repo git.Repo, say func(string)) error {
	if f.issue < 0 || f.issue == 0 && cmd.Flags().Changed("issue") {
		return errors.New("--issue must be the number of an issue")
	}
	c, err := flow.Connect(cmd.Context(), repo, f.trunk)
	if err != nil {
		return err
	}
	c.DryRun, c.Wait, c.Trials, c.Log = f.dryRun, f.wait, f.trials, say
	return c.Step(cmd.Context(), f.issue)
}

func stepCommand() *cobra.Command {
	var f stepFlags
	cmd := &cobra.Command{
		Use:   "step",
		Short: "Do the next piece of work on each issue",
		Long: `Work on each issue until there is a comment to post or something to wait for. The state is kept in
the issue's comments, so step is safe to run twice, or to kill. It never merges.

Exit status: 0, or 2 if any issue met an error.`,
		Args: cobra.NoArgs,
		RunE: inRepo(func(cmd *cobra.Command, repo git.Repo) error {
			said := false
			err := f.step(cmd, repo, func(line string) {
				said = true
				fmt.Fprintln(cmd.OutOrStdout(), line)
			})
			if err == nil && !said {
				fmt.Fprintln(cmd.OutOrStdout(), "Nothing to do.")
			}
			return err
		}),
	}
	f.add(cmd)
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "say what would be done, and do nothing")
	cmd.Flags().StringVar(&f.trials, "trials", "", "do not run a branch's tests; leave requests for the trials command in `DIR`")
	return cmd
}

func watchCommand() *cobra.Command {
	var f stepFlags
	var interval time.Duration
	cmd := &cobra.Command{
		Use:   "watch",
		Short: "Keep running step",
		Long: `Run step again and again, until interrupted, with the settings read again each time.
A pass that fails is reported, and the next one tries again.`,
		Args: cobra.NoArgs,
		RunE: inRepo(func(cmd *cobra.Command, repo git.Repo) error {
			if interval <= 0 {
				return errors.New("--interval must be more than zero, such as 1m")
			}
			// A mistake in the set-up should end the command, not fill a log.
			c, err := flow.Connect(cmd.Context(), repo, f.trunk)
			if err == nil {
				err = c.CanAct()
			}
			if err != nil {
				return err
			}
			return f.watch(cmd, repo, interval)
		}),
	}
	f.add(cmd)
	cmd.Flags().DurationVar(&interval, "interval", defaultInterval, "the pause between passes")
	return cmd
}

// watch leaves out a line that the pass before has printed too.
func (f stepFlags) watch(cmd *cobra.Command, repo git.Repo, interval time.Duration) error {
	var last map[string]bool
	for ctx := cmd.Context(); ctx.Err() == nil; {
		lines := map[string]bool{}
		say := func(line string) {
			if lines[line] = true; !last[line] {
				fmt.Fprintln(cmd.OutOrStdout(), time.Now().Format(time.DateTime), line)
			}
		}
		if err := f.step(cmd, repo, say); err != nil && ctx.Err() == nil {
			say("error: " + settings.Redact(err.Error()))
		}
		last = lines
		select {
		case <-ctx.Done():
		case <-time.After(interval):
		}
	}
	return nil
}

func trialsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "trials DIR",
		Short: "Run the tests that `step --trials DIR` asked for, in a job that holds no secrets",
		Args:  cobra.ExactArgs(1),
		RunE: inRepo(func(cmd *cobra.Command, repo git.Repo) error {
			count, err := flow.RunTrials(cmd.Context(), repo, cmd.Flags().Arg(0))
			fmt.Fprintln(cmd.OutOrStdout(), "Requests answered:", count)
			return err
		}),
	}
}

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
			return report(cmd, true, asJSON, status, statusText(status))
		}),
	}
	cmd.Flags().StringVar(&trunk, "base", "", trunkUsage)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func statusText(status flow.Status) string {
	if len(status.Issues) == 0 {
		return "No issue has been taken up yet.\n"
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ISSUE\tPHASE\tSESSIONS\tTIME\tACUS\tTITLE\tNEXT")
	for _, i := range status.Issues {
		fmt.Fprintf(table, "#%d\t%s\t%d\t%s\t%s of %.0f\t%s\t%s\n", i.Number, i.Phase, i.Sessions,
			time.Duration(i.Seconds)*time.Second, cost(i.ACUs), i.Budget, review.Truncate(i.Title, titleWidth), i.Next)
	}
	fmt.Fprintf(table, "\nACUs in all: %s. Pull requests in a row that passed their first review: %d.\n",
		cost(status.ACUs), status.CleanStreak)
	if status.CleanStreak >= trustedStreak {
		fmt.Fprintln(table, "After so many, the owner may want a lighter review: see review.small_lines and tests.quick.")
	}
	_ = table.Flush() // into memory
	return text.String()
}

// cost words an amount of ACUs. Some plans, and all local agents, report 0 whatever they use.
func cost(acus float64) string {
	if acus == 0 {
		return "unknown"
	}
	return fmt.Sprintf("%.1f", acus)
}
