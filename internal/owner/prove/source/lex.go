package source

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
)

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
	fill(classes[:at], inComment)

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
		fill(classes[at:end], c)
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
	case t.InCategory(chroma.Comment) && directive.MatchString(token.Value):
		return inCode
	case t.InSubCategory(chroma.CommentPreproc) && !strings.HasPrefix(token.Value, "//"): // Go's lexer calls any //word so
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

func fill(classes []class, c class) {
	for i := range classes {
		classes[i] = c
	}
}
