package settings

import (
	"path/filepath"

	"token-optimizer/internal/files/jsonc"
	"token-optimizer/internal/files/paths"
)

// Mode is what an install turned on for one host.
type Mode string

// The modes, as the install record spells them.
const (
	ModeManual Mode = "manual" // no hook
	ModeAfter  Mode = "after"  // the after-hook alone: no consent to wrap or approve
	ModeAuto   Mode = "auto"   // the wrapper and the after-hook
)

// FoldsAfter reports whether the mode has the after-hook.
func (m Mode) FoldsAfter() bool { return m == ModeAfter || m == ModeAuto }

// RecordPath is the install record, which the installer writes.
func RecordPath(dirs paths.Dirs) string { return filepath.Join(dirs.Config(), "install.json") }

// ModeOf reads the mode of a host from the
// install record. A missing or damaged record gives the empty mode.
func ModeOf(dirs paths.Dirs, host string) Mode {
	record, err := jsonc.Load(RecordPath(dirs))
	if err != nil {
		return ""
	}
	if host == "devin" {
		return Mode(record.Get("mode").Str)
	}
	return Mode(record.Get("hosts").Get(host).Get("mode").Str)
}

// Automatic reports whether the install recorded --auto for Devin.
func Automatic(dirs paths.Dirs) bool { return ModeOf(dirs, "devin") == ModeAuto }

// AfterHook reports whether the after-hook is on for the host.
func AfterHook(dirs paths.Dirs, host string) bool { return ModeOf(dirs, host).FoldsAfter() }
