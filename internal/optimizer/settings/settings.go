// Package settings reads what the user chose and what the installer recorded.
// Both come from the user's own folder, never from a project: a repository
// must not be able to hide output.
package settings

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/files/jsonc"
	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/tokens"
)

const (
	// Version is the format of settings.json that this build writes.
	Version      = 1
	minHostLimit = 2_000
	// DefaultLineNumbers keeps the number of every tenth line of a read.
	DefaultLineNumbers = 10
	maxLineNumbers     = 100
)

// Settings is the content of settings.json.
type Settings struct {
	// FoldFailures also folds stderr and the output of failed commands.
	FoldFailures bool
	// FoldRepeats leaves out runs of lines that the model was already shown.
	FoldRepeats bool
	// RepeatsChosen is set where the file has fold_repeats. Without it, repeats are
	// folded only on a host that shows us the model's context.
	RepeatsChosen bool
	// LineNumbers says every how many lines a read keeps a number. 1 keeps all.
	LineNumbers int
	// HostLimit is how many characters Devin shows before it truncates.
	HostLimit int
	// Exclude holds whole-word command prefixes that the hook leaves alone.
	Exclude []string
}

// Default is what holds with no settings file.
func Default() Settings {
	return Settings{HostLimit: tokens.DefaultLimit, LineNumbers: DefaultLineNumbers}
}

// Path is the settings file.
func Path(dirs paths.Dirs) string { return filepath.Join(dirs.Config(), "settings.json") }

// Load reads the settings. With an error it returns the defaults.
func Load(dirs paths.Dirs) (Settings, error) {
	object, err := jsonc.Load(Path(dirs))
	if err != nil {
		return Default(), err
	}
	s := Default()
	for key, value := range object.ForEach {
		if err := s.set(key.Str, value); err != nil {
			return Default(), fmt.Errorf("%s: %q %w", Path(dirs), key.Str, err)
		}
	}
	return s, nil
}

func setBool(setting *bool, value gjson.Result) error {
	if !value.IsBool() {
		return fmt.Errorf("must be true or false, not %s", value.Raw)
	}
	*setting = value.Bool()
	return nil
}

func (s *Settings) set(key string, value gjson.Result) error {
	switch key {
	case "$schema":
	case "version":
		if value.Raw != fmt.Sprint(Version) {
			return fmt.Errorf("is %s, and this build reads version %d", value.Raw, Version)
		}
	case "fold_failures":
		return setBool(&s.FoldFailures, value)
	case "fold_repeats":
		s.RepeatsChosen = true
		return setBool(&s.FoldRepeats, value)
	case "line_numbers":
		s.LineNumbers = int(value.Num)
		if float64(s.LineNumbers) != value.Num || s.LineNumbers < 1 || s.LineNumbers > maxLineNumbers {
			return fmt.Errorf("must be a whole number from 1 (number every line) to %d, not %s", maxLineNumbers, value.Raw)
		}
	case "host_limit":
		if value.Type != gjson.Number || value.Num < minHostLimit || value.Num > 1<<30 {
			return fmt.Errorf("must be a number of characters, %d or more, not %s", minHostLimit, value.Raw)
		}
		s.HostLimit = int(value.Int())
	case "exclude":
		for _, item := range value.Array() {
			if !value.IsArray() || strings.TrimSpace(item.Str) == "" {
				return fmt.Errorf(`must be a list of commands such as ["git diff"], not %s`, value.Raw)
			}
			s.Exclude = append(s.Exclude, item.Str)
		}
	default:
		// A misspelt "exclude" must not pass silently.
		return fmt.Errorf("is no setting; there are %s", "fold_failures, fold_repeats, line_numbers, host_limit and exclude")
	}
	return nil
}
