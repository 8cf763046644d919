package doctor

import (
	"slices"
	"strings"

	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/shell"
	"token-optimizer/internal/shell/command"
	"token-optimizer/internal/wordlist"
)

const (
	// runAnything are the programs, other than launchers, whose arguments can always name a command.
	runAnything = " find fd fdfind awk gawk mawk parallel strace ltrace gdb lldb valgrind perf hyperfine script" +
		" chroot nsenter unshare busybox chrt entr watchexec dotenv "
	interpreters = " python pypy py node nodejs deno bun tsx ts-node ruby perl php lua Rscript julia java groovy" +
		" elixir osascript "
	// readers do one job, whatever their arguments.
	readers = " cat head tail wc nl diff sort uniq cut jq ps df stat file grep egrep fgrep rg ag ack ls tree du" +
		" pytest py.test unittest jest vitest mocha ava tap rspec ctest phpunit bats prove gotestsum" +
		" eslint stylelint tsc mypy pyright pylint flake8 rubocop shellcheck staticcheck hadolint yamllint "
	// toolboxes do the job that their first argument names.
	toolboxes = " go git cargo npm pnpm yarn bun deno uv poetry pip bundle rake make mvn mvnw" +
		" gradle gradlew dotnet docker podman kubectl gh ruff terraform apt-get golangci-lint "
	// openVerbs leave it to a later word what is run.
	openVerbs = " run run-script exec x dlx tool eval shell compose container submodule bisect "
)

// suggestRule returns an allow rule that covers cmd and little else. A rule is a
// prefix, so there is none where words added to it could run any command, as
// after `xargs` or `python -c`.
func suggestRule(cmd shell.Command) (devin.Rule, bool) {
	line := command.Parse(cmd.Args)
	tool := line.Tool()
	words := len(cmd.Args) - len(tool.Args) + namingArgs(tool)
	if slices.ContainsFunc(line.Calls, takesAnyCommand) || launchesMore(cmd.Args[:words]) {
		return devin.Rule{}, false
	}
	prefix := strings.Join(cmd.Source[:words], " ")
	return devin.Rule{
		Text: "Exec(" + prefix + ")", List: devin.Allow, User: true, Kind: devin.CommandPrefix, Pattern: prefix,
	}, true
}

// namingArgs counts the arguments that say what job a tool does. Where we do
// not know the tool, all of them do.
func namingArgs(tool command.Call) int {
	operand := func(i int) bool { return i < len(tool.Args) && !isOption(tool.Args[i]) }
	switch toolbox := wordlist.Has(toolboxes, tool.Program); {
	case wordlist.Has(readers, tool.Program):
		return 0
	case !operand(0):
	case !toolbox && wordlist.Has(interpreters, tool.Program), toolbox && !wordlist.Has(openVerbs, tool.Args[0]):
		return 1
	case toolbox && operand(1) && !wordlist.Has(openVerbs, tool.Args[1]):
		return 2
	}
	return len(tool.Args)
}

func takesAnyCommand(c command.Call) bool {
	_, how := c.Launched()
	switch {
	case wordlist.Has(runAnything, c.Program), how == command.Feeds:
		return true
	case how != command.NoLaunch:
		return false // it is judged by what it launches
	case wordlist.Has(interpreters, c.Program):
		return !hasScript(c)
	}
	// With no subcommand, or with a last word that wants one, a rule covers every one.
	return wordlist.Has(toolboxes, c.Program) && (c.Subcommand() == "" || wordlist.Has(openVerbs, c.Args[len(c.Args)-1]))
}

// hasScript reports whether an interpreter is given a file or a job of its own,
// and not code in the line or on stdin.
func hasScript(c command.Call) bool {
	i := slices.IndexFunc(c.Args, func(arg string) bool { return !isOption(arg) })
	if i < 0 {
		return c.Has("--test")
	}
	own := command.Call{Args: c.Args[:i]}
	inline := own.HasShort("ceEpr") || own.Has("--eval", "--print", "-")
	return !inline && c.Args[i] != "eval"
}

// launchesMore reports whether a command could follow the words.
func launchesMore(words []string) bool {
	const probe = "any-command"
	for _, more := range [][]string{{probe}, {probe, probe}, {"--", probe}, {"-c", probe}, {"-m", probe}} {
		if command.Parse(slices.Concat(words, more)).Tool().Program == probe {
			return true
		}
	}
	return false
}

func isOption(word string) bool { return strings.HasPrefix(word, "-") }
