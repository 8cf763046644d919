// Package command works out which tool a command line runs, seeing through
// launchers such as `uv run`, `npx` and `python -m`. It looks only at the
// words, never at the file system.
package command

import (
	"path"
	"slices"
	"strings"

	"token-optimizer/internal/fold/text"
)

// Call is one program with its arguments.
type Call struct {
	Program string // without its folder or version: python for /usr/bin/python3.12
	Args    []string
}

// Line is a command line taken apart.
type Line struct {
	// Calls lists the launchers, outermost first, and then the tool itself.
	Calls []Call
	// Opaque is set where the line does not tell which tools will print, as
	// with `make`, `npm test`, a script, or no line at all.
	Opaque bool
}

// maxLaunchers bounds the work on a line such as `env env env ...`.
const maxLaunchers = 8

// Parse takes argv apart. argv may be empty.
func Parse(argv []string) Line {
	line := Line{Opaque: len(argv) == 0}
	for len(argv) > 0 && len(line.Calls) < maxLaunchers {
		call := Call{Program: programName(argv[0]), Args: argv[1:]}
		line.Calls = append(line.Calls, call)
		line.Opaque = line.Opaque || call.runsScripts() || isScript(argv[0])
		argv = call.launched()
	}
	return line
}

// Tool returns the innermost call, or the zero Call for an empty line.
func (l Line) Tool() Call {
	if len(l.Calls) == 0 {
		return Call{}
	}
	return l.Calls[len(l.Calls)-1]
}

// Is reports whether the call fits a phrase such as "go test": the program is
// the first word, and the other words are among its arguments, in that order.
func (c Call) Is(phrase string) bool {
	program, words, _ := strings.Cut(phrase, " ")
	if programName(program) != c.Program {
		return false
	}
	args := c.Args
	for word := range strings.FieldsSeq(words) {
		at := slices.Index(args, word)
		if at < 0 {
			return false
		}
		args = args[at+1:]
	}
	return true
}

// Relays reports whether the program prints text that somebody else wrote, and
// runs no tests or builds of its own.
func (c Call) Relays() bool {
	return slices.Contains([]string{"git", "gh", "glab", "jq", "yq", "curl", "wget", "sqlite3", "psql", "mysql"}, c.Program)
}

// Subcommand returns the first argument that is not an option.
func (c Call) Subcommand() string {
	if rest := skipOptions(c.Args, "-C", "-c", "--git-dir", "--work-tree", "--prefix", "--dir", "--cwd", "--filter"); len(rest) > 0 {
		return rest[0]
	}
	return ""
}

// Has reports whether one of the options is given, alone or with =value.
func (c Call) Has(options ...string) bool {
	return slices.ContainsFunc(c.Args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(options, name)
	})
}

// HasShort reports whether one of the letters is given as a short option,
// alone or in a cluster such as -rn.
func (c Call) HasShort(letters string) bool {
	return slices.ContainsFunc(c.Args, func(arg string) bool {
		return len(arg) > 1 && arg[0] == '-' && arg[1] != '-' && strings.ContainsAny(arg, letters)
	})
}

func programName(word string) string {
	name := path.Base(word)
	if at := strings.LastIndexByte(name, '@'); at > 0 {
		name = name[:at] // npx jest@29
	}
	switch bare := strings.TrimRight(name, "0123456789.-"); bare {
	case "python", "pypy", "pip", "pytest", "ruby", "gcc", "g++", "clang", "clang++", "clang-tidy", "php", "perl":
		return bare
	}
	return name
}

// isScript reports whether word names a project's own program, which may run anything.
func isScript(word string) bool {
	switch path.Ext(word) {
	case ".sh", ".bash", ".py", ".rb", ".js", ".mjs":
		return true
	}
	return strings.Contains(word, "/") && word[0] != '/'
}

func (c Call) runsScripts() bool {
	switch c.Program {
	case "make", "gmake", "just", "task", "rake", "tox", "nox", "ninja", "cmake", "ctest", "meson", "bazel",
		"turbo", "nx", "lerna", "yarn", "pnpm", "bun", "composer", "mise", "hatch", "pre-commit", "sh", "bash", "zsh":
		return true
	case "npm":
		return slices.Contains([]string{"test", "t", "run", "run-script", "start"}, c.Subcommand())
	case "docker", "podman", "kubectl":
		return slices.Contains(c.Args, "run") || slices.Contains(c.Args, "exec")
	}
	return false
}

// launched returns the command line that c hands over to, if it is a launcher.
func (c Call) launched() []string {
	switch c.Program {
	case "env", "time", "nice", "nohup", "stdbuf", "xvfb-run", "cross-env":
		return skipOptions(c.Args, "-u", "-C", "-n", "-f", "-o", "-e")
	case "timeout":
		if rest := skipOptions(c.Args, "-s", "-k"); len(rest) > 0 {
			return rest[1:]
		}
	case "npx", "bunx", "pnpx", "uvx":
		return skipOptions(c.Args, "-p", "--package", "--from", "--with", "--python")
	case "python", "pypy", "coverage":
		return c.module()
	case "uv", "poetry", "pipenv", "pdm", "hatch", "rye", "pipx", "pixi", "conda", "mamba", "micromamba":
		return c.after("run")
	case "bundle", "npm", "mise":
		return c.after("exec")
	case "pnpm", "yarn", "bun":
		return c.after("exec", "dlx", "x")
	case "go":
		return c.after("tool")
	}
	return nil
}

// module returns what follows -m, unless a script comes first and owns it.
func (c Call) module() []string {
	for i, arg := range c.Args {
		if arg == "-m" {
			return c.Args[i+1:]
		}
		if arg == "-c" || strings.HasSuffix(arg, ".py") {
			break
		}
	}
	return nil
}

// after returns the command line that follows one of the subcommands.
func (c Call) after(subcommands ...string) []string {
	subcommand := c.Subcommand()
	if !slices.Contains(subcommands, subcommand) {
		return nil
	}
	return skipOptions(c.Args[slices.Index(c.Args, subcommand)+1:],
		"-p", "-n", "-e", "--name", "--with", "--python", "--extra", "--group", "--package", "--project", "--directory", "--env-file")
}

// skipOptions drops leading options and assignments. valued lists the options
// whose value is the next word.
func skipOptions(args []string, valued ...string) []string {
	for len(args) > 0 {
		switch {
		case slices.Contains(valued, args[0]) && len(args) > 1:
			args = args[2:]
		case text.HasAnyPrefix(args[0], "-", "+") || strings.Contains(args[0], "="):
			args = args[1:]
		default:
			return args
		}
	}
	return nil
}
