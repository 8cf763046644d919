package doctor

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"token-optimizer/internal/files"
	"token-optimizer/internal/optimizer/install"
	"token-optimizer/internal/optimizer/ledger"
	"token-optimizer/internal/optimizer/settings"
	"token-optimizer/internal/optimizer/state"
)

// maxLog is the largest log of Devin's that we search.
const maxLog = 32 << 20

// DevinLog is what Devin's newest log says of the hooks that it loaded.
type DevinLog struct {
	Path        string `json:"path"`
	GlobalHooks int    `json:"global_hooks"`
}

// checkActivity looks for the only signs of a live host that we can read.
func (e *exam) checkActivity() {
	hooked := slices.IndexFunc(e.report.Hosts, func(h *Host) bool { return h.Mode.FoldsAfter() })
	const restart = "restart %s, trust the workspace, and have it run a command"
	var last time.Time
	for _, folder := range state.Folders(e.Dirs) { // a hook's environment may name another than ours
		if at, fired := ledger.LastHook(folder); fired && at.After(last) {
			last = at
		}
	}
	if !last.IsZero() {
		e.report.LastHook = &last
		e.ok("activity", "the hook last fired at %s", last.Local().Format(time.DateTime))
	} else if hooked >= 0 {
		e.warn("activity", fmt.Sprintf("the hook has not fired yet, or not for %d days", ledger.MaxDays),
			fmt.Sprintf(restart, e.report.Hosts[hooked].setup.Title))
	}
	if e.devin == nil || !e.devin.Mode.FoldsAfter() {
		return
	}
	log, ours := e.readDevinLog(), len(install.Wanted(e.devin.setup, e.devin.Mode))
	if e.report.Automatic.DevinLog = log; log != nil && log.GlobalHooks < ours {
		e.warn("activity", fmt.Sprintf("%s counts %s, and ours are %d", e.short(log.Path),
			english.Plural(log.GlobalHooks, "user-level hook", ""), ours), "restart Devin, and look for our hooks in its /hooks")
	}
}

// readDevinLog returns nil unless Devin's newest log was written since the install, and has the count.
func (e *exam) readDevinLog() *DevinLog {
	dir := filepath.Join(cmp.Or(e.Getenv("XDG_DATA_HOME"), filepath.Join(e.Dirs.Home, ".local", "share")), "devin", "cli", "logs")
	entries, _ := os.ReadDir(dir)
	var log DevinLog
	newest, err := os.Stat(settings.RecordPath(e.Dirs))
	for _, entry := range entries {
		if info, _ := entry.Info(); err == nil && info != nil && strings.HasSuffix(info.Name(), ".log") && info.ModTime().After(newest.ModTime()) {
			log.Path, newest = filepath.Join(dir, entry.Name()), info
		}
	}
	text, _ := files.Read(log.Path, maxLog)
	counts := regexp.MustCompile(`hooks discovery:.*\bglobal=(\d+)`).FindAllSubmatch(text, -1)
	if counts == nil {
		return nil
	}
	log.GlobalHooks, _ = strconv.Atoi(string(counts[len(counts)-1][1]))
	return &log
}
