// Package source reads a file of any language as lines, and tells their code
// from their strings and comments. It parses nothing: what it says of
// statements and names comes from brackets, indentation and keywords.
package source

import (
	"path"
	"strings"
	"sync"
)

// Language is a language that gets more than the general treatment.
type Language int

// The languages.
const (
	Data  Language = iota // configuration, markup or plain text
	Other                 // a programming language not named below
	Go
	JavaScript // TypeScript too
	Python
	Rust
)

// Quote stands in Line.Code for every byte of a string.
const Quote = '"'

// Role is what a statement is for.
type Role int

// The roles.
const (
	Logic    Role = iota
	Import        // brings names into the file
	Log           // writes to a logger
	Print         // writes to the terminal, which may be the program's purpose
	NoEffect      // does nothing when the program runs: a TypeScript type, a list of exports, a version number
)

// Line is one line. Text, Bare and Code share their offsets.
type Line struct {
	Number int    // from 1
	Offset int    // of its first byte in the file
	Text   string // as in the file, with its line end
	Bare   string // with comments blanked, and nothing after the last code
	Code   string // Bare with strings masked by Quote
	Role   Role
	Test   bool  // part of a test that lives in a source file
	Parent *Line // where the innermost bracket around the line's start opened
	Within byte  // that bracket, or 0
	depth  int   // brackets open at the line's end
	quoted bool  // the line ends inside a string
}

// File is a file's lines.
type File struct {
	Language Language
	Lines    []*Line
	used     func() map[string]bool
}

// Read splits content into lines. The name chooses the language.
func Read(name, content string) File {
	language, classes := classify(path.Base(name), content)
	f := File{Language: language}
	type bracket struct {
		line *Line
		char byte
	}
	open := []bracket{{}}
	for text := range strings.Lines(content) {
		line := mask(text, classes[:len(text)])
		line.Number, line.Offset = len(f.Lines)+1, len(content)-len(classes)
		classes = classes[len(text):]
		line.Parent, line.Within = open[len(open)-1].line, open[len(open)-1].char
		for _, c := range []byte(line.Code) {
			if nesting(c) > 0 {
				open = append(open, bracket{line, c})
			} else if nesting(c) < 0 {
				open = open[:max(1, len(open)-1)]
			}
		}
		line.depth = len(open) - 1
		f.Lines = append(f.Lines, line)
	}
	f.markRoles()
	f.used = sync.OnceValue(f.namesUsed)
	return f
}

func mask(text string, classes []class) *Line {
	body := strings.TrimRight(text, "\r\n")
	bare, code := []byte(body), []byte(body)
	for i := range bare {
		switch classes[i] {
		case inComment:
			bare[i], code[i] = ' ', ' '
		case inString:
			code[i] = Quote
		}
	}
	end := len(strings.TrimRight(string(code), " \t"))
	return &Line{
		Text: text, Bare: string(bare[:end]), Code: string(code[:end]),
		quoted: len(body) < len(text) && classes[len(text)-1] == inString,
	}
}

// Blank reports whether the line holds no more than space and comments.
func (l *Line) Blank() bool { return l.Code == "" && !l.quoted }

// Indent is the number of bytes before the line's code.
func (l *Line) Indent() int { return len(l.Code) - len(strings.TrimLeft(l.Code, " \t")) }

// Trimmed is Code without its indentation.
func (l *Line) Trimmed() string { return l.Code[l.Indent():] }

// Balance is the number of brackets that the line opens, less those that it closes.
func (l *Line) Balance() (n int) {
	for _, c := range []byte(l.Code) {
		n += nesting(c)
	}
	return n
}

// nesting is 1 for a bracket that opens, -1 for one that closes, and 0 for any other byte.
func nesting(c byte) int { return strings.Count("([{", string(c)) - strings.Count(")]}", string(c)) }

// Statement returns the lines from l to where the brackets and strings that it opens are closed.
func (f File) Statement(l *Line) []*Line {
	outer := l.depth - l.Balance()
	rest := f.Lines[l.Number-1:]
	for i, line := range rest {
		if line.depth <= outer && !line.quoted {
			return rest[:i+1]
		}
	}
	return rest
}

// StandsAlone reports whether l closes what it opens, and neither starts a block nor goes on below.
func (f File) StandsAlone(l *Line) bool {
	return len(f.Statement(l)) == 1 && l.Balance() == 0 && f.After(l).Indent() <= l.Indent()
}

// Before returns the nearest line above l that is not blank, or an empty line.
func (f File) Before(l *Line) *Line {
	for i := l.Number - 2; i >= 0; i-- {
		if !f.Lines[i].Blank() {
			return f.Lines[i]
		}
	}
	return &Line{}
}

// After returns the nearest line below l that is not blank, or an empty line.
func (f File) After(l *Line) *Line {
	for _, line := range f.Lines[l.Number:] {
		if !line.Blank() {
			return line
		}
	}
	return &Line{}
}
