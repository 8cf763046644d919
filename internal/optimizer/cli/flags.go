package cli

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"token-optimizer/internal/optimizer/capture"
)

// exitCodeFlag is the caller's word on how a command ended.
type exitCodeFlag struct {
	code  int
	given bool
}

func (*exitCodeFlag) String() string { return "" }
func (*exitCodeFlag) Type() string   { return "status" }

func (f *exitCodeFlag) Set(text string) error {
	code, err := strconv.ParseUint(text, 10, 8)
	if err != nil {
		return errors.New("an exit status is a number from 0 to 255")
	}
	*f = exitCodeFlag{code: int(code), given: true}
	return nil
}

// open returns the capture, unless it was sealed with another status.
func (f *exitCodeFlag) open(store capture.Store, id capture.ID) (capture.Capture, error) {
	c, err := store.Open(id)
	if err == nil && f.given && c.ExitCode != f.code {
		return capture.Capture{}, fmt.Errorf("capture %s was sealed with exit status %d, not %d", id, c.ExitCode, f.code)
	}
	return c, err
}

// The two helpers below fail only for a flag that does not exist.

func require(cmd *cobra.Command, flags ...string) {
	for _, flag := range flags {
		_ = cmd.MarkFlagRequired(flag)
	}
}

func completeWith(cmd *cobra.Command, flag string, choices ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

// group makes a command that only holds others, and refuses an unknown one.
func group(cmd *cobra.Command, members ...*cobra.Command) *cobra.Command {
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	cmd.AddCommand(members...)
	return cmd
}

// adviseQuotes is for a command that takes a shell line, whose own flags look like ours unless it is quoted.
func adviseQuotes(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w; put the whole line in quotes, as in: %s 'go test -v'", err, cmd.CommandPath())
}
