package change

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/prove/source"
)

// Hunk is one run of changed source lines. A file that is new, deleted or not text is one hunk.
type Hunk struct {
	File     *File
	Old, New []*source.Line

	// oldFrom and from count the lines above the hunk, tests left out.
	oldFrom, from int
	whole         bool // it stands for the file itself
	cosmetic      bool // only comments and layout differ
	links
}

// Line is where the hunk's first code stands in the new file, or the line that follows a deletion.
func (h *Hunk) Line() int {
	if i := slices.IndexFunc(h.New, isOwnCode); i >= 0 {
		return h.New[i].Number
	}
	if lines := sourceLines(h.File.Code); len(lines) > 0 {
		return lines[min(h.from, len(lines)-1)].Number
	}
	return 1
}

// NewLogic returns the hunk's lines of logic that say something new, and are not just indented anew.
func (h *Hunk) NewLogic() []*source.Line {
	saysTheSame := h.moved || h.renamed || h.equivalent()
	if saysTheSame || h.File.generated() || h.File.ForAnotherSystem() {
		return nil
	}
	old := map[string]bool{}
	for _, l := range h.Old {
		old[strings.TrimSpace(l.Bare)] = true
	}
	return slices.DeleteFunc(slices.Clone(h.New), func(l *source.Line) bool {
		return l.Code == "" || l.Role != source.Logic || old[strings.TrimSpace(l.Bare)]
	})
}

// Replaced returns the old line that the fresh line l rewrites, where the hunk rewrites several statements
// that may each be a fix of its own. It is nil unless as many old lines as new start as l does.
func (h *Hunk) Replaced(l *source.Line) *source.Line {
	if min(len(h.Old), len(h.New)) < 2 || len(h.Old)+len(h.New) > maxPaired || len(logic(h.New)) < 2 {
		return nil
	}
	alike := func(lines []*source.Line) []*source.Line {
		return slices.DeleteFunc(logic(lines), func(other *source.Line) bool { return outline(other) != outline(l) })
	}
	old, now := alike(h.Old), alike(h.New)
	if outline(l) == "" || len(old) != len(now) {
		return nil
	}
	f, was := h.File, old[slices.Index(now, l)]
	switch {
	case !f.OldCode.StandsAlone(was), !f.Code.StandsAlone(l):
	case f.Code.Equivalent([]*source.Line{l}, f.OldCode, []*source.Line{was}):
	case slices.ContainsFunc(was.Words(), h.oldSide.owns): // the change removed that name, so the line could only crash
	default:
		return was
	}
	return nil
}

// maxPaired is the size in lines past which a hunk is a rewrite, and not a row of fixes.
const maxPaired = 40

var lineStart = regexp.MustCompile(`^[^=(:]*[=(:]`)

// outline is a line's indentation, and what it assigns to or calls.
func outline(l *source.Line) string { return l.Bare[:len(lineStart.FindString(l.Code))] }

var (
	generatedMark = regexp.MustCompile(`Code generated .* DO NOT EDIT|@generated\b`)
	generatedPath = regexp.MustCompile(`(?:^|/)dist/.*\.(?:[cm]?js|css)$|\.min\.\w+$|(?:_pb2(?:_grpc)?|/_version)\.py$`)
)

func (f *File) generated() bool {
	const header = 20 // lines
	top := f.Code.Lines[:min(header, len(f.Code.Lines))]
	compiled := len(top) > 0 && strings.HasPrefix(f.Code.Lines[len(f.Code.Lines)-1].Text, "//# sourceMappingURL=")
	marked := slices.ContainsFunc(top, func(l *source.Line) bool { return l.Blank() && generatedMark.MatchString(l.Text) })
	return compiled || marked || generatedPath.MatchString(f.Path)
}

// sourceLines returns a file's lines without those of its own tests.
func sourceLines(f source.File) []*source.Line {
	return slices.DeleteFunc(slices.Clone(f.Lines), func(l *source.Line) bool { return l.Test })
}

var diffHeader = regexp.MustCompile(`(?m)^(?:diff --git a/a/(\d+) |@@ -(\S+) \+(\S+) @@)`)

// findHunks has git compare both sides without their tests and their trailing comments, all files in one call.
func (c *Change) findHunks(ctx context.Context, scratch string) error {
	err := errors.Join(os.MkdirAll(filepath.Join(scratch, "a"), 0o700), os.MkdirAll(filepath.Join(scratch, "b"), 0o700))
	for i, f := range c.Files {
		switch {
		case f.Class != Source:
		case f.isText() && f.Old.Exists() && f.New.Exists():
			err = errors.Join(err,
				os.WriteFile(filepath.Join(scratch, "a", strconv.Itoa(i)), diffable(f.OldCode), 0o600),
				os.WriteFile(filepath.Join(scratch, "b", strconv.Itoa(i)), diffable(f.Code), 0o600))
		default:
			f.Hunks = []*Hunk{{File: f, Old: sourceLines(f.OldCode), New: sourceLines(f.Code), whole: true}}
			f.Hunks[0].cosmetic = !f.isText() && f.Old == f.New
		}
	}
	plain := git.Repo{Dir: scratch}.With("GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_DIFF_OPTS=")
	diff, failed := plain.Run(ctx, "diff", "--no-index", "--no-ext-diff", "--no-renames", "--histogram", "--unified=0", "a", "b")
	if err != nil || failed != nil && !git.SaidNo(failed) {
		return cmp.Or(err, failed)
	}
	c.parseDiff(diff)
	return ctx.Err()
}

// diffable keeps comment lines, so that a declaration's doc comment is in its hunk.
func diffable(f source.File) []byte {
	var text []byte
	for _, l := range sourceLines(f) {
		if l.Blank() {
			text = append(text, strings.TrimRight(l.Text, " \t\r\n")...)
		} else {
			text = append(text, l.Bare+";"...)
		}
		text = append(text, '\n')
	}
	return text
}

// parseDiff reads git's hunks. Each file is named by its index.
func (c *Change) parseDiff(diff string) {
	var f *File
	var old, lines []*source.Line
	for _, m := range diffHeader.FindAllStringSubmatch(diff, -1) {
		if index, err := strconv.Atoi(m[1]); err == nil {
			f = c.Files[index]
			old, lines = sourceLines(f.OldCode), sourceLines(f.Code)
			continue
		}
		h := &Hunk{File: f}
		h.oldFrom, h.Old = span(old, m[2])
		h.from, h.New = span(lines, m[3])
		f.Hunks = append(f.Hunks, h)
	}
	for _, f := range c.Files {
		f.tidyHunks()
	}
}

// span reads a range such as "4,2". An empty one names the line above it.
func span(lines []*source.Line, text string) (int, []*source.Line) {
	first, count := 0, 1
	_, _ = fmt.Sscanf(text, "%d,%d", &first, &count) // git leaves out a count of 1
	from := first - min(1, count)
	return from, lines[from : from+count]
}

// tidyHunks joins hunks that make no sense apart, and marks those that change nothing.
func (f *File) tidyHunks() {
	old, lines := sourceLines(f.OldCode), sourceLines(f.Code)
	var tidy []*Hunk
	for rest := f.Hunks; len(rest) > 0; {
		n := joinable(rest, lines)
		h, last := rest[0], rest[n-1]
		if n > 1 {
			h.Old, h.New = old[h.oldFrom:last.oldFrom+len(last.Old)], lines[h.from:last.from+len(last.New)]
		}
		if f.isText() {
			h.cosmetic = f.OldCode.Normalized(h.Old) == f.Code.Normalized(h.New)
		}
		for _, part := range h.splitComment() {
			tidy = append(tidy, part.splitFunction()...)
		}
		rest = rest[n:]
	}
	f.Hunks = tidy
}

// joinable returns how many of the hunks belong with the first: all up to the
// one that closes its brackets, and those of a block that was indented anew.
func joinable(hunks []*Hunk, lines []*source.Line) int {
	open := 0
	for i, h := range hunks {
		if h.File.Code.Language != source.Data && !h.whole {
			open += source.Balance(h.New...) - source.Balance(h.Old...)
		}
		if open == 0 && (i+1 == len(hunks) || !hunks[i+1].continues(h, lines)) {
			return i + 1
		}
	}
	return 1
}

// continues reports whether only blank lines part h from before, and h starts with a line that was only indented anew.
func (h *Hunk) continues(before *Hunk, lines []*source.Line) bool {
	old, now := code(h.Old), code(h.New)
	if len(old) == 0 || len(now) == 0 {
		return false
	}
	shifted := old[0].Trimmed() == now[0].Trimmed() && old[0].Indent() != now[0].Indent()
	return shifted && len(code(lines[before.from+len(before.New):h.from])) == 0
}

// splitComment sets a changed comment apart from the changed code below it: it may hold a doctest, which must stay.
func (h *Hunk) splitComment() []*Hunk {
	isCode := func(l *source.Line) bool { return !l.Blank() }
	oldLead, lead := slices.IndexFunc(h.Old, isCode), slices.IndexFunc(h.New, isCode)
	if h.cosmetic || min(oldLead, lead) < 0 || oldLead+lead == 0 {
		return []*Hunk{h}
	}
	return []*Hunk{
		{File: h.File, oldFrom: h.oldFrom, from: h.from, Old: h.Old[:oldLead], New: h.New[:lead], cosmetic: true},
		{File: h.File, oldFrom: h.oldFrom + oldLead, from: h.from + lead, Old: h.Old[oldLead:], New: h.New[lead:]},
	}
}

// splitFunction sets a new function apart from a change to the end of the one above it.
func (h *Hunk) splitFunction() []*Hunk {
	isOuter := func(l *source.Line) bool { return l.Code != "" && l.Indent() == 0 && l.Within == 0 }
	at := slices.IndexFunc(h.New, isOuter)
	endsFunction := !h.whole && at >= 0 && !slices.ContainsFunc(h.Old, isOuter) && len(code(h.New[:at])) > 0
	if !endsFunction || h.File.Code.Function(h.New[at]) == "" {
		return []*Hunk{h}
	}
	for h.New[at-1].Blank() {
		at--
	}
	end := &Hunk{File: h.File, oldFrom: h.oldFrom, from: h.from, Old: h.Old, New: h.New[:at]}
	end.cosmetic = h.File.OldCode.Normalized(end.Old) == h.File.Code.Normalized(end.New)
	return []*Hunk{end, {File: h.File, oldFrom: h.oldFrom + len(h.Old), from: h.from + at, New: h.New[at:]}}
}

func isOwnCode(l *source.Line) bool { return !l.Blank() && l.Role != source.Import }

// code returns the lines that are not blank.
func code(lines []*source.Line) []*source.Line {
	return slices.DeleteFunc(slices.Clone(lines), (*source.Line).Blank)
}

// contextLines is how many unchanged lines are shown on either side of a hunk.
const contextLines = 3

// Above returns the unchanged lines before the hunk, without those that the hunk before it shows.
func (h *Hunk) Above() []*source.Line {
	first := max(0, h.from-contextLines)
	if i := slices.Index(h.File.Hunks, h); i > 0 {
		before := h.File.Hunks[i-1]
		first = min(h.from, max(first, before.from+len(before.New)+contextLines))
	}
	return sourceLines(h.File.Code)[first:h.from]
}

// Below returns the unchanged lines after the hunk.
func (h *Hunk) Below() []*source.Line {
	lines := sourceLines(h.File.Code)
	if i := slices.Index(h.File.Hunks, h); i+1 < len(h.File.Hunks) {
		lines = lines[:h.File.Hunks[i+1].from]
	}
	lines = lines[h.from+len(h.New):]
	return lines[:min(contextLines, len(lines))]
}
