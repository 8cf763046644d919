package install

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"token-optimizer/internal/files/jsonc"
	"token-optimizer/internal/optimizer/install/jsonedit"
	"token-optimizer/internal/optimizer/settings"
)

// choice is a setting that the installer's flags turn on or off.
type choice struct {
	key string
	on  *bool // nil leaves it as it is
}

// planSettings changes the chosen settings, and keeps the rest of the file.
func (j *job) planSettings(opts Options) {
	choices := []choice{{"fold_failures", opts.FoldFailures}, {"fold_repeats", opts.FoldRepeats}}
	choices = slices.DeleteFunc(choices, func(c choice) bool { return c.on == nil })
	if len(choices) == 0 {
		return
	}
	var keys, values []string
	for _, c := range choices {
		keys, values = append(keys, c.key), append(values, fmt.Sprintf("%s is %t", c.key, *c.on))
	}
	edit, err := settingsEdit(settings.Path(j.Dirs), choices)
	if err != nil {
		j.fail("%s was not set: %w", strings.Join(keys, " or "), err)
		return
	}
	j.steps = append(j.steps, step{change: edit, label: strings.Join(values, ", "), usersOwn: true})
}

func settingsEdit(path string, choices []choice) (change, error) {
	f, err := readFile(path, jsonc.MaxSize)
	if err != nil {
		return change{}, err
	}
	text := f.text
	if !f.exists() {
		text = fmt.Sprintf("{\n  \"version\": %d\n}\n", settings.Version)
	}
	for _, c := range choices {
		if text, err = setKey(text, c.key, strconv.FormatBool(*c.on)); err != nil {
			return change{}, fmt.Errorf("%s: %w", path, err)
		}
	}
	if text != f.text {
		err = f.checkWritable()
	}
	return f.edited(text), err
}

func setKey(text, key, value string) (string, error) {
	doc, err := jsonedit.Parse(text + jsonedit.Starter(text))
	if err != nil {
		return "", err
	}
	member, err := doc.Root().Member(key)
	switch {
	case err != nil:
	case member == nil:
		err = doc.Append(doc.Root(), key, value)
	default:
		err = doc.Replace(member, value)
	}
	return doc.String(), err
}
