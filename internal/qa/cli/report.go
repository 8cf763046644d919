package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"token-optimizer/internal/qa/report"
)

func reportCommand() *cobra.Command {
	var au auditor
	var out string
	cmd := &cobra.Command{
		Use:   "report --out FILE [FILE|FOLDER]...",
		Short: "Write the audit as one self-contained HTML file",
		Long:  "Write the audit as one self-contained HTML file. Exits 0 once it is written, whatever the verdicts.",
		RunE: func(cmd *cobra.Command, paths []string) error {
			if out == "" {
				return errors.New("report needs --out FILE")
			}
			a, unread := au.audit(cmd, paths)
			if a.Sessions == nil {
				return unread
			}
			return errors.Join(writeReport(cmd.OutOrStdout(), out, a), unread)
		},
	}
	au.flags(cmd)
	cmd.Flags().StringVar(&out, "out", "", "the HTML `file` to write")
	return cmd
}

func writeReport(stdout io.Writer, path string, a report.Audit) error {
	if err := writeFile(path, a.Sources, func(w io.Writer) error { return report.Write(w, "audit.html", a) }); err != nil {
		return err
	}
	_, err := fmt.Fprintf(stdout, "wrote %s: %s\n", path, a.Totals())
	return err
}
