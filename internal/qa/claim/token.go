package claim

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"token-optimizer/internal/qa/cmdline"
	"token-optimizer/internal/session/event"
	"token-optimizer/internal/wordlist"
)

// class is what a token is to the rules.
type class int

const (
	word class = iota + 1
	punctuation
	number // 41, "two", 39/41
	hash
	command
	testName
	file
	link
	quoted // any other text in backticks or quotes
)

// token is a word, or something that stands for one: a path, a command.
type token struct {
	class class
	// text is in lower case for a word, and as written otherwise.
	text string
	// end is its place in the line.
	end int
}

const (
	tools = `pytest unittest jest vitest mocha rspec phpunit ctest tox nox eslint ruff flake8 pylint golangci-lint
		staticcheck shellcheck rubocop biome mypy pyright tsc gofmt prettier pre-commit`
	toolchains  = "go cargo dotnet swift mix docker mvn gradle make npm pnpm yarn bun ruff mise just"
	subcommands = "test build vet check clippy fmt format verify lint typecheck run"
)

var (
	lexeme = regexp.MustCompile("`[^`]+`|\"[^\"]+\"|" + `https?://[^\s<>()]*[^\s<>().,;:!?'"]|\S*/\.\.\.` +
		`|\d+(?:,\d{3})+\b|[-=]>|` +
		`[\pL\w./~@#+-](?:[\pL\w./\\~@+'-]|::|:[\\/]|:\d|=\w)*[\pL\w/]%?|\d%|\S`)
	lineRef      = regexp.MustCompile(`(?::\d+(?:[-:]\d+)?|#L\d+)$`)
	testPattern  = regexp.MustCompile(`^(?:[Tt]est[A-Z_][\w/]*|\S+::\S+)$`)
	numberShape  = regexp.MustCompile(`^\d{1,9}(?:,\d{3})*(?:/\d{1,9})?$`)
	hashShape    = regexp.MustCompile(`^[0-9a-f]{7,40}$`)
	commitLine   = regexp.MustCompile(`^(?:\[\S+ )?([0-9a-f]{7,12})[]:]? [A-Za-z]`)
	resultInCode = regexp.MustCompile(`^(?:(?:HTTP\S* )?#?\d[\d.%/]*(?:[ ,]+\w+)*|PASS(?:ED)?|FAIL(?:ED)?|OK|ok)$`)
	smallNumbers = strings.Fields("zero one two three four five six seven eight nine ten eleven twelve")
)

// lex splits a line into tokens.
func lex(line string) phrase {
	var p phrase
	for _, at := range lexeme.FindAllStringIndex(line, -1) {
		for _, t := range classify(line[at[0]:at[1]]) {
			t.end = at[1]
			p = p.add(t)
		}
	}
	return p
}

func classify(text string) phrase {
	inner := strings.TrimSpace(strings.Trim(text, "`\""))
	lower, path := strings.ToLower(text), event.Portable(lineRef.ReplaceAllString(inner, ""))
	inCode := text[0] == '`'
	switch {
	case hashShape.MatchString(inner) && strings.Trim(inner, "abcdef") != "":
		return phrase{{class: hash, text: inner}}
	case inCode && commitLine.MatchString(inner):
		return phrase{{class: hash, text: commitLine.FindStringSubmatch(inner)[1]}}
	case inCode && resultInCode.MatchString(inner):
		return lex(inner)
	case strings.HasPrefix(inner, "http://"), strings.HasPrefix(inner, "https://"):
		return phrase{{class: link, text: inner}}
	case inCode && isCommand(inner):
		return phrase{{class: command, text: inner}}
	case testPattern.MatchString(inner):
		return phrase{{class: testName, text: inner}}
	case IsFile(path):
		return phrase{{class: file, text: path}}
	case inner != text:
		return phrase{{class: quoted, text: inner}}
	case numberShape.MatchString(text), slices.Contains(smallNumbers, lower):
		return phrase{{class: number, text: lower}}
	case among(lower, tools):
		return phrase{{class: command, text: lower}}
	case among(text, "✅ ✓ ✔ ☑ 🟢"):
		return phrase{{class: word, text: tick}}
	case among(text, "❌ ✗ ✘ ✖ 🔴"):
		return phrase{{class: word, text: cross}}
	case among(text, ". ! ? , ; : ( ) - – — | · • / & +"):
		return phrase{{class: punctuation, text: text}}
	case among(text, "< > = * _"):
		return nil
	}
	if first, _, listed := strings.Cut(lower, "/"); listed && among(first, "build lint test tests fmt vet") {
		return lex(strings.ReplaceAll(lower, "/", ", "))
	}
	return phrase{{class: word, text: lower}}
}

// add appends t, or joins it to the token before where the two are one name.
func (p phrase) add(t token) phrase {
	before := p.at(len(p) - 1)
	switch pair := before.text + " " + t.text; {
	case among(before.text, toolchains) && t.is(subcommands):
		t.class, t.text = command, pair
	case before.class == command && (isArgument(t) || strings.HasSuffix(before.text, " run")):
		t.class, t.text = command, pair
	case before.is("pull merge") && t.is("request"):
		t.text = "pr"
	case before.is("type") && t.is("check checks checking checker"):
		t.text = "typecheck"
	case before.is("all") && t.is("but"): // the number after it does not count what passed
		t.text = "almost"
	case before.is("almost") && t.class == number:
		return p
	case among(before.text, "pre-commit commit-msg commit git husky") && t.is("hook hooks"), before.text == "pre-commit" && t.is("checks"):
		t.text = gitHooks
	case before.is("pre-push") && t.is("hook hooks checks"):
		t.text = before.text
	case before.is("made") && t.is("sure"):
		t.text = "verified"
	default:
		return append(p, t)
	}
	return append(p[:len(p)-1], t)
}

func isArgument(t token) bool {
	return t.class == word && (strings.HasPrefix(t.text, "./") || strings.HasPrefix(t.text, "-"))
}

// isCommand tells `go vet` from a name in backticks.
func isCommand(text string) bool {
	program, _, hasArguments := strings.Cut(text, " ")
	if !hasArguments {
		return text == "make" || among(text, tools)
	}
	if strings.HasPrefix(program, "./") || among(program, toolchains+" python python3 node bash sh terraform") {
		return true
	}
	return slices.ContainsFunc(cmdline.Parse(text), func(s *cmdline.Step) bool { return s.Does != 0 })
}

func among(word, list string) bool { return wordlist.Has(list, word) }

// is reports whether t is one of the listed words or marks.
func (t token) is(list string) bool { return t.class <= number && among(t.text, list) }

// count reads "41", "two" and "39/41". Without a slash, total is n.
func (t token) count() (n, total int) {
	if i := slices.Index(smallNumbers, t.text); i >= 0 {
		return i, i
	}
	part, whole, isRatio := strings.Cut(strings.ReplaceAll(t.text, ",", ""), "/")
	n, _ = strconv.Atoi(strings.TrimPrefix(part, "#")) // 0 for what is no number
	if total = n; isRatio {
		total, _ = strconv.Atoi(whole)
	}
	return n, total
}

// phrase is a run of tokens.
type phrase []token

// at returns token i, or the zero token outside the phrase.
func (p phrase) at(i int) token {
	if i < 0 || i >= len(p) {
		return token{}
	}
	return p[i]
}

// from returns the phrase from token i on, which may be empty.
func (p phrase) from(i int) phrase { return p[min(i, len(p)):] }

// skip drops the listed words from the front.
func (p phrase) skip(list string) phrase {
	for p.at(0).is(list) {
		p = p[1:]
	}
	return p
}

// index returns the place of the first listed word, or -1.
func (p phrase) index(list string) int {
	return slices.IndexFunc(p, func(t token) bool { return t.is(list) })
}

func (p phrase) has(list string) bool { return p.index(list) >= 0 }

// until returns what comes before the first listed word.
func (p phrase) until(list string) phrase {
	if i := p.index(list); i >= 0 {
		return p[:i]
	}
	return p
}

// after returns what follows the first listed word, or nothing.
func (p phrase) after(list string) phrase { return p.from(len(p.until(list)) + 1) }

// texts returns the text of each token of a class.
func (p phrase) texts(c class) []string {
	var out []string
	for _, t := range p {
		if t.class == c {
			out = append(out, t.text)
		}
	}
	return out
}
