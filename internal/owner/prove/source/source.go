// Package source reads a file of any language as lines, and tells their code
// from their strings and comments. It parses nothing: what it says of
// statements and names comes from brackets, indentation and keywords.
package source

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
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
	Number  int    // from 1
	Offset  int    // of its first byte in the file
	Text    string // as in the file, with its line end
	Bare    string // with comments blanked, and nothing after the last code
	Code    string // Bare with strings masked by Quote
	Role    Role
	Test    bool  // part of a test that lives in a source file
	Parent  *Line // where the innermost bracket around the line's start opened
	Within  byte  // that bracket, or 0
	balance int   // brackets that it opens, less those that it closes
	depth   int   // brackets open at the line's end
	quoted  bool  // the line ends inside a string
}

// File is a file's lines.
type File struct {
	Language Language
	Lines    []*Line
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
			if line.balance += nesting(c); nesting(c) > 0 {
				open = append(open, bracket{line, c})
			} else if nesting(c) < 0 {
				open = open[:max(1, len(open)-1)]
			}
		}
		line.depth = len(open) - 1
		f.Lines = append(f.Lines, line)
	}
	f.markRoles()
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

// Balance is the number of brackets that lines open, less those that they close.
func Balance(lines ...*Line) (n int) {
	for _, l := range lines {
		n += l.balance
	}
	return n
}

// nesting is 1 for a bracket that opens, -1 for one that closes, and 0 for any other byte.
func nesting(c byte) int { return strings.Count("([{", string(c)) - strings.Count(")]}", string(c)) }

// Statement returns the lines from l to where the brackets and strings that it opens are closed.
func (f File) Statement(l *Line) []*Line {
	outer := l.depth - l.balance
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
	return len(f.Statement(l)) == 1 && l.balance == 0 && f.After(l).Indent() <= l.Indent()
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

type class byte

const (
	inCode class = iota
	inString
	inComment
)

// maxLexed is the size past which a file is read as plain text, since lexing is slow.
const maxLexed = 512 << 10

// dataLexers name what has comments and strings, but no logic to break.
var dataLexers = []string{
	"plaintext", "JSON", "YAML", "TOML", "INI", "XML", "HTML", "CSS", "SCSS", "Sass", "CSV", "markdown", "properties",
	"Makefile", "CMake", "Docker", "Protocol Buffer", "GraphQL", "Go HTML Template", "Go Template", "Django/Jinja", "vue",
}

// directive matches comments that a compiler obeys.
var directive = regexp.MustCompile(`^//go:(?:build|debug|embed|linkname)|^//export |^#!/`)

func lexerFor(name string) (Language, chroma.Lexer) {
	switch path.Ext(name) {
	case ".go":
		return Go, lexers.Get("go")
	case ".js", ".mjs", ".cjs", ".ts", ".mts", ".cts":
		// The TypeScript lexer takes `a <b` and generics for markup, and loses its place.
		return JavaScript, lexers.Get("javascript")
	case ".jsx", ".tsx":
		return JavaScript, lexers.Get("react")
	case ".py":
		return Python, lexers.Get("python")
	case ".rs":
		return Rust, lexers.Get("rust")
	}
	lexer := lexers.Match(name)
	if lexer == nil || slices.Contains(dataLexers, lexer.Config().Name) {
		return Data, lexer
	}
	return Other, lexer
}

// classify returns the class of each byte of content.
func classify(name, content string) (Language, []class) {
	classes := make([]class, len(content))
	text := strings.TrimPrefix(content, "\ufeff")
	at := len(content) - len(text)
	fill := func(from, to int, c class) { copy(classes[from:to], slices.Repeat([]class{c}, to-from)) }
	fill(0, at, inComment)

	language, lexer := lexerFor(name)
	if lexer == nil || len(text) > maxLexed {
		return Data, classes
	}
	// Each byte that is not UTF-8 becomes one that is, so that offsets hold.
	text = strings.ReplaceAll(string([]rune(strings.ReplaceAll(text, "\ufffd", "___"))), "\ufffd", "_")
	tokens, err := chroma.Tokenise(lexer, &chroma.TokeniseOptions{State: "root"}, text)
	if err != nil {
		return Data, classes
	}
	holes := 0 // ${...} and its like, open around this token
	for _, token := range tokens {
		end := min(at+len(token.Value), len(classes)) // a lexer may add a last line end
		c := classOf(token)
		if holes > 0 {
			c = inString
		}
		fill(at, end, c)
		if token.Type == chroma.LiteralStringInterpol {
			if language == Python && strings.HasSuffix(token.Value, ":") { // the rest of f"{x:>8}" is lexed as string
				holes--
			}
			holes = max(0, holes+strings.Count(token.Value, "{")-strings.Count(token.Value, "}"))
		}
		at = end
	}
	switch language {
	case Python:
		markDocstrings(content, classes)
	case Go:
		markPreambles(content, classes)
	}
	return language, classes
}

func classOf(token chroma.Token) class {
	switch t := token.Type; {
	case t.InCategory(chroma.Comment) && directive.MatchString(token.Value),
		t.InSubCategory(chroma.CommentPreproc) && !strings.HasPrefix(token.Value, "//"): // Go's lexer calls any //word so
		return inCode
	case t.InCategory(chroma.Comment), t == chroma.LiteralStringDoc:
		return inComment
	case t.InSubCategory(chroma.LiteralString):
		return inString
	}
	return inCode
}

var importsC = regexp.MustCompile(`(?m)^import "C"`)

// markPreambles turns the comment above an import of C, which is C's source, into a string.
func markPreambles(content string, classes []class) {
	for _, at := range importsC.FindAllStringIndex(content, -1) {
		for i := at[0] - 1; i >= 0 && (classes[i] == inComment || content[i] <= ' '); i-- {
			if content[i] > ' ' {
				classes[i] = inString
			}
		}
	}
}

var tripleQuote = regexp.MustCompile(`^[rRuU]?(?:"""|''')`)

// markDocstrings turns triple-quoted strings that stand as statements into comments.
func markDocstrings(content string, classes []class) {
	depth, lineStart, inDocstring := 0, true, false
	for i, c := range []byte(content) {
		inDocstring = classes[i] == inString && (inDocstring || lineStart && depth == 0 && tripleQuote.MatchString(content[i:]))
		switch {
		case inDocstring:
			classes[i] = inComment
		case classes[i] == inString:
			lineStart = false
		case c == '\n':
			lineStart = !strings.HasSuffix(strings.TrimSuffix(content[:i], "\r"), `\`)
		case classes[i] == inCode && c > ' ':
			lineStart, depth = false, depth+nesting(c)
		}
	}
}
