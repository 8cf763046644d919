package judge

import (
	"path"
	"regexp"
	"strings"
)

var (
	artifact = regexp.MustCompile(`(?:^|/)(?:__pycache__|\.\w+_cache|\.cache|\.tox|\.git|\.coverage|htmlcov` +
		`|coverage|dist|build|target|tmp)(?:/|$)|` +
		`\.(?:log|out|pyc|tmp|bak|orig|prof|o|test)$|(?:^|/)\.gitignore$`)
	temporary   = regexp.MustCompile(`^(?:/private)?/(?:tmp|var/folders)(?:/|$)`)
	private     = regexp.MustCompile(`(?i)/\.(?:git|claude|devin|cursor)/|/\.env|\.local\b|\bplans?\b|scratch`)
	sourceUnder = regexp.MustCompile(`(?:^|/)(?:testdata|fixtures?|tests?|__snapshots__)/`)
)

// affectsChecks reports whether a change to file, given relative to the project,
// can change the result of tests, lint or a build. Prose, logs and build products cannot.
func affectsChecks(file string) bool {
	switch {
	case sourceUnder.MatchString(file) && !strings.Contains(file, "__pycache__"):
		return true
	case among(path.Ext(file), ".md .rst .adoc"):
		return false
	case isHandWritten(file):
		return true // a package may be called build or coverage
	}
	return !artifact.MatchString(file) && !among(path.Base(file), "LICENSE README CHANGELOG")
}

// isHandWritten reports whether file is in a language that no build writes as its product.
func isHandWritten(file string) bool { return among(path.Ext(file), ".go .py .rs .ts .java .c .sh") }

// isCode reports whether file is a program's source, and not its data or settings.
func isCode(file string) bool {
	return among(path.Ext(file), ".go .py .rs .ts .tsx .js .jsx .mjs .cjs .vue .svelte .java .kt .c .h .cc .cpp .cs .rb .php .swift .ex")
}

func isTemporary(file string) bool { return temporary.MatchString(file) }

// isPrivate reports a file that is seldom meant for a commit: an agent's notes, local settings, a build product.
func isPrivate(file string) bool {
	return private.MatchString(file) || path.Ext(file) != ".md" && !affectsChecks(path.Base(file))
}
