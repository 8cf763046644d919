package doctor

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"token-optimizer/internal/optimizer/install"
	"token-optimizer/internal/optimizer/ledger"
	"token-optimizer/internal/optimizer/settings"
	"token-optimizer/internal/optimizer/state"
)

// logHead is how much of a log we search. Hooks load when a session starts.
const logHead = 4 << 20

// DevinLog is what Devin's newest log says of the hooks that it loaded.
type DevinLog struct {
	Path        string `json:"path"`
	GlobalHooks int    `json:"global_hooks"`
}

// checkActivity looks for the only signs of a live host that we can read.
func (e *exam) checkActivity() {
	hooked := slices.IndexFunc(e.report.Hosts, func(h *Host) bool { return h.Mode.FoldsAfter() })
	const restart = "restart %s, trust the workspace, and have it run a command"
	if last := e.lastHook(); !last.IsZero() {
		e.report.LastHook = &last
		e.ok("activity", "the hook last fired at %s (%s)", last.Local().Format(time.DateTime), humanize.RelTime(last, e.Now, "ago", "ahead of this clock"))
	} else if hooked >= 0 {
		e.warn("activity", fmt.Sprintf("the hook has not fired yet, or not for %d days", ledger.MaxDays),
			fmt.Sprintf(restart, e.report.Hosts[hooked].setup.Title))
	}
	if e.devin == nil || !e.devin.Mode.FoldsAfter() {
		return
	}
	log := e.readDevinLog()
	e.report.Automatic.DevinLog = log
	ours := len(install.Wanted(e.devin.setup, e.devin.Mode))
	if log != nil && log.GlobalHooks < ours {
		e.warn("activity", fmt.Sprintf("%s counts %s, and ours are %d", e.short(log.Path),
			english.Plural(log.GlobalHooks, "user-level hook", ""), ours), "restart Devin, and look for our hooks in its /hooks")
	}
}

// readDevinLog returns nil unless a log written since the install has the count.
func (e *exam) readDevinLog() *DevinLog {
	path := e.newestLog()
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	var log *DevinLog
	discovery := regexp.MustCompile(`hooks discovery:.*\bglobal=(\d+)`)
	lines := bufio.NewScanner(io.LimitReader(file, logHead))
	lines.Buffer(nil, logHead)
	for lines.Scan() {
		if match := discovery.FindSubmatch(lines.Bytes()); match != nil {
			n, _ := strconv.Atoi(string(match[1]))
			log = &DevinLog{Path: path, GlobalHooks: n}
		}
	}
	return log
}

func (e *exam) newestLog() (path string) {
	data := e.Getenv("XDG_DATA_HOME")
	if !filepath.IsAbs(data) {
		data = filepath.Join(e.Dirs.Home, ".local", "share")
	}
	var newest time.Time
	if record, err := os.Stat(settings.RecordPath(e.Dirs)); err == nil {
		newest = record.ModTime()
	}
	dir := filepath.Join(data, "devin", "cli", "logs")
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && info.ModTime().After(newest) {
			path, newest = filepath.Join(dir, entry.Name()), info.ModTime()
		}
	}
	return path
}

// lastHook also asks the state folders of hooks whose environment is not ours.
func (e *exam) lastHook() (last time.Time) {
	for _, folder := range state.Folders(e.Dirs) {
		if at, fired := ledger.LastHook(folder); fired && at.After(last) {
			last = at
		}
	}
	return last
}
