package cli

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"token-optimizer/internal/qa/sample"
)

func demoCommand() *cobra.Command {
	var asJSON bool
	var out string
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Audit a small made-up store; needs no Devin",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := os.MkdirTemp("", "devin-qa-demo-")
			if err != nil {
				return err
			}
			defer os.RemoveAll(dir)
			src := source{db: filepath.Join(dir, "sessions.db")}
			if err := sample.Write(src.db, sample.Demo()...); err != nil {
				return err
			}
			a, err := src.audit(cmd)
			if err != nil {
				return err
			}
			a.Source, a.Notice = "(demo)", "Demo: these sessions are made up. No Devin store was read."
			if out != "" {
				return writeReport(cmd.OutOrStdout(), out, a)
			}
			return printAudit(cmd.OutOrStdout(), a, asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().StringVar(&out, "out", "", "write the HTML report to this `file`")
	return cmd
}
