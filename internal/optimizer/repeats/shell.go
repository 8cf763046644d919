package repeats

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"token-optimizer/internal/host"
	"token-optimizer/internal/shell"
	"token-optimizer/internal/wordlist"
)

// script is what a command line does with files, as far as its words tell.
type script struct {
	// dir is where the line's own cd has led. After one that we cannot follow, it is lost.
	dir  string
	lost bool
	// steps is what the line prints, in order.
	steps []step
	// changes has the files that it writes, and those that it shows or edits in a way that we cannot follow.
	changes []host.Change
	// showsFiles is set where it may print some of those.
	showsFiles bool
}

// step is what one command prints: lines of a file, a text that is in the line, or with neither, anything.
type step struct {
	path string
	// The lines are from the index at, and at most limit of them. numbered is set where each comes after its number and a tab.
	at, limit int
	numbered  bool
	text      []string
	// stale is set where a later command may change the file.
	stale bool
}

var anything = step{limit: maxLines}

const (
	silent = "export set unset true mkdir touch chmod rm cp mv"
	// touchers show or change the text of the files that they are given.
	touchers = "cat nl head tail sed awk perl tee patch less more bat tac"
)

func readScript(line string) script {
	var s script
	if file, err := shell.Syntax(line); err == nil {
		for _, stmt := range file.Stmts {
			s.statement(stmt)
		}
	}
	return s
}

func (s *script) statement(stmt *syntax.Stmt) {
	if and, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && and.Op == syntax.AndStmt {
		s.statement(and.X)
		s.statement(and.Y)
		return
	}
	argv := s.words(stmt)
	if steps := s.printed(stmt); steps != nil && !s.lost {
		s.steps = append(s.steps, steps...)
		return
	}
	switch {
	case len(argv) == 2 && argv[0] == "cd" && argv[1] != "-":
		s.dir = s.join(argv[1])
	case len(argv) > 1 && (argv[0] == "echo" || argv[0] == "printf" && len(argv) == 2):
		s.steps = append(s.steps, echoed(argv))
	case !s.writesHereDocument(stmt):
		named := s.touch(stmt)
		if len(argv) < 2 || !wordlist.Has(silent, argv[0]) && (argv[0] != "sed" || argv[1] != "-i") {
			s.steps, s.showsFiles = append(s.steps, anything), s.showsFiles || named
		}
	}
}

// words returns a simple command whose words are literal and whose stdout is the reader's, or else nil.
func (s *script) words(stmt *syntax.Stmt) []string {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || stmt.Background || slices.ContainsFunc(stmt.Redirs, func(r *syntax.Redirect) bool { return r.N == nil || r.N.Value != "2" }) {
		return nil
	}
	argv := make([]string, len(call.Args))
	for i, word := range call.Args {
		var err error
		if argv[i], err = shell.Literal(word); err != nil {
			return nil
		}
	}
	return argv
}

func (s *script) join(name string) string {
	if path.IsAbs(name) {
		return name
	}
	return path.Join(s.dir, name)
}

// printed follows a pipeline that prints known lines of files, and returns nil for any other.
func (s *script) printed(stmt *syntax.Stmt) []step {
	if pipe, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && pipe.Op == syntax.Pipe {
		if from := s.printed(pipe.X); len(from) == 1 {
			return filter(from[0], s.words(pipe.Y))
		}
		return nil
	}
	argv := s.words(stmt)
	if len(argv) < 2 || strings.HasPrefix(argv[len(argv)-1], "-") {
		return nil
	}
	last := len(argv) - 1
	return filter(step{path: s.join(argv[last]), limit: maxLines}, argv[:last])
}

// filter returns what is left of a file's lines after a command such as `head -20`, or nil if that is not known.
func filter(in step, argv []string) []step {
	ranges := ""
	switch words := strings.Join(argv, " "); {
	case words == "cat":
		return []step{in}
	case (words == "cat -n" || words == "nl -ba" || words == "nl -b a") && in.at == 0 && !in.numbered:
		in.numbered = true
		return []step{in}
	case strings.HasPrefix(words, "head -"):
		ranges = "1," + strings.TrimPrefix(strings.TrimPrefix(words, "head -"), "n") + "p"
	case strings.HasPrefix(words, "tail -n +"):
		ranges = strings.TrimPrefix(words, "tail -n +") + ",$p"
	case len(argv) == 3 && argv[0] == "sed" && argv[1] == "-n":
		ranges = argv[2]
	}
	var steps []step
	end := 0
	for each := range strings.SplitSeq(strings.ReplaceAll(ranges, " ", ""), ";") {
		bounds, prints := strings.CutSuffix(strings.Replace(each, "$", strconv.Itoa(maxLines), 1), "p")
		from, to, _ := strings.Cut(bounds, ",")
		first, _ := strconv.Atoi(from)
		last, _ := strconv.Atoi(to)
		if !prints || first <= end || last < first || first > in.limit {
			return nil
		}
		steps, end = append(steps, step{path: in.path, numbered: in.numbered, at: in.at + first - 1, limit: min(last, in.limit) - first + 1}), last
	}
	return steps
}

// echoed returns the step of an echo or a printf, such as parts two files.
func echoed(argv []string) step {
	text := strings.Join(argv[1:], " ") + "\n"
	if argv[0] == "printf" {
		text = strings.ReplaceAll(argv[1], `\n`, "\n")
	}
	text, ended := strings.CutSuffix(text, "\n")
	if !ended || strings.ContainsAny(text, `\%`) || wordlist.Has("-n -e", argv[1]) {
		return anything
	}
	return step{text: strings.Split(text, "\n")}
}

// writesHereDocument notes the file of `cat > FILE <<'EOF'`.
func (s *script) writesHereDocument(stmt *syntax.Stmt) bool {
	var change host.Change
	for _, r := range stmt.Redirs {
		if name, err := shell.Literal(r.Word); r.Op == syntax.RdrOut && r.N == nil && err == nil {
			change.Path = s.join(name)
		} else if quoted := r.Word.Lit() == ""; r.Op == syntax.Hdoc && r.Hdoc != nil && quoted {
			change.New = r.Hdoc.Lit()
		}
	}
	if change.Path == "" || change.New == "" || s.lost || !slices.Equal(s.words(&syntax.Stmt{Cmd: stmt.Cmd}), []string{"cat"}) {
		return false
	}
	s.change(change)
	return true
}

// touch notes each file that a statement may have shown or changed, and reports whether any is a command's argument.
func (s *script) touch(stmt *syntax.Stmt) (named bool) {
	note := func(word *syntax.Word) bool {
		if name, err := shell.Literal(word); err == nil && strings.Trim(name, "-+n0123456789") != "" && name != "/dev/null" {
			s.change(host.Change{Path: s.join(name)})
			return true
		}
		return false
	}
	for node := range syntax.Preorder(stmt) {
		switch node := node.(type) {
		case *syntax.Redirect:
			if node.Op == syntax.RdrOut || node.Op == syntax.AppOut {
				note(node.Word)
			}
		case *syntax.CallExpr:
			for i, word := range node.Args {
				program := node.Args[0].Lit()
				s.lost = s.lost || wordlist.Has("cd pushd popd", program)
				if i > 0 && wordlist.Has(touchers, program) {
					named = note(word) || named
				}
			}
		}
	}
	return named
}

func (s *script) change(c host.Change) {
	for i := range s.steps {
		s.steps[i].stale = s.steps[i].stale || s.steps[i].path == c.Path
	}
	s.changes = append(s.changes, c)
}

// maxTries bounds the search for a way to divide an output.
const maxTries = 200_000

// divide returns the index at which each step's lines start, and then their end.
// Where there are several ways, it gives the earlier steps the most lines or the fewest.
func divide(steps []step, lines []string, most bool) []int {
	bounds, tries := make([]int, len(steps)+1), 0
	var fits func(i, from int) bool
	fits = func(i, from int) bool {
		if bounds[i], tries = from, tries+1; i == len(steps) || tries > maxTries {
			return i == len(steps) && from == len(lines)
		}
		least, limit := steps[i].takes(lines[from:])
		if i == len(steps)-1 {
			least = max(least, len(lines)-from)
		}
		for n := least; n <= limit; n++ {
			if most && fits(i+1, from+limit+least-n) || !most && fits(i+1, from+n) {
				return true
			}
		}
		return false
	}
	if !fits(0, 0) {
		return nil
	}
	return bounds
}

// takes returns how few and how many of the first lines can be the step's.
func (s step) takes(lines []string) (least, limit int) {
	switch {
	case s.text != nil && !slices.Equal(s.text, lines[:min(len(s.text), len(lines))]):
		return 1, 0
	case s.text != nil:
		return len(s.text), len(s.text)
	case !s.numbered:
		return 0, min(s.limit, len(lines))
	}
	for limit < min(s.limit, len(lines)) && strings.HasPrefix(strings.TrimLeft(lines[limit], " "), strconv.Itoa(s.at+limit+1)+"\t") {
		limit++
	}
	return limit, limit
}
