// Package cli is devin-owner's command line. It exits 0 where the answer is
// yes, 1 where it is no, and 2 where there is no answer.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/settings"
	"token-optimizer/internal/version"
)

// errNo ends a command that ran, and has already reported, with status 1.
var errNo = errors.New("the check did not pass")

// Main runs one command and returns its exit status. A signal ends the
// command's context, so that it can stop its children and tidy up.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	root := rootCommand()
	root.SetArgs(append([]string{}, args...)) // cobra reads os.Args in place of nil
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	switch err := root.ExecuteContext(ctx); {
	case err == nil:
		return 0
	case errors.Is(err, errNo):
		return 1
	case ctx.Err() != nil:
		fmt.Fprintln(stderr, "devin-owner: interrupted")
	default:
		fmt.Fprintln(stderr, "devin-owner:", settings.Redact(err.Error()))
	}
	return 2
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "devin-owner",
		Short: "Prove a change, have it reviewed, and take an issue from report to done",
		Long: `Prove that the tests notice a change, have a fresh agent review it before any PR,
and take an issue from report to done.

Exit status: 0 if the check passed, 1 if not, 2 if it could not run.`,
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("devin-owner {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(
		proveCommand(),
		reviewCommand(), gateCommand(), hookCommand(), guardCommand(),
		stepCommand(), watchCommand(), statusCommand(), trialsCommand(),
		initCommand(), doctorCommand(), demoCommand(),
		&cobra.Command{
			Use: "version", Short: "Print the version", Args: cobra.NoArgs,
			Run: func(cmd *cobra.Command, _ []string) { cmd.Println(root.Name(), root.Version) },
		},
	)
	return root
}

// inRepo runs a command in the repository that holds the working directory.
func inRepo(run func(*cobra.Command, git.Repo) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		repo, err := git.Open(cmd.Context(), ".")
		if err != nil {
			return err
		}
		return run(cmd, repo)
	}
}
