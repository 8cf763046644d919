package claim

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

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
