package runner

import "syscall"

// dieWithParent passes on the one signal that we cannot catch and forward.
func dieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
