// Package filename tells a file's name from other dotted words, and sorts
// files by whether changing them can change a check's result.
package filename

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	extensions = strings.Fields(`go mod sum py pyi ipynb js jsx mjs cjs ts tsx mts vue svelte astro rs c h cc cpp
		cxx hpp m mm cs java kt kts
		scala swift rb erb php pl pm lua r jl ex exs erl hs ml clj dart zig sh bash zsh fish ps1 bat sql proto
		graphql gql prisma tf tfvars hcl nix
		html htm css scss sass less md mdx rst adoc txt tex json jsonc jsonl yaml yml toml ini cfg conf xml csv tsv
		lock env log gradle cmake mk
		properties plist csproj sln tmpl tpl j2 svg png jpg gif pdf snap golden patch bak example service txtar`)
	wellKnown = strings.Fields(`Makefile GNUmakefile Dockerfile Containerfile Justfile justfile Gemfile Rakefile
		Procfile Jenkinsfile Vagrantfile
		Pipfile Caddyfile LICENSE CODEOWNERS README CHANGELOG`)
	// lookalike matches product names and member accesses that end like a file.
	lookalike = regexp.MustCompile(`^(?:(?i:node|next|nuxt|vue|react|express|three|chart|d3|nest|ember|angular` +
		`|alpine|backbone|moment)\.js|` +
		`(?:console|process|res|resp|response|req|request|self|this|math|Math|os|np|logger|r|t` +
		`|import\.meta)\.(?:log|env|json|c|h|m|r|sum|mod|lock|html|conf|cfg))$`)
	shape = regexp.MustCompile(`^[\pL\w./~@+\[\]-]+$`)
	// inFolder matches a name of any extension, once a folder shows it to be a file.
	inFolder = regexp.MustCompile(`^(?:\.{0,2}/)?[\w-]+/(?:\S+/)?[\w-]+\.[a-z]{2,6}$`)
	dotfile  = regexp.MustCompile(`^\.(?:\w*(?:rc|ignore|config|attributes|modules|keep)|env(?:\.\w+)?|[\w-]+-versions?)$`)

	artifact = regexp.MustCompile(`(?:^|/)(?:__pycache__|\.\w+_cache|\.cache|\.tox|\.git|\.coverage|htmlcov` +
		`|coverage|dist|build|target|tmp)(?:/|$)|` +
		`\.(?:log|out|pyc|tmp|bak|orig|prof|o|test)$|(?:^|/)\.gitignore$`)
	sourceUnder = regexp.MustCompile(`(?:^|/)(?:testdata|fixtures?|tests?|__snapshots__)/`)
)

// Is reports whether word is written like the name of a file or folder.
func Is(word string) bool {
	if !shape.MatchString(word) || lookalike.MatchString(word) || strings.Contains(word, "...") {
		return false
	}
	if strings.HasSuffix(word, "/") {
		return strings.Trim(word, "./") != ""
	}
	base := path.Base(word)
	stem, _, _ := strings.Cut(base, ".")
	ext := strings.TrimPrefix(path.Ext(base), ".")
	knownName := slices.Contains(wellKnown, stem) || dotfile.MatchString(base)
	knownExtension := len(base) > len(ext)+1 && slices.Contains(extensions, ext)
	return knownName || knownExtension || inFolder.MatchString(word)
}

// Inert reports whether a change to file, given relative to the project,
// leaves tests, lint and build as they were: prose, logs and build products.
func Inert(file string) bool {
	if sourceUnder.MatchString(file) && !strings.Contains(file, "__pycache__") {
		return false
	}
	switch {
	case slices.Contains([]string{".md", ".rst", ".adoc"}, path.Ext(file)):
		return true
	case Code(file):
		return false // a package may be called build or coverage
	}
	return artifact.MatchString(file) || slices.Contains([]string{"LICENSE", "README", "CHANGELOG"}, path.Base(file))
}

// Code reports whether file is in a language that no build writes as its product.
func Code(file string) bool {
	return slices.Contains([]string{".go", ".py", ".rs", ".ts", ".java", ".c", ".sh"}, path.Ext(file))
}

// IsSpaced tells `docs/User Guide.md` from a command or a sentence that ends in a file's name.
func IsSpaced(text string) bool {
	const mostWords = 4
	words := strings.Fields(text)
	if len(words) < 2 || len(words) > mostWords || strings.Contains(text, " -") {
		return false
	}
	if !Is(strings.Join(words, "_")) || slices.ContainsFunc(words[:len(words)-1], Is) {
		return false
	}
	capitalised := words[0] != strings.ToLower(words[0]) && words[0] != strings.ToUpper(words[0])
	return capitalised || strings.Contains(words[0], "/")
}
