package runner

import (
	"bytes"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// promptSilence is how long output may rest on a question before it is shown.
const promptSilence = 200 * time.Millisecond

// awaitsAnswer reports whether held output ends in a question that somebody
// could answer. Holding it would leave each side waiting for the other.
func awaitsAnswer(held []byte) bool { return endsInQuestion(held) && stdinCanWait() }

// endsInQuestion tells a prompt from a test runner's unfinished line, such as
// "test_total[1] " or "....", which also rests without a newline.
func endsInQuestion(held []byte) bool {
	tail := held[max(0, len(held)-256):]
	line := bytes.ToLower(tail[bytes.LastIndexAny(tail, "\r\n")+1:])
	line = bytes.TrimRight(bytes.TrimSuffix(bytes.TrimRight(line, " "), []byte("\x1b[0m")), " ")
	if len(line) == 0 {
		return false
	}
	if bytes.IndexByte([]byte("?:>$#"), line[len(line)-1]) >= 0 {
		return true
	}
	for _, sign := range []string{"? ", "y/n", "yes/no", "(pdb)", "(gdb)", "press ", ": (", ": ["} {
		if bytes.Contains(line, []byte(sign)) {
			return true
		}
	}
	return false
}

// stdinCanWait is false for a file or /dev/null, where a read returns at once.
var stdinCanWait = sync.OnceValue(func() bool {
	var in, null unix.Stat_t
	if unix.Fstat(unix.Stdin, &in) != nil || in.Mode&unix.S_IFMT == unix.S_IFREG {
		return false
	}
	return unix.Stat(os.DevNull, &null) != nil || in.Mode&unix.S_IFMT != unix.S_IFCHR || in.Rdev != null.Rdev
})
