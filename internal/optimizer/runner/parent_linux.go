package runner

import "syscall"

// ownCrashSignal is the signal of a crash that only this system has.
const ownCrashSignal = syscall.SIGSTKFLT

// dieWithParent passes on the one signal that we cannot catch and forward.
func dieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
