package gate

import (
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/shell"
	"token-optimizer/internal/shell/command"
)

const (
	merging    Refusal = "a person merges, never an agent; say that the pull request is ready, and stop"
	unreadable Refusal = "this line may open or merge a pull request, and cannot be read; run `gh pr create` as a plain command"
	maxDepth           = 4 // of scripts inside scripts
)

// Suspect reports whether a text that cannot be read might open or merge a pull request.
func Suspect(text string) bool {
	text = strings.NewReplacer(`\n`, " ", `\t`, " ", `\`, "", `"`, "", `'`, "").Replace(text)
	return regexp.MustCompile(`(?s)\bgh\b.*(\bpr\b.*\b(create|new|merge)\b|\bapi\b.*(pulls|PullRequest))`).MatchString(text)
}

// calls lists the commands that a line runs, in order, with launchers and inner scripts opened up.
func calls(line string, depth int) ([]command.Call, error) {
	if _, err := shell.Syntax(line); err != nil || depth > maxDepth {
		if Suspect(line) {
			return nil, unreadable
		}
		return nil, nil
	}
	var all []command.Call
	for _, words := range shell.Calls(line) {
		argv := make([]string, len(words))
		for i, word := range words {
			if argv[i] = word.Value; !word.Literal {
				argv[i] = strings.Trim(word.Source, `'"`)
			}
		}
		chain := command.Parse(argv)
		all = append(all, chain.Calls...)
		scripts, fromStdin := innerScripts(chain)
		if fromStdin && Suspect(line) {
			return nil, unreadable
		}
		for _, script := range scripts {
			inner, err := calls(script, depth+1)
			if err != nil {
				return nil, err
			}
			all = append(all, inner...)
		}
	}
	return all, nil
}

// innerScripts returns the texts that a command may hand to a shell, and
// whether it is a shell whose script we cannot see.
func innerScripts(chain command.Line) (scripts []string, unseen bool) {
	tool := chain.Tool()
	computed := slices.ContainsFunc(tool.Args, func(arg string) bool { return strings.HasPrefix(arg, "$") })
	switch {
	case tool.IsShell() && tool.HasShort("c"):
		return tool.Args, computed
	case tool.IsShell():
		return nil, tool.Subcommand() == "" || tool.HasShort("s")
	case tool.Program == "eval":
		return []string{strings.Join(tool.Args, " ")}, computed
	case slices.Contains([]string{"gh", "echo", "printf", "man"}, tool.Program):
		return nil, false
	case strings.ContainsAny(tool.Word, "$`"): // the program may be gh
		return []string{quoted(append([]string{"gh"}, tool.Args...))}, len(tool.Args) == 0
	case strings.Contains(tool.Word, " "): // as after env -S
		return []string{tool.Word + " " + quoted(tool.Args)}, false
	}
	// Any program may be a launcher that the table does not know.
	if at := slices.IndexFunc(tool.Args, func(arg string) bool { return command.ProgramName(arg) == "gh" }); at >= 0 {
		scripts = append(scripts, quoted(tool.Args[at:]))
	}
	for _, call := range chain.Calls {
		if takesLine(call.Program) {
			scripts = append(scripts, call.Args...)
		}
	}
	return scripts, false
}

// takesLine reports whether a program, though no shell, runs a shell line that it gets as one argument.
func takesLine(program string) bool {
	return slices.Contains(strings.Fields("watch ssh su runuser script flock nix-shell parallel tmux hyperfine"), program)
}

func quoted(argv []string) string {
	words := make([]string, len(argv))
	for i, arg := range argv {
		words[i] = shell.Quote(arg)
	}
	return strings.Join(words, " ")
}

// option returns the last value given to a flag of gh, in any of its spellings.
func option(call command.Call, short, long string) (value string, given bool) {
	for i, arg := range call.Args {
		switch {
		case (arg == short || arg == long) && i+1 < len(call.Args):
			value, given = call.Args[i+1], true
		case strings.HasPrefix(arg, long+"="):
			value, given = arg[len(long)+1:], true
		case strings.HasPrefix(arg, short) && !strings.Contains(arg, " "):
			value, given = strings.TrimPrefix(arg[len(short):], "="), true
		}
	}
	return value, given
}

// opens reports whether a call opens a pull request, and refuses one that merges.
func opens(call command.Call) (bool, error) {
	if call.Program != "gh" {
		return false, nil
	}
	var words []string
	for i, arg := range call.Args {
		isRepo := i > 0 && (call.Args[i-1] == "-R" || call.Args[i-1] == "--repo")
		if !isRepo && !strings.HasPrefix(arg, "-") {
			words = append(words, arg)
		}
	}
	asksHelp := len(call.Args) == 3 && call.Has("--help", "-h")
	switch {
	case len(words) < 2, asksHelp:
		return false, nil
	case words[0] == "api":
		return false, checkAPI(call)
	case words[0] != "pr":
		return false, nil
	case words[1] == "merge":
		return false, merging
	case strings.ContainsAny(words[1], "$`{"):
		return false, unreadable
	}
	return words[1] == "create" || words[1] == "new", nil
}

// checkAPI refuses the same two acts when they are spelled as calls of the API.
func checkAPI(call command.Call) error {
	text := strings.Join(call.Args, " ")
	method, _ := option(call, "-X", "--method")
	hasFields := call.Has("--field", "--raw-field", "--input") || call.HasShort("fF")
	writes := !strings.EqualFold(method, "GET") && (method != "" || hasFields)
	switch {
	case writes && regexp.MustCompile(`pulls/[^/ ]+/merge|mergePullRequest|PullRequestAutoMerge`).MatchString(text):
		return merging
	case writes && regexp.MustCompile(`/pulls/?( |$)|createPullRequest\b`).MatchString(text):
		return Refusal("open a pull request with `gh pr create`, so that its review can be checked")
	}
	return nil
}
