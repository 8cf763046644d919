package command

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"token-optimizer/internal/shell"
)

const (
	shells = "sh bash zsh dash ksh"
	// quiet commands print nothing, or no more than a line that parts two outputs.
	quiet = "cd pushd popd export set unset source . : true false test [ exit return wait sleep trap shift read break " +
		"continue pwd date which type mkdir touch chmod rm cp mv ln kill yes"
	queries = "jq yq"
	// maxShells bounds the work on `sh -c "sh -c ..."`.
	maxShells = 3
)

// Read works out what a whole bash line is for from all the commands in it that
// print. If any prints a file or a patch, the line is Content.
func Read(text string) Line {
	line := read(text, 0)
	if readsFileInPowerShell(text) {
		line.Purpose = Content
	}
	return line
}

func read(text string, depth int) Line {
	file, err := shell.Syntax(text)
	if err != nil || depth > maxShells {
		return Line{Opaque: true, Chosen: true}
	}
	line := reader{text: text, depth: depth}.list(file)
	if len(line.Calls) == 0 {
		line.Opaque, line.Chosen = true, true // whatever was printed, we cannot say by what
	}
	return line
}

// IsShell reports whether the program is a shell that reads lines as bash does.
func (c Call) IsShell() bool { return among(c.Program, shells) }

type reader struct {
	text  string
	depth int
}

// list joins the statements that stand directly under node.
func (r reader) list(node syntax.Node) Line {
	var all Line
	syntax.Walk(node, func(inner syntax.Node) bool {
		switch inner := inner.(type) {
		case *syntax.Stmt:
			all = all.then(r.statement(inner))
			return false
		case *syntax.Word:
			return false // a substitution prints to its command, not to the reader
		}
		return true
	})
	return all
}

func (r reader) statement(stmt *syntax.Stmt) Line {
	if stmt.Cmd == nil || slices.ContainsFunc(stmt.Redirs, sendsStdoutToFile) {
		return Line{}
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		return r.call(cmd, slices.ContainsFunc(stmt.Redirs, isHereDocument))
	case *syntax.BinaryCmd:
		if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
			return r.statement(cmd.X).into(r.statement(cmd.Y))
		}
	}
	return r.list(stmt.Cmd)
}

func sendsStdoutToFile(redirect *syntax.Redirect) bool {
	toFile := slices.Contains([]syntax.RedirOperator{syntax.RdrOut, syntax.AppOut, syntax.RdrAll, syntax.AppAll}, redirect.Op)
	ofStdout := redirect.N == nil || redirect.N.Value == "1"
	return toFile && ofStdout && !among(redirect.Word.Lit(), "/dev/stdout /dev/stderr")
}

func isHereDocument(redirect *syntax.Redirect) bool {
	return redirect.Op == syntax.Hdoc || redirect.Op == syntax.DashHdoc
}

// call reads one command. The Line of one that prints nothing of note has no calls.
func (r reader) call(call *syntax.CallExpr, hereDocument bool) Line {
	if len(call.Args) == 0 {
		return Line{}
	}
	argv := make([]string, len(call.Args))
	for i, word := range call.Args {
		argv[i] = shell.Text(r.text, word)
	}
	line := Parse(posixFilter(argv))
	tool := line.Tool()
	switch {
	case strings.EqualFold(tool.Program, "type") && strings.ContainsAny(strings.Join(tool.Args, " "), `.\`):
		line.Purpose = Content // as on Windows; bash's own is asked about a command
	case among(tool.Program, quiet):
		return Line{}
	case among(tool.Program, "echo printf") && !mayEchoOutput(tool):
		return Line{}
	case tool.IsShell() && tool.HasShort("c"):
		if script := skipOptions(tool.Args, "-o"); len(script) > 0 {
			return read(script[0], r.depth+1)
		}
		line.Purpose = Content // a script that starts with an assignment
	case tool.Program == "cmd" && len(tool.Args) > 1 && strings.EqualFold(strings.TrimLeft(tool.Args[0], "/"), "c"):
		return read(strings.Join(tool.Args[1:], " "), r.depth+1)
	case among(tool.Program, queries):
		line.Purpose = Content // of a file; behind a pipe it only picks
	case hereDocument, runsInlineCode(tool), strings.Contains(tool.Program, "$"):
		line.Chosen = true
	}
	return line
}

// mayEchoOutput tells `echo "$(cat f)"` and `echo "$text"` from a label such as `echo "== $f"`.
func mayEchoOutput(echo Call) bool {
	return slices.ContainsFunc(echo.Args, func(arg string) bool {
		isVariable := strings.HasPrefix(arg, "$") && !strings.ContainsAny(arg, " :?")
		return isVariable || strings.Contains(arg, "$(") || strings.Contains(arg, "`")
	})
}

// runsInlineCode reports a program whose text is in the line, and so prints just what the reader asked.
func runsInlineCode(tool Call) bool {
	return among(tool.Program, "python pypy node ruby perl php deno bun") && tool.hasAny("-c -e -p -r --eval") ||
		among(tool.Program, "eval ssh pwsh powershell")
}

// into is l piped into next.
func (l Line) into(next Line) Line {
	tool := next.Tool()
	isFilter := len(next.Calls) == 1 || len(next.Calls) > 1 && Launches(next.Calls[0].Program) == Wraps
	l.Compound = true
	switch {
	case len(l.Calls) == 0:
		return next
	case isFilter && among(tool.Program, passers) && readsOnlyStdin(tool):
		l.Trimmed = among(tool.Program, "head tail")
	case isFilter && picksLines(tool.Program):
		l.Chosen, l.Trimmed = true, false
	case (l.Purpose == Content || l.Purpose == Fetching) && isFilter:
		l.Trimmed = false
	default:
		next.Chosen = next.Chosen || isFilter
		return next
	}
	return l
}

func picksLines(program string) bool {
	return among(program, pickers) || among(program, searchers) || among(program, queries)
}

// readsOnlyStdin tells `| tail -n 5` from `| cat - file`.
func readsOnlyStdin(passer Call) bool {
	return passer.Program == "tee" || len(skipOptions(passer.Args, "-n -c --lines --bytes")) == 0
}

// then is l followed by next, whose outputs arrive as one.
func (l Line) then(next Line) Line {
	switch {
	case len(next.Calls) == 0:
		l.Trimmed, l.Compound = false, true
		return l
	case len(l.Calls) == 0:
		return next
	}
	either := func(p Purpose) bool { return l.Purpose == p || next.Purpose == p }
	both := Line{
		Calls: append(l.Calls, next.Calls...), Opaque: l.Opaque || next.Opaque,
		Chosen: l.Chosen || next.Chosen, Trimmed: next.Trimmed, Compound: true,
	}
	switch {
	case l.Purpose == next.Purpose:
		both.Purpose = l.Purpose
	case either(Content):
		both.Purpose = Content
	case either(Fetching):
		both.Purpose = Fetching
	case either(Searching):
		both.Purpose, both.Chosen = Searching, true // a match may look like any tool's noise
	case either(Naming), either(Enumerates):
		both.Purpose = Enumerates
	}
	return both
}
