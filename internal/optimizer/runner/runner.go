// Package runner starts a command as bash would, holds its output until it
// ends, and passes on its status. Whenever holding could be noticed (a slow
// command, a prompt, a signal, too much output) it lets go: what is held is
// written raw and the rest streams. Memory is bounded at any output size.
package runner

import (
	"time"

	"token-optimizer/internal/optimizer/reason"
)

// Spec says what to run, and for how long its output may be held.
type Spec struct {
	Argv []string
	// Hold is how long output may be held before it is released raw.
	Hold time.Duration
	// MaxHeld is how many bytes of either stream may be held.
	MaxHeld int
	// Merged gives the child one pipe for both streams, treated as stdout.
	Merged bool
	// Ended is called once the command has exited. If it reports true, the two
	// texts that it returns are printed in place of the held output.
	Ended func(Result) (stdout, stderr []byte, replace bool)
}

// Result is how a command ended.
type Result struct {
	// Released says why the output has been streamed already. It is empty while Stdout and Stderr are held.
	Released       reason.Code
	Stdout, Stderr []byte
	// ExitCode is the status as a shell reports it.
	ExitCode int
}
