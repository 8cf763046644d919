package output

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// failedTest has one pattern for each runner. Its groups, joined, are the test's name.
	failedTest = []*regexp.Regexp{
		regexp.MustCompile(`^\s*--- FAIL: (\S+)`),                                   // go test
		regexp.MustCompile(`^\{.*"Action":"fail".*"Test":"([^"]+)"`),                // go test -json
		regexp.MustCompile(`^(?:FAILED|ERROR|SUBFAIL\S*) (\S+::.+?)(?: - .*)?$`),    // pytest
		regexp.MustCompile(`^(?:FAIL|ERROR): (\w+ \([\w.]+\))`),                     // unittest
		regexp.MustCompile(`^test (.+) \.\.\. FAILED$|^(\S+) --- FAILED$`),          // cargo test
		regexp.MustCompile(`^thread '([\w:]+)'.* has overflowed its stack`),         // the same, aborted
		regexp.MustCompile(`^\s+FAIL \[ *[\d.]+s\] (?:\(.*\) )?\S+ (\S+)$`),         // cargo nextest
		regexp.MustCompile(`^  ● (.+)$`),                                            // jest
		regexp.MustCompile(`^ FAIL  .+? > (.+)$`),                                   // vitest
		regexp.MustCompile(`^\s*not ok \d+ (?:- )?(.+)$`),                           // TAP: node --test, tape, bats
		regexp.MustCompile(`^\s*✖ (.+) \([\d.]+ms\)$|^\s*✘ \[fail\]: (.+)$`),        // node --test on a terminal; ava
		regexp.MustCompile(`^rspec \S+ # (.+)$|^\(fail\) (.+?)(?: \[[\d.]+ms\])?$`), // rspec; bun
	}
	// notATest matches what those runners report in a test's place, such as a file that did not load.
	notATest = regexp.MustCompile(`^(?:Test suite failed to run|Console)$|unittest\.loader\.` +
		`|^(?:/.*|\S+)\.[cm]?[jt]sx?$|(?i:# (?:TODO|SKIP))`)

	tapeFailure  = regexp.MustCompile(`^not ok \d+ [^-]`)
	mochaFailing = regexp.MustCompile(`(?m)^  \d+ failing$`)
	mochaTest    = regexp.MustCompile(`(?m)^  \d+\) ((?:.*\n {5,})*?.*):$`)

	// syntaxError is Python's and Node's own report, with its caret. A SyntaxError that a program throws has none.
	syntaxError = regexp.MustCompile(`(?m)^[E#]?[ \t]*\^+\n(?:[E#]?[ \t]*\n)?[E#]?[ \t]*(?:Syntax|Indentation` +
		`|Tab)Error: (.*)`)
	notBuilt = regexp.MustCompile(`(?m)\[(?:build|setup) failed\]|"FailedBuild"|^error: could not compile` +
		`|^error\[E\d+\]|error TS\d+` +
		`|^\S+:\d+:(?:\d+:)? (?:fatal )?error\b|^\S+\.go:\d+:\d+: |undefined reference to|COMPILATION ERROR` +
		`|: [Ss]yntax error` +
		`|errors? during collection|ERROR collecting|while loading conftest|Failed to import test module` +
		`|^(?:Import|ModuleNotFound)Error: ` +
		`|Test suite failed to run|Failed Suites \d|Exception during run|Transform failed` +
		`|Cannot find (?:module|package)|does not provide an export` +
		`|^\s*not ok \d+ - .*\.[cm]?[jt]sx?$|^\s*✖ .*\.[cm]?[jt]sx? \(|Uncaught exception in ` +
		`|^SyntaxError: Unexpected end of input`)
	assertion = regexp.MustCompile(`(?m)^[# ]*AssertionError\b`)
	noneRan   = regexp.MustCompile(`(?m)^[#ℹ] tests 0$|^ *0 passing\b|^No test files found`)
	ranOut    = regexp.MustCompile(`(?m)^panic: test timed out after`)
	coverLow  = regexp.MustCompile(`(?i)coverage.*(?:threshold|not reached|not met|fail-under)`)
)

// FailedTests returns the names of the tests that failed, each once, in the
// order printed. A file that could not be built or loaded is no test.
func FailedTests(text string) []string {
	var names []string
	seen := map[string]bool{}
	add := func(name string) {
		if !seen[name] && !notATest.MatchString(name) {
			names, seen[name] = append(names, name), true
		}
	}
	isTape := strings.Contains(text, "TAP version")
	marks := []string{"FAIL", "ERROR", "fail", "not ok", "●", "✖", "rspec ", "overflowed"}
	heading := "" // tape names a test above its assertions, and gives those no dash
	for line := range strings.Lines(text) {
		if name, ok := strings.CutPrefix(line, "# "); ok {
			heading = strings.TrimSpace(name)
		}
		underTapeHeading := isTape && heading != ""
		if underTapeHeading && tapeFailure.MatchString(line) && !notATest.MatchString(line) {
			add(heading)
			continue
		}
		if !slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(line, mark) }) {
			continue
		}
		for _, pattern := range failedTest {
			if m := pattern.FindStringSubmatch(strings.TrimRight(line, " \n")); m != nil {
				add(strings.Join(m[1:], ""))
			}
		}
	}
	if at := mochaFailing.FindStringIndex(text); at != nil {
		for _, m := range mochaTest.FindAllStringSubmatch(text[at[1]:], -1) {
			add(strings.Join(strings.Fields(m[1]), " "))
		}
	}
	return names
}

// BadSyntax reports whether an interpreter refused a file, which it may do in the middle of a test.
func BadSyntax(text string) bool {
	m := syntaxError.FindStringSubmatch(text)
	return m != nil && !strings.Contains(m[1], "JSON")
}

// NotBuilt reports whether some code could not be compiled or loaded. A file
// of bare assertions fails while it loads, and that is a test's failure.
func NotBuilt(text string) bool {
	return notBuilt.MatchString(text) && !assertion.MatchString(text)
}

// RanNoTests reports whether the runner says that it ran no test.
func RanNoTests(text string) bool {
	tests := ParseTests(text)
	return tests.Empty || !tests.Green && noneRan.MatchString(text)
}

// RanOutOfTime reports whether the runner gave up on a test that hung.
func RanOutOfTime(text string) bool { return ranOut.MatchString(text) }

// CoverageTooLow reports whether a run was failed for its coverage.
func CoverageTooLow(text string) bool { return coverLow.MatchString(text) }
