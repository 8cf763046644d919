package devin

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"token-optimizer/internal/host"
)

// AskVersion asks the devin on PATH. With none there, as with Devin Desktop's copy, it asks
// the program that started this hook through a shell, which Linux can tell us.
func AskVersion() host.Version {
	if _, err := exec.LookPath(Name); err == nil {
		return host.AskVersion(Name)
	}
	grandparent, _ := process(strconv.Itoa(os.Getppid()))
	if program, _ := os.Readlink("/proc/" + grandparent + "/exe"); filepath.Base(program) == Name {
		return host.AskVersion(program)
	}
	return ""
}

// HasOwnConfig reports whether the Devin that started this hook was given a config file on
// its command line, which it then reads in place of the user's. On Windows it cannot tell.
func HasOwnConfig() bool {
	const generations = 3 // a shell, Devin, and the Devin that may have started that one
	flag, pid := regexp.MustCompile(`devin[^/ ]* (.* )?--(agent-)?config[ =]`), strconv.Itoa(os.Getppid())
	for range generations {
		parent, args := process(pid)
		if flag.MatchString(args) {
			return true
		}
		pid = parent
	}
	return false
}

// process returns the ID of a process's parent, and its own command line.
func process(pid string) (parent, args string) {
	if runtime.GOOS == "darwin" {
		row, _ := exec.Command("/bin/ps", "-ww", "-o", "ppid=", "-o", "args=", "-p", pid).Output()
		parent, args, _ = strings.Cut(strings.TrimSpace(string(row)), " ")
		return parent, strings.TrimSpace(args)
	}
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%s/status", pid))
	words, _ := os.ReadFile(fmt.Sprintf("/proc/%s/cmdline", pid))
	_, parent, _ = strings.Cut(string(status), "\nPPid:\t")
	parent, _, _ = strings.Cut(parent, "\n")
	return parent, strings.ReplaceAll(string(words), "\x00", " ")
}
