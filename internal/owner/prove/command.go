package prove

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"token-optimizer/internal/output"
	"token-optimizer/internal/owner/checkout"
	"token-optimizer/internal/owner/prove/change"
	"token-optimizer/internal/owner/prove/source"
	"token-optimizer/internal/session/event"
)

// project is a folder that may have an obvious test command.
type project string

func (p project) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		found, _ := fs.Glob(os.DirFS(string(p)), name) // the patterns are ours
		return len(found) > 0
	})
}

func (p project) says(name, pattern string) bool { return change.FileMatches(string(p), name, pattern) }

// command returns the project's usual command for a language, or "".
func (p project) command(ctx context.Context, language source.Language) string {
	hasScript := language == source.JavaScript && p.says("package.json", `"test"\s*:`) && !p.says("package.json", `no test specified`)
	switch {
	case language == source.Go && p.has("go.mod"):
		return "go test ./..."
	case language == source.Rust && p.has("Cargo.toml"):
		return "cargo test --workspace"
	case hasScript && p.has("pnpm-lock.yaml"):
		return "pnpm test"
	case hasScript && p.has("yarn.lock"):
		return "yarn test"
	case hasScript:
		return "npm test"
	case language == source.Python && p.has("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini",
		"conftest.py", "test_*.py", "*_test.py", "test*/test*.py", "*/tests/test*.py"):
		return p.pythonCommand(ctx)
	case language == source.Other && p.says("Makefile", `(?m)^test *:`):
		return "make test"
	}
	return ""
}

func (p project) pythonCommand(ctx context.Context) string {
	python := "python3"
	for _, own := range []string{"venv/bin/python", ".venv/bin/python"} {
		if p.has(own) {
			python = own
		}
	}
	probe := exec.CommandContext(ctx, python, "-IBc", "import importlib.util as u, sys; sys.exit(not u.find_spec('pytest'))")
	probe.Dir = string(p)
	if probe.Run() == nil {
		return python + " -m pytest"
	}
	if _, err := exec.LookPath("pytest"); err == nil {
		return "pytest"
	}
	if p.has("tests") && !p.has("tests/__init__.py") {
		return python + " -m unittest discover -s tests"
	}
	return python + " -m unittest"
}

// obviousCommand looks in dir and the folders above it, first for the languages that the change is written in.
func obviousCommand(ctx context.Context, root, dir string, c *change.Change) (line, in string, err error) {
	var languages []source.Language
	for _, h := range c.Hunks() {
		if language := h.File.Code.Language; language > source.Other && !slices.Contains(languages, language) {
			languages = append(languages, language)
		}
	}
	for _, language := range append(languages, source.Go, source.Rust, source.JavaScript, source.Python, source.Other) {
		for in := dir; in != ".."; in = path.Join(in, "..") {
			if line := project(filepath.Join(root, in)).command(ctx, language); line != "" {
				return line, in, nil
			}
		}
	}
	return "", "", errors.New("found no test command; give one after --, or as tests.command in .devin/owner.toml")
}

var script = regexp.MustCompile(`^(?:(?:\S*/)?(?:(?:ba|z)?sh|python[\d.]*|node|ruby|perl) +)?([\w./-]+\.\w+` +
	`|\./[\w./-]+)(?:\s|$)`)

// scriptOf returns a glob for the script that a command line runs from dir. That is a test, whatever its name.
func scriptOf(line, dir string) []string {
	if m := script.FindStringSubmatch(line); m != nil {
		return []string{"/" + path.Join(dir, m[1])}
	}
	return nil
}

// Exit statuses that are no verdict of the tests.
const (
	statusCannotRun = 126
	statusNotFound  = 127
	statusKilled    = 137
)

// testRun is what one run of the tests says. Its Caught is a failure that has yet to repeat.
type testRun struct {
	checkout.Result
	outcome Outcome
	tests   []string
	note    string
	empty   bool // no test ran
	known   bool // a runner that we can read reported success
	passed  int  // where the runner counts
}

var (
	// compilerError is a compiler's message anywhere in a line, as when a test quotes a build that it ran.
	compilerError = regexp.MustCompile(`\.go:\d+:\d+: |error\[E\d+\]|error: could not compile|error TS\d+` +
		`|\.(?:c|cc|cpp|h|hpp|java):\d+:(?:\d+:)? (?:fatal )?error\b|undefined reference to`)
	// outOfMemory is a runtime's own report, where its limit is lower than ours.
	outOfMemory = regexp.MustCompile(`heap out of memory|runtime: out of memory|\b(?:OutOf)?MemoryError\b` +
		`|memory allocation of \d+ bytes failed`)
	// relayed matches the lines in which make and npm pass on a failure, whatever its kind.
	relayed = regexp.MustCompile(`(?m)^(?:npm |.*(?:: \*\*\* |ELIFECYCLE)).*\n?`)
)

// read judges a run of the shell line command, beside the baseline's.
func read(run checkout.Result, command string, baseline testRun) testRun {
	text := output.Plain(run.Output)
	run.Output = text
	isNew := func(pattern *regexp.Regexp) bool {
		return len(pattern.FindAllStringIndex(text, -1)) > len(pattern.FindAllStringIndex(baseline.Output, -1))
	}
	totals := output.ParseTests(text)
	r := testRun{Result: run, tests: output.FailedTests(text), known: totals.Green}
	if len(totals.Readings) > 0 {
		r.passed = totals.Readings[0].Passed
	}
	// After `go test | tail` or `pytest; true` the status is another program's.
	statusHidden := totals.Red && strings.ContainsAny(command, "|;")
	failed := run.Status != 0 || statusHidden
	switch {
	case run.OutOfMemory:
		r.outcome, r.note = Timeout, "stopped at the memory limit, with "+humanize.IBytes(run.Memory)+" in use"
	case run.TimedOut, failed && output.RanOutOfTime(text):
		r.outcome = Timeout
	case run.Status == statusKilled, failed && isNew(outOfMemory):
		r.outcome, r.note = Timeout, "the tests were killed, perhaps for want of memory"
	case failed && output.BadSyntax(text):
		r.outcome = NoBuild
	case failed && len(r.tests) > 0 && isNew(compilerError), failed && run.FailedBuilds > baseline.FailedBuilds:
		r.outcome, r.note = NoBuild, "a build failed as the tests ran"
	case failed && len(r.tests) > 0:
		r.outcome = Caught
		return r
	case failed && output.NotBuilt(text), run.Status == statusCannotRun, run.Status == statusNotFound:
		r.outcome = NoBuild
	case output.RanNoTests(text):
		r.outcome, r.note, r.empty = NoBuild, "no test ran", true
	case !failed:
		r.outcome = Survived
	case output.LintOutcome(relayed.ReplaceAllString(text, "")) == event.Failed, output.CoverageTooLow(text):
		r.outcome, r.note = NoBuild, "a linter or a coverage limit failed, not a test"
	case baseline.known && !totals.Green && !output.ParseTests(relayed.ReplaceAllString(text, "")).Red:
		r.outcome, r.note = NoBuild, "the command failed before any test reported"
	default:
		r.outcome = Caught
	}
	r.tests = nil
	return r
}
