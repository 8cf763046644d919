package cli

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"

	"github.com/spf13/cobra"

	"token-optimizer/internal/optimizer/capture"
	"token-optimizer/internal/optimizer/deliver"
	"token-optimizer/internal/optimizer/ledger"
	"token-optimizer/internal/optimizer/settings"
	"token-optimizer/internal/optimizer/state"
	"token-optimizer/internal/tokens"
)

type recoverFlags struct {
	id, lines, grep, stream string
	numbered                bool
	exitCode                exitCodeFlag
}

func (a app) recoverCommand() *cobra.Command {
	var f recoverFlags
	cmd := &cobra.Command{
		Use:   "recover ID",
		Short: "Print the original output behind a capture ID",
		Long: `Check that a stored original is unchanged, then print its stdout and stderr, adding nothing.
Lines are counted, and searched, within each stream.`,
		Example: `  token-optimizer recover 482913057716
  token-optimizer recover 482913057716 --lines 120-180 --stream stderr
  token-optimizer recover 482913057716 --grep 'FAIL|panic' -n`,
		RunE: func(_ *cobra.Command, args []string) error {
			if f.id != "" {
				args = append(args, f.id)
			}
			if len(args) != 1 {
				return errors.New("recover needs one capture ID, from the first line of folded output")
			}
			return a.recover(args[0], f)
		},
	}
	cmd.Flags().StringVar(&f.id, "capture-id", "", "the capture's `ID`, in place of the argument")
	cmd.Flags().StringVar(&f.lines, "lines", "", "only these `LINES`, counted from 1, such as 120-180 or 3,10-20,90-")
	cmd.Flags().StringVar(&f.grep, "grep", "", "only lines that match the regular expression `RE`")
	cmd.Flags().StringVar(&f.stream, "stream", "", "only this `STREAM`: stdout or stderr")
	cmd.Flags().BoolVarP(&f.numbered, "line-number", "n", false, "put each line's number before it")
	cmd.Flags().Var(&f.exitCode, "exit-code", "refuse unless the command's exit status was `N`")
	completeWith(cmd, "stream", "stdout", "stderr")
	return cmd
}

func (f recoverFlags) selection() (selection, error) {
	s := selection{numbered: f.numbered}
	var err error
	if f.stream != "" && f.stream != "stdout" && f.stream != "stderr" {
		return s, fmt.Errorf("--stream: %q is neither stdout nor stderr", f.stream)
	}
	if f.lines != "" {
		if s.ranges, err = parseRanges(f.lines); err != nil {
			return s, fmt.Errorf("--lines: %w", err)
		}
	}
	if f.grep != "" {
		if s.pattern, err = regexp.Compile(f.grep); err != nil {
			return s, fmt.Errorf("--grep: %w", err)
		}
	}
	return s, nil
}

func (a app) recover(name string, f recoverFlags) error {
	wanted, err := f.selection()
	if err != nil {
		return err
	}
	id, err := capture.ParseID(name)
	if err != nil {
		return err
	}
	dirs, err := a.dirs()
	if err != nil {
		return err
	}
	c, err := f.exitCode.open(capture.Holder(state.Folders(dirs), id), id)
	if err != nil {
		return err
	}
	switch f.stream {
	case "stdout":
		c.Stderr = nil
	case "stderr":
		c.Stdout = nil
	}
	if lines := max(deliver.CountLines(c.Stdout), deliver.CountLines(c.Stderr)); wanted.ranges != nil && wanted.ranges[0].first > lines {
		return fmt.Errorf("--lines: %s starts past the end; there are %d lines", f.lines, lines)
	}
	stdout, errStdout := wanted.each(c.Stdout, func(chunk []byte) error { return a.print(chunk, nil) })
	stderr, errStderr := wanted.each(c.Stderr, func(chunk []byte) error { return a.print(nil, chunk) })
	chosen, _ := settings.Load(dirs)
	_ = ledger.Append(dirs.State(), ledger.Entry{
		Event:          ledger.Recover,
		Session:        ledger.CaptureLabel(string(id)),
		Delivered:      tokens.Estimate(stdout) + tokens.Estimate(stderr),
		DeliveredShown: tokens.Halves(chosen.HostLimit).Tokens(stdout, stderr),
	})
	return cmp.Or(errStdout, errStderr)
}
