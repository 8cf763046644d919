// Package cli turns arguments into calls on the other packages, and their
// results into text and an exit status. Each command has a file of its own.
package cli

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"syscall"

	"github.com/spf13/cobra"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/optimizer/runner"
	"token-optimizer/internal/version"
)

// statusRefused is the exit status of bad usage, and of every refusal.
const statusRefused = 2

// status is an error that only sets the exit status: all has been said already.
type status int

func (s status) Error() string { return "exit status " + strconv.Itoa(int(s)) }

// errReaderLeft is the quiet end of a program whose reader has seen enough, as head does.
const errReaderLeft = status(128 + syscall.SIGPIPE)

// app is what every command gets from the process.
type app struct {
	stdin, stdout, stderr *os.File
}

func (app) dirs() (paths.Dirs, error) { return paths.FromEnv(os.Getenv) }

// Main runs one command line and returns its exit status.
func Main(args []string, stdin, stdout, stderr *os.File) int {
	a := app{stdin: stdin, stdout: stdout, stderr: stderr}
	if isHookCall(args) {
		a.hook(args[1:])
		return 0
	}
	root := a.rootCommand()
	if len(args) > 0 && args[0] == "run" {
		// Every wrapped command comes this way, and need not pay for the rest.
		root.CompletionOptions.DisableDefaultCmd = true
	} else {
		a.addOtherCommands(root)
	}
	root.SetArgs(args)
	return a.exitStatus(root.Execute())
}

func (a app) exitStatus(err error) int {
	if err == nil {
		return 0
	}
	if s, ok := errors.AsType[status](err); ok {
		return int(s)
	}
	a.complain(err)
	return statusRefused
}

func (a app) complain(err error) { fmt.Fprintf(a.stderr, "%s: %v\n", paths.Name, err) }

// print writes captured output, all of it even where a stream is non-blocking.
func (a app) print(stdout, stderr []byte) error {
	err := errors.Join(runner.WriteAll(a.stdout, stdout), runner.WriteAll(a.stderr, stderr))
	if errors.Is(err, syscall.EPIPE) {
		return errReaderLeft
	}
	if err != nil {
		return fmt.Errorf("write error: %w", err)
	}
	return nil
}

func (a app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   paths.Name,
		Short: "Shorten what a coding agent's tools return, and get the original back exactly",
		Long: `token-optimizer shortens, or folds, what a coding agent's tools return before the model reads it.
Whenever it leaves lines out, it stores the original as a capture, which recover prints exactly.
It hooks into Devin CLI, Claude Code, OpenCode and Copilot CLI.`,
		Example: `  token-optimizer compare 'go test -v ./...'
  token-optimizer install --devin --after
  token-optimizer recover 482913057716 --lines 120-180
  token-optimizer explain 'grep -rn TODO src'`,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	root.AddCommand(a.runCommand())
	return root
}

func (a app) addOtherCommands(root *cobra.Command) {
	root.Version = version.String()
	root.AddCommand(
		a.compareCommand(),
		a.recoverCommand(),
		a.capturesCommand(),
		a.rulesCommand(),
		a.explainCommand(),
		a.installCommand(),
		a.uninstallCommand(),
		a.doctorCommand(),
		a.summaryCommand(),
		a.versionCommand(),
	)
	root.AddGroup(&cobra.Group{ID: "user", Title: "Commands:"}, &cobra.Group{ID: "agent", Title: "Commands that your agent runs:"})
	for _, cmd := range root.Commands() {
		cmd.GroupID = "user"
	}
	for _, cmd := range []*cobra.Command{a.hookCommand(), a.prepareCommand(), a.sealCommand(), a.filterCommand()} {
		cmd.GroupID = "agent"
		root.AddCommand(cmd)
	}
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Example = "  source <(token-optimizer completion bash)\n  token-optimizer completion fish | source"
	}
}

func (a app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  token-optimizer version",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprintln(a.stdout, paths.Name, version.String())
			return err
		},
	}
}
