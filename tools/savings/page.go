package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
)

// generated is a part of a page that this command writes. Its name is
// "families", or that of a case to show before and after.
var generated = regexp.MustCompile(`(?s)<!-- savings: (\S+) -->\n.*?<!-- end -->`)

// How many lines of an example are shown.
const (
	linesBefore = 6
	linesAfter  = 8
)

func rewrite(path string, cases []Case, byFamily []row) error {
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if !generated.Match(page) {
		return fmt.Errorf("%s has no part between <!-- savings: NAME --> and <!-- end -->", path)
	}
	parts := map[string]string{"families": markdownTable(cells("family", byFamily))}
	for _, c := range cases {
		parts[c.Name()] = example(c)
	}
	text := generated.ReplaceAllStringFunc(string(page), func(old string) string {
		name := generated.FindStringSubmatch(old)[1]
		if parts[name] == "" {
			err = errors.Join(err, fmt.Errorf("%s asks for %q, which is not a case", path, name))
		}
		return fmt.Sprintf("<!-- savings: %s -->\n%s<!-- end -->", name, parts[name])
	})
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o644)
}

// example shows a case in the default mode, unless only the other one folds it.
func example(c Case) string {
	label := "After"
	output, _ := c.Replay(Default)
	if output == c.Raw() {
		label = "After, with `--fold-failures`"
		output, _ = c.Replay(FoldFailures)
	}
	return fmt.Sprintf("`%s`\n\n%s\n%s", c.Command, quote("Before", c.Raw(), linesBefore), quote(label, output, linesAfter))
}

func quote(label, output string, most int) string {
	lines := slices.Collect(strings.Lines(Plain(output)))
	if len(lines) > most {
		label += fmt.Sprintf(" (the first %d of %d lines)", most, len(lines))
		lines = lines[:most]
	}
	return fmt.Sprintf("%s:\n\n```text\n%s\n```\n", label, strings.TrimRight(strings.Join(lines, ""), "\n"))
}
