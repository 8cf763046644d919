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
