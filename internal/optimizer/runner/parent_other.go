//go:build unix && !linux

package runner

import "syscall"

// ownCrashSignal is the signal of a crash that Linux lacks.
const ownCrashSignal = syscall.SIGEMT

// dieWithParent asks for nothing: only Linux can signal a child on its parent's death.
func dieWithParent() *syscall.SysProcAttr { return nil }
