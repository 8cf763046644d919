package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"token-optimizer/internal/files"
	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/optimizer/install"
	"token-optimizer/internal/optimizer/ledger"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/optimizer/settings"
	"token-optimizer/internal/optimizer/state"
)

const (
	maxLog     = 32 << 20 // the largest log of Devin's that we search
	recentRows = 8        // how many results the report lists
)

// DevinLog is what Devin's newest log says of the hooks that it loaded.
type DevinLog struct {
	Path        string `json:"path"`
	GlobalHooks int    `json:"global_hooks"`
}

// checkActivity reads the ledger and Devin's log, which are the only signs of a live host that we have.
func (e *checker) checkActivity() {
	c, err := ledger.ReadAll(state.Folders(e.Dirs), time.Now())
	if c.Damaged > 0 {
		err = fmt.Errorf("%s cannot be read", text.Count(c.Damaged, "row"))
	}
	if err = errors.Join(append(c.Refused, err)...); err != nil {
		e.warn("ledger", "a part of the record of savings is not counted: "+err.Error(),
			"to start it afresh, remove "+e.short(filepath.Join(e.Dirs.State(), "ledger")))
	}
	e.report.NumericStateOK = err == nil
	var recent []string
	for _, row := range slices.Backward(c.Rows) {
		if e.report.LastHook == nil && (row.Event == ledger.Hook || row.Event == ledger.After) {
			e.report.LastHook = &row.Time
		}
		if len(recent) < recentRows && row.Reason != "" && row.Reason != reason.Wrapped {
			recent = slices.Insert(recent, 0, describe(row))
		}
	}
	if e.report.LastHook != nil {
		e.ok("activity", "the hook last fired at %s", e.report.LastHook.Local().Format(time.DateTime))
	} else if i := slices.IndexFunc(e.report.Hosts, func(h *Host) bool { return h.Mode.FoldsAfter() }); i >= 0 {
		e.warn("activity", fmt.Sprintf("the hook has not fired yet, or not for %d days", ledger.MaxDays),
			"restart "+e.report.Hosts[i].setup.Title+", trust the workspace, and have it run a command")
	}
	if recent != nil {
		e.ok("recent", "%s", strings.Join(recent, "\n"))
	}
	if e.devin == nil || !e.devin.Mode.FoldsAfter() {
		return
	}
	log, ours := e.readDevinLog(), len(install.Wanted(e.devin.setup, e.devin.Mode))
	if e.report.Automatic.DevinLog = log; log != nil && log.GlobalHooks < ours {
		e.warn("activity", fmt.Sprintf("%s counts %s, and ours are %d", e.short(log.Path),
			text.Count(log.GlobalHooks, "user-level hook"), ours), "restart Devin, and look for our hooks in its /hooks")
	}
}

// describe says what became of one result. The ledger does not know its command.
func describe(row ledger.Row) string {
	at, text := row.Time.Local().Format(time.Stamp), row.Reason.Text()
	switch {
	case row.Reason == reason.Folded:
		return fmt.Sprintf("%s  folded from %d tokens to %d", at, row.NativeShown, row.DeliveredShown)
	case row.Event == ledger.Hook:
		return fmt.Sprintf("%s  not wrapped (%s): %s", at, row.Reason, text.Why)
	}
	return fmt.Sprintf("%s  not folded (%s): %s", at, row.Reason, text.Why)
}

// readDevinLog returns nil unless Devin's newest log was written since the install, and has the count.
func (e *checker) readDevinLog() *DevinLog {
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
