//go:build unix

package runner

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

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

// promptSilence is how long output may rest on a question before it is shown.
const promptSilence = 200 * time.Millisecond

// awaitsAnswer reports whether held output ends in a question that somebody
// could answer. Holding it would leave each side waiting for the other.
func awaitsAnswer(held []byte) bool { return endsInQuestion(held) && stdinCanWait() }

// endsInQuestion tells a prompt from a test runner's unfinished line, such as
// "test_total[1] " or "....", which also rests without a newline.
func endsInQuestion(held []byte) bool {
	const longestQuestion = 256
	tail, finished := bytes.CutSuffix(held[max(0, len(held)-longestQuestion):], []byte("\n"))
	line := bytes.ToLower(tail[bytes.LastIndexAny(tail, "\r\n")+1:])
	holds := func(signs ...string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return bytes.Contains(line, []byte(sign)) })
	}
	if asks := holds("y/n]", "y/n)", "(yes/no", "[yes/no", "press enter", "press return", "press any"); asks || finished {
		return asks
	}
	line = bytes.TrimRight(bytes.TrimSuffix(bytes.TrimRight(line, " "), []byte("\x1b[0m")), " ")
	endsInSign := len(line) > 0 && bytes.IndexByte([]byte("?:>$#"), line[len(line)-1]) >= 0
	return endsInSign || bytes.HasPrefix(line, []byte("enter ")) || holds("? ", "(pdb)", "(gdb)", ": (", ": [")
}

// stdinCanWait is false for a file or /dev/null, where a read returns at once.
var stdinCanWait = sync.OnceValue(func() bool {
	var in, null unix.Stat_t
	if unix.Fstat(unix.Stdin, &in) != nil || in.Mode&unix.S_IFMT == unix.S_IFREG {
		return false
	}
	return unix.Stat(os.DevNull, &null) != nil || in.Mode&unix.S_IFMT != unix.S_IFCHR || in.Rdev != null.Rdev
})
