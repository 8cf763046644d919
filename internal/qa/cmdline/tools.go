package cmdline

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/session/event"
)

// toolchain recognises the programs whose job depends on a subcommand.
func (s *Step) toolchain(name string, args []string) bool {
	switch name {
	case "go":
		s.goTool(args)
	case "cargo":
		s.cargo(args)
	case "npm", "pnpm", "yarn", "bun", "deno", "composer", "turbo":
		s.packageScript(name, args)
	case "make", "gmake", "just", "task", "rake":
		s.makeTargets(name, args)
	case "mise", "poe", "nx", "invoke", "mage":
		s.namedTask(name, args)
	case "mvn", "mvnw", "gradle", "gradlew", "sbt":
		s.jvm(strings.TrimSuffix(name, "w"), args)
	case "dotnet", "swift", "mix", "bazel", "zig", "flutter", "dart", "rails", "meson", "cabal", "stack", "hatch":
		if name == "zig" && first(args) == "build" && has(args, "test") {
			args = args[1:]
		}
		switch sub := first(args); sub {
		case "test":
			s.tests(name+" test", name, args[1:])
		case "build", "compile":
			s.Tool, s.Family, s.Does = name+" "+sub, name, Build|Types
		default:
			s.unknown(sub)
		}
	case "docker", "podman":
		switch {
		case has(args, "build"):
			s.Tool, s.Family, s.Does, s.May = "docker build", "docker", Build, Checks
		case has(args, "run exec up"):
			s.unknown("")
		}
	case "uv", "poetry", "bundle", "pipenv":
		if first(args) == "build" {
			s.Does = Build
		}
		s.EditsUnnamed = among(first(args), "add remove update")
		s.May = Edit
	case "pip":
		// A new package leaves the tested ones as they were; another version does not.
		otherVersion := has(args, "-U --upgrade") || strings.Contains(s.String(), "==")
		s.EditsUnnamed = first(args) == "uninstall" || first(args) == "install" && otherVersion
	case "apt", "apt-get", "brew", "gem":
	default:
		return false
	}
	return true
}

func (s *Step) goTool(args []string) {
	s.moveTo(args, "-C")
	args = afterFlags(args, "-C")
	sub := first(args)
	s.Tool, s.Family = "go "+sub, "go"
	switch sub {
	case "test":
		if has(args, "-c -n") {
			return
		}
		// With no pattern, Go tests one package and not those below it.
		if s.tests(s.Tool, "go", args[1:]); len(s.Targets) == 0 && !strings.Contains(s.String(), "...") {
			s.Targets = []string{"."}
		}
	case "vet":
		s.linter(Lint, args[1:])
		s.May |= Build
	case "build", "install":
		if !strings.Contains(s.String(), "@") && !has(args, "-n") {
			s.Does = Build | Types
			s.scope(args[1:])
		}
	case "fmt":
		s.formatter("gofmt", nil, true)
	case "generate", "get", "fix":
		s.EditsUnnamed = true
	case "mod":
		s.EditsUnnamed = has(args, "tidy edit init vendor")
	case "tool", "run":
		if s.unknown(s.String()); has(args, "cover") {
			s.Does, s.May = Cover, 0
		}
	}
}

func (s *Step) cargo(args []string) {
	if strings.HasPrefix(first(args), "+") {
		args = args[1:]
	}
	args = afterFlags(args, "")
	sub := first(args)
	s.Tool, s.Family = "cargo "+sub, "rust"
	switch sub {
	case "test", "t", "nextest", "tarpaulin", "llvm-cov":
		if has(args, "list") {
			return
		}
		s.tests("cargo test", "rust", operandsAfter(args[1:], "run"))
		s.Targets = append(s.Targets, strings.Fields(flagValue(args, "-p"))...)
	case "clippy":
		s.Does, s.May, s.EditsUnnamed = Lint, Build|Types, has(args, "--fix")
	case "build", "check":
		s.Does, s.Targets = Build|Types, strings.Fields(flagValue(args, "-p", "--package", "--bin"))
	case "fmt":
		s.formatter(s.Tool, nil, !has(args, "--check"))
	case "add", "remove", "update", "fix":
		s.EditsUnnamed = true
	default:
		s.unknown(sub)
	}
}

func (s *Step) packageScript(name string, args []string) {
	const valued = "--prefix -C --cwd --dir --filter -F -w --workspace"
	rest := afterFlags(args, valued)
	s.moveTo(args, "--prefix", "-C", "--cwd", "--dir")
	if among(first(rest), "run run-script task") {
		rest = afterFlags(rest[1:], valued)
	}
	script := first(rest)
	if script == "t" {
		script = "test"
	}
	s.Tool, s.Family = name+" "+script, "js"
	switch {
	case among(script, "install i add remove uninstall update require"):
		s.May, s.EditsUnnamed = Edit, len(operands(rest[1:], valued)) > 0 && !has(rest, "-g --global")
	case script == "" || among(script, "ci ls list view info audit outdated why"):
		s.EditsUnnamed = script == "audit" && has(rest, "fix --fix")
	case name != "npm" && s.checker(script, rest[1:]) && script != "build":
		s.Tool = script // yarn and pnpm run a dependency's program by name
	case has(args, "--if-present"):
		s.unknown(script)
	default:
		s.task(script, operandsAfter(rest, rest[0], "--prefix", "--cwd", "--dir"))
		if script == "check" { // in a JavaScript project, seldom the tests
			s.Does, s.May = 0, Checks
		}
		s.Targets = append(s.Targets, strings.Fields(flagValue(args, "--filter", "-F", "-w", "--workspace"))...)
	}
}

func (s *Step) makeTargets(name string, args []string) {
	if has(args, "-n --dry-run --just-print -q --list") {
		return
	}
	s.moveTo(args, "-C")
	targets := slices.DeleteFunc(operands(args, "-C -f"), func(arg string) bool {
		return assignment.MatchString(arg) || arg == "clean" || strings.Trim(arg, "0123456789") == ""
	})
	s.Tool = strings.TrimSpace(name + " " + strings.Join(targets, " "))
	if among(s.Tool, "make gmake") && !has(args, "clean") || s.Tool == "make all" {
		targets = []string{"build"}
	}
	for _, target := range targets {
		s.task(target, nil)
	}
	s.Filter = cmp.Or(flagValue(args, "TEST", "TESTS", "ARGS", "PKG", "RUN", "FILTER", "T", "K"), s.Filter)
	if has(args, "-i --ignore-errors") {
		s.Does, s.May = 0, s.May|s.Does
	}
}

// namedTask covers the runners that take one task, and hand it the other arguments.
func (s *Step) namedTask(name string, args []string) {
	if args = afterFlags(args, "-C --cd"); among(first(args), "run r") {
		args = afterFlags(args[1:], "-C --cd -j")
	}
	s.Tool = strings.TrimSpace(name + " " + first(args))
	if len(args) > 0 && !among(args[0], "tasks ls list install trust") {
		s.task(args[0], args[1:])
	}
}

func (s *Step) jvm(name string, args []string) {
	s.Tool, s.Family, s.Wrapper, s.May = name, "jvm", true, Checks|Cover
	for _, goal := range operands(args, "-x -pl -P --tests -f") {
		task := goal
		if i := strings.LastIndexByte(goal, ':'); i >= 0 {
			task, s.Targets = goal[i+1:], append(s.Targets, strings.Fields(goal[:i])...)
		}
		switch {
		case among(task, "test check verify package install build"), strings.HasSuffix(task, "UnitTest"):
			s.Does |= Test | Build
		case among(task, "compile compileJava compileKotlin classes jar bootJar"), strings.HasPrefix(task, "assemble"):
			s.Does |= Build
		case among(task, "lint lintDebug ktlintCheck detekt checkstyleMain"):
			s.Does |= Lint
		case task != "clean":
			s.May |= Edit
		}
	}
	s.Filter = flagValue(args, "--tests", "-Dtest", "-pl")
	if s.dropIfIdle(args); flagValue(args, "-x") == "test" {
		s.Does, s.May = s.Does&^Test, s.May&^Test
	}
}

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
		s.EditsUnnamed = true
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
		s.task("test", args[slices.Index(append(slices.Clip(args), "--"), "--"):]) // what follows -- goes to the runner
		s.Variant = env
		s.dropIfIdle(args)
	default:
		s.task(env, nil)
	}
	s.Family = "python"
}
