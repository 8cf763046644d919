//go:build unix

package runner

import (
	"bytes"
	"os"
	"slices"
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
