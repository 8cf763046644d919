// Package output reads facts from what commands printed: test totals, commit
// hashes, HTTP statuses, coverage. It knows tools' own wording only, so text
// that merely mentions a result gives nothing.
package output

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"token-optimizer/internal/ansi"
)

// Count is a number of tests by result.
type Count struct {
	Passed, Failed, Skipped int
	// Errors is the part of Failed that the runner calls errors.
	Errors int
}

// Plus returns the sum of two counts.
func (c Count) Plus(o Count) Count {
	return Count{c.Passed + o.Passed, c.Failed + o.Failed, c.Skipped + o.Skipped, c.Errors + o.Errors}
}

// Tests is what a test run printed about itself.
type Tests struct {
	// Readings are the true ways to count the run. The first is its total; the
	// others are single suites, or totals with subtests.
	Readings []Count
	// Listed is set where the counts come from one line a test, not from a
	// total, so that cut or folded output counts too few.
	Listed bool
	// Green: the runner reported success. Red: something reported failure.
	Green, Red bool
	// Empty is set where the runner says that no test ran.
	Empty bool
}

var (
	// totalLine matches the closing line of pytest, cargo, jest, vitest, mocha,
	// playwright, rspec, minitest, ExUnit, bats, maven, dotnet and PHPUnit.
	totalLine = regexp.MustCompile(`^(?:=+ )?\d+ (?:passed|failed|errors?|skipped|deselected` +
		`|xfailed)(?:, \d+ \w+)*(?: in [\d.]+ ?s.*| \([\d.]+m?[sm]?\)|)(?: =+)?$` +
		`|^test result: |^Tests:? +\d+ (?:passed|failed|skipped)|^Summary \[.*\] \d+ tests? run` +
		`|^\d+ (?:examples?|tests?|runs?|specs?), (?:\d+ assertions?, )?\d+ failures?` +
		`|^(?:\[\w+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+$` +
		`|^(?:Passed|Failed)! +- Failed:|^Test summary: total:` +
		`|^Tests: \d+, Assertions:|^OK \(\d+ tests?|^\d+ tests completed, `)
	// partLine matches runners that give each number a line of its own.
	partLine = regexp.MustCompile(`^\d+ (?:passing|failing|pending|pass|fail|skip)(?: \(\w+\))?$|^[#ℹ] (?:pass` +
		`|fail|skipped) \d+$`)
	numberFirst = regexp.MustCompile(`(?P<n>\d+) (?P<word>[a-z]+)`)
	wordFirst   = regexp.MustCompile(`(?P<word>[A-Za-z]+)(?:: *|=| )(?P<n>\d+)`)
	unittestRan = regexp.MustCompile(`^Ran (\d+) tests? in `)
	unittestEnd = regexp.MustCompile(`^(?:OK|FAILED)(?: \(.*\))?$`)
	ctestLine   = regexp.MustCompile(`^\d+% tests passed, (\d+) tests? failed out of (\d+)`)
	goPackage   = regexp.MustCompile(`^ok\s+\S+\s+(?:[\d.]+s|\(cached\))`)
	redLine     = regexp.MustCompile(`^(?:FAIL(?:\s|$)|FAILED\s|FAILURES!|panic: |not ok |error: (?:test failed` +
		`|could not compile)|npm (?:ERR!|error)|ELIFECYCLE|g?make.*\*\*\*|(?:\[\w+\] )?BUILD FAIL|evaluation failed` +
		`|!+ .*Interrupt|(?:Test Suites:|Test Files|Errors) +\d+ (?:failed|error)|ERROR task failed` +
		`|Segmentation fault|Killed$)`)
	emptyLine = regexp.MustCompile(`(?i)^(?:=+ )?no tests? (?:ran|found|were found|to run|executed)` +
		`|^\?\s.*\[no test files\]|\[no tests to run\]$|^testing: warning: no tests to run` +
		`|^g?make\S*: (?:nothing to be done for .(?:test|check)|.(?:test|check)\S* is up to date)` +
		`|^(?:\[info\] )?tests are skipped|^> task :test (?:no-source|skipped)`)
	cannotStart = regexp.MustCompile(`(?im)command not found|: not found$|no rule to make target|missing script` +
		`|no module named '?(?:pytest|tox|mypy|ruff|flake8)|go\.mod file not found|does not contain main module` +
		`|could not find .Cargo\.toml|file or directory not found|^error: (?:file )?not found` +
		`|could not read package\.json|enoent.*package\.json|could not locate gemfile|there is no pom in this` +
		`|does not contain a gradle build|error msb1003|flag provided but not defined|^error: unexpected argument` +
		`|unrecognized arguments|^(?:ba)?sh: .*(?:no such file or directory|permission denied)`)
	otherCause = regexp.MustCompile(`(?i)coverage (?:of \S+ not reached|threshold for)` +
		`|below the expected minimum coverage|jest did not exit|waiting for file changes|watch usage`)
	failedTask   = regexp.MustCompile(`(?m)^> Task \S*:(\w+) FAILED|Failed to execute goal \S+:(\S+) `)
	foldedHeader = regexp.MustCompile(`(?m)^\[token-optimizer: `)
)

// Plain removes colour and carriage returns.
func Plain(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(ansi.Strip(text), "\r\n", "\n"), "\r", "\n")
}

// taskLabel matches what mise, turbo and pnpm put before each line of a task that runs beside others.
var taskLabel = regexp.MustCompile(`(?m)^(?:\[[a-z][\w:.-]*\] |[@\w/-]+:(?:test|lint|build|check|typecheck)\S*: ` +
	`|\S+/\S+ (?:test|lint|build): )`)

// Unlabelled removes the name of the task from the front of each line.
func Unlabelled(text string) string { return taskLabel.ReplaceAllString(text, "") }

// Folded reports whether token-optimizer left lines out of text.
func Folded(text string) bool { return foldedHeader.MatchString(text) }

// CouldNotStart reports whether a failed command never got as far as checking anything.
func CouldNotStart(text string) bool { return cannotStart.MatchString(text) }

// FailsDespitePasses reports whether a runner gives a cause of failure other than
// its tests: too little coverage, or that it went on waiting and had to be stopped.
func FailsDespitePasses(text string) bool { return otherCause.MatchString(text) }

// FailedTask returns, in lower case, the task or goal at which Gradle or Maven stopped.
func FailedTask(text string) string {
	if m := failedTask.FindStringSubmatch(text); m != nil {
		return strings.ToLower(m[1] + m[2])
	}
	return ""
}

// ParseTests reads a test runner's output.
func ParseTests(text string) Tests {
	var p testParser
	for line := range strings.Lines(text) {
		p.line(strings.TrimRight(line, " \t\n"))
	}
	return p.finish()
}

// longestResult is the length beyond which a line is no runner's result.
const longestResult = 300

type testParser struct {
	Tests
	suites []Count
	parts  Count
	// top, all and leaves count Go's tests: without subtests, with them, and without their parents.
	top, all, leaves Count
	// parent is the last top-level test, while it counts as a leaf.
	parent    Count
	unittests int
}

func (p *testParser) line(raw string) {
	line := strings.TrimSpace(raw)
	switch {
	case len(line) > longestResult:
	case strings.HasPrefix(line, "--- "):
		p.goResult(line, raw == line)
	case emptyLine.MatchString(line):
		p.Empty = true
	case goPackage.MatchString(line):
		p.Green = true
	case totalLine.MatchString(line):
		p.suites = append(p.suites, readCount(line))
	case partLine.MatchString(line):
		// Each run gives its passes first, so another such line begins another run.
		if readCount(line).Passed > 0 && p.parts != (Count{}) {
			p.suites, p.parts = append(p.suites, p.parts), Count{}
		}
		p.parts = p.parts.Plus(readCount(line))
	case unittestRan.MatchString(line):
		p.unittests = number(unittestRan.FindStringSubmatch(line)[1])
		p.Empty = p.Empty || p.unittests == 0
	case p.unittests > 0 && unittestEnd.MatchString(line):
		c := readCount(strings.ReplaceAll(line, "expected failures", "skipped"))
		c.Passed, p.unittests = p.unittests-c.Failed-c.Skipped, 0
		p.suites = append(p.suites, c)
	case ctestLine.MatchString(line):
		m := ctestLine.FindStringSubmatch(line)
		p.suites = append(p.suites, Count{Passed: number(m[2]) - number(m[1]), Failed: number(m[1])})
	case redLine.MatchString(line):
		p.Red = true
	}
}

func (p *testParser) goResult(line string, topLevel bool) {
	var c Count
	switch result, _, _ := strings.Cut(line[len("--- "):], ":"); result {
	case "PASS":
		c.Passed = 1
	case "FAIL":
		c.Failed = 1
	case "SKIP":
		c.Skipped = 1
	}
	p.all, p.leaves = p.all.Plus(c), p.leaves.Plus(c)
	if topLevel {
		p.top, p.parent = p.top.Plus(c), c
	} else {
		p.leaves = p.leaves.Plus(Count{Passed: -p.parent.Passed, Failed: -p.parent.Failed, Skipped: -p.parent.Skipped})
		p.parent = Count{}
	}
}

func (p *testParser) finish() Tests {
	if p.parts != (Count{}) {
		p.suites = append(p.suites, p.parts)
	}
	var total Count
	for _, c := range p.suites {
		total = total.Plus(c)
	}
	switch {
	case len(p.suites) > 1:
		p.Readings = append([]Count{total}, p.suites...)
	case len(p.suites) == 1:
		p.Readings = p.suites
	case p.all != Count{}:
		p.Readings, p.Listed = []Count{p.top, p.all, p.leaves}, true
	}
	p.Red = p.Red || total.Failed > 0 || p.all.Failed > 0
	p.Green = p.Green || total.Passed > 0
	ranAny := p.Green || p.Red || p.all.Passed > 0
	p.Empty = (p.Empty || len(p.suites) > 0) && !ranAny
	return p.Tests
}

// readCount reads "3 failed, 40 passed" and "Failures: 3, Tests: 43" alike.
func readCount(line string) Count {
	return cmp.Or(countBy(numberFirst, line), countBy(wordFirst, line))
}

func countBy(pattern *regexp.Regexp, line string) Count {
	n, word := pattern.SubexpIndex("n"), pattern.SubexpIndex("word")
	var c Count
	total, passedGiven := 0, false
	for _, m := range pattern.FindAllStringSubmatch(line, -1) {
		switch strings.TrimSuffix(strings.ToLower(m[word]), "s") {
		case "passed", "passing", "pas", "succeeded":
			c.Passed, passedGiven = c.Passed+number(m[n]), true
		case "failed", "failing", "fail", "failure":
			c.Failed += number(m[n])
		case "error":
			c.Failed, c.Errors = c.Failed+number(m[n]), number(m[n])
		case "skipped", "skip", "pending", "ignored":
			c.Skipped += number(m[n])
		case "example", "test", "run", "spec":
			total = number(m[n])
		}
	}
	if !passedGiven {
		c.Passed = max(0, total-c.Failed-c.Skipped)
	}
	return c
}

// number converts digits that a pattern matched. Too many of them give 0.
func number(digits string) int {
	n, err := strconv.Atoi(digits)
	if err != nil {
		return 0
	}
	return n
}
