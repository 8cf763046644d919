package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"token-optimizer/internal/qa/judge"
	"token-optimizer/internal/qa/report"
)

// The values of --fail-on.
const (
	failOnAny      = "any"
	failOnDisputed = "disputed"
)

func auditCommand() *cobra.Command {
	var src source
	var all, asJSON bool
	var failOn string
	cmd := &cobra.Command{
		Use:   "audit (--session ID | --all [--limit N] | --transcript FILE)",
		Short: "Judge each claim as verified, disputed or unverifiable",
		Example: `  devin-qa audit --all --limit 1          # the most recent session
  devin-qa audit --session calm-he --json
  devin-qa audit --transcript export.json --fail-on disputed`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := needsOneChoice(cmd, all); err != nil {
				return err
			}
			if failOn != failOnAny && failOn != failOnDisputed {
				return fmt.Errorf("--fail-on is %q; use %s or %s", failOn, failOnDisputed, failOnAny)
			}
			a, unread := src.audit(cmd)
			if !someWereRead(len(a.Sessions), unread) {
				return unread
			}
			if err := errors.Join(printAudit(cmd.OutOrStdout(), a, asJSON), unread); err != nil {
				return err
			}
			if len(a.Disputes()) > 0 || failOn == failOnAny && a.Count(judge.Pass) < len(a.Sessions) {
				return errFindings
			}
			return nil
		},
	}
	src.auditFlags(cmd)
	cmd.Flags().StringVar(&failOn, "fail-on", failOnAny,
		"`what` gives status 1: any verdict but PASS, or only a disputed claim (disputed)")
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
