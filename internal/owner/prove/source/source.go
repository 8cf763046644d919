// Package source reads a file of any language as lines, and tells their code
// from their strings and comments. It parses nothing: what it says of
// statements and names comes from brackets, indentation and keywords.
package source

import (
	"path"
	"regexp"
	"slices"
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
		classes = classes[len(text):]
		line.Number = len(f.Lines) + 1
		line.Parent, line.Within = open[len(open)-1].line, open[len(open)-1].char
		for _, c := range []byte(line.Code) {
			switch c {
			case '(', '[', '{':
				open = append(open, bracket{line, c})
			case ')', ']', '}':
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
func (l *Line) Balance() int {
	n := 0
	for _, c := range []byte(l.Code) {
		switch c {
		case '(', '[', '{':
			n++
		case ')', ']', '}':
			n--
		}
	}
	return n
}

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

var lastComma = regexp.MustCompile(`,([)\]{}]|$)`)

// Normalized returns lines without all that a formatter may change. Two runs of
// lines with the same result do the same.
func (f File) Normalized(lines []*Line) string {
	var b []byte
	closed := -1 // the length of b after the last plain string's end
	for _, l := range lines {
		if l.Blank() {
			continue
		}
		if f.indentMatters() && l.Within == 0 && !strings.HasSuffix(f.Before(l).Code, `\`) {
			b = append(b, "\n"+l.Code[:l.Indent()]...)
		}
		for i, c := range []byte(l.Code) {
			if f.isLayout(c) {
				continue
			}
			if c == '(' && f.Language == Python && f.followsKeyword(l, i) { // it is no call
				b = append(b, ' ')
			}
			next := f.plainQuote(l, i)
			if joins := len(b) == closed && next == '"'; joins { // "a" "b" is "ab"
				b, closed = b[:closed-1], -1
				continue
			}
			if b = append(b, next); f.Language == Python && l.endsString(i) {
				closed = len(b)
			}
		}
		if l.quoted || f.Language == JavaScript && endsEarly.MatchString(l.Trimmed()) {
			b = append(b, '\n')
		}
	}
	if f.Language == Python { // there (x,) is not (x)
		return pythonLastComma.ReplaceAllString(string(b), "$1$2$3")
	}
	return lastComma.ReplaceAllString(string(b), "$1")
}

// endsEarly matches the JavaScript lines whose end is no layout: it cuts a return or a head off from what follows.
var endsEarly = regexp.MustCompile(`^(?:return;?|(?:if|for|while) *\((?:[^()]|\([^()]*\))*\) *;)$`)

// followsKeyword reports whether one stands before the byte at i, on its line or the line above.
func (f File) followsKeyword(l *Line, i int) bool {
	code := strings.TrimRight(l.Code[:i], " \t")
	if code == "" {
		code = f.Before(l).Code
	}
	last := code[strings.LastIndexAny(code, " \t([{,=")+1:]
	return slices.Contains([]string{"in", "return", "yield", "else", "and", "or", "not", "is"}, last)
}

// endsString reports whether the byte at i is the last of a string.
func (l *Line) endsString(i int) bool {
	if i+1 == len(l.Code) {
		return l.Code[i] == Quote && !l.quoted
	}
	return l.Code[i] == Quote && l.Code[i+1] != Quote
}

var pythonLastComma = regexp.MustCompile(`(,[^,()]*|\w\([^,()]*),(\))|,([\]}])`)

func (f File) indentMatters() bool {
	return f.Language == Python || f.Language == Data
}

func (f File) isLayout(c byte) bool {
	if c == ';' {
		return f.Language == JavaScript
	}
	return c == ' ' || c == '\t'
}

// plainQuote returns a line's byte, with one kind of quote where the language has two that mean the same.
func (f File) plainQuote(l *Line, i int) byte {
	twoKinds := f.Language == Python || f.Language == JavaScript
	inside := i > 0 && strings.HasPrefix(l.Code[i-1:], `"""`)
	if twoKinds && !inside {
		return strings.ReplaceAll(l.Bare[i:i+1], "'", `"`)[0]
	}
	return l.Bare[i]
}
