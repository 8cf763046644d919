package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"

	"token-optimizer/internal/files/private"
	"token-optimizer/internal/host"
	"token-optimizer/internal/optimizer/after"
	"token-optimizer/internal/optimizer/capture"
	"token-optimizer/internal/optimizer/runner"
	"token-optimizer/internal/optimizer/settings"
	"token-optimizer/internal/tokens"
)

// previewLines is how many lines of the original compare prints.
const previewLines = 6

func (a app) compareCommand() *cobra.Command {
	var foldFailures bool
	cmd := &cobra.Command{
		Use:   "compare 'LINE'",
		Short: "Run a shell line, and show its output before and after folding",
		Long: `Run a line with bash, and show the start of what an agent would read of it, then all that it
would read after folding. It needs no agent and no install, and adds no saving to devin-summary.`,
		Example: `  token-optimizer compare 'go test -v ./... | tail -n 300'
  token-optimizer compare --fold-failures 'npm test'`,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("compare needs one shell line in quotes, as in: token-optimizer compare 'ls -R'")
			}
			return a.compare(args[0], foldFailures)
		},
	}
	cmd.SetFlagErrorFunc(adviseQuotes)
	cmd.Flags().BoolVar(&foldFailures, "fold-failures", false, "also fold a failed command (default: the setting)")
	return cmd
}

func (a app) compare(line string, foldFailures bool) error {
	dirs, err := a.dirs()
	if err != nil {
		return err
	}
	chosen, err := settings.Load(dirs)
	if err != nil {
		return err
	}
	chosen.FoldFailures = chosen.FoldFailures || foldFailures
	file, err := os.CreateTemp("", "compare")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	result, err := a.runInto(file, line, tokens.Halves(chosen.HostLimit))
	if err != nil {
		return err
	}
	store := capture.NewStore(dirs.State())
	engine := after.Engine{Settings: chosen, Program: headerSpelling(dirs), Fold: withUserRules(dirs), Store: &store, Notes: after.NewRAM()}
	return a.print([]byte(comparison(result, engine.Handle(host.Call{Result: result}))), nil)
}

// runInto runs a line as a host would, with both streams in one file.
func (a app) runInto(file *os.File, line string, hostTruncation tokens.Truncation) (host.Result, error) {
	bash := exec.Command(runner.Bash(), "-c", line)
	bash.Stdin, bash.Stdout, bash.Stderr = a.stdin, file, file
	if err := bash.Run(); bash.ProcessState == nil {
		return host.Result{}, err
	}
	printed, err := private.ReadOwn(file.Name(), capture.MaxStream)
	if err != nil {
		return host.Result{}, fmt.Errorf("cannot compare the output: %w", err)
	}
	result := host.Result{Tool: host.Shell, Input: line, Body: hostTruncation.Apply(printed), Exited: true, Exit: bash.ProcessState.ExitCode()}
	if !hostTruncation.Whole(printed) {
		result.Preview, result.Overflow = result.Body, file.Name()
	}
	return result, nil
}

func comparison(result host.Result, outcome after.Outcome) string {
	var page strings.Builder
	lines := strings.Split(strings.TrimSuffix(result.Body, "\n"), "\n")
	fmt.Fprintf(&page, "Before: about %d tokens, exit status %d\n", outcome.NativeShown, result.Exit)
	for _, line := range lines[:min(len(lines), previewLines)] {
		fmt.Fprintf(&page, "  %.200s\n", line)
	}
	if len(lines) > previewLines {
		fmt.Fprintf(&page, "  (and %d more lines)\n", len(lines)-previewLines)
	}
	if !outcome.Replaced() {
		text := outcome.Reason.Text()
		fmt.Fprintf(&page, "\nAfter: the same, because %s\n", cmp.Or(text.Why, "it is our own command"))
		if text.Advice != "" {
			fmt.Fprintf(&page, "  %s\n", text.Advice)
		}
		return page.String()
	}
	saved := 100 * (outcome.NativeShown - outcome.DeliveredShown) / outcome.NativeShown
	fmt.Fprintf(&page, "\nAfter: about %d tokens, %d%% fewer\n", outcome.DeliveredShown, saved)
	for line := range strings.Lines(outcome.View) {
		page.WriteString("  " + strings.TrimSuffix(line, "\n") + "\n")
	}
	return page.String()
}
