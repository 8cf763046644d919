// Package cli is devin-qa's command line. It exits 0 where all is verified,
// 1 where not, and 2 where it could not tell.
package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"token-optimizer/internal/qa/judge"
	"token-optimizer/internal/qa/report"
	"token-optimizer/internal/version"
)

// errFindings ends a command that ran, and has already reported, with status 1.
var errFindings = errors.New("not everything is verified")

// Main runs one command and returns its exit status.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:   "devin-qa",
		Short: "Check what a coding agent claimed against what it did",
		Long: `Check what a coding agent claimed ("tests pass, committed 9f3c2ab, pushed") against
the tool calls on record, and list what it left unsaid, such as a failing test that it
skipped. Read-only, offline unless asked, and with no model.
` + "`savings`" + ` shows where the tokens went, and what token-optimizer would have saved.

Exit status: 0 if every session is PASS, 1 if not, 2 if the audit could not run.`,
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("devin-qa {{.Version}}\n")
	root.AddCommand(auditCommand(), reportCommand(), savingsCommand(), intentCommand())
	root.AddCommand(sessionEndCommand(), challengeCommand(), demoCommand(), &cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) { fmt.Fprintln(stdout, "devin-qa", root.Version) },
	})
	root.SetArgs(append([]string{}, args...)) // cobra reads os.Args in place of nil
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	switch err := root.Execute(); {
	case err == nil:
		return 0
	case errors.Is(err, errFindings):
		return 1
	default:
		fmt.Fprintln(stderr, "devin-qa:", err)
		return 2
	}
}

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
