package gate

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/shell"
	"token-optimizer/internal/shell/command"
)

// Hook returns nil if the command in a PreToolUse payload may run. Any doubt
// about a command that may open or merge a pull request is an error.
func Hook(ctx context.Context, payload []byte) error {
	var event struct {
		Name  string `json:"hook_event_name"`
		Tool  string `json:"tool_name"`
		Cwd   string `json:"cwd"`
		Input struct {
			Command *string `json:"command"`
			Workdir string  `json:"workdir"`
		} `json:"tool_input"`
	}
	err := json.Unmarshal(bytes.TrimPrefix(payload, []byte("\ufeff")), &event)
	if !slices.Contains([]string{"", "exec", "Bash"}, event.Tool) || event.Name == "PostToolUse" {
		return nil
	}
	if err != nil || event.Input.Command == nil {
		return checkUnreadable(string(payload))
	}
	ctx, cancel := context.WithTimeout(ctx, hookLimit)
	defer cancel()
	dir := within(cmp.Or(event.Cwd, os.Getenv("DEVIN_PROJECT_DIR"), "."), event.Input.Workdir)
	return checkLine(ctx, dir, *event.Input.Command)
}

func within(dir, path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(os.Getenv("HOME"), rest)
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func checkLine(ctx context.Context, dir, line string) error {
	all, unread := calls(line, 0)
	pushes, moves := false, false
	for _, call := range all {
		creates, err := opens(call)
		switch {
		case err != nil:
			return err
		case creates && moves:
			return Refusal("this line may change the tree before it opens the pull request; run `gh pr create` by itself")
		case creates:
			if err := checkCreate(ctx, call, dir, pushes); err != nil {
				return err
			}
		case call.Program == "cd" || call.Program == "pushd":
			dir = within(dir, cmp.Or(call.Subcommand(), "~/"))
		case call.Program == "env":
			to, _ := option(call, "-C", "--chdir")
			dir = within(dir, to)
		}
		pushes = pushes || call.Is("git push")
		moves = moves || slices.ContainsFunc(movesHead, func(verb string) bool { return call.Is("git " + verb) })
	}
	return unread
}

// checkCreate holds a pull request unless the commit that it would show has passed. pushes says that its line pushes first.
func checkCreate(ctx context.Context, call command.Call, dir string, pushes bool) error {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return fmt.Errorf("cannot tell which repository %s is in: %w", dir, err)
	}
	current, _ := repo.Run(ctx, "branch", "--show-current") // none on a detached HEAD
	trunk, _ := repo.DefaultBranch(ctx)
	head, _ := option(call, "-H", "--head")
	head = cmp.Or(head[strings.LastIndex(head, ":")+1:], current)
	var inputs []string
	file, fromFile := option(call, "-F", "--body-file")
	if file = within(dir, file); fromFile {
		inputs = Uncommitted(ctx, repo, file)
	}

	rev, pushed := "refs/heads/"+head, "origin/"+head
	if head == current {
		rev = "HEAD"
		if _, err := Passed(ctx, repo, "", inputs); err != nil {
			return err
		}
	}
	record, err := Passed(ctx, repo, rev, inputs)
	if err != nil {
		return fmt.Errorf("the last commit of %s has not passed; if its changes have, commit them first: %w", head, err)
	}
	target, _ := option(call, "-B", "--base")
	if err := record.covers(ctx, repo, cmp.Or(target, trunk), rev); err != nil {
		return err
	}
	if _, unknown := repo.Commit(ctx, pushed); unknown == nil && !pushes && pushed != trunk {
		if _, err := Passed(ctx, repo, pushed, inputs); err != nil {
			return fmt.Errorf("%s is not what was reviewed; push first: %w", pushed, err)
		}
	}
	body, visible := option(call, "-b", "--body")
	if fromFile {
		body, err = ReadAgain(file)
		visible = err == nil
	}
	if len(record.False)+len(record.Bypasses) > 0 && (!visible || strings.HasPrefix(body, "$") && !strings.Contains(body, "<<")) {
		return Refusal("the review asks for changes to the description, which cannot be seen here; use --body-file FILE")
	}
	return cmp.Or(ctx.Err(), record.Allows(body))
}

// covers holds a pull request from rev to target, if only its last commits were reviewed.
func (r Record) covers(ctx context.Context, repo git.Repo, target, rev string) error {
	for _, ref := range []string{"origin/" + target, target} {
		if fork, err := repo.Run(ctx, "merge-base", "--end-of-options", ref, rev); err == nil {
			if _, err := repo.Run(ctx, "merge-base", "--is-ancestor", r.Base, fork); err != nil {
				return Refusal("the review saw only part of this pull request; review again with --base " + ref)
			}
			break
		}
	}
	return nil
}

const (
	merging    Refusal = "a person merges, never an agent; say that the pull request is ready, and stop"
	unreadable Refusal = "this line may open or merge a pull request, and cannot be read; run `gh pr create` as a plain command"
	maxDepth           = 4 // of scripts inside scripts
)

var (
	movesHead = strings.Fields("commit checkout switch merge rebase pull reset cherry-pick revert am")
	// takesLine are the programs that, though no shells, run a shell line that they get as one argument.
	takesLine = strings.Fields("watch ssh su runuser script flock nix-shell parallel tmux hyperfine")
)

// checkUnreadable refuses a text that cannot be read, if it might open or merge a pull request.
func checkUnreadable(text string) error {
	text = strings.NewReplacer(`\n`, " ", `\t`, " ", `\`, "", `"`, "", `'`, "").Replace(text)
	if regexp.MustCompile(`(?s)\bgh\b.*(\bpr\b.*\b(create|new|merge)\b|\bapi\b.*(pulls|PullRequest))`).MatchString(text) {
		return unreadable
	}
	return nil
}

// calls lists the commands that a line runs, in order, with launchers and inner scripts opened up.
func calls(line string, depth int) ([]command.Call, error) {
	if _, err := shell.Syntax(line); err != nil || depth > maxDepth {
		return nil, checkUnreadable(line)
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
		if fromStdin && checkUnreadable(line) != nil {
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
		if slices.Contains(takesLine, call.Program) {
			scripts = append(scripts, call.Args...)
		}
	}
	return scripts, false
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
