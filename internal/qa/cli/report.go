package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"token-optimizer/internal/qa/judge"
	"token-optimizer/internal/qa/report"
)

func reportCommand() *cobra.Command {
	var src source
	var out string
	cmd := &cobra.Command{
		Use:   "report --out FILE [--session ID] [--limit N]",
		Short: "Write the audit as one self-contained HTML file",
		Long:  "Write the audit as one self-contained HTML file. Exits 0 once it is written, whatever the verdicts.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if out == "" {
				return errors.New("report needs --out FILE")
			}
			a, err := src.audit(cmd)
			if err != nil {
				return err
			}
			return writeReport(cmd.OutOrStdout(), out, a)
		},
	}
	src.flags(cmd)
	cmd.Flags().StringVar(&out, "out", "", "the HTML `file` to write")
	return cmd
}

func writeReport(stdout io.Writer, path string, a report.Audit) error {
	if err := writeFile(path, a.Source, func(w io.Writer) error { return report.HTML(w, a) }); err != nil {
		return err
	}
	_, err := fmt.Fprintf(stdout, "wrote %s: %d PASS, %d PARTIAL, %d UNVERIFIED\n",
		path, a.Count(judge.Pass), a.Count(judge.Partial), a.Count(judge.Unverified))
	return err
}
