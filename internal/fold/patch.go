package fold

import (
	"path"
	"slices"
	"strings"

	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/fold/view"
)

// hunk is one hunk of a patch, or the header of a file or a commit.
type hunk struct {
	from, to, size int
	isHeader       bool
	changesCode    bool // it changes more than imports, comments and blank lines
}

// hunks takes the patch apart.
func (s *stream) hunks() (hunks []hunk) {
	inHunk := false
	for i, line := range s.Lines {
		// A plain diff has no "diff" line. Inside a hunk, "--- " can be a removed line.
		opensFile := strings.HasPrefix(line, "--- ") && i+1 < len(s.Lines) && strings.HasPrefix(s.Lines[i+1], "+++ ")
		endsHunk := inHunk && (opensFile || line != "" && !text.IsAt(line, 0, " +-\\\r"))
		if opensHunk := strings.HasPrefix(line, "@@"); i == 0 || endsHunk || opensHunk || text.HasAnyPrefix(line, "diff ", "commit ", "Only in ") {
			hunks, inHunk = append(hunks, hunk{from: i, isHeader: !opensHunk}), opensHunk
		}
		h := &hunks[len(hunks)-1]
		h.to, h.size = i+1, h.size+len(line)+1
		h.changesCode = h.changesCode || text.IsAt(line, 0, "+-") && !isImport(line[1:])
	}
	return hunks
}

// generatedFiles leaves out the lock files and the like of a patch that the host would truncate, apart from
// the versions that change. One that was asked for, or is all there is, stays unless most of it would be hidden.
func generatedFiles(s *stream) {
	const shortHunk = 1000
	if !s.Truncated {
		return
	}
	hunks := slices.DeleteFunc(s.hunks(), func(h hunk) bool { return h.isHeader })
	hasOthers := slices.ContainsFunc(hunks, func(h hunk) bool { return !isGenerated(s.fileOf(h.from)) })
	var files text.Groups[int, int] // the lines to leave out, by the header of their file
	for _, h := range hunks {
		file, header := s.fileOf(h.from), s.Heading(h.from)
		asked := slices.ContainsFunc(s.line.Tool().Args, func(arg string) bool { named, _ := path.Match(path.Base(arg), file); return named })
		// A lock file starts with the project's own list of dependencies.
		isOwnList := hasOthers && !asked && h.size <= shortHunk && s.Heading(h.from-1) == header
		for i := h.from; i < h.to && isGenerated(file) && !isOwnList && (hasOthers && !asked || s.room.mostlyHidden); i++ {
			if !changesVersion(s.Lines[i]) && (i+1 == h.to || i == h.from || !changesVersion(s.Lines[i+1]) || !namesPackage(s.Lines[i])) {
				files.Add(header, i)
			}
		}
	}
	for _, lines := range files.Values {
		s.Offer(view.Rule{Lines: lines, Label: "a generated file, but for any changes of version below", InPlace: true, Matches: func(i int) bool {
			return isGenerated(s.fileOf(i))
		}})
	}
}

func changesVersion(line string) bool {
	return text.IsAt(line, 0, "+-") && text.HasAnyPrefix(text.Unindent(line[1:]), `"version"`, "version")
}

func namesPackage(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasSuffix(line, "{") || strings.HasSuffix(line, ":") || strings.Contains(line, "name = ")
}

// fileOf returns the name of the file that line i of a hunk is in, without its folder.
func (s *stream) fileOf(i int) string {
	if !strings.HasPrefix(s.Lines[i], "@@") {
		i = max(s.Heading(i), 0)
	}
	header, _, _ := strings.Cut(strings.TrimSpace(s.Lines[max(s.Heading(i), 0)]), "\t")
	return header[strings.LastIndexAny(header, "/ ")+1:]
}

// rankPatch names every file of a far too long patch, and shows the smaller hunks: those that
// change code before those that only change imports, and the start of each before the rest of any.
func rankPatch(s *stream, b budget) (r ranking) {
	const longHunk, perLine = 40, 150 // the last in bytes, with the marker after it
	if !s.room.mostlyHidden {
		return ranking{needed: 1}
	}
	var hunks []hunk
	var errors, siblings []int // the latter of a file that is named already, and give way where not even the names fit
	folder := ""
	for _, h := range s.hunks() {
		first, names := s.Lines[h.from], &r.order
		if strings.HasPrefix(first, "diff ") {
			previous := folder
			if folder = path.Dir(first[strings.LastIndexByte(first, ' '):]); folder == previous {
				names = &siblings
			}
		}
		for i := h.from; i < h.to; i++ {
			line := s.Lines[i]
			if h.isHeader && text.Indent(line) == 0 && text.IsErrorReport(line) {
				errors = append(errors, i)
			} else if h.isHeader && s.introduces(h, i) || s.Kept(i) && !s.Kept(h.from) {
				*names = append(*names, i)
			}
		}
		if !h.isHeader && s.Kept(h.from) {
			hunks = append(hunks, h)
		}
	}
	r.order = slices.Concat(errors, r.order, siblings)
	r.percent = min(max(s.summaryPercent(), len(r.order)*perLine*100/b.width), 100)
	// The last hunk comes first, as it is what the host would have kept.
	if last := len(hunks) - 1; last > 0 {
		hunks[0], hunks[last] = hunks[last], hunks[0]
		slices.SortStableFunc(hunks[1:], func(a, b hunk) int { return a.size - b.size })
	}
	for _, changesCode := range [...]bool{true, false} {
		for _, h := range hunks {
			if h.changesCode == changesCode {
				r.order = append(r.order, view.Span(h.from, min(h.to, h.from+longHunk))...)
			}
		}
	}
	for _, h := range hunks {
		r.order = append(r.order, view.Span(h.from+longHunk, h.to)...)
	}
	return r
}

// introduces reports whether line i of a header says which file or commit it is, or what became of the file.
func (s *stream) introduces(h hunk, i int) bool {
	const commitLines = 6
	line, first := s.Lines[i], s.Lines[h.from]
	return i == h.from || text.HasAnyPrefix(line, "new ", "deleted ", "rename from ", "copy from ", "Binary ") ||
		strings.HasPrefix(line, "+++ ") && !strings.HasPrefix(first, "diff ") || strings.HasPrefix(first, "commit ") && i < h.from+commitLines
}

// isImport reports whether a line of code is blank, a comment, or part of a list of imports.
func isImport(code string) bool {
	code = strings.TrimSpace(code)
	isQuoted := strings.HasPrefix(code, `"`) && strings.HasSuffix(code, `"`) && !text.HasBlank(code)
	return code == "" || isQuoted || text.HasAnyPrefix(code, "import ", "from ", "use ", "using ", "#include", "require ", "//", "# ")
}

// isGenerated reports whether a program wrote the file, so that nobody reviews it by line.
func isGenerated(name string) bool {
	switch name {
	case "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "go.sum", "packages.lock.json", "gradle.lockfile":
		return true
	}
	return path.Ext(name) == ".lock" || path.Ext(name) == ".map" || text.ContainsAny(name, ".min.js", ".min.css")
}
