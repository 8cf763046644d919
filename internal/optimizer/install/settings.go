package install

import (
	"fmt"
	"strconv"

	"token-optimizer/internal/files/jsonc"
	"token-optimizer/internal/optimizer/install/jsonedit"
	"token-optimizer/internal/optimizer/settings"
)

// planFoldFailures changes that one setting, and keeps the rest of the file.
func (j *job) planFoldFailures(on bool) {
	edit, err := foldFailuresEdit(settings.Path(j.Dirs), on)
	if err != nil {
		j.fail("fold_failures was not set: %w", err)
		return
	}
	j.steps = append(j.steps, step{change: edit, label: "fold_failures is " + strconv.FormatBool(on), usersOwn: true})
}

func foldFailuresEdit(path string, on bool) (change, error) {
	f, err := readFile(path, jsonc.MaxSize)
	if err != nil {
		return change{}, err
	}
	text := f.text
	if !f.exists() {
		text = fmt.Sprintf("{\n  \"version\": %d\n}\n", settings.Version)
	}
	if text, err = setKey(text, "fold_failures", strconv.FormatBool(on)); err != nil {
		return change{}, fmt.Errorf("%s: %w", path, err)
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
