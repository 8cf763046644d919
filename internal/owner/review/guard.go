package review

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"token-optimizer/internal/owner/checkout"
	"token-optimizer/internal/owner/settings"
	"token-optimizer/internal/secret"
)

// BypassTrailer is the commit trailer that waives what the rules find up to that commit.
const BypassTrailer = "Guard-Bypass"

// Violation is one thing that a rule objects to.
type Violation struct {
	Rule    string `json:"rule"`
	Message string `json:"message,omitempty"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Text    string `json:"text"`
}

func (h Violation) String() string {
	return secret.Mask(h.Rule + ": " + h.Text + strings.TrimSuffix(" ("+h.Message+")", " ()"))
}

// GuardResult is what the rules made of a change.
type GuardResult struct {
	Blocked  []Violation `json:"blocked,omitempty"`
	Bypassed []Violation `json:"bypassed,omitempty"`
	// Reasons are those of the bypasses, if any was needed.
	Reasons []string `json:"reasons,omitempty"`
}

// CheckGuards applies the settings' rules.
func (c Change) CheckGuards(ctx context.Context) (GuardResult, error) {
	hits, err := c.since(ctx, c.Base.Commit)
	if err != nil || len(hits) == 0 {
		return GuardResult{}, err
	}
	last, reasons, err := c.bypasses(ctx)
	if err != nil || last == "" {
		return GuardResult{Blocked: hits}, err
	}
	later, err := c.since(ctx, last)
	var result GuardResult
	for _, hit := range hits {
		if slices.ContainsFunc(later, func(h Violation) bool { return h.Rule == hit.Rule && h.Text == hit.Text }) {
			result.Blocked = append(result.Blocked, hit)
		} else {
			result.Bypassed, result.Reasons = append(result.Bypassed, hit), reasons
		}
	}
	return result, err
}

func (c Change) since(ctx context.Context, old string) (all []Violation, err error) {
	if len(c.Settings.Guards) == 0 {
		return nil, nil
	}
	diff, unread := checkout.Diff(ctx, c.Repo, old, c.Tree, "--patch", "--unified=0", "--no-prefix",
		"--output-indicator-new=>", "--output-indicator-old=<") // so that no line of a file can pass for a header
	for _, rule := range c.Settings.Guards {
		name := cmp.Or(rule.Name, rule.Pattern, rule.Command)
		var hits []Violation
		if rule.Pattern != "" {
			hits = newMatches(rule, diff)
		} else if hits, err = c.newFailures(ctx, rule.Command, old); err != nil {
			return nil, fmt.Errorf("guard %q: %w", name, err)
		}
		for _, hit := range hits {
			all = append(all, Violation{name, rule.Message, hit.File, hit.Line, secret.Mask(hit.Text)})
		}
	}
	return all, unread
}

// bypasses returns the newest commit that has a bypass, and the reasons of all that do.
func (c Change) bypasses(ctx context.Context) (last string, reasons []string, err error) {
	log, err := c.Repo.Run(ctx, "log", "-z", "--topo-order", "--no-show-signature", "--format=%H%n%B", c.Base.Commit+".."+c.Head)
	for entry := range strings.SplitSeq(log, "\x00") {
		commit, message, _ := strings.Cut(entry, "\n")
		for _, m := range regexp.MustCompile(`(?im)^`+BypassTrailer+`:[ \t]*(\S.*?)\s*$`).FindAllStringSubmatch(message, -1) {
			last, reasons = cmp.Or(last, commit), append(reasons, m[1])
		}
	}
	return last, reasons, err
}

// newMatches lets each removed match pay for an added one of the same text: a line that only moved is not new.
func newMatches(rule settings.Guard, diff string) (added []Violation) {
	pattern := regexp.MustCompile(rule.Pattern) // the settings have checked it
	removed, file, next, covered := map[string]int{}, "", 0, false
	for line := range strings.Lines(diff) {
		switch mark, text := line[0], strings.TrimRight(line[1:], "\r\n\t"); {
		case (mark == '-' || mark == '+') && text[3:] != "/dev/null":
			unquoted, _ := strconv.Unquote(text[3:]) // git quotes only unusual names
			file = cmp.Or(unquoted, text[3:])
			covered = file != settings.Path && (len(rule.Paths) == 0 || settings.Matches(rule.Paths, file))
		case mark == '@':
			_, _ = fmt.Sscanf(text[strings.IndexByte(text, '+'):], "%d", &next) // git wrote it
		case mark == '<' && covered && pattern.MatchString(text):
			removed[strings.TrimSpace(text)]++
		case mark == '>':
			if next++; covered && pattern.MatchString(text) {
				added = append(added, Violation{File: file, Line: next - 1, Text: strings.TrimSpace(text)})
			}
		}
	}
	return slices.DeleteFunc(added, func(hit Violation) bool { removed[hit.Text]--; return removed[hit.Text] >= 0 })
}

// notFound is the shell's status for a program that is not there.
const notFound = 127

// newFailures runs a command on the change and, if it fails, on the old tree
// too. Where both fail, the lines that only the change prints are new. Numbers
// are left out of that comparison, since an edit moves every line below it.
func (c Change) newFailures(ctx context.Context, command, old string) ([]Violation, error) {
	scratch, err := os.MkdirTemp("", "devin-owner-guard-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	dir := filepath.Join(scratch, "copy") // the same for both runs, in case the command prints it
	runOn := func(tree string) (string, int, error) {
		env, err := checkout.Redirect(settings.Environ(), c.Repo.Dir, dir, scratch)
		if err := cmp.Or(err, checkout.Fresh(ctx, c.Repo, dir, tree), checkout.AddPackages(ctx, c.Repo, dir)); err != nil {
			return "", 0, err
		}
		return checkout.Shell{Line: command, Dir: dir, Env: env}.Run(ctx)
	}
	now, status, err := runOn(c.Tree)
	if err != nil || status == 0 {
		return nil, err
	}
	if status == notFound {
		return nil, fmt.Errorf("its command cannot run: %s", strings.TrimSpace(now))
	}
	before, oldStatus, err := runOn(old)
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
	return hits, err
}
