package claim

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"token-optimizer/internal/qa/cmdline"
	"token-optimizer/internal/qa/filename"
)

// An atom is a command, path, URL or quotation. In a sentence's text it stands
// as one word, such as _path3, so that its dots and words are not read as prose.
type atom struct{ value, source string }

const tools = `pytest|unittest|jest|vitest|mocha|rspec|phpunit|ctest|tox|nox|playwright|cypress|` +
	`eslint|ruff|flake8|pylint|golangci-lint|staticcheck|shellcheck|rubocop|mypy|pyright|tsc|gofmt|prettier|pre-commit|clippy`

var (
	codeSpan = regexp.MustCompile("`[^`]+`|\"[^\"]+\"")
	bareURL  = regexp.MustCompile(`https?://[^\s<>()]*[^\s<>().,;:!?'"]`)
	// bareCommand matches the commands that are often written without backticks.
	bareCommand = regexp.MustCompile(`(?:\b(?:(?:go|cargo|dotnet|swift|mix|docker|mvn|gradle) (?:test|build|vet|check|clippy|fmt|verify)|` +
		`make (?:test|check|lint|build)[\w-]*|(?:npm|pnpm|yarn|bun) (?:run [\w:-]+|test|build|lint|typecheck)|ruff (?:check|format)|(?i:` + tools + `))\b|\./\S+\.sh\b)` +
		`(?: (?:\./\S*[\w/]\.\.\.|\./\.\.\.|--?[a-zA-Z][\w=-]*))*`)
	bareWord = regexp.MustCompile(`[\pL\w./~@+-]*[\w/](?::\d+(?:[-:]\d+)?)?\(?`)
	// literal matches a code span that is read as if it had no backticks.
	literal  = regexp.MustCompile(`^(?:[0-9a-f]{7,40}|(?:HTTP\S* )?#?\d[\d.%/]*(?:[ ,]+\w+)*|PASS(?:ED)?|FAIL(?:ED)?|OK|ok)$`)
	atomWord = regexp.MustCompile(`\b_(cmd|path|url|code)(\d+)\b`)
	lineRef  = regexp.MustCompile(`(?::\d+(?:[-:]\d+)?|#L\d+)$`)
)

type atoms []atom

// take replaces the atoms of text by their words.
func (a *atoms) take(text string) string {
	text = codeSpan.ReplaceAllStringFunc(text, func(source string) string {
		value := strings.TrimSpace(source[1 : len(source)-1])
		switch path := lineRef.ReplaceAllString(value, ""); {
		case source[0] == '`' && literal.MatchString(value):
			return value
		case value != "" && bareURL.FindString(value) == value:
			return a.add("url", value, source)
		case source[0] == '`' && isCommand(value):
			return a.add("cmd", value, source)
		case filename.Is(path), isSpacedPath(path, source[0] == '`'):
			return a.add("path", path, source)
		}
		return a.add("code", value, source)
	})
	text = bareURL.ReplaceAllStringFunc(text, func(url string) string { return a.add("url", url, url) })
	text = a.takeWords(text)
	return bareCommand.ReplaceAllStringFunc(text, func(source string) string {
		name, args, _ := strings.Cut(source, " ")
		if name = strings.ToLower(name); name == "clippy" {
			name = "cargo clippy"
		} else if among(name, "playwright cypress") {
			name += " test"
		}
		return a.add("cmd", strings.TrimSpace(name+" "+args), source)
	})
}

func (a *atoms) takeWords(text string) string {
	return bareWord.ReplaceAllStringFunc(text, func(word string) string {
		if path := lineRef.ReplaceAllString(word, ""); filename.Is(path) {
			return a.add("path", path, word)
		}
		if among(strings.ToLower(word), "readme changelog") {
			return a.add("path", strings.ToUpper(word), word)
		}
		return word
	})
}

// isSpacedPath tells `docs/User Guide.md` from a quoted command or sentence that ends in a file's name.
func isSpacedPath(text string, code bool) bool {
	words := strings.Fields(text)
	if len(words) < 2 || len(words) > 4 || strings.Contains(text, " -") || !filename.Is(strings.Join(words, "_")) ||
		slices.ContainsFunc(words[:len(words)-1], filename.Is) {
		return false
	}
	return strings.Contains(words[0], "/") || code && words[0] != strings.ToLower(words[0]) && words[0] != strings.ToUpper(words[0])
}

// isGuess reports a path atom that may be no file's name: "the changelog", or words with spaces.
func (a atoms) isGuess(word string) bool {
	at, _ := a.get(word)
	return strings.Contains(at.value, " ") || !strings.Contains(at.source, at.value)
}

func (a *atoms) add(kind, value, source string) string {
	*a = append(*a, atom{value, source})
	return fmt.Sprintf("_%s%d", kind, len(*a)-1)
}

// isCommand tells `go vet` from a name in backticks.
func isCommand(text string) bool {
	if !strings.Contains(text, " ") {
		return text == "make" || bareCommand.FindString(text) == text && !strings.HasSuffix(text, ".sh")
	}
	for _, step := range cmdline.Parse(text) {
		if step.Does != 0 {
			return true
		}
	}
	program, _, _ := strings.Cut(text, " ")
	return strings.HasPrefix(program, "./") || among(program, "make npm yarn pnpm go cargo python python3 node bash sh docker terraform")
}

func (a atoms) get(word string) (atom, bool) {
	if m := atomWord.FindStringSubmatch(word); m != nil && m[0] == word {
		if i, err := strconv.Atoi(m[2]); err == nil && i < len(a) {
			return a[i], true
		}
	}
	return atom{}, false
}

// value returns what a word stands for: an atom's content, or itself.
func (a atoms) value(word string) string {
	if at, ok := a.get(word); ok {
		return at.value
	}
	return word
}

// restore puts the atoms back as they were written.
func (a atoms) restore(text string) string {
	return atomWord.ReplaceAllStringFunc(text, func(word string) string {
		if at, ok := a.get(word); ok {
			return at.source
		}
		return word
	})
}

func isAtom(word, kind string) bool { return strings.HasPrefix(word, "_"+kind) }
