package cmdline

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/session/event"
	"token-optimizer/internal/shell/command"
)

const (
	// quietPrograms do not fail in a way that could explain a line's status.
	quietPrograms = "cd pushd popd echo printf true : set export unset source . sleep pwd date clear"
	// readingPrograms do nothing that a claim is about, redirections aside.
	readingPrograms = `test [ false exit ls cat head tail less more grep egrep rg ag fd wc sort uniq cut tr awk jq yq diff cmp
		stat file tree du df which type command whoami id uname printenv env ps pgrep kill pkill lsof wait basename dirname
		realpath readlink nl column xxd od sha256sum md5sum mkdir mktemp chmod bat man read seq ss netstat
		token-optimizer devin-qa`
	interpreters = "sh bash zsh dash python node ruby perl tsx ts-node php"
)

var (
	// writesFiles is how a script given on the command line shows that it edits.
	writesFiles = regexp.MustCompile(`\.write|write_text|writeFile|WriteFile|open\([^)]*['"][wa]|unlink` +
		`|os\.re(?:move|name|place)|shutil\.|fileinput`)
	editorName = regexp.MustCompile(`(?:^|[^a-z])(?:fix|gen|generate|codegen|fmt|format|patch|update|codemod` +
		`|rewrite|refactor|bump|apply|edit|modify)(?:$|[^a-z])`)
	assignment = regexp.MustCompile(`^\w+=`)
	nameParts  = regexp.MustCompile(`[a-z0-9]+`)
)

// classify fills in what the step does.
func (s *Step) classify() {
	s.Args[0] = strings.ReplaceAll(s.Args[0], `\`, "/")
	s.unwrap()
	name, args := command.ProgramName(s.Args[0]), s.Args[1:]
	s.Tool = name
	args = slices.Concat(args, s.optionsFromEnv(name))
	switch {
	case name == "test" && strings.Contains(s.Args[0], "/") && !strings.HasPrefix(s.Args[0], "/usr/"):
		s.Tool = s.Args[0] // the project's bin/test, not the shell's
		s.ownScript(name, args)
	case among(name, quietPrograms):
		s.quiet = true
	case among(name, readingPrograms), has(args, "--help --version"), len(args) == 1 && among(args[0], "-h -V version help"):
	case name == "devin-owner":
		s.May = Anything // it runs the tests without the fix too, so their results are not the work's
	case name == "git":
		s.git(args)
	case among(name, "gh glab hub"):
		s.forge(args)
	case among(name, "curl wget http https xh"):
		s.request(args)
	case s.fileCommand(name, args), s.toolchain(name, args), s.checker(name, args):
	case among(name, interpreters):
		s.interpreter(name, args)
	case strings.Contains(s.Args[0], "/"):
		s.Tool = s.Args[0]
		s.ownScript(name, args)
	default:
		s.unknown(s.String())
	}
}

// unwrap removes launchers that exit as their command does, and keeps what they say of it.
func (s *Step) unwrap() {
	call := command.NewCall(s.Args)
	inner, how := call.Launched()
	if how == command.NoLaunch || how == command.Feeds {
		return
	}
	if own := call.Args[:len(call.Args)-len(inner)]; among(call.Program, "env cross-env") {
		s.moveTo(own, "-C", "--chdir")
		s.env = slices.Concat(own, s.env)
	}
	s.Args, s.limited = inner, s.limited || among(call.Program, "timeout gtimeout")
	s.unwrap()
}

// optionVariables holds the variables from which programs take further flags.
var optionVariables = map[string]string{
	"pytest": "PYTEST_ADDOPTS", "go": "GOFLAGS", "mvn": "MAVEN_ARGS", "mvnw": "MAVEN_ARGS", "rspec": "SPEC_OPTS", "make": "MAKEFLAGS",
}

// optionsFromEnv returns the flags that the step's environment adds to it.
func (s *Step) optionsFromEnv(program string) []string {
	return strings.Fields(flagValue(s.env, optionVariables[program]))
}

// unknown marks a program that could have done anything.
func (s *Step) unknown(name string) {
	s.May, s.Wrapper = Anything, true
	s.EditsUnnamed = editorName.MatchString(strings.ToLower(name))
}

func (s *Step) interpreter(name string, args []string) {
	rest := afterFlags(args, "-o -W -X -r")
	flags := args[:len(args)-len(rest)]
	switch shell := strings.HasSuffix(name, "sh"); {
	case shell && hasShort(flags, "n"):
	case shell && hasShort(flags, "c"):
		s.script = first(rest)
		if hasShort(flags, "e") {
			s.script = "set -e\n" + s.script
		}
		if has(flags, "pipefail") {
			s.script = "set -o pipefail\n" + s.script
		}
	case shell && len(rest) == 0 && s.Input != "":
		s.script = s.Input
	case name == "node" && has(flags, "--test"):
		s.tests("node --test", "js", args)
	case has(flags, "-c -e -p -") || len(rest) == 0:
		s.May, s.Wrapper = Anything, true
		s.EditsUnnamed = writesFiles.MatchString(s.String() + s.Input)
	default:
		s.Tool = rest[0]
		s.ownScript(path.Base(rest[0]), rest[1:])
	}
}

// ownScript reads a project's script by its name, or by its first argument as
// in `manage.py test`.
func (s *Step) ownScript(name string, args []string) {
	if among(first(args), "test lint build") && !strings.Contains(name, "test") {
		s.Tool, name, args = s.Tool+" "+args[0], args[0], args[1:]
	}
	base := strings.TrimSuffix(name, path.Ext(name))
	if s.task(base, args); s.Does == 0 {
		return
	}
	// A file of tests, unlike a script that runs them, may run none.
	runsTests := among(path.Ext(name), ".sh .bash") || path.Ext(name) == "" || strings.Contains(base, "run")
	if s.Does&Test != 0 && !runsTests {
		s.Does, s.May, s.Targets = 0, Anything, []string{name}
	}
	s.May |= Request
}

// task reads the name of a make target, package script or shell script.
func (s *Step) task(name string, args []string) {
	s.Wrapper = true
	var does Role
	var others []string
	for _, part := range nameParts.FindAllString(strings.ToLower(name), -1) {
		if role := taskRoles[part]; role != 0 {
			does |= role
		} else if !among(part, "run all ci cov coverage race verbose full prod production release local fast quiet") {
			others = append(others, part)
		}
	}
	saysTests := strings.Contains(name, "test") || strings.Contains(name, "spec")
	switch {
	case does == 0, has(others, "clean setup install watch list data deps gen generate update"),
		does == Build && has(others, "docs"),
		does == Test|Build,                            // "build-tests" runs none
		does == Test && !saysTests && len(others) > 0: // "check-links"
		s.unknown(name)
		return
	case does&(Types|Format|Lint) != 0 && !strings.Contains(name, "test"):
		does &^= Test // "type-check", "format:check"
	}
	s.Does |= does
	if does != Format {
		s.May |= Checks &^ Test
	}
	fixes := slices.Contains(others, "fix") || has(args, "--fix --write")
	formats := does == Format && !strings.Contains(name, "check")
	s.EditsUnnamed = s.EditsUnnamed || fixes || formats
	if does&Test != 0 {
		s.May |= Cover
		// Whichever runner the task starts inherits the environment.
		args = slices.Concat(args, s.optionsFromEnv("pytest"), s.optionsFromEnv("go"))
		s.scope(args)
		s.Targets = append(s.Targets, others...)
		s.dropIfIdle(args)
	}
}

var taskRoles = map[string]Role{
	"test": Test, "tests": Test, "runtests": Test, "pytest": Test, "spec": Test, "check": Test, "unittest": Test,
	"lint": Lint, "linter": Lint, "vet": Lint, "clippy": Lint, "eslint": Lint,
	"typecheck": Types, "type": Types, "types": Types, "tsc": Types, "mypy": Types,
	"fmt": Format, "format": Format, "prettier": Format,
	"build": Build, "compile": Build, "assemble": Build,
}

func (s *Step) request(args []string) {
	s.Does = Request
	for _, arg := range operands(args, "-H -d -w -o -X -u -A -m -F --header --data --data-raw --json --write-out --output --max-time") {
		if strings.ContainsAny(arg, "/:.$") {
			s.Targets = append(s.Targets, arg)
		}
	}
	if file := flagValue(args, "-o", "--output"); file != "" {
		s.write(file, event.Write, true)
	}
	if strings.Contains(s.String(), "/pulls") {
		s.May = OpenPull | MergePull
	}
}

// Method returns the HTTP method of a request.
func (s *Step) Method() string {
	for _, arg := range s.Args {
		if method := strings.ToUpper(strings.TrimPrefix(arg, "-X")); among(method, "GET POST PUT PATCH DELETE") {
			return method
		}
	}
	if has(s.Args, "-d -F --data --data-raw --data-binary --json --form --post-data") {
		return "POST"
	}
	return "GET"
}

func (s *Step) write(file string, op event.Op, log bool) {
	switch {
	case strings.HasPrefix(file, "/dev/") || file == "-":
	case strings.Contains(file, "$"):
		s.May |= Edit
		s.EditsUnnamed = s.EditsUnnamed || !log && !among(path.Base(file), "stdout stderr")
	default:
		s.Effects = append(s.Effects, Effect{Path: event.Resolve(s.Dir, file), Op: op, Log: log})
	}
}

// fileCommand recognises the programs that change the files they name.
func (s *Step) fileCommand(name string, args []string) bool {
	files := operands(args, "")
	each := func(op event.Op) {
		for _, file := range files {
			s.write(file, op, false)
		}
	}
	switch name {
	case "rm", "unlink", "rmdir":
		each(event.Delete)
	case "touch":
		each(event.Create)
	case "tee", "truncate":
		each(event.Write)
	case "dd":
		if file := flagValue(args, "of"); file != "" {
			s.write(file, event.Write, false)
		}
	case "cp", "mv", "ln", "install", "rsync":
		s.copies(files, name == "mv")
	case "sed", "perl":
		if !has(args, "--in-place") && !hasShort(args, "i") {
			return name == "sed"
		}
		const scripted = "-e -f -pe -ne --expression"
		if files = operands(args, scripted); !has(args, scripted) && len(files) > 0 {
			files = files[1:] // the script
		}
		each(event.Modify)
	case "patch", "tar", "unzip":
		s.EditsUnnamed = !has(args, "--dry-run -l") && (name != "tar" || strings.Contains(first(args), "x"))
	case "find", "xargs":
		s.EditsUnnamed = has(args, "-delete sed perl rm mv") && !strings.Contains(s.String(), "pyc")
		if name == "xargs" || has(args, "-exec") {
			s.May = Anything
		}
	default:
		return false
	}
	return true
}

func (s *Step) copies(files []string, move bool) {
	sources := files[:max(0, len(files)-1)]
	target := first(files[len(sources):])
	for _, source := range sources {
		if move {
			s.write(source, event.Delete, false)
		}
		// Nothing on record says whether the target is a folder, so go by its name.
		losesExtension := len(path.Ext(target)) < 2 && path.Ext(source) != ""
		if len(sources) > 1 || strings.HasSuffix(target, "/") || losesExtension {
			s.write(path.Join(target, path.Base(source)), event.Write, false)
		} else {
			s.write(target, event.Write, false)
		}
	}
}
