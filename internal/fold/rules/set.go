package rules

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/shell/command"
)

//go:embed builtin/*.toml
var builtinFiles embed.FS

var builtinSources = sync.OnceValue(func() []source {
	sources, _ := readFolder(builtinFiles, "builtin") // a test rules out problems
	return sources
})

// Set is the built-in rules and the user's. A nil Set has the built-in rules
// alone. It is safe for concurrent use.
type Set struct {
	user []*rule
}

// Load returns the built-in rules together with those of the *.toml files at
// the top of user, which may be nil or a missing folder. A broken rule is
// reported and skipped; the others in its file still apply. Built-in rules are
// not parsed until a command calls for them.
func Load(user fs.FS) (*Set, []Problem) {
	if user == nil {
		return &Set{}, nil
	}
	rules, problems := loadFolder(user, ".")
	return &Set{user: rules}, problems
}

func loadFolder(files fs.FS, folder string) (rules []*rule, problems []Problem) {
	sources, problems := readFolder(files, folder)
	budget := maxPatternParts
	for _, file := range sources {
		parsed, broken := file.parse(everything)
		problems = append(problems, broken...)
		for _, r := range parsed {
			if problem, found := r.patternProblem(&budget); found {
				problems = append(problems, problem)
				continue
			}
			rules = append(rules, r)
		}
	}
	return rules, problems
}

// Names returns the rules that fit argv, seeing through launchers. Under a
// launcher such as make these are all that go by the output alone. Rules for
// every command are left out.
func (s *Set) Names(argv []string) []string {
	var names []string
	for _, r := range s.forCommand(command.Parse(argv)) {
		if !r.general() {
			names = append(names, r.Name)
		}
	}
	return names
}

// forCommand returns the rules whose command fits, the user's first.
func (s *Set) forCommand(line command.Line) []*rule {
	var user []*rule
	if s != nil {
		user = s.user
	}
	rules := slices.Clone(user)
	mayFit := mentions(line)
	for _, file := range builtinSources() {
		if !mayFit(file.content) {
			continue
		}
		parsed, _ := file.parse(mayFit)
		for _, r := range parsed {
			if !slices.ContainsFunc(user, func(own *rule) bool { return own.Name == r.Name }) {
				rules = append(rules, r)
			}
		}
	}
	return slices.DeleteFunc(rules, func(r *rule) bool { return !r.fitsCommand(line) })
}

// mentions returns a test that spares the parsing of built-in rules which
// cannot fit line. It relies on their commands being in double quotes, which
// a test confirms through each example.
func mentions(line command.Line) func(content string) bool {
	needles := []string{`["` + anyCommand + `"]`}
	if line.Opaque {
		needles = append(needles, "indirect")
	}
	for _, call := range line.Calls {
		needles = append(needles, `"`+call.Program+`"`, `"`+call.Program+` `)
	}
	return func(content string) bool { return text.ContainsAny(content, needles...) }
}

// sampleSize is how much of each end of a stream is searched for signatures.
const sampleSize = 16 << 10

// sample returns the ends of the streams without colour, each after a newline.
func sample(streams ...string) string {
	var out strings.Builder
	for _, stream := range streams {
		if len(stream) > 2*sampleSize {
			stream = stream[:sampleSize] + "\n" + stream[len(stream)-sampleSize:]
		}
		out.Grow(len(stream) + 2)
		for line := range text.NewScanner(stream, false).All() {
			out.WriteByte('\n')
			out.WriteString(line.Text)
		}
	}
	out.WriteByte('\n')
	return out.String()
}

// Select returns the filter made of the rules that fit a finished command.
func (s *Set) Select(line command.Line, failed bool, stdout, stderr string) *Filter {
	filter := &Filter{}
	ends := sample(stdout, stderr)
	for _, r := range s.forCommand(line) {
		if r.fitsOutput(ends) {
			filter.add(r, failed)
		}
	}
	return filter
}
