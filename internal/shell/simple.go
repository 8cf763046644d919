// Package shell parses and quotes bash. Parse reads the one form of line that we
// dare to wrap: a simple command of literal words. For every line that it
// accepts, bash builds the same arguments, whatever the folder, variables or files.
package shell

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// MaxLine is the longest line that we parse, in bytes.
	MaxLine = 16 << 10
	// MaxBrackets bounds nesting, since the parser recurses.
	MaxBrackets = 512
)

// Command is one simple command.
type Command struct {
	Args   []string // the words, as the program receives them
	Source []string // the same words, as they were typed
	Merged bool     // the line ends in 2>&1
}

// A Fault is something that a line holds beyond one simple command.
type Fault struct {
	What string
	// Instead says how to do without it.
	Instead string
}

func (f Fault) Error() string { return "it has " + f.What }

// Parse reads a simple command. Its error says what else the line holds, and is
// a Fault where the line could be written without that.
func Parse(line string) (Command, error) {
	if strings.ContainsFunc(line, func(r rune) bool { return unicode.IsControl(r) && r != '\t' }) {
		return Command{}, Fault{"a line break or a control character", "write one command on one line"}
	}
	file, err := Syntax(line)
	if err != nil {
		return Command{}, err
	}
	stmt, call, err := onlyCall(file)
	if err != nil {
		return Command{}, err
	}
	var cmd Command
	for _, word := range call.Args {
		value, err := literal(word)
		if err != nil {
			return Command{}, err
		}
		cmd.Args = append(cmd.Args, value)
		cmd.Source = append(cmd.Source, line[word.Pos().Offset():word.End().Offset()])
	}
	switch rest := strings.Trim(line[call.End().Offset():], " \t"); {
	case rest == "" && len(stmt.Redirs) == 0:
	case rest == "2>&1" && len(stmt.Redirs) == 1:
		cmd.Merged = true
	case len(stmt.Redirs) > 0:
		return Command{}, Fault{"a redirection", "leave it out: only a last 2>&1 may stay"}
	default:
		return Command{}, Fault{"a comment or an operator", "leave out what follows the command"}
	}
	return cmd, nil
}

// Syntax parses any bash line, within bounds on its length and nesting.
func Syntax(line string) (*syntax.File, error) {
	switch {
	case len(line) > MaxLine:
		return nil, fmt.Errorf("it is longer than %d KiB", MaxLine>>10)
	case strings.Count(line, "(")+strings.Count(line, "{")+strings.Count(line, "[") > MaxBrackets:
		return nil, fmt.Errorf("it has more than %d brackets", MaxBrackets)
	case !utf8.ValidString(line):
		return nil, errors.New("it is not UTF-8")
	}
	file, err := syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(line), "")
	if err != nil {
		return nil, fmt.Errorf("it does not parse: %w", err)
	}
	return file, nil
}

func onlyCall(file *syntax.File) (*syntax.Stmt, *syntax.CallExpr, error) {
	if len(file.Stmts) == 0 {
		return nil, nil, errors.New("it is empty")
	}
	stmt := file.Stmts[0]
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	alone := len(file.Stmts) == 1 && !stmt.Negated && !stmt.Background
	switch {
	case !ok || !alone:
		return nil, nil, Fault{"a pipe, a list or a shell keyword", "run each command alone, with workdir for cd"}
	case len(call.Assigns) > 0:
		return nil, nil, Fault{"an assignment", "set the variable before Devin starts, or use an option in its place"}
	}
	return stmt, call, nil
}

var errExpansion error = Fault{"an expansion", "write out the value that it stands for"}

// unquoted names a character that the shell may act on.
func unquoted(c byte) Fault {
	instead := "put the word in single quotes"
	switch c {
	case '~':
		instead += ", as in 'HEAD~1', or write out the home folder that it stands for"
	case '*', '?', '[', '{':
		instead += " if the program is to get it as it is, or else write out the names that it stands for"
	}
	return Fault{fmt.Sprintf("an unquoted %c", c), instead}
}

// literal returns the value of a word that no expansion can touch.
func literal(word *syntax.Word) (string, error) {
	var value strings.Builder
	for _, part := range word.Parts {
		var err error
		switch part := part.(type) {
		case *syntax.Lit:
			err = writeBare(&value, part.Value)
		case *syntax.SglQuoted:
			if part.Dollar {
				return "", errExpansion
			}
			value.WriteString(part.Value)
		case *syntax.DblQuoted:
			err = writeDoubleQuoted(&value, part)
		default:
			err = errExpansion
		}
		if err != nil {
			return "", err
		}
	}
	return value.String(), nil
}

func writeBare(value *strings.Builder, text string) error {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
		case strings.IndexByte(`*?[{~#$\`, c) >= 0:
			return unquoted(c)
		}
		value.WriteByte(text[i])
	}
	return nil
}

func writeDoubleQuoted(value *strings.Builder, quoted *syntax.DblQuoted) error {
	if quoted.Dollar {
		return errExpansion
	}
	var text string
	for _, part := range quoted.Parts {
		lit, ok := part.(*syntax.Lit)
		if !ok {
			return errExpansion
		}
		text += lit.Value
	}
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && strings.IndexByte("$`\"\\", text[i+1]) >= 0 {
			i++
		}
		value.WriteByte(text[i])
	}
	return nil
}
