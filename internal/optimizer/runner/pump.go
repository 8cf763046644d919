//go:build unix

package runner

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"

	"token-optimizer/internal/optimizer/reason"
)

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
	first := p.unfinished()
	for turn := range p.streams {
		if i := (first + turn) % len(p.streams); fds[i].Revents != 0 {
			p.readFrom(i)
		}
	}
	if fds[2].Revents != 0 {
		p.child.acknowledge()
	}
	return ready > 0
}

// unfinished returns the stream to read first. Which of two ready pipes was
// written first cannot be known, but a line that has begun should not be split.
func (p *process) unfinished() int {
	if len(p.streams) > 1 && p.streams[1].midLine {
		return 1
	}
	return 0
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
