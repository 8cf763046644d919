package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"

	"token-optimizer/internal/optimizer/ledger"
)

func (e *exam) checkStore() {
	sound := e.checkStoreModes() && e.checkStoreWritable()
	faults := ledger.Check(e.Dirs.State())
	e.report.NumericStateOK = len(faults) == 0
	if !sound {
		return // the ledger's faults would only repeat that one
	}
	e.ok("store", "%s is owner-only and writable", e.short(e.Dirs.State()))
	for _, fault := range faults {
		if fault.Lasting {
			e.problem("ledger", fault.What, fault.Fix)
		} else {
			e.warn("ledger", fault.What, fault.Fix)
		}
	}
}

// checkStoreModes reports the first file of each fault, since one fix often mends many.
func (e *exam) checkStoreModes() bool {
	state, seen := e.Dirs.State(), map[string]bool{}
	report := func(path, fault, fix string) {
		if !seen[fault] {
			seen[fault] = true
			e.problem("store", fmt.Sprintf("%s is %s, so we refuse to use it", e.short(path), fault), "run: "+fix)
		}
	}
	_ = filepath.Walk(state, func(path string, info fs.FileInfo, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR): // not made yet, or just pruned
		case info != nil && int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid():
			report(path, "owned by another user", `sudo chown -R "$USER" `+e.short(state))
		case err != nil:
			report(path, "unreadable", "chmod -R u+rwX "+e.short(state))
		case !info.IsDir() && (path == state || !isPlainFile(info)):
			report(path, "a link, or the wrong kind of file", "rm "+e.short(path))
		case info.Mode().Perm()&0o077 != 0:
			report(path, "open to other users", "chmod -R go= "+e.short(state))
		case info.IsDir() && info.Mode().Perm()&0o200 == 0:
			report(path, "read-only", "chmod -R u+rwX "+e.short(state))
		}
		return nil
	})
	return len(seen) == 0
}

func isPlainFile(info fs.FileInfo) bool {
	return info.Mode().IsRegular() && info.Sys().(*syscall.Stat_t).Nlink == 1
}

func isDiskFull(dir string) bool {
	var disk unix.Statfs_t
	return unix.Statfs(dir, &disk) == nil && disk.Blocks > 0 && disk.Bavail == 0
}

// checkStoreWritable asks the nearest folder that exists.
func (e *exam) checkStoreWritable() bool {
	dir := e.Dirs.State()
	err := unix.Access(dir, unix.W_OK)
	for errors.Is(err, fs.ErrNotExist) {
		dir = filepath.Dir(dir)
		err = unix.Access(dir, unix.W_OK)
	}
	if err == nil && isDiskFull(dir) {
		err = syscall.ENOSPC
	}
	if err != nil {
		e.problem("store", fmt.Sprintf("%s cannot be written (%v), so all output stays raw", e.short(dir), err),
			"make it writable, or set XDG_STATE_HOME to a folder that is")
	}
	return err == nil
}
