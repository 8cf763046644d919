package cmdline

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"token-optimizer/internal/session/event"
	"token-optimizer/internal/shell"
	"token-optimizer/internal/shell/command"
)

// shape is how a node's status follows from its parts'.
type shape int

const (
	leaf     shape = iota
	sequence       // that of the last part
	and
	or
	pipe
	subshell
	not
	detached // unrelated: a background job, a loop, a branch or a substitution
)

// node is a command line reduced to what decides its exit status.
type node struct {
	shape shape
	parts []*node
	step  *Step
	// errexit and pipefail are the shell options in force.
	errexit, pipefail bool
	// hostApplied is set on a pipe to head or tail that the host applied itself.
	hostApplied bool
	// assigns is NAME=value for a command that only sets a variable.
	assigns string
	// ruledOut holds the endings that the record excludes.
	ruledOut endings
}

// parser walks a syntax tree in the order of execution.
type parser struct {
	// source is the script being read, and start the folder in which the line began.
	source, start string
	steps         []*Step
	state
}

// state is what a subshell inherits and cannot hand back.
type state struct {
	dir, previousDir  string
	dirStack          []string
	errexit, pipefail bool
	functions         string
	// exported holds NAME=value settings, newest first.
	exported []string
}

func (p *parser) script(text string) *node {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		s := &Step{Args: []string{text}, Dir: p.dir, View: Hidden}
		s.unknown("")
		s.EditsUnnamed = true
		return &node{shape: detached, parts: []*node{p.leaf(s)}}
	}
	defer func(outer string) { p.source = outer }(p.source)
	p.source = text
	return p.sequence(file.Stmts)
}

func (p *parser) leaf(s *Step) *node {
	s.Exported, s.node = p.exported, &node{step: s, errexit: p.errexit}
	p.steps = append(p.steps, s)
	return s.node
}

func (p *parser) sequence(stmts []*syntax.Stmt) *node {
	n := &node{shape: sequence}
	for _, stmt := range stmts {
		n.parts = append(n.parts, p.stmt(stmt))
	}
	return n
}

func (p *parser) subshell(parse func() *node) *node {
	saved := p.state
	inner := parse()
	p.state = saved
	return &node{shape: subshell, parts: []*node{inner}, errexit: p.errexit}
}

// tested parses a command whose status may be tested, which turns errexit off inside it.
func (p *parser) tested(is bool, parse func() *node) *node {
	if is && p.errexit {
		p.errexit = false
		defer func() { p.errexit = true }()
	}
	return parse()
}

func (p *parser) stmt(stmt *syntax.Stmt) *node {
	start, before := len(p.steps), p.state
	n := p.tested(stmt.Negated, func() *node { return p.command(stmt) })
	if len(p.steps) == start && len(stmt.Redirs) > 0 {
		n = p.leaf(&Step{Args: []string{":"}, Dir: p.dir, quiet: true})
	}
	for _, s := range p.steps[start:] {
		p.redirect(s, stmt.Redirs)
		if stmt.Background {
			s.View = Hidden
		}
	}
	switch {
	case stmt.Background:
		p.state = before // it ran in a subshell
		return &node{shape: detached, parts: []*node{n}}
	case stmt.Negated:
		return &node{shape: not, parts: []*node{n}}
	}
	return n
}

func (p *parser) command(stmt *syntax.Stmt) *node {
	switch cmd := stmt.Cmd.(type) {
	case nil:
		return &node{shape: sequence}
	case *syntax.CallExpr:
		return p.call(cmd, stmt.Redirs)
	case *syntax.BinaryCmd:
		return p.binary(cmd)
	case *syntax.Block:
		return p.sequence(cmd.Stmts)
	case *syntax.Subshell:
		return p.subshell(func() *node { return p.sequence(cmd.Stmts) })
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			return p.stmt(cmd.Stmt)
		}
	case *syntax.FuncDecl:
		if cmd.Name != nil {
			p.functions += " " + cmd.Name.Value
		}
		return &node{shape: sequence}
	case *syntax.DeclClause:
		p.exported = slices.Concat(p.settings(cmd.Args), p.exported)
		return &node{shape: sequence, parts: []*node{p.nested(cmd), p.leaf(&Step{Args: []string{"export"}, quiet: true})}}
	}
	return p.nested(stmt.Cmd)
}

// nested collects the commands inside a construct that hides their status.
func (p *parser) nested(outer syntax.Node) *node {
	n, before := &node{shape: detached}, p.state
	syntax.Walk(outer, func(inner syntax.Node) bool {
		stmt, ok := inner.(*syntax.Stmt)
		if ok {
			n.parts = append(n.parts, p.stmt(stmt))
		}
		return !ok
	})
	// A branch may or may not have left a scratch folder. To take it that it did hides no edit.
	if _, isCall := outer.(*syntax.CallExpr); !isCall && event.Within("/tmp", before.dir) {
		before.dir = p.dir
	}
	p.state = before
	return n
}

func (p *parser) binary(cmd *syntax.BinaryCmd) *node {
	lists := map[syntax.BinCmdOperator]*node{syntax.AndStmt: {shape: and}, syntax.OrStmt: {shape: or}}
	n := cmp.Or(lists[cmd.Op], &node{shape: pipe, pipefail: p.pipefail, errexit: p.errexit})
	start, before := len(p.steps), p.state
	left := p.tested(n.shape != pipe, func() *node { return p.stmt(cmd.X) })
	middle := len(p.steps)
	right := p.stmt(cmd.Y)
	if n.parts = []*node{left, right}; n.shape == pipe {
		p.state = before // each part of a pipe runs in a subshell
		filter(p.steps[start:middle], right.step)
	}
	return n
}

// filter narrows the view of the steps whose output goes through another.
func filter(sources []*Step, through *Step) {
	view := Part
	switch {
	case through == nil:
	case through.sink != "":
		view = Hidden
	case among(through.Tool, "tee cat token-optimizer"):
		view = Whole
	case through.Tool == "tail":
		view = Tail
	}
	for _, s := range sources {
		if s.keeps = 0; s.View == Whole && view != Hidden {
			s.keeps = linesKept(through)
		}
		s.View = max(s.View, view)
		logs := !s.quiet && s.Tool != "cat"
		if through != nil && through.Tool == "tee" && logs {
			for i := range through.Effects {
				through.Effects[i].Log = true
			}
		}
	}
}

// linesKept returns the N of `head -N` or `tail -n N`, or 0 for any other step.
func linesKept(s *Step) int {
	const byDefault = 10
	if s == nil || !among(s.Tool, "head tail") || has(s.Args, "-c") {
		return 0
	}
	if len(s.Args) == 1 {
		return byDefault
	}
	n, _ := strconv.ParseUint(strings.TrimLeft(s.Args[len(s.Args)-1], "-n"), 10, 31) // 0 for +N and anything else
	return int(n)
}

func (p *parser) call(cmd *syntax.CallExpr, redirs []*syntax.Redirect) *node {
	start := len(p.steps)
	inner := p.nested(cmd)
	for _, s := range p.steps[start:] {
		s.View = Hidden
	}
	if len(cmd.Args) == 0 {
		inner.assigns = first(p.settings(cmd.Assigns))
		return inner
	}
	s := &Step{Dir: p.dir, Input: p.hereDocument(redirs), env: slices.Concat(p.settings(cmd.Assigns), p.exported)}
	for _, w := range cmd.Args {
		s.Args = append(s.Args, p.text(w))
	}
	if among(s.Args[0], p.functions) || strings.Contains(command.ProgramName(s.Args[0]), "$") {
		s.unknown("")
	} else {
		s.classify()
	}
	p.track(s)
	var n *node
	if s.script != "" {
		n = p.subshell(func() *node {
			p.state = state{dir: s.Dir, exported: s.env}
			return p.script(s.script)
		})
	} else {
		n = p.leaf(s)
	}
	if len(inner.parts) > 0 {
		return &node{shape: sequence, parts: []*node{inner, n}}
	}
	return n
}

// track follows the builtins that change how later steps run.
func (p *parser) track(s *Step) {
	switch s.Tool {
	case "cd", "pushd", "popd":
		p.changeDir(s.Tool, s.Args[len(s.Args)-1])
	case "unset":
		for _, name := range operands(s.Args[1:], "") {
			p.exported = slices.Concat([]string{name + "="}, p.exported)
		}
	case "set":
		for i, arg := range s.Args[1:] {
			on := strings.HasPrefix(s.Args[i], "-")
			switch {
			case arg == "pipefail":
				p.pipefail = on
			case arg == "errexit":
				p.errexit = on
			case strings.Contains(arg, "e") && strings.ContainsAny(arg[:1], "-+"):
				p.errexit = arg[0] == '-'
			}
		}
	}
}

func (p *parser) changeDir(builtin, target string) {
	dir := event.Resolve(p.dir, target)
	switch n := len(p.dirStack); {
	case builtin == "popd" && n > 0:
		dir, p.dirStack = p.dirStack[n-1], p.dirStack[:n-1]
	case builtin != "popd" && among(target, "- $OLDPWD") && p.previousDir != "":
		dir = p.previousDir
	case target == builtin, target == "-", strings.ContainsAny(target, "$`"):
		// A folder known only at run time is most often the project's root, and no scratch folder.
		if dir = p.start; event.Within("/tmp", dir) && p.dir == dir {
			dir = "."
		}
	}
	if builtin == "pushd" {
		p.dirStack = append(slices.Clip(p.dirStack), p.dir)
	}
	p.dir, p.previousDir = dir, p.dir
}

func (p *parser) redirect(s *Step, redirs []*syntax.Redirect) {
	for _, r := range redirs {
		op := event.Write
		switch r.Op {
		case syntax.AppOut, syntax.AppAll:
			op = event.Modify
		case syntax.RdrOut, syntax.RdrAll, syntax.RdrClob:
		case syntax.DplOut: // as in >/dev/null 2>&1
			s.stderrHidden = s.stderrHidden || s.sink != "" && p.text(r.Word) == "1"
			continue
		default:
			continue
		}
		file := p.text(r.Word)
		s.write(file, op, s.Does != 0 || r.N != nil && r.N.Value == "2")
		if r.N == nil || r.N.Value == "1" {
			s.sink, s.View = event.Resolve(s.Dir, file), Hidden
			s.stderrHidden = s.stderrHidden || r.Op == syntax.RdrAll || r.Op == syntax.AppAll
		} else {
			s.stderrHidden = true
		}
	}
}

func (p *parser) hereDocument(redirs []*syntax.Redirect) string {
	for _, r := range redirs {
		if r.Hdoc != nil {
			body := p.source[min(int(r.Hdoc.Pos().Offset()), len(p.source)):]
			body, _, _ = strings.Cut(body, "\n"+p.text(r.Word))
			return body
		}
	}
	return ""
}

// text returns a word without its quotes. An expansion stays as typed.
func (p *parser) text(w *syntax.Word) string {
	text := shell.Text(p.source, w)
	if strings.HasPrefix(text, "$") {
		return strings.Replace(text, `"/`, "/", 1) // "$dir"/file
	}
	return text
}

// settings returns assignments as NAME=value words.
func (p *parser) settings(assigns []*syntax.Assign) []string {
	var out []string
	for _, a := range assigns {
		if a.Name != nil && a.Value != nil {
			out = append(out, a.Name.Value+"="+p.text(a.Value))
		} else if a.Name != nil && !a.Naked {
			out = append(out, a.Name.Value+"=")
		}
	}
	return out
}

// powerShell holds PowerShell's usual forms, each with its like in a POSIX shell.
var powerShell = []struct {
	form  *regexp.Regexp
	posix string
}{
	{regexp.MustCompile("`\r?\n"), " "},
	{regexp.MustCompile(`(?s)@['"]\r?\n(.*?)\r?\n['"]@`), "\"$$(cat <<'END'\n$1\nEND\n)\""},
	{regexp.MustCompile(`(?i)\$env:(\w+) *= *`), "export $1="},
	{regexp.MustCompile(`(?m)(^|[;|{(]|&&) *& +`), "$1 "},
	{regexp.MustCompile(`(?i)[;\n]\s*if *\((?:\$\?|\$LASTEXITCODE -eq 0)\) *\{([^{}]*?)[;\s]*\}`), " && { $1; }"},
	{regexp.MustCompile(`(?i)[;\n]\s*if *\((?:-not \$\?|\$LASTEXITCODE -ne 0)\) *\{([^{}]*?)[;\s]*\}`), " || { $1; }"},
	{regexp.MustCompile(`(?i)\| *(?:Where|ForEach)-Object *\{[^{}]*\}|\| *Select-String\b`), "| grep "},
	{regexp.MustCompile(`(?i)\| *Select(?:-Object)? -Last\b`), "| tail -n"},
	{regexp.MustCompile(`(?i)\| *Select(?:-Object)? -First\b`), "| head -n"},
	{regexp.MustCompile(`(?i) -(?:Value|Encoding|ItemType|ErrorAction) (?:"[^"]*"|'[^']*'|[^\s;|]+)`), ""},
	{regexp.MustCompile(`(?i)\b(npm|npx|pnpm|yarn|gradlew|mvnw?)\.(?:cmd|bat)\b`), "$1"},
}

var cmdlets = strings.NewReplacer(`\`, "/", "$null", "/dev/null", "$LASTEXITCODE", "$?", "*>", "&>",
	"Set-Location", "cd", "Push-Location", "pushd", "Pop-Location", "popd", "Start-Sleep", "sleep",
	"Remove-Item", "rm", "Copy-Item", "cp", "Move-Item", "mv", "Rename-Item", "mv", "New-Item", "touch",
	"Set-Content", "tee", "Add-Content", "tee", "Out-File", "tee", "Tee-Object", "tee", "Out-Null", "cat >/dev/null",
	"Get-Content", "cat", "Out-String", "cat", "Get-ChildItem", "ls", "Test-Path", "ls", "Select-String", "grep",
	"Write-Host", "echo", "Write-Output", "echo")

// On Windows, Devin's record may not say which shell ran a line. The line's own first row then tells.
var (
	onDrive        = regexp.MustCompile(`^/[a-z](/|$)`)
	powerShellOnly = regexp.MustCompile(`(?i)^& |^[^\n]*(\$env:|\$LASTEXITCODE|\b\w+-Object\b|\| *Out-\w|\bSet-Location | [a-z]:\\| \.\\[\w.])`)
)

// fromPowerShell rewrites a PowerShell line so that it can be parsed like any other.
// One that still does not parse counts as a program that may have done anything.
func fromPowerShell(line string) string {
	for _, p := range powerShell {
		line = p.form.ReplaceAllString(line, p.posix)
	}
	return cmdlets.Replace(line)
}
