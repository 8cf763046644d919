package shell

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"token-optimizer/internal/wordlist"
)

// Script is what a command line does with the text of files, as far as its words tell.
type Script struct {
	// Touched has the files that it writes, and those that it prints in a way that we cannot follow.
	Touched []string
	// TouchesAny is set where it edits files that it does not name, or may undo changes to any.
	TouchesAny bool
	// PrintsFiles is set where its output may hold the text of a file that it names.
	PrintsFiles bool

	steps []step
	// dir is where the line's own cd has led. After one that we cannot follow, it is lost.
	dir  string
	lost bool
}

// AllLines is the Limit of a command that prints a file to its end.
const AllLines = 1 << 30

// Excerpt is the lines of one file that one command prints.
type Excerpt struct {
	Path string
	// At is the index in the file of the first line, and Limit is the most lines that were asked for.
	At, Limit int
	// From and To are where the lines stand in the output.
	From, To int
	// Sure is unset where that is in doubt, or a later command may have changed the file.
	Sure bool
	// Numbered is set where each line comes after its number and a tab.
	Numbered bool
}

// step is what one command prints: lines of a file, a text that is in the line, or with neither, anything.
type step struct {
	Excerpt
	text []string
}

const (
	silentPrograms = "export set unset true mkdir touch chmod rm cp mv"
	// textPrograms print or change the text of the files that they are given.
	textPrograms = "cat nl head tail sed awk perl tee patch less more bat tac"
)

// ReadScript reads a command line. One that does not parse does nothing that we know of.
func ReadScript(line string) Script {
	var s Script
	if file, err := Syntax(line); err == nil {
		for _, stmt := range file.Stmts {
			s.statement(stmt)
		}
	}
	// A script within the line that writes may change any file whose name it quotes.
	if strings.Contains(line, ".write") {
		for _, quoted := range regexp.MustCompile(`['"]([^\s'"\\]+\.\w+)\\?['"]`).FindAllStringSubmatch(line, -1) {
			s.Touched = append(s.Touched, s.join(quoted[1]))
		}
	}
	return s
}

func (s *Script) statement(stmt *syntax.Stmt) {
	if and, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && and.Op == syntax.AndStmt {
		s.statement(and.X)
		s.statement(and.Y)
		return
	}
	switch argv, steps := printingWords(stmt), s.printed(stmt); {
	case steps != nil && !s.lost:
		s.steps, s.PrintsFiles = append(s.steps, steps...), true
	case len(argv) == 2 && argv[0] == "cd" && argv[1] != "-":
		s.dir = s.join(argv[1])
	case echoed(argv) != nil:
		s.steps = append(s.steps, step{text: echoed(argv)})
	default:
		named := s.touch(stmt)
		if len(argv) < 2 || !wordlist.Has(silentPrograms, argv[0]) && (argv[0] != "sed" || argv[1] != "-i") {
			s.steps, s.PrintsFiles = append(s.steps, step{Excerpt: Excerpt{Limit: AllLines}}), s.PrintsFiles || named
		}
	}
}

// printingWords returns a simple command whose words are literal and whose stdout is the reader's, or else nil.
func printingWords(stmt *syntax.Stmt) []string {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || stmt.Background || slices.ContainsFunc(stmt.Redirs, func(r *syntax.Redirect) bool { return r.N == nil || r.N.Value != "2" }) {
		return nil
	}
	argv := make([]string, len(call.Args))
	for i, word := range call.Args {
		var err error
		if argv[i], err = literal(word); err != nil {
			return nil
		}
	}
	return argv
}

func (s *Script) join(name string) string {
	if path.IsAbs(name) {
		return name
	}
	return path.Join(s.dir, name)
}

// printed follows a pipeline that prints known lines of a file, and returns nil for any other.
func (s *Script) printed(stmt *syntax.Stmt) []step {
	if pipe, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && pipe.Op == syntax.Pipe {
		if from := s.printed(pipe.X); len(from) == 1 {
			return from[0].filter(printingWords(pipe.Y))
		}
		return nil
	}
	argv := printingWords(stmt)
	if len(argv) < 2 || strings.HasPrefix(argv[len(argv)-1], "-") {
		return nil
	}
	last := len(argv) - 1
	return step{Excerpt: Excerpt{Path: s.join(argv[last]), Limit: AllLines, Sure: true}}.filter(argv[:last])
}

// filter returns what is left of a file's lines after a command such as `head -20`, or nil if that is not known.
func (in step) filter(argv []string) (steps []step) {
	ranges := ""
	switch words := strings.Join(argv, " "); {
	case words == "cat":
		return []step{in}
	case (words == "cat -n" || words == "nl -ba" || words == "nl -b a") && in.At == 0 && !in.Numbered:
		in.Numbered = true
		return []step{in}
	case strings.HasPrefix(words, "head -"):
		ranges = "1," + strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(words, "head -"), "n")) + "p"
	case strings.HasPrefix(words, "tail -n +"):
		ranges = strings.TrimPrefix(words, "tail -n +") + ",$p"
	case len(argv) == 3 && argv[0] == "sed" && argv[1] == "-n":
		ranges = argv[2]
	}
	end := 0
	for each := range strings.SplitSeq(ranges, ";") {
		bounds, prints := strings.CutSuffix(strings.Replace(strings.TrimSpace(each), "$", strconv.Itoa(AllLines), 1), "p")
		from, to, _ := strings.Cut(bounds, ",")
		first, _ := strconv.Atoi(from)
		last, _ := strconv.Atoi(to)
		if !prints || first <= end || last < first || first > in.Limit || strings.Contains(bounds, "+") {
			return nil
		}
		out := in
		out.At, out.Limit = in.At+first-1, min(last, in.Limit)-first+1
		steps, end = append(steps, out), last
	}
	return steps
}

// echoed returns the lines of an echo or a printf, such as parts two files, or nil if they are not known.
func echoed(argv []string) []string {
	text := ""
	if len(argv) > 0 && argv[0] == "echo" {
		text = strings.Join(argv[1:], " ") + "\n"
	} else if len(argv) == 2 && argv[0] == "printf" {
		text = strings.ReplaceAll(argv[1], `\n`, "\n")
	}
	text, ended := strings.CutSuffix(text, "\n")
	if !ended || strings.ContainsAny(text, `\%`) || len(argv) > 1 && wordlist.Has("-n -e", argv[1]) {
		return nil
	}
	return strings.Split(text, "\n")
}

// touch notes each file that a statement may have printed or changed, and reports whether any is a command's argument.
func (s *Script) touch(stmt *syntax.Stmt) (named bool) {
	note := func(word *syntax.Word) bool {
		name, err := literal(word)
		if err != nil || strings.Trim(name, "0123456789+") == "" || name[0] == '-' || name == "/dev/null" {
			return false
		}
		s.change(name)
		return true
	}
	for node := range syntax.Preorder(stmt) {
		switch node := node.(type) {
		case *syntax.Redirect:
			if node.Op == syntax.RdrOut || node.Op == syntax.AppOut {
				note(node.Word)
			}
			for _, name := range patched(node.Hdoc) {
				s.change(name)
			}
		case *syntax.CallExpr:
			s.TouchesAny = s.TouchesAny || touchesAny(node.Args)
			for i, word := range node.Args {
				program := node.Args[0].Lit()
				s.lost = s.lost || wordlist.Has("cd pushd popd", program)
				restores := i > 1 && program == "git" && wordlist.Has("checkout restore", node.Args[1].Lit())
				named = (restores || i > 0 && wordlist.Has(textPrograms, program)) && note(word) && !restores || named
			}
		}
	}
	return named
}

// touchesAny reports a git command that discards the changes to files that it does not name,
// or a sed or perl that edits in place the files of a pattern, a variable, find or xargs.
func touchesAny(args []*syntax.Word) bool {
	index := func(list string) int {
		return slices.IndexFunc(args, func(word *syntax.Word) bool { return wordlist.Has(list, word.Lit()) })
	}
	editor := index("sed perl")
	inPlace, unnamed := false, editor > 0
	for _, word := range args[editor+1:] {
		text, err := literal(word)
		inPlace = inPlace || text == "--in-place" || strings.HasPrefix(text, "-") && strings.HasPrefix(strings.TrimLeft(text[1:], "0Enprsz"), "i")
		unnamed = unnamed || err != nil
	}
	folder := index("checkout restore") > 0 && index("restore -- .") > 0 && (unnamed || len(path.Ext(args[len(args)-1].Lit())) < 2)
	discards := index("git") >= 0 && (folder || index("--hard stash") > 0 && index("list show pop apply drop") < 0)
	return discards || editor >= 0 && inPlace && unnamed
}

func (s *Script) change(name string) {
	name = s.join(name)
	for i := range s.steps {
		s.steps[i].Sure = s.steps[i].Sure && s.steps[i].Path != name
	}
	s.Touched = append(s.Touched, name)
}

// patched returns the files that a patch in a here-document changes.
func patched(document *syntax.Word) (names []string) {
	if document == nil {
		return nil
	}
	for line := range strings.Lines(document.Lit()) {
		for _, heading := range [...]string{"+++ ", "*** Update File: ", "*** Add File: "} {
			if name, found := strings.CutPrefix(line, heading); found {
				name, _, _ = strings.Cut(strings.TrimSpace(name), "\t")
				names = append(names, strings.TrimPrefix(name, "b/"))
			}
		}
	}
	return names
}

// Divide returns each excerpt that the script prints, with its place in the lines of the output.
func (s Script) Divide(output []string) (excerpts []Excerpt) {
	early, late := s.bounds(output, false), s.bounds(output, true)
	for i, step := range s.steps {
		if step.Sure = step.Sure && !s.TouchesAny && early != nil && late != nil && slices.Equal(early[i:i+2], late[i:i+2]); step.Sure {
			step.From, step.To = early[i], early[i+1]
		}
		if step.Path != "" {
			excerpts = append(excerpts, step.Excerpt)
		}
	}
	return excerpts
}

// maxTries bounds the search for a way to divide an output.
const maxTries = 200_000

// bounds returns the index at which each step's lines start, and then their end.
// Where there are several ways, it gives the earlier steps the most lines or the fewest.
func (s Script) bounds(lines []string, most bool) []int {
	bounds, tries := make([]int, len(s.steps)+1), 0
	var fits func(i, from int) bool
	fits = func(i, from int) bool {
		if bounds[i], tries = from, tries+1; i == len(s.steps) || tries > maxTries {
			return i == len(s.steps) && from == len(lines) && tries <= maxTries
		}
		least, limit := s.steps[i].takes(lines[from:])
		if i == len(s.steps)-1 {
			least = max(least, len(lines)-from)
		}
		for n := least; n <= limit && tries <= maxTries; n++ {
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
func (in step) takes(lines []string) (least, limit int) {
	switch {
	case in.text != nil && !slices.Equal(in.text, lines[:min(len(in.text), len(lines))]):
		return 1, 0
	case in.text != nil:
		return len(in.text), len(in.text)
	case !in.Numbered:
		return 0, min(in.Limit, len(lines))
	}
	for limit < min(in.Limit, len(lines)) && strings.HasPrefix(strings.TrimLeft(lines[limit], " "), strconv.Itoa(in.At+limit+1)+"\t") {
		limit++
	}
	return limit, limit
}
