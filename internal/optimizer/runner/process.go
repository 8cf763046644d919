//go:build unix

package runner

import (
	"errors"
	"fmt"
	"syscall"
	"time"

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

const (
	readSize = 64 << 10
	// maxSpans bounds the record of how the two streams took turns.
	maxSpans = 1 << 18
	// drainReads covers the largest pipe, so that a chatty background process
	// cannot keep us reading after the child has gone.
	drainReads = 32
)

// span is a run of held bytes that arrived on one stream.
type span struct {
	stream uint8
	size   int32
}

// pump moves output until the child has exited and its pipes hold no more.
func (p *process) pump() {
	deadline := time.Now().Add(p.spec.Hold)
	for !p.child.exited() {
		if p.child.signalled.Load() {
			p.letGo(reason.Signalled)
		}
		wait, why := p.patience(deadline)
		if wait == 0 {
			p.letGo(why)
		} else if !p.transfer(wait, true) && why == reason.Prompted {
			p.letGo(why)
		}
	}
	for range drainReads {
		if !p.transfer(0, false) {
			break
		}
	}
	if p.child.signalled.Load() || p.child.status.Signaled() {
		p.letGo(reason.Signalled)
	}
}

// patience says how long to wait for output, and why to let go if none comes.
// A negative wait has no end.
func (p *process) patience(deadline time.Time) (time.Duration, reason.Code) {
	if p.released != "" {
		return -1, ""
	}
	left := max(time.Until(deadline), 0)
	if left > promptSilence && len(p.order) > 0 && awaitsAnswer(p.streams[p.order[len(p.order)-1].stream].held) {
		return promptSilence, reason.Prompted
	}
	return left, reason.HoldOver
}

func (p *process) letGo(why reason.Code) {
	if p.released == "" {
		p.released = why
		p.release()
	}
}

// transfer waits for output, reads once from each pipe that has some, and
// reports whether anything happened before the wait ran out.
func (p *process) transfer(wait time.Duration, watchChild bool) bool {
	// Poll passes over negative descriptors.
	fds := [3]unix.PollFd{{Fd: -1}, {Fd: -1}, {Fd: -1}}
	for i, s := range p.streams {
		fds[i] = unix.PollFd{Fd: int32(s.in), Events: unix.POLLIN}
	}
	if watchChild {
		fds[2] = unix.PollFd{Fd: int32(p.child.wakeRead), Events: unix.POLLIN}
	}
	millis := -1
	if wait >= 0 {
		millis = int(min(wait, time.Hour).Round(time.Millisecond).Milliseconds())
	}
	ready, err := unix.Poll(fds[:], millis)
	if err != nil {
		return errors.Is(err, unix.EINTR)
	}
	// Which of two ready pipes was written first cannot be known, but a line that has begun should not be split.
	first := 0
	if len(p.streams) > 1 && p.streams[1].midLine {
		first = 1
	}
	for turn := range p.streams {
		if i := (first + turn) % len(p.streams); fds[i].Revents != 0 {
			p.readFrom(i)
		}
	}
	if fds[2].Revents != 0 {
		_, _ = unix.Read(p.child.wakeRead, make([]byte, 64))
	}
	return ready > 0
}

func (p *process) readFrom(i int) {
	s := p.streams[i]
	n := s.read()
	if n == 0 {
		return
	}
	if last := len(p.order) - 1; last >= 0 && int(p.order[last].stream) == i {
		p.order[last].size += int32(n)
	} else {
		p.order = append(p.order, span{stream: uint8(i), size: int32(n)})
	}
	switch {
	case p.released != "":
		p.release()
	case len(s.held) > p.spec.MaxHeld || len(p.order) > maxSpans:
		p.letGo(reason.TooLarge)
	}
}
