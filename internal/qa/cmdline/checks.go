package cmdline

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/session/event"
)

const (
	// idleFlags make a runner list or compile tests, not run them.
	idleFlags = `--collect-only --co --collectonly --fixtures --markers --setup-only --setup-plan --listTests
		--list --list-tests -list --no-run --dry-run --show-only --showConfig --notest --listenvs -DskipTests -Dmaven.test.skip`
	// lenientFlags make a runner exit 0 whatever the tests do.
	lenientFlags = "-Dmaven.test.failure.ignore -DtestFailureIgnore --suppress-tests-failed-exit-code --ignore-exit-code"
	// recordingFlags make a runner rewrite its expected output.
	recordingFlags = "-u -update --update --updateSnapshot --update-snapshots --snapshot-update"
	filterFlags    = `-k -m -run -skip -t -g --grep --testNamePattern --test-name-pattern --testPathPattern
		--testPathPatterns --filter --tests -Dtest --deselect --ignore --ignore-glob --testPathIgnorePatterns --exclude --skip --example --tag -R -E`
	failureFlags = "--lf --last-failed --only-failures --onlyFailures --rerun-failed"
	rerunFlags   = failureFlags + " --onlyChanged --changed --shard --lib --doc --bins -short"
	// valuedFlags take a value that is not a file of tests.
	valuedFlags = `-count -timeout -tags -p -parallel -cpu -coverprofile -covermode -coverpkg -bench -benchtime -shuffle
		-o -C -c -n -W -r -j --tb --maxfail --cov --cov-report --cov-fail-under --junitxml --rootdir --timeout --durations --color
		--config --reporter --format --maxWorkers --require --features --target --manifest-path --test-threads --test-dir --configuration
		--max-warnings --ext --project --order --logger --verbosity --log-level --log-cli-level`
)

// joinedFilter matches pytest's -k and -m with no space before the value.
var joinedFilter = regexp.MustCompile(`^-[km].`)

// tests marks the step as a run of tests, unless its flags say otherwise.
func (s *Step) tests(tool, family string, args []string) {
	s.Tool, s.Family, s.Does = tool, family, s.Does|Test
	if among(family, "go rust jvm dotnet swift") {
		s.May |= Build | Types
	}
	if s.Variant = flagValue(args, "-tags", "--features"); has(args, "-race --all-features") {
		s.Variant += " extended"
	}
	s.scope(args)
	s.dropIfIdle(args)
}

func (s *Step) dropIfIdle(args []string) {
	switch {
	case has(args, idleFlags), flagValue(args, "-count") == "0":
		s.Does &^= Test
		s.May &^= Test
	case has(args, lenientFlags):
		s.Does &^= Test
		s.May |= Test
	case has(args, recordingFlags):
		s.May |= Edit
	}
}

// scope records what limits a check to part of the project.
func (s *Step) scope(args []string) {
	if s.Does&Test != 0 {
		s.Filter = flagValue(args, strings.Fields(filterFlags)...)
		for _, arg := range args {
			joined := s.Tool == "pytest" && joinedFilter.MatchString(arg)
			if joined || has([]string{arg}, rerunFlags) || strings.Contains(arg, "::") {
				s.Filter = strings.TrimSpace(s.Filter + " " + arg)
			}
		}
	}
	for _, arg := range operands(args, valuedFlags+" "+filterFlags) {
		allSource := s.Does&Test == 0 && path.Clean(arg) == "src"
		whole := allSource || among(path.Clean(arg), "... /... . test tests spec __tests__") || path.Ext(arg) == ".sln"
		isNumber := strings.Trim(arg, "0123456789") == "" // the value of some flag
		if here := event.Resolve(s.Dir, strings.TrimSuffix(arg, "/...")) == s.Dir; !whole && !isNumber && !here {
			s.Targets = append(s.Targets, arg)
		}
	}
}

// checker recognises the programs that do one job.
func (s *Step) checker(name string, args []string) bool {
	switch name {
	case "pytest", "py.test", "nosetests", "nose2":
		s.tests("pytest", "python", args)
	case "unittest":
		s.tests(name, "python", operandsAfter(args, "discover", "-s", "-t", "-p"))
	case "jest", "vitest", "mocha", "ava", "jasmine":
		if first(args) != "list" {
			s.tests(name, "js", operandsAfter(args, "run"))
		}
	case "playwright", "cypress":
		if among(first(args), "test run") {
			s.tests(name, "js", append([]string{"e2e"}, args[1:]...))
		}
	case "rspec", "phpunit", "pest", "bats", "prove", "ctest":
		if name != "ctest" || !has(args, "-N") {
			s.tests(name, name, args)
		}
	case "gotestsum":
		s.tests("go test", "go", args)
	case "tox", "nox":
		s.tox(args)
	case "coverage", "nyc", "c8", "lcov", "gcovr":
		s.Does, s.May = Cover, Test
	case "ruff":
		if first(args) == "format" {
			s.formatter("ruff format", args[1:], !has(args, "--check --diff"))
		} else {
			s.linter(Lint, operandsAfter(args, "check"))
		}
	case "eslint", "flake8", "pylint", "golangci-lint", "staticcheck", "shellcheck", "rubocop", "biome", "oxlint",
		"stylelint", "hadolint", "yamllint", "markdownlint", "swiftlint", "ktlint", "actionlint", "clang-tidy", "phpcs":
		s.linter(Lint, operandsAfter(operandsAfter(operandsAfter(args, "run"), "check"), "lint"))
	case "pre-commit":
		if first(args) == "run" {
			s.Does, s.May, s.Wrapper = Lint, Checks|Edit, true
		}
	case "mypy", "pyright", "basedpyright", "phpstan", "ty", "pyrefly", "tsgo":
		s.linter(Types, operandsAfter(args, "check"))
	case "tsc", "vue-tsc":
		if s.linter(Types, nil); !has(args, "--noEmit") {
			s.Does |= Build
		}
		s.May |= Build
	case "black", "isort", "rustfmt":
		s.formatter(name, args, !has(args, "--check --check-only --diff"))
	case "prettier", "gofmt", "goimports", "gofumpt", "clang-format", "shfmt":
		s.formatter(name, args, has(args, "-w --write") || name == "clang-format" && has(args, "-i"))
	case "gcc", "g++", "cc", "c++", "clang", "clang++", "javac", "rustc", "ninja", "webpack", "esbuild", "rollup",
		"build", "py_compile", "compileall":
		s.Does = Build
	case "vite", "next", "cmake", "ng", "mkdocs":
		if s.May = Checks | Request; first(args) == "build" || has(args, "--build") {
			s.Does = Build
		}
	default:
		return false
	}
	return true
}

// operandsAfter drops a leading subcommand, and the named flags with their values.
func operandsAfter(args []string, subcommand string, valued ...string) []string {
	if first(args) != subcommand {
		return args
	}
	var out []string
	for i := 1; i < len(args); i++ {
		if slices.Contains(valued, args[i]) {
			i++
		} else {
			out = append(out, args[i])
		}
	}
	return out
}

func (s *Step) linter(role Role, args []string) {
	s.Does, s.May = role, Lint|Types // people call either by the other's name
	if has(args, "--exit-zero --issues-exit-code") {
		s.Does, s.May = 0, role
	}
	s.scope(args)
	if has(args, "--fix --write --autocorrect --autocorrect-all --apply") || s.Tool == "rubocop" && has(args, "-a -A") {
		s.rewrites(args)
	}
}

func (s *Step) formatter(tool string, args []string, writes bool) {
	s.Tool, s.Does, s.May = tool, Format, Lint
	if s.scope(args); writes {
		s.rewrites(args)
	}
}

// rewrites marks the files that a formatter or fixer may have changed.
func (s *Step) rewrites(args []string) {
	files := operands(args, valuedFlags)
	if len(files) == 0 || slices.ContainsFunc(files, func(f string) bool { return len(path.Ext(f)) < 2 }) {
		s.Sweeps = true
		return
	}
	for _, file := range files {
		s.Effects = append(s.Effects, Effect{Path: event.Resolve(s.Dir, file), Op: event.Modify, Maybe: true})
	}
}

func (s *Step) tox(args []string) {
	env := flagValue(args, "-e", "-s", "--session")
	switch {
	case has(args, "-l -a list config"):
	case env == "" || strings.HasPrefix(env, "py"):
		var passed []string
		if i := slices.Index(args, "--"); i >= 0 {
			passed = args[i+1:]
		}
		s.task("test", passed)
		s.Variant = env
		s.dropIfIdle(args)
	default:
		s.task(env, nil)
	}
	s.Family = "python"
}
