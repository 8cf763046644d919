package install

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"token-optimizer/internal/files/jsonc"
	"token-optimizer/internal/optimizer/install/jsonedit"
	"token-optimizer/internal/optimizer/settings"
)

// planSettings changes the chosen settings, and keeps the rest of the file.
func (j *job) planSettings(opts Options) {
	choices := map[string]*bool{"fold_failures": opts.FoldFailures, "fold_repeats": opts.FoldRepeats}
	maps.DeleteFunc(choices, func(_ string, on *bool) bool { return on == nil })
	if len(choices) == 0 {
		return
	}
	edit, err := settingsEdit(settings.Path(j.Dirs), choices)
	if err != nil {
		j.fail("%s was not set: %w", strings.Join(slices.Sorted(maps.Keys(choices)), " or "), err)
		return
	}
	j.changes = append(j.changes, edit)
}

func settingsEdit(path string, choices map[string]*bool) (change, error) {
	f, err := readFile(path, jsonc.MaxSize)
	if err != nil {
		return change{}, err
	}
	text := f.text + jsonedit.Starter(f.text)
	if !f.exists() {
		text = fmt.Sprintf("{\n  \"version\": %d\n}\n", settings.Version)
	}
	root, err := jsonedit.Parse(text)
	if err != nil {
		return change{}, fmt.Errorf("%s: %w", path, err)
	}
	var label []string
	for _, key := range slices.Sorted(maps.Keys(choices)) {
		value := strconv.FormatBool(*choices[key])
		member, err := root.Member(key)
		if member != nil {
			err = member.Replace(value)
		} else if err == nil {
			err = root.Append(key, value)
		}
		if err != nil {
			return change{}, fmt.Errorf("%s: %w", path, err)
		}
		label = append(label, key+" is "+value)
	}
	return f.edited(root.String(), strings.Join(label, ", "))
}
