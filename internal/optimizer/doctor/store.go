package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"

	"token-optimizer/internal/files"
	"token-optimizer/internal/files/paths"
)

// checkStore reports the first file of each fault, since one fix often mends many.
func (e *exam) checkStore() {
	state, seen := e.Dirs.State(), map[string]bool{}
	report := func(path, fault, fix string) {
		if !seen[fault] {
			seen[fault] = true
			e.problem("store", fmt.Sprintf("%s is %s, so we refuse to use it", e.short(path), fault), "run: "+fix)
		}
	}
	_ = filepath.Walk(state, func(path string, info fs.FileInfo, err error) error {
		switch {
		case info == nil && !errors.Is(err, fs.ErrPermission): // not made yet, or just pruned
		case files.OwnedByOther(path):
			report(path, "owned by another user", `sudo chown -R "$USER" `+e.short(state))
		case err != nil:
			report(path, "unreadable", "chmod -R u+rwX "+e.short(state))
		case !info.IsDir() && (path == state || !info.Mode().IsRegular() || files.HardLinked(path)):
			report(path, "a link, or the wrong kind of file", "rm "+e.short(path))
		case runtime.GOOS == "windows": // it has access lists in place of modes
		case info.Mode().Perm()&0o077 != 0:
			report(path, "open to other users", "chmod -R go= "+e.short(state))
		case info.IsDir() && info.Mode().Perm()&0o200 == 0:
			report(path, "read-only", "chmod -R u+rwX "+e.short(state))
		}
		return nil
	})
	if len(seen) > 0 {
		return
	}
	dir := state // or the nearest folder that exists
	err := files.CheckWritable(dir)
	for errors.Is(err, fs.ErrNotExist) {
		dir = filepath.Dir(dir)
		err = files.CheckWritable(dir)
	}
	if err == nil && files.DiskFull(dir) {
		err = errors.New("the disk is full")
	}
	if err != nil {
		e.problem("store", fmt.Sprintf("%s cannot be written (%v), so all output stays raw", e.short(dir), err),
			"make it writable, or set "+paths.StateHomeVar+" to a folder that is")
		return
	}
	e.ok("store", "%s is owner-only and writable", e.short(state))
}
