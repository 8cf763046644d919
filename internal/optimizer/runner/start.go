//go:build unix

package runner

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"token-optimizer/internal/shell"
)

const (
	shellPath = "/bin/sh"
	// defaultPath is where bash looks when PATH is unset.
	defaultPath = "/usr/local/bin:/usr/local/sbin:/usr/bin:/usr/sbin:/bin:/sbin:."
)

var (
	errNotFound    = errors.New("command not found")
	errInterpreter = errors.New("cannot execute: its interpreter was not found")
)

// startStatus is what bash exits with: 127 for not found, 126 for not executable.
func startStatus(err error) int {
	if errors.Is(err, errNotFound) || errors.Is(err, errInterpreter) || errors.Is(err, syscall.ENOENT) {
		return 127
	}
	return 126
}

// start finds and starts a program as bash would, in our process group. With
// no descriptors to give it, the program replaces this process.
func start(argv []string, fds []uintptr) (int, error) {
	search, ok := os.LookupEnv("PATH")
	if !ok {
		search = defaultPath
	}
	if shell.Exported(argv[0], os.Getenv) {
		// The hook cannot always see a function: some sh drop them from the environment.
		argv = append([]string{"bash", "-c", `"$@"`, "bash"}, argv...)
		search += ":/bin"
	}
	path, err := lookPath(argv[0], search)
	if err != nil {
		return 0, err
	}
	env := environ(path)
	launch := func(path string, argv []string) (int, error) {
		if fds == nil {
			return 0, syscall.Exec(path, argv, env)
		}
		return syscall.ForkExec(path, argv, &syscall.ProcAttr{Env: env, Files: fds, Sys: dieWithParent()})
	}
	pid, err := launch(path, argv)
	if errors.Is(err, syscall.ENOEXEC) && isText(path) {
		// A script with no #! line: bash runs it itself.
		bash, missing := lookPath("bash", search+":/bin")
		if missing != nil {
			bash = shellPath
		}
		pid, err = launch(bash, append([]string{bash, "--", path}, argv[1:]...))
	}
	if err != nil {
		return 0, explain(err, path)
	}
	return pid, nil
}

// explain replaces the two errors of exec that mislead.
func explain(err error, path string) error {
	info, missing := os.Stat(path)
	switch {
	case missing != nil:
		return err
	case info.IsDir():
		return syscall.EISDIR
	case errors.Is(err, syscall.ENOENT):
		return errInterpreter
	}
	return err
}

// lookPath searches as bash does. Unlike os/exec it accepts relative entries,
// and falls back on a file that is not executable, so that running it fails
// with 126.
func lookPath(name, search string) (string, error) {
	if strings.Contains(name, "/") {
		return name, nil
	}
	var unusable string
	for dir := range strings.SplitSeq(search, ":") {
		if dir == "" {
			dir = "."
		} else if dir == "~" || strings.HasPrefix(dir, "~/") {
			dir = os.Getenv("HOME") + dir[1:]
		}
		path := strings.TrimSuffix(dir, "/") + "/" + name
		if info, err := os.Stat(path); err != nil || info.IsDir() {
			continue
		}
		if unix.Access(path, unix.X_OK) == nil {
			return path, nil
		}
		if unusable == "" {
			unusable = path
		}
	}
	if unusable == "" {
		return "", errNotFound
	}
	return unusable, nil
}

// environ is our environment, with "_" naming the program, as bash sets it.
func environ(path string) []string {
	env := os.Environ()
	for i, entry := range env {
		if strings.HasPrefix(entry, "_=") {
			env[i] = "_=" + path
		}
	}
	return env
}

// isText applies bash's test for a script: no NUL byte in its first line.
func isText(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, 80)
	n, _ := file.Read(head)
	line, _, _ := bytes.Cut(head[:n], []byte("\n"))
	return bytes.IndexByte(line, 0) < 0
}

// Bash names the shell in which hosts run hooks.
func Bash() string { return "bash" }
