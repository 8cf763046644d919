//go:build unix

package runner

import (
	"errors"
	"fmt"
	"syscall"

	"golang.org/x/sys/unix"

	"token-optimizer/internal/optimizer/reason"
)

// process is one run of a command.
type process struct {
	spec    Spec
	child   *child
	streams []*stream
	order   []span
	// released says why the output is streamed. It is empty while output is held.
	released reason.Code
}

// Run runs a command on our own stdin, stdout and stderr, and returns the status to exit with.
// If the command died of a signal, so do we. An error says that it never ran, or that stdout could not be written.
func Run(spec Spec) (int, error) {
	p := &process{spec: spec}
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
		return startStatus(err), fmt.Errorf("%s: %w", spec.Argv[0], err)
	}
	p.pump()
	result := Result{Released: p.released, Stdout: p.streams[0].held, ExitCode: p.exitCode()}
	if !spec.Merged {
		result.Stderr = p.streams[1].held
	}
	if stdout, stderr, replace := spec.Ended(result); replace {
		p.streams[0].write(stdout)
		p.streams[len(p.streams)-1].write(stderr)
	} else {
		p.release()
	}
	return p.finish()
}

func (p *process) makePipes(childFDs []uintptr) error {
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

// exitCode is the child's status as a shell reports it.
func (p *process) exitCode() int {
	if p.child.status.Signaled() {
		return signalBase + int(p.child.status.Signal())
	}
	return p.child.status.ExitStatus()
}

// release writes the held output raw, in the order in which it arrived.
func (p *process) release() {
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

// finish hands any pipe that a background process still holds to a relay, and ends as the child did.
func (p *process) finish() (int, error) {
	for _, s := range p.streams {
		s.handOver()
	}
	failed := p.streams[0].err // programs pass over a failed write to stderr
	status := p.child.status
	brokenPipe := status.Signaled() && status.Signal() == syscall.SIGPIPE
	switch {
	case errors.Is(failed, unix.EPIPE) && p.exitCode() == 0:
		// The reader left. Natively the child would have met that itself.
		return die(syscall.SIGPIPE), nil
	case errors.Is(failed, unix.EPIPE):
		failed = nil
	case failed != nil && (brokenPipe || p.exitCode() == 0):
		return 1, fmt.Errorf("write error: %w", failed)
	case failed != nil:
		failed = fmt.Errorf("write error: %w", failed)
	}
	if status.Signaled() {
		return die(status.Signal()), failed
	}
	return status.ExitStatus(), failed
}
