package cmdline

import (
	"cmp"
	"slices"
	"strings"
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
		s.Sweeps = among(first(args), "add remove update")
		s.May = Edit
	case "pip":
		// A new package leaves the tested ones as they were; another version does not.
		otherVersion := has(args, "-U --upgrade") || strings.Contains(s.String(), "==")
		s.Sweeps = first(args) == "uninstall" || first(args) == "install" && otherVersion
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
		s.Sweeps = true
	case "mod":
		s.Sweeps = has(args, "tidy edit init vendor")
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
		s.Does, s.May, s.Sweeps = Lint, Build|Types, has(args, "--fix")
	case "build", "check":
		s.Does, s.Targets = Build|Types, strings.Fields(flagValue(args, "-p", "--package", "--bin"))
	case "fmt":
		s.formatter(s.Tool, nil, !has(args, "--check"))
	case "add", "remove", "update", "fix":
		s.Sweeps = true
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
		s.May, s.Sweeps = Edit, len(operands(rest[1:], valued)) > 0 && !has(rest, "-g --global")
	case script == "" || among(script, "ci ls list view info audit outdated why"):
		s.Sweeps = script == "audit" && has(rest, "fix --fix")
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
