package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/sanitize"
	"token-optimizer/internal/owner/settings"
)

func initCommand() *cobra.Command {
	var o Options
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write the settings, the workflows, the hooks, the skill and the reviewer's profile",
		Long: `Write the set-up into this repository. A file that exists is kept as it is.
Nothing takes effect until it is on origin's default branch.`,
		Example: `  devin-owner init --owner ana --people ben,cleo --org org-123 --test 'npm test'
  devin-owner init --owner ana --forge gitea --agent 'claude -p --allowedTools Bash,Read,Edit,Write'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			repo, err := git.Open(cmd.Context(), ".")
			if err != nil {
				return err
			}
			return Init(cmd.Context(), repo, o, cmd.OutOrStdout())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Owner, "owner", "", "the `LOGIN` that hears of the exceptions")
	flags.StringSliceVar(&o.People, "people", nil, "the other `LOGINS` that may start and steer work")
	flags.StringVar(&o.Forge, "forge", settings.GitHub, "github or gitea")
	flags.StringVar(&o.URL, "url", "", "the forge's `ADDRESS` (default: from origin)")
	flags.StringVar(&o.Repository, "repository", "", "`OWNER/NAME` (default: from origin)")
	flags.StringVar(&o.Agent, "agent", "", "a local `COMMAND` as builder and reviewer (default: Devin's cloud)")
	flags.StringVar(&o.Org, "org", "", "the `ID` of the Devin organisation")
	flags.StringVar(&o.Test, "test", "", "the test `COMMAND` (default: the project's usual one)")
	flags.StringVar(&o.Model, "model", "opus", "the model of the reviewer's profile")
	return cmd
}

func doctorCommand() *cobra.Command {
	var trunk string
	var push bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Read the live set-up back, and compare it with the files",
		Long: `Check the settings, the tokens, the lock, the hooks, and the mode, budget and playbook that
Devin really uses.

Exit status: 0 if all is well, 1 if not.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			repo, err := git.Open(cmd.Context(), ".")
			if err != nil {
				return err
			}
			var failed error
			for _, check := range Doctor(cmd.Context(), repo, trunk, push) {
				fmt.Fprintf(cmd.OutOrStdout(), "%-4s  %s: %s\n", check.Level, check.Subject, sanitize.Redact(check.Text))
				if check.Level == Fail {
					failed = errNo
				}
			}
			return failed
		},
	}
	cmd.Flags().StringVar(&trunk, "base", "", trunkUsage)
	cmd.Flags().BoolVar(&push, "push-playbook", false, "first make Devin's playbook that of the base branch")
	return cmd
}

func demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Show the whole flow on a made-up repository, with no account and no network",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return runDemo(cmd.Context(), cmd.OutOrStdout()) },
	}
}
