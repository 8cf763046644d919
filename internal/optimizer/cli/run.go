package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"token-optimizer/internal/fold"
	"token-optimizer/internal/optimizer/capture"
	"token-optimizer/internal/optimizer/deliver"
	"token-optimizer/internal/optimizer/ledger"
	"token-optimizer/internal/optimizer/runner"
)

func (a app) runCommand() *cobra.Command {
	var flags foldFlags
	spec := runner.Spec{MaxHeld: capture.MaxStream}
	cmd := &cobra.Command{
		Use:   "run [flags] -- CMD [ARG...]",
		Short: "Run a command and fold its output",
		Long: `Run a command, hold its output until it ends, save the original and print it folded.
The exit status is the command's. Output that is small, binary or holds a credential stays raw.`,
		Example: `  token-optimizer run -- go test -v ./...
  token-optimizer run --fold-failures --hold 5m -- cargo build`,
		DisableFlagsInUseLine: true,
		RunE: func(_ *cobra.Command, argv []string) error {
			switch {
			case len(argv) == 0:
				return errors.New("run needs a command, as in: token-optimizer run -- ls -R")
			case spec.Hold < 0:
				return fmt.Errorf("--hold %s is negative", spec.Hold)
			}
			spec.Argv = argv
			return a.run(spec, &flags)
		},
	}
	flags.addTo(cmd)
	cmd.Flags().DurationVar(&spec.Hold, "hold", 28*time.Second, "how long to hold output before it streams raw")
	cmd.Flags().BoolVar(&spec.Merged, "merged", false, "give the command one pipe for both streams, as 2>&1 does")
	cmd.Flags().SetInterspersed(false)
	return cmd
}

func (a app) run(spec runner.Spec, flags *foldFlags) error {
	dirs, noHome := a.dirs()
	spec.Ended = func(result runner.Result) (stdout, stderr []byte, replace bool) {
		if noHome != nil {
			return nil, nil, false // nowhere to keep the original
		}
		delivery := deliver.Delivery{Entry: ledger.Entry{Event: ledger.Run, Reason: result.Released}}
		if result.Released == "" {
			store := capture.NewStore(dirs.State())
			request := flags.request(dirs, fold.Input{Argv: spec.Argv, ExitCode: result.ExitCode, Stdout: result.Stdout, Stderr: result.Stderr})
			request.ID, request.Store = capture.NewID(), &store
			delivery = deliver.Decide(request)
		}
		delivery.Session = flags.session
		_ = ledger.Append(dirs.State(), delivery.Entry) // estimates never get in a command's way
		return delivery.Stdout, delivery.Stderr, delivery.Folded()
	}
	code, err := runner.Run(spec)
	if err != nil {
		a.complain(err)
	}
	return status(code)
}
