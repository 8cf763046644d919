package settings

import (
	"path/filepath"

	"token-optimizer/internal/files/jsonc"
	"token-optimizer/internal/files/paths"
)

// ModeAuto is the install record's "mode" after an install with --auto.
const ModeAuto = "auto"

// RecordPath is the install record, which the installer writes.
func RecordPath(dirs paths.Dirs) string { return filepath.Join(dirs.Config(), "install.json") }

// Automatic reports whether the install recorded --auto. A missing or damaged
// record is no consent.
func Automatic(dirs paths.Dirs) bool {
	record, err := jsonc.Load(RecordPath(dirs))
	return err == nil && record.Get("mode").Str == ModeAuto
}
