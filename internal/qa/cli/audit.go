package cli

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"token-optimizer/internal/qa/judge"
	"token-optimizer/internal/qa/report"
)

func auditCommand() *cobra.Command {
	var src source
	var all, asJSON bool
	cmd := &cobra.Command{
		Use:   "audit (--session ID | --all [--limit N] | --transcript FILE)",
		Short: "Judge each claim as verified, disputed or unverifiable",
		Example: `  devin-qa audit --all --limit 1          # the most recent session
  devin-qa audit --session calm-he --json
  devin-qa audit --transcript .aider.chat.history.md`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if all == (cmd.Flags().Changed("session") || cmd.Flags().Changed("transcript")) {
				return errors.New("audit needs one of --session ID, --all and --transcript FILE")
			}
			a, err := src.audit(cmd)
			if err != nil {
				return err
			}
			if err := printAudit(cmd.OutOrStdout(), a, asJSON); err != nil {
				return err
			}
			if a.Count(judge.Pass) < len(a.Sessions) {
				return errFindings
			}
			return nil
		},
	}
	src.flags(cmd)
	cmd.Flags().BoolVar(&all, "all", false, "every session, the most recent first")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func printAudit(w io.Writer, a report.Audit, asJSON bool) error {
	if asJSON {
		return report.JSON(w, a)
	}
	return report.Text(w, a)
}
