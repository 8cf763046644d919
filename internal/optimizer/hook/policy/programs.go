package policy

import (
	"path"
	"slices"
	"strings"

	"token-optimizer/internal/optimizer/hook/wrapper"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/shell"
	"token-optimizer/internal/shell/command"
	"token-optimizer/internal/wordlist"
)

// wordSet is a list of words with spaces between them.
type wordSet string

func (s wordSet) has(word string) bool { return wordlist.Has(string(s), word) }

func (s wordSet) hasAny(words []string) bool { return slices.ContainsFunc(words, s.has) }

const (
	interactive wordSet = " vi vim nvim view ex ed nano pico emacs emacsclient micro hx kak code subl" +
		" less more most man info" +
		" top htop btop watch tmux screen sh bash zsh fish dash ksh csh tcsh ash nu pwsh sudo su doas ssh mosh sftp telnet "

	lookers wordSet = " grep egrep fgrep rg ag ack ls tree find fd du" +
		" pytest py.test unittest jest vitest mocha ava tap rspec ctest phpunit bats prove gotestsum" +
		" eslint stylelint tsc mypy pyright pylint flake8 rubocop shellcheck staticcheck hadolint yamllint "
	// changers are the options with which a looker writes files or runs other programs.
	changers wordSet = " -exec -execdir -ok -okdir -delete -fprint -fprint0 -fprintf -fls --exec --exec-batch --pre" +
		" --fix --fix-only --unsafe-fixes --write --autocorrect --autocorrect-all --auto-correct" +
		" --output --open-files-in-pager --ext-diff -toolexec "
	readOnlyGit wordSet = " status log diff show blame grep ls-files ls-tree shortlog describe rev-list rev-parse cat-file "
)

// NeverWraps reports whether every command that starts with program runs natively.
func NeverWraps(program string) bool {
	return shell.Builtin(program) || interactive.has(path.Base(program)) || command.IsCompressor(path.Base(program))
}

func (t *trial) worthFolding() (reason.Code, string) {
	args := t.command.Args
	for _, prefix := range t.settings.Exclude {
		if command.NewCall(args).StartsWith(prefix) {
			return reason.Excluded, prefix
		}
	}
	for _, call := range command.Parse(args).Calls {
		switch name := call.Program; {
		case interactive.has(name):
			return reason.Interactive, name
		case command.IsCompressor(name), wrapper.IsOurs(name, t.Binary):
			return reason.Compressor, name
		case name == "git" && isMachineStatus(call.Args):
			return reason.MachineFormat, ""
		case command.Launches(name) == command.Contains:
			return "", "" // a shell in a container is not the user's
		}
	}
	return "", ""
}

func isOption(word string) bool { return strings.HasPrefix(word, "-") }

func isMachineStatus(args []string) bool {
	i := slices.Index(args, "status")
	return i >= 0 && slices.ContainsFunc(args[i+1:], func(arg string) bool {
		if long, ok := strings.CutPrefix(arg, "--"); ok {
			return long == "short" || long == "null" || strings.HasPrefix(long, "porc")
		}
		// In a cluster such as -sb, whatever follows -u is that option's value.
		cluster, _, _ := strings.Cut(arg, "u")
		return strings.HasPrefix(arg, "-") && strings.ContainsAny(cluster, "sz")
	})
}

// onlyLooks reports a test runner, linter, search, listing or read-only git:
// commands that a guard hook has no cause to stop.
func onlyLooks(args []string) bool {
	args = withoutLauncher(args)
	if slices.ContainsFunc(args, func(arg string) bool { flag, _, _ := strings.Cut(arg, "="); return changers.has(flag) }) {
		return false
	}
	name, rest := path.Base(args[0]), args[1:]
	first := func(set wordSet) bool { return len(rest) > 0 && set.has(rest[0]) }
	switch name {
	case "fd":
		return !wordSet(" -x -X ").hasAny(rest)
	case "rubocop":
		return !wordSet(" -a -A -x ").hasAny(rest)
	case "tree":
		return !slices.Contains(rest, "-o")
	case "git":
		return first(readOnlyGit) && !slices.ContainsFunc(rest, func(arg string) bool { return strings.HasPrefix(arg, "-O") })
	case "go":
		return first(" test vet list ")
	case "cargo":
		return first(" test nextest clippy check ")
	case "ruff", "biome":
		return first(" check lint ")
	case "golangci-lint":
		return first(" run ")
	case "node":
		return first(" --test ")
	case "npm", "pnpm", "yarn", "bun", "deno":
		script := first(" run ") && len(rest) > 1 && wordSet(" test lint ").has(rest[1])
		return script || first(" test lint ls list ")
	case "dotnet":
		return first(" test ")
	case "make", "mvn", "mvnw", "gradle", "gradlew", "rake":
		// Any further word could be another goal, such as deploy.
		goals := slices.DeleteFunc(slices.Clone(rest), isOption)
		return len(goals) == 1 && wordSet(" test check lint ").has(goals[0])
	}
	return lookers.has(name)
}

// withoutLauncher sees through a launcher that only finds a tool. One with
// options could be told to fetch or run something else.
func withoutLauncher(args []string) []string {
	for {
		inner, how := command.NewCall(args).Launched()
		isOwnOption := func(word string) bool { return word != "-m" && (isOption(word) || strings.ContainsAny(word, "=@")) }
		if how != command.Resolves || slices.ContainsFunc(args[1:len(args)-len(inner)], isOwnOption) {
			return args
		}
		args = inner
	}
}
