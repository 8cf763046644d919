package review

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"token-optimizer/internal/owner/checkout"
	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/settings"
)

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
