// Package command works out which tools a command line runs and what their
// output is for. It holds the one table of launchers, such as `uv run`, `npx`
// and `timeout`. It looks only at the words, never at the file system.
package command

import (
	"path"
	"slices"
	"strings"

	"token-optimizer/internal/wordlist"
)

// Call is one program with its arguments.
type Call struct {
	Program string // without its folder or version: python for /usr/bin/python3.12
	Args    []string
	Word    string // the program as it was typed
}

// NewCall takes the words of one command, of which there must be at least one.
func NewCall(argv []string) Call {
	return Call{Program: ProgramName(argv[0]), Args: argv[1:], Word: argv[0]}
}

// Line is a command line taken apart.
type Line struct {
	// Calls lists the launchers, outermost first, and then the tool itself. For
	// a list, it has those of each command that prints.
	Calls []Call
	// Opaque is set where the line does not tell which tools will print, as
	// with `make`, `npm test`, a script, or no line at all.
	Opaque  bool
	Purpose Purpose
	// Chosen is set where the reader picked these lines, as with a pipe to grep,
	// or where the line cannot be read. They may be regrouped, but none left out.
	Chosen bool
	// Compound is set where the exit status may be another command's than the one that printed.
	Compound bool
	// Trimmed is set where the line ends in a pipe to head or tail.
	Trimmed bool
}

// maxLaunchers bounds the work on a line such as `env env env ...`.
const maxLaunchers = 8

// Parse takes argv apart. argv may be empty.
func Parse(argv []string) Line {
	line := Line{Opaque: len(argv) == 0}
	for len(argv) > 0 && len(line.Calls) < maxLaunchers {
		call := NewCall(argv)
		line.Calls = append(line.Calls, call)
		line.Opaque = line.Opaque || call.runsScripts() || isScript(argv[0])
		argv, _ = call.Launched()
	}
	line.Purpose = purposeOf(line)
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
	if ProgramName(program) != c.Program {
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

// StartsWith reports whether the call begins with the words of prefix. The
// program may be named by its path or by its name alone.
func (c Call) StartsWith(prefix string) bool {
	words := strings.Fields(prefix)
	if len(words) == 0 || len(words)-1 > len(c.Args) {
		return false
	}
	return (words[0] == c.Word || words[0] == path.Base(c.Word)) && slices.Equal(words[1:], c.Args[:len(words)-1])
}

// IsCompressor reports whether a program is another output compressor.
func IsCompressor(program string) bool {
	return among(program, "rtk tokenjuice snip tokf lean-ctx squeez headroom boost context-mode")
}

// Sorts reports whether the call asks for its names in an order of their own.
func (c Call) Sorts() bool {
	return c.Has("--sort", "--sortr") || among(c.Program, "ls eza exa") && c.HasShort("tSUXcurv")
}

// HidesFileNames reports whether a search is told not to say what file each match is in.
func (c Call) HidesFileNames() bool { return c.HasShort("h") && !among(c.Program, windowsSearchers) }

// Relays reports whether the program prints text that somebody else wrote, and
// runs no tests or builds of its own.
func (c Call) Relays() bool {
	return among(c.Program, "git gh glab jq yq curl wget sqlite3 psql mysql mariadb duckdb mongosh redis-cli clickhouse-client sqlcmd cqlsh")
}

// Subcommand returns the first argument that is not an option.
func (c Call) Subcommand() string {
	if rest := skipOptions(c.Args, "-C -c -R --git-dir --work-tree --prefix --dir --cwd --filter --repo"); len(rest) > 0 {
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
		return isShortOption(arg) && strings.ContainsAny(arg, letters)
	})
}

func isShortOption(arg string) bool {
	return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--")
}

func among(word, list string) bool { return wordlist.Has(list, word) }

// ProgramName is the name by which the first word of a command is known.
func ProgramName(word string) string {
	name := path.Base(strings.ReplaceAll(word, `\`, "/"))
	if extension := path.Ext(name); among(extension, ".exe .cmd .bat .com") {
		name = strings.TrimSuffix(name, extension)
	}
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
	case "git":
		return among(c.Subcommand(), "commit push") // hooks
	case "npm":
		return slices.Contains([]string{"test", "t", "run", "run-script", "start"}, c.Subcommand())
	case "docker", "podman", "kubectl":
		return slices.Contains(c.Args, "run") || slices.Contains(c.Args, "exec")
	}
	return false
}
