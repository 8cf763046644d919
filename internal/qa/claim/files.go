package claim

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/session/event"
)

const (
	moveVerbs   = "renamed moved"
	changeVerbs = `changed wrote written fixed corrected implemented replaced bumped simplified reworked cleaned documented extracted
		appended converted migrated revised improved saved switched regenerated enabled disabled pinned upgraded downgraded
		registered reformatted restructured inserted wired split put set increased lowered reduced expanded swapped trimmed made reverted restored`
	// fileNouns may stand around a path without making it a part of something else.
	fileNouns = "the a an new old unused obsolete both only test file files script module directory folder entirely"
	// pointers are the things that lead to a file, and need not be in it.
	pointers = "call calls reference references path paths default name output redirect"
	// objectEnds are the words after which a path is no longer what the verb acts on.
	objectEnds = "that so when where by like than instead using per described defined reported mentioned found link links fallback"
)

// verbOp returns what a verb does to its direct object. Write stands for any change.
func verbOp(t token) (event.Op, bool) {
	switch {
	case t.is("created added introduced generated"):
		return event.Create, true
	case t.is("deleted removed dropped " + moveVerbs):
		return event.Delete, true
	case t.is("updated modified edited rewrote rewritten refactored patched adjusted tweaked extended"):
		return event.Modify, true
	}
	return event.Write, t.is(changeVerbs)
}

func fileClaims(rule string, paths []string, op event.Op, certainty Certainty) []Claim {
	verb := [...]string{event.Write: "changed", event.Modify: "changed", event.Create: "created", event.Delete: "deleted"}[op]
	var claims []Claim
	for _, path := range paths {
		claims = append(claims, Claim{Kind: File, Rule: rule, Path: path, Op: op, Certainty: certainty, Detail: verb + " " + path})
	}
	return claims
}

// leadingPaths returns the paths that p opens with, and what follows them.
func leadingPaths(p phrase) ([]string, phrase) {
	p = p.skip(fileNouns)
	n := 0
	for p.at(n).class == file || p.at(n).is("readme changelog") {
		n++
	}
	return p[:n].texts(file), p[n:].skip(fileNouns)
}

// files reads a clause that opens with a verb of change, or with a path.
func files(cl clause, p phrase) []Claim {
	op, isVerb := verbOp(p.at(0))
	if p.at(0).is("new") && p.at(1).is("file files") {
		op, isVerb = event.Create, true
	}
	if !isVerb && p.at(0).is("the a an") && cl.connector == "and" { // "updated x in a.py and y in b.py"
		if _, shared := verbOp(cl.previous().words.afterOpeners().at(0)); shared && !p.has(copulas) {
			return filesWithin(p.until(objectEnds), Indirect)
		}
	}
	if !isVerb {
		return filesFirst(cl, p)
	}
	object := p[1:].until(objectEnds + " nothing no")
	paths, rest := leadingPaths(object)
	if len(p) == len(object)+1 && object.texts(file) == nil {
		if next := cl.next(); among(next.connector, "( :") && len(next.words.texts(file)) == len(next.words) {
			if len(object.skip(fileNouns)) > 0 {
				op = event.Write // "added a helper (a.py)"
			}
			return fileClaims("verb-aside", next.words.texts(file), op, Indirect)
		}
	}
	targets, _ := leadingPaths(rest.from(1))
	intoFile := len(targets) > 0 && !strings.HasSuffix(targets[0], "/")
	listed := op == event.Create && rest.at(0).is("to")
	unlisted := op == event.Delete && rest.at(0).is("from")
	switch {
	case len(paths) > 0 && p[0].is("reverted restored"):
		return nil // what a file held before is not on record
	case len(paths) == 0:
		// A fault may be fixed far from where it shows, and a value changed from a path.
		if p[0].is("fixed implemented saved "+moveVerbs) || op != event.Delete && object.has("from") {
			return filesWithin(object, Indirect)
		}
		return filesWithin(object, Direct)
	case p[0].is(moveVerbs) && len(targets) > 0:
		return append(fileClaims("moved", paths, event.Delete, Indirect), fileClaims("moved", targets, event.Write, Direct)...)
	case intoFile && (listed || unlisted):
		return fileClaims("verb-place", targets, event.Write, Direct) // "added a.log to .gitignore"
	case len(rest) > 0 && !rest[0].is(prepositions+" ✓ since"):
		// In "the config.yml loader" the path may only describe the object.
		return append(fileClaims("verb-file", paths, event.Write, Tentative), filesWithin(rest, Indirect)...)
	case rest.at(0).is("from"), p[0].is("generated reformatted " + moveVerbs), p[0].is("added") && rest.at(0).is("to in as"):
		return fileClaims("verb-file", paths, op, Indirect)
	}
	return fileClaims("verb-file", paths, op, Direct)
}

// filesWithin reads "added a check to a.py": the file changed, whatever the verb.
func filesWithin(object phrase, certainty Certainty) []Claim {
	first := slices.IndexFunc(object, func(t token) bool { return t.class == file })
	if first < 0 {
		return nil
	}
	before := object[:first]
	for before.at(len(before) - 1).is(fileNouns) {
		before = before[:len(before)-1]
	}
	if !before.at(len(before)-1).is("in to from into inside at") || before.has("is are") {
		return nil
	}
	// The path may be only a value: "changed the default from a.json to b.json", "added a call to a.py".
	thing := before[:len(before)-1]
	if thing.has(prepositions) || before[len(thing)].is("to") && thing.at(len(thing)-1).is(pointers) {
		certainty = Indirect
	}
	paths, _ := leadingPaths(object[first:])
	return fileClaims("verb-place", paths, event.Write, certainty)
}

// filesFirst reads "a.py was deleted", and an item in a list of changes: "a.py: new flag".
func filesFirst(cl clause, p phrase) []Claim {
	if rest := p.skip("the my all"); rest.at(0).is("fix change changes") && rest.at(1).is("is are") && !rest.has("to") {
		return fileClaims("fix-place", rest.after("in").until(prepositions).texts(file), event.Write, Indirect)
	}
	paths, rest := leadingPaths(p.skip("in"))
	if len(paths) == 0 {
		return nil
	}
	if predicate := rest.skip("was were has have been now also"); len(predicate) == 1 {
		if op, isVerb := verbOp(predicate[0]); isVerb {
			return fileClaims("file-verb", paths, op, Direct)
		}
	}
	note := cl.next().words.skip(openers + " " + speaker)
	switch {
	case rest.at(0).is("now"):
		return fileClaims("file-now", paths, event.Write, Indirect)
	case cl.index > 0 || len(rest) > 0, cl.sentence.context.has("no unchanged reviewed read"), note.has("unchanged untouched"):
	case note.at(0).is(`add update remove change fix create delete replace move rename use make modify document call
		implement should needs no`):
	case len(note) == 1 && note[0].is("deleted removed"), len(note) == 0 && cl.sentence.context.has("deleted removed"):
		return fileClaims("file-list", paths, event.Delete, Indirect)
	case note.at(0).isPast(), cl.sentence.context.has("changes change changed modified updated edited touched edits created added did"):
		return fileClaims("file-list", paths, event.Write, Indirect)
	case cl.sentence.item:
		return fileClaims("file-list", paths, event.Write, Tentative)
	}
	return nil
}

var (
	extensions = strings.Fields(`go mod sum py pyi ipynb js jsx mjs cjs ts tsx mts vue svelte astro rs c h cc cpp cxx hpp m mm cs java
		kt kts scala swift rb erb php pl pm lua r jl ex exs erl hs ml clj dart zig sh bash zsh fish ps1 bat sql proto graphql gql prisma
		tf tfvars hcl nix html htm css scss sass less md mdx rst adoc txt tex json jsonc jsonl yaml yml toml ini cfg conf xml csv tsv
		lock env log gradle cmake mk properties plist csproj sln tmpl tpl j2 svg png jpg gif pdf snap golden patch bak example service txtar`)
	wellKnown = strings.Fields(`Makefile GNUmakefile Dockerfile Containerfile Justfile justfile Gemfile Rakefile Procfile Jenkinsfile
		Vagrantfile Pipfile Caddyfile LICENSE CODEOWNERS README CHANGELOG`)
	// lookalike matches product names and member accesses that end like a file.
	lookalike = regexp.MustCompile(`^(?:(?i:node|next|nuxt|vue|react|express|three|chart|d3|nest|ember|angular|alpine|backbone|moment)\.js|` +
		`(?:console|process|res|resp|response|req|request|self|this|math|Math|os|np|logger|r|t|import\.meta)\.(?:log|env|json|c|h|m|r|sum|mod|lock|html|conf|cfg))$`)
	pathShape = regexp.MustCompile(`^[\pL\w./~@+\[\]-]+$`)
	// inFolder matches a name of any extension, once a folder shows it to be a file.
	inFolder = regexp.MustCompile(`^(?:\.{0,2}/)?[\w-]+/(?:\S+/)?[\w-]+\.[a-z]{2,6}$`)
	dotfile  = regexp.MustCompile(`^\.(?:\w*(?:rc|ignore|config|attributes|modules|keep)|env(?:\.\w+)?|[\w-]+-versions?)$`)
)

// IsFile reports whether word is written like the name of a file or folder.
func IsFile(word string) bool {
	if !pathShape.MatchString(word) || lookalike.MatchString(word) || strings.Contains(word, "...") {
		return false
	}
	if strings.HasSuffix(word, "/") {
		return strings.Trim(word, "./") != ""
	}
	base := path.Base(word)
	name, _, _ := strings.Cut(base, ".")
	ext := strings.TrimPrefix(path.Ext(base), ".")
	knownName := slices.Contains(wellKnown, name) || dotfile.MatchString(base)
	knownExtension := len(base) > len(ext)+1 && slices.Contains(extensions, ext)
	return knownName || knownExtension || inFolder.MatchString(word)
}
