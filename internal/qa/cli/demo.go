package cli

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"token-optimizer/internal/qa/sample"
)

func demoCommand() *cobra.Command {
	how := output{details: true}
	var out string
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Audit a few made-up sessions; needs no agent",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := os.MkdirTemp("", "devin-qa-demo-")
			if err != nil {
				return err
			}
			defer os.RemoveAll(dir)
			db := filepath.Join(dir, "sessions.db")
			if err := sample.Write(db, sample.Demo()...); err != nil {
				return err
			}
			a, err := new(auditor).audit(cmd, []string{db})
			if err != nil {
				return err
			}
			a.Source, a.Sources, a.Notice = "(demo)", []string{"(demo)"}, "Demo: these sessions are made up. None of yours was read."
			for i := range a.Sessions {
				a.Sessions[i].Source = a.Source
			}
			if out != "" {
				return writeReport(cmd.OutOrStdout(), out, a)
			}
			return how.print(cmd.OutOrStdout(), a)
		},
	}
	how.flags(cmd)
	cmd.Flags().StringVar(&out, "out", "", "write the HTML report to this `file`")
	return cmd
}
