package review

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"token-optimizer/internal/owner/checkout"
)

// notFound is the shell's status for a program that is not there.
const notFound = 127

// newFailures runs a command on the change and, if it fails, on the old tree
// too. Where both fail, the lines that only the change prints are new. Numbers
// are left out of that comparison, since an edit moves every line below it.
func (c GuardCheck) newFailures(ctx context.Context, command, old string) ([]Violation, error) {
	scratch, err := os.MkdirTemp("", "devin-owner-guard-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	dir := filepath.Join(scratch, "copy") // the same for both runs, in case the command prints it

	now, status, err := c.runOn(ctx, c.Tree, dir, command)
	if err != nil || status == 0 {
		return nil, err
	}
	if status == notFound {
		return nil, fmt.Errorf("its command cannot run: %s", strings.TrimSpace(now))
	}
	before, oldStatus, err := c.runOn(ctx, old, dir, command)
	if err != nil {
		return nil, err
	}
	numbers := regexp.MustCompile(`[0-9]+`)
	shape := func(line string) string {
		return strings.Join(strings.Fields(numbers.ReplaceAllString(line, "0")), " ")
	}
	known := map[string]int{}
	for line := range strings.Lines(before) {
		known[shape(line)]++
	}
	var hits []Violation
	for line := range strings.Lines(now) {
		if known[shape(line)]--; known[shape(line)] < 0 && shape(line) != "" {
			hits = append(hits, Violation{Text: strings.TrimSpace(strings.ReplaceAll(line, dir+"/", ""))})
		}
	}
	if len(hits) == 0 && oldStatus == 0 {
		hits = []Violation{{Text: fmt.Sprintf("exits with status %d, and passed before", status)}}
	}
	return hits, nil
}

func (c GuardCheck) runOn(ctx context.Context, tree, dir, command string) (output string, status int, err error) {
	if err := os.RemoveAll(dir); err != nil {
		return "", 0, err
	}
	if err := checkout.Fresh(ctx, c.Repo, dir, tree); err != nil {
		return "", 0, err
	}
	if err := checkout.AddPackages(ctx, c.Repo, dir, false); err != nil {
		return "", 0, err
	}
	env, err := checkout.Redirect(c.Env, c.Repo.Dir, dir, filepath.Dir(dir))
	if err != nil {
		return "", 0, err
	}
	return checkout.Shell{Line: command, Dir: dir, Env: env}.Run(ctx)
}
