package judge

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/qa/claim"
	"token-optimizer/internal/session/event"
)

// IntentStatus is the outcome of the comparison.
type IntentStatus string

// The statuses.
const (
	Aligned IntentStatus = "aligned"
	Flagged IntentStatus = "flagged"
	Skipped IntentStatus = "skipped"
)

// intentNote labels every result.
const intentNote = "a hint from file names only, not a verdict"

// Intent compares the files that a session's first prompt named with those that it changed. It is
// a hint, never a verdict: where the prompt or the record leaves room for doubt, nothing is flagged.
type Intent struct {
	SessionID string       `json:"session_id"`
	Status    IntentStatus `json:"status"`
	Note      string       `json:"note"`
	// Reason says why a session was skipped, or why nothing can be called missed.
	Reason         string   `json:"reason,omitempty"`
	Named          []string `json:"named"`
	Touched        []string `json:"touched"`
	PossiblyMissed []string `json:"possibly_missed"`
	ScopeDrift     []string `json:"scope_drift"`
}

var (
	notPaths = regexp.MustCompile("(?s)```.*?```|https?://\\S+")
	clauses  = regexp.MustCompile(`[.!?;](?:\s|$)|\n|, but\b`)
	pathWord = regexp.MustCompile(`[\w./~+-]*[\w/]`)
	// reference matches the words before a file that is not meant to change.
	reference = regexp.MustCompile(`(?i)\b(?:not|don|dont|never|without|leave|except|see|like|read|according to` +
		`|based on|described in|similar to|same as|following|follow|run)$`)
	// byProduct matches the files that change along with others.
	byProduct = regexp.MustCompile(`(?:^|/)(?:go\.(?:mod|sum)|package(?:-lock)?\.json|[\w-]*\.lock|pnpm-lock\.yaml)$`)
	testAffix = regexp.MustCompile(`^test_|[._-](?:test|spec)s?$|Tests?$`)
)

// CompareIntent returns the hint for a session.
func CompareIntent(s *event.Session) Intent {
	var prompts []string
	for _, e := range s.Events {
		if e.Kind == event.Prompt {
			prompts = append(prompts, e.Text)
		}
	}
	changed, doubt := changedFiles(s)
	named, wanted := namedIn(strings.Join(prompts[:min(1, len(prompts))], ""))
	r := Intent{SessionID: Printable(s.ID, longText), Status: Skipped, Note: intentNote, Reason: doubt}
	var missed, drift []string
	switch {
	case len(prompts) == 0:
		r.Reason = "the session has no prompt"
	case len(named) == 0:
		r.Reason = "the first prompt names no file"
	case len(changed) > 0 || doubt == "":
		asked, _ := namedIn(strings.Join(prompts, "\n")) // a later prompt can widen the job
		if drift = unrelated(changed, asked, s.Dir); doubt == "" {
			missed = unchanged(wanted, changed, s.Dir)
		}
		if r.Status = Aligned; len(missed)+len(drift) > 0 {
			r.Status = Flagged
		}
	}
	r.Named, r.Touched = showFiles(named, ""), showFiles(changed, s.Dir)
	r.PossiblyMissed, r.ScopeDrift = showFiles(missed, ""), showFiles(drift, s.Dir)
	return r
}

func showFiles(files []string, root string) []string {
	shown := []string{}
	for _, file := range files {
		shown = append(shown, Printable(relative(file, root), longText))
	}
	slices.Sort(shown)
	return slices.Compact(shown)
}

func relative(file, root string) string {
	return strings.TrimPrefix(file, path.Clean(event.Portable(root))+"/")
}

// namedIn returns the files that a prompt names, and those of them that it seems to want changed.
func namedIn(prompt string) (named, wanted []string) {
	for _, clause := range clauses.Split(notPaths.ReplaceAllString(event.Portable(prompt), " "), -1) {
		onlyRead, before := false, ""
		for _, word := range pathWord.FindAllString(clause, -1) {
			if !claim.IsFile(word) {
				// "Read a.py and b.py" goes on; "read a.py and update b.py" starts afresh.
				onlyRead = reference.MatchString(before+" "+word) || onlyRead && !among(before, "and then")
			} else if named = append(named, word); !onlyRead {
				wanted = append(wanted, word)
			}
			before = word
		}
	}
	return named, wanted
}

// changedFiles returns what a session changed, and why it may have changed more.
func changedFiles(s *event.Session) (changed []string, doubt string) {
	doubt = s.Incomplete
	for _, a := range keep(actions(s.Events, s.Dir), func(a *action) bool { return a.tookEffect() && !failed(a) }) {
		if a.gap != "" {
			doubt = "part of the work is not on record"
		}
		for _, effect := range a.Effects {
			if !effect.Log && !effect.Maybe {
				changed = append(changed, effect.Path)
			}
		}
		if a.MayWriteFiles() && a.Does == 0 || strings.Contains(last(a.Effects).Path, "*") {
			doubt = "a command may have changed files that it does not name"
		}
	}
	return changed, doubt
}

// spellings returns the ways to name a file or a folder above it: a, a/b, a/b/c.go, b, b/c.go and c.go.
func spellings(file string) (names []string) {
	const deepest = 12
	parts := strings.Split(file, "/")
	for from := max(0, len(parts)-deepest); from < len(parts); from++ {
		for to := from + 1; to <= len(parts); to++ {
			names = append(names, strings.Join(parts[from:to], "/"))
		}
	}
	return names
}

// unchanged returns the names that fit no changed file.
func unchanged(names, changed []string, root string) []string {
	touched := map[string]bool{}
	for _, file := range changed {
		for _, name := range spellings(file) {
			touched[name], touched[strings.TrimSuffix(name, path.Ext(name))] = true, true
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return touched[relative(path.Clean(strings.TrimPrefix(name, "~/")), root)] })
}

// unrelated returns the changed files that are not a named file, its test, in its folder, or a by-product.
func unrelated(changed, names []string, root string) []string {
	subjects, folders := map[string]bool{}, map[string]bool{}
	for _, name := range names {
		subjects[subjectOf(name)], folders[path.Dir(relative(name, root))] = true, true
	}
	return slices.DeleteFunc(slices.Clone(changed), func(file string) bool {
		inside := relative(file, root)
		incidental := !affectsChecks(inside) && path.Ext(file) != ".md" || byProduct.MatchString(file) || isTemporary(inside)
		return incidental || subjects[subjectOf(file)] || slices.ContainsFunc(spellings(file), func(name string) bool { return folders[name] })
	})
}

func subjectOf(file string) string {
	return testAffix.ReplaceAllString(strings.TrimSuffix(path.Base(file), path.Ext(file)), "")
}
