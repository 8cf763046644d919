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

// Parse reads a simple command. Its error says what else the line holds.
func Parse(line string) (Command, error) {
	if strings.ContainsFunc(line, func(r rune) bool { return unicode.IsControl(r) && r != '\t' }) {
		return Command{}, errors.New("it has a line break or a control character")
	}
	file, err := Syntax(line)
	if err != nil {
		return Command{}, err
	}
	if len(file.Stmts) == 0 {
		return Command{}, errors.New("it is empty")
	}
	stmt := file.Stmts[0]
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	switch alone := len(file.Stmts) == 1 && !stmt.Negated && !stmt.Background; {
	case !ok || !alone:
		return Command{}, errors.New("it has a pipe, a list or a shell keyword")
	case len(call.Assigns) > 0:
		return Command{}, errors.New("it has an assignment")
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
		return Command{}, errors.New("it has a redirection")
	default:
		return Command{}, errors.New("it has a comment or an operator")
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

var errExpansion = errors.New("it has an expansion")

// literal returns the value of a word that no expansion can touch.
func literal(word *syntax.Word) (string, error) {
	var value strings.Builder
	for _, part := range word.Parts {
		err := errExpansion
		switch part := part.(type) {
		case *syntax.Lit:
			err = writeBare(&value, part.Value)
		case *syntax.SglQuoted:
			if !part.Dollar {
				_, err = value.WriteString(part.Value)
			}
		case *syntax.DblQuoted:
			err = writeDoubleQuoted(&value, part)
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
			return fmt.Errorf("it has an unquoted %c", c)
		}
		value.WriteByte(text[i])
	}
	return nil
}

func writeDoubleQuoted(value *strings.Builder, quoted *syntax.DblQuoted) error {
	text := (&syntax.Word{Parts: quoted.Parts}).Lit() // empty if any part is not literal
	if quoted.Dollar || text == "" && len(quoted.Parts) > 0 {
		return errExpansion
	}
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && strings.IndexByte("$`\"\\", text[i+1]) >= 0 {
			i++
		}
		value.WriteByte(text[i])
	}
	return nil
}
