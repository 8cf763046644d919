package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"token-optimizer/internal/fold"
	"token-optimizer/internal/optimizer/capture"
	"token-optimizer/internal/optimizer/deliver"
	"token-optimizer/internal/optimizer/ledger"
)

const explicitExample = `  dir=$(token-optimizer prepare)
  go test -v ./... >"$dir/stdout" 2>"$dir/stderr"; code=$?
  token-optimizer seal --capture "$dir" --exit-code $code
  token-optimizer filter --stdout "$dir/stdout" --stderr "$dir/stderr" --exit-code $code --format tests`

// withStore makes a command's action out of one that needs only the store.
func (a app) withStore(action func(store capture.Store, args []string) error) func(*cobra.Command, []string) error {
	return func(_ *cobra.Command, args []string) error {
		dirs, err := a.dirs()
		if err != nil {
			return err
		}
		return action(capture.NewStore(dirs.State()), args)
	}
}

func (a app) prepareCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "prepare",
		Short:   "Make a private folder with the files stdout and stderr, and print its path",
		Example: explicitExample,
		Args:    cobra.NoArgs,
		RunE: a.withStore(func(store capture.Store, _ []string) error {
			dir, err := store.Prepare()
			if err != nil {
				return fmt.Errorf("cannot prepare a capture: %w", err)
			}
			return a.print([]byte(dir+"\n"), nil)
		}),
	}
}

func (a app) sealCommand() *cobra.Command {
	var dir string
	var exitCode exitCodeFlag
	cmd := &cobra.Command{
		Use:     "seal --capture DIR --exit-code N",
		Short:   "Record a prepared capture's exit status and checksums, once",
		Example: explicitExample,
		Args:    cobra.NoArgs,
		RunE: a.withStore(func(store capture.Store, _ []string) error {
			id, err := store.FolderID(dir)
			if err != nil {
				return err
			}
			return store.Seal(id, exitCode.code)
		}),
	}
	cmd.Flags().StringVar(&dir, "capture", "", "the `DIR` that prepare printed")
	cmd.Flags().Var(&exitCode, "exit-code", "the command's exit status `N`")
	require(cmd, "capture", "exit-code")
	return cmd
}

type filterFlags struct {
	foldFlags
	stdout, stderr, format string
	exitCode               exitCodeFlag
}

func (a app) filterCommand() *cobra.Command {
	var f filterFlags
	cmd := &cobra.Command{
		Use:   "filter --stdout FILE --stderr FILE --exit-code N",
		Short: "Print a prepared capture folded, and exit with its status",
		Long: `Print a capture that was made with prepare and seal, folded, and exit with its status. If folding is
unsafe or saves too little, print it as it is and remove the capture. A refusal exits 2 and deletes nothing.`,
		Example: explicitExample,
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.filter(&f) },
	}
	f.addTo(cmd)
	cmd.Flags().StringVar(&f.stdout, "stdout", "", "the prepared stdout `FILE`")
	cmd.Flags().StringVar(&f.stderr, "stderr", "", "the prepared stderr `FILE`")
	cmd.Flags().Var(&f.exitCode, "exit-code", "the status `N` that was sealed")
	cmd.Flags().StringVar(&f.format, "format", "generic", "a hint `FMT`: "+strings.Join(fold.Formats(), ", "))
	require(cmd, "stdout", "stderr", "exit-code")
	completeWith(cmd, "format", fold.Formats()...)
	return cmd
}

func (a app) filter(f *filterFlags) error {
	if !slices.Contains(fold.Formats(), f.format) {
		return fmt.Errorf("--format: %q is none of %s", f.format, strings.Join(fold.Formats(), ", "))
	}
	dirs, err := a.dirs()
	if err != nil {
		return err
	}
	store := capture.NewStore(dirs.State())
	id, err := store.PairID(f.stdout, f.stderr)
	if err != nil {
		return err
	}
	c, err := f.exitCode.open(store, id)
	if err != nil {
		return err
	}
	request := f.request(dirs, fold.Input{Format: f.format, ExitCode: c.ExitCode, Stdout: c.Stdout, Stderr: c.Stderr})
	request.ID = id
	delivery := deliver.Decide(request)
	if delivery.Folded() {
		c.Stdout, c.Stderr = delivery.Stdout, delivery.Stderr
	}
	err = a.print(c.Stdout, c.Stderr)
	if err != nil && !errors.Is(err, errReaderLeft) {
		return err // undelivered, so the capture stays
	}
	_ = store.Settle(id, delivery.Folded()) // the output is delivered either way
	delivery.Session = f.session
	_ = ledger.Append(dirs.State(), delivery.Entry)
	return cmp.Or[error](err, status(c.ExitCode))
}
