//go:build !linux

package runner

import "syscall"

// dieWithParent asks for nothing: only Linux can signal a child on its parent's death.
func dieWithParent() *syscall.SysProcAttr { return nil }
