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
	"token-optimizer/internal/owner/git"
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
	text := h.Rule + ": " + h.Text
	if h.Message != "" {
		text += " (" + h.Message + ")"
	}
	return secret.Mask(text)
}

// GuardResult is what the rules made of a change.
type GuardResult struct {
	Blocked  []Violation `json:"blocked,omitempty"`
	Bypassed []Violation `json:"bypassed,omitempty"`
	// Reasons are those of the bypasses, if any was needed.
	Reasons []string `json:"reasons,omitempty"`
}

// GuardCheck is one run of the rules.
type GuardCheck struct {
	Repo  git.Repo
	Rules []settings.Guard
	Env   []string // of the rules' commands
	Base  string   // the commit at which the change starts
	Head  string   // its last commit
	Tree  string   // its files, which may be ahead of Head
}

// Run applies the rules.
func (c GuardCheck) Run(ctx context.Context) (GuardResult, error) {
	hits, err := c.since(ctx, c.Base)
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

func (c GuardCheck) since(ctx context.Context, old string) ([]Violation, error) {
	if len(c.Rules) == 0 {
		return nil, nil
	}
	lines, err := changedLines(ctx, c.Repo, old, c.Tree)
	if err != nil {
		return nil, err
	}
	var all []Violation
	for _, rule := range c.Rules {
		name := cmp.Or(rule.Name, rule.Pattern, rule.Command)
		var hits []Violation
		if rule.Pattern != "" {
			hits = newMatches(rule, lines)
		} else if hits, err = c.newFailures(ctx, rule.Command, old); err != nil {
			return nil, fmt.Errorf("guard %q: %w", name, err)
		}
		for _, hit := range hits {
			hit.Rule, hit.Message, hit.Text = name, rule.Message, secret.Mask(hit.Text)
			all = append(all, hit)
		}
	}
	return all, nil
}

// bypasses returns the newest commit that has a bypass, and the reasons of all that do.
func (c GuardCheck) bypasses(ctx context.Context) (last string, reasons []string, err error) {
	log, err := c.Repo.Run(ctx, "log", "-z", "--topo-order", "--no-show-signature", "--format=%H%n%B", c.Base+".."+c.Head)
	for entry := range strings.SplitSeq(log, "\x00") {
		commit, message, _ := strings.Cut(entry, "\n")
		for line := range strings.Lines(message) {
			key, reason, _ := strings.Cut(line, ":")
			if reason = strings.TrimSpace(reason); strings.EqualFold(key, BypassTrailer) && reason != "" {
				last, reasons = cmp.Or(last, commit), append(reasons, reason)
			}
		}
	}
	return last, reasons, err
}

type changedLine struct {
	file   string
	number int // in the new file; zero for a line that was removed
	text   string
}

func changedLines(ctx context.Context, repo git.Repo, from, to string) ([]changedLine, error) {
	diff, err := checkout.Diff(ctx, repo, from, to, "--patch", "--unified=0", "--no-prefix")
	var (
		lines  []changedLine
		file   string
		next   int
		inHunk bool
	)
	for line := range strings.Lines(diff) {
		line = strings.TrimRight(line, "\r\n\t")
		switch {
		case strings.HasPrefix(line, "diff "):
			inHunk = false
		case strings.HasPrefix(line, "@@ "):
			_, added, _ := strings.Cut(line, "+")
			_, _ = fmt.Sscanf(added, "%d", &next) // git wrote it
			inHunk = true
		case !inHunk:
			file = namedFile(line, file)
		case strings.HasPrefix(line, "+"):
			lines = append(lines, changedLine{file, next, line[1:]})
			next++
		case strings.HasPrefix(line, "-"):
			lines = append(lines, changedLine{file, 0, line[1:]})
		}
	}
	return lines, err
}

// namedFile returns the file that a line of a diff's header names, or else the last one.
func namedFile(line, last string) string {
	mark, name, _ := strings.Cut(line, " ")
	if (mark != "---" && mark != "+++") || name == "/dev/null" {
		return last
	}
	if plain, err := strconv.Unquote(name); err == nil {
		return plain
	}
	return name
}

// newMatches lets each removed match pay for an added one of the same text: a line that only moved is not new.
func newMatches(rule settings.Guard, lines []changedLine) []Violation {
	pattern := regexp.MustCompile(rule.Pattern) // the settings have checked it
	removed := map[string]int{}
	var added []Violation
	for _, line := range lines {
		covered := len(rule.Paths) == 0 || settings.Matches(rule.Paths, line.file)
		if !covered || line.file == settings.Path || !pattern.MatchString(line.text) {
			continue
		}
		if text := strings.TrimSpace(line.text); line.number == 0 {
			removed[text]++
		} else {
			added = append(added, Violation{File: line.file, Line: line.number, Text: text})
		}
	}
	var hits []Violation
	for _, hit := range added {
		if removed[hit.Text]--; removed[hit.Text] < 0 {
			hits = append(hits, hit)
		}
	}
	return hits
}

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
