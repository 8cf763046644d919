// Package runner starts a command as bash would, holds its output until it
// ends, and passes on its status. Whenever holding could be noticed (a slow
// command, a prompt, a signal, too much output) it lets go: what is held is
// written raw and the rest streams. Memory is bounded at any output size.
package runner

import (
	"errors"
	"fmt"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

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
}

// Process is a command that has ended. Its output is either still held, for
// the caller to fold or release, or has been streamed already.
type Process struct {
	// Released says why the output was streamed. It is empty while output is held.
	Released reason.Code

	spec    Spec
	child   *child
	streams []*stream
	order   []span
}

// Run runs a command on our own stdin, stdout and stderr until it exits. The
// caller must then Release or Replace the output, and call Finish. An error is
// a *StartError.
func Run(spec Spec) (*Process, error) {
	p := &Process{spec: spec}
	childFDs := []uintptr{0, 1, 2}
	err := p.makePipes(childFDs)
	if err == nil {
		p.child, err = startChild(spec.Argv, childFDs)
	}
	for _, s := range p.streams {
		unix.Close(int(childFDs[s.out]))
	}
	if errors.Is(err, unix.EMFILE) || errors.Is(err, unix.ENFILE) {
		// With no room for pipes the command can still run, in our place.
		_, err = start(spec.Argv, nil)
	}
	if err != nil {
		return nil, &StartError{Name: spec.Argv[0], Err: err}
	}
	p.pump()
	return p, nil
}

func (p *Process) makePipes(childFDs []uintptr) error {
	for out := unix.Stdout; out <= unix.Stderr; out++ {
		if out == unix.Stderr && p.spec.Merged {
			childFDs[out] = childFDs[unix.Stdout]
			break
		}
		r, w, err := pipe()
		if err != nil {
			return err
		}
		childFDs[out] = uintptr(w)
		p.streams = append(p.streams, &stream{in: r, out: out, held: reserve(p.spec.MaxHeld + readSize)})
	}
	return nil
}

// Output returns the held bytes. They are valid until Finish.
func (p *Process) Output() (stdout, stderr []byte) {
	if len(p.streams) > 1 {
		stderr = p.streams[1].held
	}
	return p.streams[0].held, stderr
}

// ExitCode is the child's status as a shell reports it.
func (p *Process) ExitCode() int {
	if p.child.status.Signaled() {
		return signalBase + int(p.child.status.Signal())
	}
	return p.child.status.ExitStatus()
}

// Release writes the held output raw, in the order in which it arrived.
func (p *Process) Release() {
	written := make([]int, len(p.streams))
	for _, span := range p.order {
		s, start := p.streams[span.stream], written[span.stream]
		written[span.stream] += int(span.size)
		s.write(s.held[start:written[span.stream]])
	}
	p.order = nil
	for _, s := range p.streams {
		s.held = s.held[:0]
	}
}

// Replace writes the given text in place of the held output.
func (p *Process) Replace(stdout, stderr []byte) {
	p.streams[0].write(stdout)
	p.streams[len(p.streams)-1].write(stderr)
}

// Finish hands any pipe that a background process still holds to a relay, and
// returns the status to exit with. If the child died of a signal, so do we, and
// Finish does not return. The error is that of a failed write to stdout.
func (p *Process) Finish() (int, error) {
	for _, s := range p.streams {
		s.handOver()
	}
	failed := p.streams[0].err // programs pass over a failed write to stderr
	status := p.child.status
	brokenPipe := status.Signaled() && status.Signal() == syscall.SIGPIPE
	switch {
	case errors.Is(failed, unix.EPIPE) && p.ExitCode() == 0:
		// The reader left. Natively the child would have met that itself.
		return die(syscall.SIGPIPE), nil
	case errors.Is(failed, unix.EPIPE):
		failed = nil
	case failed != nil && (brokenPipe || p.ExitCode() == 0):
		return 1, fmt.Errorf("write error: %w", failed)
	case failed != nil:
		failed = fmt.Errorf("write error: %w", failed)
	}
	if status.Signaled() {
		return die(status.Signal()), failed
	}
	return status.ExitStatus(), failed
}
