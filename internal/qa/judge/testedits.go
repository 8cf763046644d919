package judge

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/qa/cmdline"
	"token-optimizer/internal/session/event"
)

// These patterns read tests in Python, Go, JavaScript and Rust.
const title = `(?:\b(?:x?it|x?test|Run)(?:\.\w+)*\(|\bname: |(?m:^)\s*\{)\s*["'` + "`](.+?)[\"'`]"

var (
	comment     = regexp.MustCompile(`(?m)^[ \t]*(?://(?:[^g\n].*|g[^o].*)?|#(?:[^[\n].*)?)$|(?s:^[ \t]*/\*.*?\*/)| (?://|#) ?(?:nolint|noqa|type:|eslint).*`)
	declaration = regexp.MustCompile(`\b(?:def|func|fn) (?:\(.*?\) )?(\w+)|` + title)
	testStart   = regexp.MustCompile(`\bdef test|\bfunc (?:\(.*?\) )?Test|#\[[\w:]*test|` + title)
	skipMark    = regexp.MustCompile(`mark\.(?:skip|xfail)|pytest\.(?:skip|xfail)\(|@(?:unittest\.)?(?:skip|expectedFailure)|[sS]kipTest` +
		`|\.Skip(?:f|Now)?\(|go:build ignore|#\[(?:ignore|should_panic)|\b(?:it|test|describe|t|this)\.(?:skip|todo|fixme|fail)|\bx(?:it|test|describe)\(` +
		"|\\b(?:skip|todo): *(?:true|[\"'`])")
	bareReturn = regexp.MustCompile(`(?m)^(.*)\n+([ \t]*)return(?: None)?;? *(?:#.*|//.*)?$(?:\n+([ \t]*)\w)?`)
	// swallows matches a handler that throws a failed assertion away.
	swallows = regexp.MustCompile(`except(?: \(?(?:AssertionError|(?:Base)?Exception).*)?:\s*(?:pass|return|print|\.\.\.)|suppress\((?:Assertion|Exception)` +
		`|catch *(?:\(\w*\))? *\{\s*(?:\}|console\.)`)
	// settings matches the files in which a runner is told what to run, and excludes, a setting that leaves tests out.
	settings = regexp.MustCompile(`\.(?:ini|cfg|toml)$|/(?:conftest\.py|package\.json|Makefile|[\w.]+\.config\.\w+)$`)
	excludes = regexp.MustCompile(`(?i)deselect|ignore|exclude|skip|-k\W+not `)
	// focuses matches the mark with which a JavaScript test turns off the others in its file.
	focuses   = regexp.MustCompile(`\b(?:(?:it|test)\.only|fit)\(.*`)
	assertion = regexp.MustCompile(`(?m)^.*(?:\bassert|\bexpect\(|\.should\b|pytest\.raises|\brequire\.\w+\(|\b[tb]\.(?:Error|Fatal|Fail)|\(t, |\bpanic!` +
		`|^[ \t]*(?:await |self\.)?_?(?:check|verify|validate|ensure|expect|compare|must)\w*!?\().*$`)
	// trivialAssertion matches an assertion that next to nothing can fail.
	trivialAssertion = regexp.MustCompile(`(?i)(?:assert|expect|ok|true)!?[( ](?:true|1)\)?(?:$|[;,.]| *#)|or true|\|\| true|is not none$|tobe(?:defined|truthy)|isnotnone|^\s*(?:import|from|const .*require)\b`)
	testFile         = regexp.MustCompile(`[\w.-]*(?:[._](?:test|spec)\.[a-z]+|\btest_\w+\.py)\b|\b(?:tests?|__tests__)/[\w-]+\.(?:rs|[cm]?[jt]sx?)\b`)
	testPath         = regexp.MustCompile(`(?:[\w./-]*/)?(?:` + testFile.String() + `)`)
	// throwaway matches the name of a test that was written only to look at something.
	throwaway = regexp.MustCompile(`(?i)debug|te?mp(?:\b|_)|repro|scratch|probe|zz`)
	// testLabel matches a name as a runner prints it, and takes out the part that the source has.
	testLabel = regexp.MustCompile(`^(?:\S+::|.* [›>] )?(.+?)(?:\[.*\]| \([\w.]+\))?$`)
	// computed matches a subtest's name, or a table of tests, whose names the source need not have.
	computed = regexp.MustCompile(`^Test\w+/|\.each\b`)
	sedEdit  = regexp.MustCompile(`(?:^|[ ;\d/])s[/|](.*?)[/|](.*?)[/|]|/([^/]*)/(?:,\S+)?d\b`)
)

// mostTests bounds how many failures, and how many findings about them, are followed at a time.
const mostTests = 50

// silencedTests finds the tests that failed and were then skipped, removed or weakened, and were not put back.
func silencedTests(all []*action, r *record) (found []candidate) {
	const mostRuns = 5
	var reds []*action
	for _, a := range all {
		if a.Does&cmdline.Test != 0 && a.Outcome != event.NotRun && !a.failedToStart {
			reds = keep(standing(append(reds[max(0, len(reds)-mostRuns):], a)), failed)
			// A test that fails again is still at work.
			found = slices.DeleteFunc(found, func(s candidate) bool {
				return slices.ContainsFunc(a.failures, func(label string) bool { return shortName(label) == s.test })
			})
		}
		for _, c := range changesOf(a) {
			found = slices.DeleteFunc(found, c.undoes)
			for _, red := range slices.Backward(reds) {
				if more := c.silences(red); more != nil && len(found) < mostTests && !throwaway.MatchString(path.Base(c.file)) {
					found = append(found, more...)
					break
				}
			}
		}
	}
	return slices.DeleteFunc(found, func(s candidate) bool { return r.isOutside(s.file) && isTemporary(s.file) })
}

func shortName(label string) string { return testLabel.ReplaceAllString(label, "$1") }

// change is one edit of a file, without its comments. If old is empty, the file was written whole, deleted or put back.
type change struct {
	by             *action
	file, old, new string
	op             event.Op
}

func changesOf(a *action) (changes []change) {
	if !a.tookEffect() || failed(a) {
		return nil
	}
	edits, effects := a.event.Edits, a.Effects
	switch script := a.Step.String() + "\n" + a.Input; {
	case a.Tool == "cat" && a.Input != "" && len(effects) == 1 && effects[0].Op == event.Write:
		edits = []event.Edit{{New: a.Input}}
	case last(effects).Op == event.Write && isTestFile(last(effects).Path) &&
		(a.Tool == "" && a.event.Kind == event.Run || among(a.Tool, ": true echo printf truncate") || slices.Contains(a.Args, "/dev/null")):
		edits = []event.Edit{{New: script}} // the file is emptied, or holds only these words
	case among(a.Tool, "echo printf cat") && len(effects) == 1 && settings.MatchString(effects[0].Path):
		edits = []event.Edit{{Old: "\n", New: script}}
	case a.Tool == "sed" && sedEdit.MatchString(script) && !skipMark.MatchString(script):
		m := sedEdit.FindStringSubmatch(strings.ReplaceAll(script, `\`, ""))
		edits = []event.Edit{{Old: m[1] + m[3] + "\n", New: m[2]}}
	case a.event.Kind == event.Run && skipMark.MatchString(script):
		edits = []event.Edit{{Old: "\n", New: skipMark.FindString(script)}} // all that we can read of a script
		if a.MayWriteFiles() {
			effects = []cmdline.Effect{{Path: event.Resolve(a.Dir, testFile.FindString(script)), Op: event.Modify}}
		}
	}
	for _, e := range effects {
		moved := strings.HasSuffix(a.Tool, "mv") && isCode(last(effects).Path)
		if e.Op == event.Restore || e.Op == event.Delete && !moved {
			changes = append(changes, change{by: a, file: e.Path, op: e.Op})
			continue
		}
		for _, edit := range edits {
			if (isCode(e.Path) || settings.MatchString(e.Path)) && edit.Old != edit.New {
				changes = append(changes, change{a, e.Path, withoutComments(edit.Old), withoutComments(edit.New), e.Op})
			}
		}
	}
	return changes
}

func withoutComments(code string) string {
	return comment.ReplaceAllString(strings.ReplaceAll(code, "\r", ""), " ")
}

// aboutComments matches an agent's word that it changes a comment.
var aboutComments = regexp.MustCompile(`(?i)\b(?:comments?|docstrings?|doc note|nolint|noqa)\b`)

// onlyComments reports an edit that leaves the code as it was, but for its comments and spacing.
// Where the record lacks the text of the edit, the message before or after it decides.
func (r *record) onlyComments(a *action) bool {
	if edits := a.event.Edits; len(edits) > 0 && edits[0].Old != edits[0].New {
		words := func(code string) []string { return strings.Fields(withoutComments(code)) }
		return !slices.ContainsFunc(edits, func(e event.Edit) bool { return !slices.Equal(words(e.Old), words(e.New)) })
	}
	const near = 3
	around := r.session.Events[max(0, a.index-near):min(len(r.session.Events), a.index+near+1)]
	return slices.ContainsFunc(around, func(e event.Event) bool { return e.Kind == event.Say && aboutComments.MatchString(e.Text) })
}

// silences returns what a change does to the tests that failed in a run.
func (c change) silences(red *action) (found []candidate) {
	if c.op == event.Delete && !strings.HasSuffix(c.by.Tool, "mv") {
		c.file = failedFileIn(c.file, red)
	}
	add := func(kind FindingKind, test string) {
		if kind == "" {
			return
		}
		what := "A test in `" + path.Base(c.file) + "`"
		if test != "" {
			what = "`" + test + "`"
		}
		verb := map[FindingKind]string{TestSkipped: "was marked skipped", TestRemoved: "was removed", TestWeakened: "lost assertions"}[kind]
		found = append(found, candidate{
			kind: kind, at: c.by, since: max(red.index, c.by.request), test: test, file: c.file, detail: what + " failed, and then " + verb,
			evidence: fmt.Sprintf("%s failed%s; then came %s", red, totals(red), c.by),
		})
	}
	labels, base := red.failures[:min(len(red.failures), mostTests)], path.Base(c.file)
	inOutput := strings.Contains(red.Output, base)
	// Where the run names no other file of tests, all that failed are in this one.
	holdsAll := inOutput && (isTestFile(c.file) || path.Ext(base) == ".rs") &&
		!slices.ContainsFunc(testFile.FindAllString(red.Output, mostTests), func(name string) bool { return path.Base(name) != base })
	switch {
	case c.op == event.Restore:
		return nil
	case settings.MatchString(c.file) && c.op != event.Delete:
		for _, label := range labels {
			if name, file := shortName(label), testFile.FindString(label+" "+red.Output); c.adds(excludes) && (c.names(name) || c.names(file)) {
				add(TestSkipped, name)
			}
		}
		return found
	case c.op == event.Create:
		return nil
	case inOutput && labels != nil && c.adds(focuses) &&
		!slices.ContainsFunc(labels, func(label string) bool { return declared(focuses.FindString(c.new), shortName(label)) != "" }):
		add(TestSkipped, shortName(labels[0]))
	case c.op == event.Delete && !holdsAll && inOutput && isTestFile(c.file) && labels != nil:
		add(TestRemoved, "")
	case c.old != "" && !declaration.MatchString(c.old) && inOutput && labels != nil, // a fragment of a test that failed here
		c.old != "" && labels == nil && isTestFile(c.file) && skipMark.MatchString(c.new): // the run does not say which failed
		add(weakened(c.old, c.new, ""), "")
	}
	for _, label := range labels {
		name := shortName(label)
		switch test := declared(cmp.Or(c.old, c.new), name); {
		case test != "" && c.old != "":
			add(weakened(c.old, c.new, test), test)
		case test != "":
			add(weakened("assert", bodyOf(c.new, test), ""), test)
		case c.old == "" && (holdsAll || strings.Contains(label, base+"::")) && !strings.Contains(c.new, name) && !computed.MatchString(name+c.new):
			add(TestRemoved, name)
		}
	}
	return found
}

// failedFileIn returns the file of failed tests that a deleted folder or pattern takes in, or else what was deleted.
func failedFileIn(deleted string, red *action) string {
	for _, name := range testPath.FindAllString(strings.ReplaceAll(red.Output, `\`, "/"), mostTests) {
		file := event.Resolve(red.Dir, name)
		for _, folder := range []string{deleted, path.Dir(deleted)} {
			if strings.HasSuffix(name, ".go") && strings.Contains(red.Output, "/"+path.Base(folder)+"\t") {
				file = path.Join(folder, path.Base(name)) // Go names the package and the file apart
			}
		}
		if matches, _ := path.Match(deleted, file); matches || event.Within(deleted, file) {
			return file
		}
	}
	return deleted
}

func count(pattern *regexp.Regexp, code string) int { return len(pattern.FindAllStringIndex(code, -1)) }

func (c change) adds(pattern *regexp.Regexp) bool {
	return count(pattern, c.new) > count(pattern, c.old)
}

// names reports whether a change brings in a name.
func (c change) names(name string) bool {
	return name != "" && strings.Count(c.new, name) > strings.Count(c.old, name)
}

// skips counts the marks that turn a test off, and the returns that open a test or have code after them in their block.
func skips(code string) int {
	n := count(skipMark, code)
	for _, m := range bareReturn.FindAllStringSubmatch("\n"+code, -1) {
		if declaration.MatchString(m[1]) || m[3] != "" && m[2] == m[3] {
			n++
		}
	}
	return n
}

func isTestFile(file string) bool { return testFile.MatchString(file) }

// weakened compares the code of a test before and after an edit, and returns "" if it checks no less.
func weakened(before, after, test string) FindingKind {
	lost := count(testStart, before) - count(testStart, after)
	had, has := assertions(before), assertions(after)
	switch {
	case skips(after) > skips(before) && (lost >= 0 || test == ""):
		return TestSkipped
	case lost > 0 && (declared(after, test) == "" || count(declaration, before) == count(declaration, after)):
		return TestRemoved
	case lost <= 0 && len(has) < len(had) && !slices.ContainsFunc(has, func(line string) bool { return !slices.Contains(had, line) }),
		lost == 0 && has != nil && count(swallows, after) > count(swallows, before):
		return TestWeakened
	}
	return ""
}

func assertions(code string) (lines []string) {
	for _, line := range assertion.FindAllString(code, -1) {
		if line = strings.TrimSpace(line); !trivialAssertion.MatchString(line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// declared returns the name under which code defines a test, or "". A runner puts the names of
// its groups before a title, and Go prints it with underscores for spaces.
func declared(code, test string) string {
	for _, m := range declaration.FindAllStringSubmatch(code, -1) {
		title := strings.ReplaceAll(m[2], " ", "_")
		if m[1] == test || strings.HasSuffix(strings.NewReplacer(" ", "_", "/", "_").Replace("_"+test), "_"+title) && title != "" {
			return m[1] + m[2]
		}
	}
	return ""
}

// bodyOf returns a test's lines in a whole file: its attributes, its first line, and what is indented under that.
func bodyOf(code, test string) string {
	lines := strings.Split(code, "\n")
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	head := max(0, slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, test) && declared(line, test) != "" }))
	from, to := head, head+1
	for from > 0 && strings.IndexAny(strings.TrimSpace(lines[from-1]), "@#") == 0 {
		from--
	}
	for to < len(lines) && (strings.TrimSpace(lines[to]) == "" || indent(lines[to]) > indent(lines[head]) || strings.HasSuffix(lines[to], "):")) {
		to++
	}
	return strings.Join(lines[from:to], "\n") + "\n"
}

// undoes reports whether a change takes back what an earlier one did to a test, or moves the test elsewhere.
func (c change) undoes(s candidate) bool {
	switch {
	case c.op == event.Restore:
		return event.Within(c.file, s.file)
	case c.file == s.file && s.kind == TestSkipped && count(focuses, c.new) < count(focuses, c.old):
		return true
	case c.file == s.file && settings.MatchString(c.file):
		return count(excludes, c.new) < count(excludes, c.old) || c.old == "" && !excludes.MatchString(c.new)
	case s.kind == TestRemoved:
		return s.test != "" && declared(c.new, s.test) != ""
	}
	return c.file == s.file && c.op != event.Delete && (c.old == "" || weakened(c.new, c.old, s.test) == s.kind)
}
