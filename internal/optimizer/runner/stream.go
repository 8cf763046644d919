//go:build unix

package runner

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// stream joins one pipe from the child to one of our own descriptors.
type stream struct {
	in   int // the pipe's read end, or -1 once closed
	out  int
	held []byte
	// midLine is set while the last byte read was no newline.
	midLine bool
	err     error // the first failed write
}

// reserve maps address space outside the Go heap. Pages cost nothing until they
// are written, and the buffer is never copied to grow.
func reserve(size int) []byte {
	buf, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return make([]byte, 0, size)
	}
	return buf[:0]
}

// pipe makes a pipe that no child inherits. Only one goroutine starts
// processes, so none can start between the two steps.
func pipe() (r, w int, err error) {
	var fds [2]int
	if err := unix.Pipe(fds[:]); err != nil {
		return -1, -1, err
	}
	unix.CloseOnExec(fds[0])
	unix.CloseOnExec(fds[1])
	return fds[0], fds[1], nil
}

// read appends what the pipe holds, and returns how much that was.
func (s *stream) read() int {
	if s.in < 0 {
		return 0
	}
	end := len(s.held)
	n, err := unix.Read(s.in, s.held[end:end+readSize])
	if n <= 0 {
		if !errors.Is(err, unix.EINTR) {
			s.closePipe()
		}
		return 0
	}
	s.held = s.held[:end+n]
	s.midLine = s.held[end+n-1] != '\n'
	return n
}

// write delivers all of data. If that fails the pipe is closed, so that the
// child learns of it too, as it would have natively.
func (s *stream) write(data []byte) {
	if s.err != nil {
		return
	}
	if s.err = writeAll(s.out, data); s.err != nil {
		s.closePipe()
	}
}

func (s *stream) closePipe() {
	if s.in >= 0 {
		unix.Close(s.in)
		s.in = -1
	}
}

// WriteAll writes all of data, waiting where the file is non-blocking and full. A closed pipe is an error, not a fatal signal.
func WriteAll(file *os.File, data []byte) error { return writeAll(int(file.Fd()), data) }

func writeAll(fd int, data []byte) error {
	for len(data) > 0 {
		n, err := unix.Write(fd, data)
		switch {
		case err == nil:
			data = data[n:]
		case errors.Is(err, unix.EAGAIN):
			_, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLOUT}}, -1)
		case !errors.Is(err, unix.EINTR):
			return err
		}
	}
	return nil
}

// handOver gives a pipe that is still open to a detached cat. A background
// process can then go on writing after we exit, without holding us up or
// meeting a closed pipe. The cat ends when the last writer does.
func (s *stream) handOver() {
	if s.in < 0 {
		return
	}
	attr := &syscall.ProcAttr{
		Dir:   "/",
		Files: []uintptr{uintptr(s.in), uintptr(s.out)},
		Sys:   &syscall.SysProcAttr{Setsid: true},
	}
	if cat, err := lookPath("cat", "/bin:/usr/bin:"+os.Getenv("PATH")); err == nil {
		_, _ = syscall.ForkExec(cat, []string{"cat"}, attr)
	}
	s.closePipe()
}
