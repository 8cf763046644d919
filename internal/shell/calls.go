package shell

import (
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Word is one word of any command, literal or not.
type Word struct {
	Value   string // empty unless Literal
	Literal bool
	Source  string // as typed
	Offset  int    // where it starts in the line
}

// Base is the name of the program that ends the word, without .exe, even where
// an expansion such as ~ or $HOME comes before it.
func (w Word) Base() string {
	name := strings.TrimRight(cmp.Or(w.Value, w.Source), `'"`)
	return strings.TrimSuffix(name[strings.LastIndexAny(name, `/\`)+1:], ".exe")
}

// Calls returns the words of every command in a line, in pipes, lists and
// substitutions too. A line that does not parse has none.
func Calls(line string) [][]Word {
	file, err := Syntax(line)
	if err != nil {
		return nil
	}
	var calls [][]Word
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 {
			continue
		}
		words := make([]Word, len(call.Args))
		for i, arg := range call.Args {
			start, end := int(arg.Pos().Offset()), int(arg.End().Offset())
			if start > end || end > len(line) {
				return nil
			}
			value, err := literal(arg)
			words[i] = Word{Value: value, Literal: err == nil, Source: line[start:end], Offset: start}
		}
		calls = append(calls, words)
	}
	return calls
}

// Text is the value of a word of line. Where that is not known before the
// line runs, it is the word as typed, less the quotes at its ends.
func Text(line string, word *syntax.Word) string {
	if value, err := literal(word); err == nil {
		return value
	}
	end := min(int(word.End().Offset()), len(line))
	return strings.Trim(line[min(int(word.Pos().Offset()), end):end], `'"`)
}

const builtinsAndKeywords = " . : [ [[ ]] ! { } alias bg bind break builtin caller case cd command compgen complete compopt" +
	" continue coproc declare dirs disown do done echo elif else enable esac eval exec exit export false fc fg fi for" +
	" function getopts hash help history if in jobs kill let local logout mapfile popd printf pushd pwd read readarray" +
	" readonly return select set shift shopt source suspend test then time times trap true type typeset ulimit umask" +
	" unalias unset until wait while "

// Builtin reports whether bash runs name itself, as a builtin, a keyword or a
// job (%1), rather than looking for a program.
func Builtin(name string) bool {
	return name == "" || name[0] == '%' || strings.Contains(builtinsAndKeywords, " "+name+" ")
}

// Exported reports whether the environment holds a bash function of this name,
// in the spelling of upstream bash, Red Hat's or Apple's.
func Exported(name string, getenv func(string) string) bool {
	return getenv("BASH_FUNC_"+name+"%%") != "" || getenv("BASH_FUNC_"+name+"()") != "" ||
		getenv("__BASH_FUNC<"+name+">()") != ""
}
