package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"token-optimizer/internal/qa/judge"
	"token-optimizer/internal/qa/report"
)

func intentCommand() *cobra.Command {
	var src source
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "intent SESSION",
		Short: "Hint: compare the files that the first prompt named with those changed",
		Long: `Compare the files that the first prompt named with those that the session changed.
This is a hint, not a verdict. Exits 0 if aligned, 1 if flagged or skipped.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return errors.New("intent needs one session, by id or a unique prefix")
			}
			src.sessions = args
			session, err := src.one(cmd)
			if err != nil {
				return err
			}
			result := judge.CompareIntent(session)
			if asJSON {
				err = report.JSON(cmd.OutOrStdout(), result)
			} else {
				err = report.Write(cmd.OutOrStdout(), "intent.txt", result)
			}
			if err != nil || result.Status == judge.Aligned {
				return err
			}
			return errFindings
		},
	}
	src.storeFlag(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
