package rules

import (
	"embed"
	"io/fs"
	"slices"
	"strings"

	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/fold/view"
	"token-optimizer/internal/shell/command"
)

//go:embed builtin/*.toml
var builtinFiles embed.FS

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
		parsed, broken := file.parse()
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

// Names returns the rules that fit a line, seeing through launchers. Under a
// launcher such as make these are all that go by the output alone. Rules for
// every command are left out.
func (s *Set) Names(line command.Line) []string {
	var names []string
	for _, r := range s.forCommand(line) {
		if !r.general() {
			names = append(names, r.Name)
		}
	}
	return names
}

// all returns the user's rules, and the index entries of the built-in ones that they do not replace.
func (s *Set) all() []*rule {
	if s == nil || len(s.user) == 0 {
		return builtinIndex
	}
	rules := slices.Clone(s.user)
	for _, r := range builtinIndex {
		if !slices.ContainsFunc(s.user, func(own *rule) bool { return own.Name == r.Name }) {
			rules = append(rules, r)
		}
	}
	return rules
}

// forCommand returns the rules whose command fits, the user's first.
func (s *Set) forCommand(line command.Line) []*rule {
	return slices.DeleteFunc(slices.Clone(s.all()), func(r *rule) bool { return !r.fitsCommand(line) })
}

// whole returns the rule with its drops, of which r may be only the head.
func (r *rule) whole() *rule {
	if len(r.Drops) > 0 {
		return r
	}
	content, _ := builtinFiles.ReadFile("builtin/" + r.source.file) // a test rules out problems
	part := source{content: string(content[r.at[0]:r.at[1]]), file: r.source.file}
	if parsed, _ := part.parse(); len(parsed) == 1 {
		parsed[0].builtin = true
		return parsed[0]
	}
	return r
}

// Listed is one rule in force, as a listing shows it.
type Listed struct {
	Name, Kind string
	Commands   []string
	// File is the user's file that holds the rule, and empty for a built-in one.
	File string
}

// List returns the user's rules, then each built-in one that none of them replaces.
func (s *Set) List() []Listed {
	var all []Listed
	for i, r := range s.all() {
		all = append(all, Listed{Name: r.Name, Kind: r.Kind, Commands: r.Commands})
		if i < len(s.user) {
			all[i].File = r.source.file
		}
	}
	return all
}

// sampleSize is how much of each end of a stream is searched for signatures.
const sampleSize = 16 << 10

// sample is the ends of the streams without colour, each line after a newline.
type sample struct {
	text string
	// pairs has a bit for each pair of neighbouring bytes in text. It rules out
	// most of the hundred signatures without a search.
	pairs [1 << 8]uint64
}

func pairAt(s string, at int) (word uint8, bit uint64) {
	return s[at] ^ s[at+1]>>6<<6, 1 << (s[at+1] & 63)
}

func newSample(streams ...string) *sample {
	s := &sample{text: "\n"}
	for _, stream := range streams {
		if len(stream) > 2*sampleSize {
			stream = stream[:sampleSize] + "\n" + stream[len(stream)-sampleSize:]
		}
		if text.ContainsAny(stream, "\r", "\x1b") {
			stream = strings.Join(view.Output(stream).Lines, "\n")
		}
		if stream != "" {
			s.text += stream + "\n"
		}
	}
	for at := range len(s.text) - 1 {
		word, bit := pairAt(s.text, at)
		s.pairs[word] |= bit
	}
	return s
}

func (s *sample) contains(signature string) bool {
	for at := range len(signature) - 1 {
		if word, bit := pairAt(signature, at); s.pairs[word]&bit == 0 {
			return false
		}
	}
	return strings.Contains(s.text, signature)
}

// Select returns the filter made of the rules that fit a finished command.
func (s *Set) Select(line command.Line, failed bool, streams ...string) *Filter {
	filter := &Filter{}
	ends := newSample(streams...)
	isNamed := slices.ContainsFunc(s.all(), func(r *rule) bool { return r.names(line) })
	if !isNamed && line.Purpose == command.Unknown {
		line.Opaque = true // the command says nothing, so the output has to
	}
	for _, r := range s.forCommand(line) {
		if r.fitsOutput(ends) {
			filter.add(r.whole(), failed, r.general() || !r.names(line))
		}
	}
	return filter
}
