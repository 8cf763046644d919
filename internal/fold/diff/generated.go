package diff

import (
	"path"
	"slices"
	"strings"

	"token-optimizer/internal/fold/fit"
	"token-optimizer/internal/fold/text"
)

// isGenerated reports whether a program wrote the file, so that nobody reviews it by line.
func isGenerated(file string) bool {
	name := path.Base(file)
	switch name {
	case "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "go.sum", "packages.lock.json", "gradle.lockfile":
		return true
	}
	return slices.Contains([]string{".lock", ".map"}, path.Ext(name)) || text.ContainsAny(name, ".min.js", ".min.css")
}

// findNoise marks the generated files, unless the command names them or the patch has no others.
func (p *Patch) findNoise(args []string) {
	hasOthers := slices.ContainsFunc(p.sections, func(s section) bool { return s.path != "" && !isGenerated(s.path) })
	for i := range p.sections {
		s := &p.sections[i]
		s.noise = hasOthers && isGenerated(s.path) && !slices.ContainsFunc(args, func(arg string) bool {
			named, _ := path.Match(path.Base(arg), path.Base(s.path))
			return named
		})
	}
}

// versions lists the changes of version in the lock files that are wanted, as far as they fit.
func (p *Patch) versions(budget fit.Budget) []text.Line {
	var out []text.Line
	most := budget.Width / leastVersionLine
	for _, s := range p.sections {
		if s.noise || !isGenerated(s.path) {
			continue
		}
		var changes []text.Line
		for _, hunk := range s.hunks {
			changes = hunk.appendVersions(changes, most-len(out))
		}
		if len(changes) > 0 {
			out = append(out, s.span.Heading("[changes of version in "+s.path+", as far as they fit]"))
		}
		for _, line := range changes {
			if text.HasAnyPrefix(line.Text, "+", "-") {
				line.Text = line.Text[:1] + text.Unindent(line.Text[1:])
			}
			out = append(out, line.Heading(text.Unindent(line.Text)))
		}
	}
	out, _ = budget.Largest(len(out), func(n int) []text.Line { return out[:n] })
	return out
}

// leastVersionLine is the fewest characters in a line that gives a version.
const leastVersionLine = len("+version 1")

// WithoutGenerated returns the whole patch but for lock files and the like, if
// it has other files and then fits. Of a lock file it shows the versions that
// changed, where there is room.
func (p *Patch) WithoutGenerated(budget fit.Budget) ([]text.Line, bool) {
	for _, withVersions := range []bool{true, false} {
		if lines, ok := p.without(budget, withVersions); ok && budget.Holds(lines) {
			return lines, true
		}
	}
	return nil, false
}

func (p *Patch) without(budget fit.Budget, withVersions bool) (out []text.Line, ok bool) {
	size := 0
	for i := range p.sections {
		s := &p.sections[i]
		if s.noise {
			digest := s.digest(budget, withVersions)
			if size += text.Size(digest); size > budget.MostBytes() {
				return nil, false
			}
			out = append(out, digest...)
			continue
		}
		for _, each := range slices.Concat([]part{s.header}, s.hunks) {
			if size += each.size; size > budget.MostBytes() {
				return nil, false
			}
			out = append(out, each.lines()...)
		}
	}
	return append(out, p.errors...), p.rest.Count == 0
}

// digest stands for a generated file. A lock file's first hunk is mostly the
// project's own list of dependencies, so a short one is shown whole.
func (s *section) digest(budget fit.Budget, withVersions bool) []text.Line {
	const shortHunk = 1000
	var shown []text.Line
	most := budget.Width / leastVersionLine
	for i := 0; withVersions && i < len(s.hunks) && len(shown) < most; i++ {
		if hunk := s.hunks[i]; i == 0 && hunk.size <= shortHunk {
			shown = hunk.lines()
		} else {
			shown = hunk.appendVersions(shown, most)
		}
	}
	rest, what := s.span, "generated file "+s.summary()
	if len(shown) > 0 {
		rest.Count -= text.Cover(shown).Count
		what += ", apart from these changes of version"
	}
	return append([]text.Line{rest.RangedMark(what)}, shown...)
}

// appendVersions appends the hunk's changed versions, each below the line that names its package.
func (p part) appendVersions(out []text.Line, most int) []text.Line {
	var line, name text.Line
	source := p.start
	for n := int32(0); n < p.span.Count && len(out) < most && source.Next(&line); n++ {
		isChange := text.HasAnyPrefix(line.Text, "+", "-")
		if !isChange || !text.HasAnyPrefix(text.Unindent(line.Text[1:]), `"version"`, "version") {
			name = line
			continue
		}
		if namesPackage(name.Text) {
			out = append(out, name)
		}
		out, name = append(out, line), text.Line{}
	}
	return out
}

func namesPackage(line string) bool {
	opens := strings.HasSuffix(line, "{") || strings.HasSuffix(line, ":")
	return !strings.HasPrefix(line, "@@") && (opens || strings.Contains(line, "name = "))
}
