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
	reference = regexp.MustCompile(`(?i)\b(?:not|don'?t|never|without|leave|except|see|like|read|according to` +
		`|based on|described in|similar to|same as|following|follow|run)\b`)
	// byProduct matches the files that change along with others.
	byProduct = regexp.MustCompile(`(?:^|/)(?:go\.(?:mod|sum)|package(?:-lock)?\.json|[\w-]*\.lock|pnpm-lock\.yaml)$`)
	testAffix = regexp.MustCompile(`^test_|[._-](?:test|spec)s?$|Tests?$`)
)

// CompareIntent returns the hint for a session.
func CompareIntent(s *event.Session) Intent {
	r := Intent{SessionID: Show(s.ID, longText), Status: Skipped, Note: intentNote}
	var prompts []string
	for _, e := range s.Events {
		if e.Kind == event.Prompt {
			prompts = append(prompts, e.Text)
		}
	}
	w := survey(s)
	var named, wanted, missed, drift []string
	if len(prompts) > 0 {
		named, wanted = namedIn(prompts[0])
	}
	switch {
	case len(prompts) == 0:
		r.Reason = "the session has no prompt"
	case len(named) == 0:
		r.Reason = "the first prompt names no file"
	case len(w.changed) == 0 && w.doubt != "":
		r.Reason = w.doubt
	default:
		// A later prompt can widen the job.
		asked, _ := namedIn(strings.Join(prompts, "\n"))
		drift = slices.DeleteFunc(slices.Clone(w.changed), func(file string) bool { return related(file, asked, s.Dir) })
		if r.Reason = w.doubt; w.doubt == "" {
			missed = slices.DeleteFunc(wanted, func(name string) bool {
				return slices.ContainsFunc(w.changed, func(file string) bool { return namesFile(name, file) })
			})
		}
		if r.Status = Aligned; len(missed)+len(drift) > 0 {
			r.Status = Flagged
		}
	}
	r.Named, r.Touched, r.PossiblyMissed, r.ScopeDrift = showFiles(named, ""), showFiles(w.changed, s.Dir), showFiles(missed, ""),
		showFiles(drift, s.Dir)
	return r
}

func showFiles(files []string, root string) []string {
	shown := []string{}
	for _, file := range files {
		shown = append(shown, Show(relative(file, root), longText))
	}
	slices.Sort(shown)
	return slices.Compact(shown)
}

func relative(file, root string) string {
	if root == "" {
		return file
	}
	return strings.TrimPrefix(file, path.Clean(root)+"/")
}

// namedIn returns the files that a prompt names, and those of them that it seems to want changed.
func namedIn(prompt string) (named, wanted []string) {
	for _, clause := range clauses.Split(notPaths.ReplaceAllString(prompt, " "), -1) {
		for _, at := range pathWord.FindAllStringIndex(clause, -1) {
			name := clause[at[0]:at[1]]
			if !claim.IsFile(name) {
				continue
			}
			named = append(named, name)
			before := clause[:at[0]]
			for _, joint := range []string{" and ", " then "} {
				if i := strings.LastIndex(before, joint); i >= 0 && len(strings.Fields(before[i:])) > 1 {
					before = before[i:]
				}
			}
			if !reference.MatchString(before) {
				wanted = append(wanted, name)
			}
		}
	}
	return named, wanted
}

// work is what a session changed.
type work struct {
	changed []string
	// doubt says why it may have changed more.
	doubt string
}

func survey(s *event.Session) work {
	w := work{doubt: s.Incomplete}
	for _, e := range s.Events {
		unfollowed := e.Kind == event.Delegate && !e.Followed
		if e.Kind == event.Hole || e.Kind == event.Unreadable || unfollowed {
			w.doubt = "part of the work is not on record"
		}
		for _, step := range Steps(e) {
			if step.Outcome == event.NotRun || step.Outcome == event.Failed {
				continue
			}
			if step.Authors() && step.Does == 0 {
				w.doubt = "a command may have changed files that it does not name"
			}
			for _, effect := range step.Effects {
				if !effect.Log && !effect.Maybe {
					w.changed = append(w.changed, effect.Path)
				}
			}
		}
	}
	return w
}

func namesFile(name, file string) bool {
	folder := strings.Trim(strings.TrimPrefix(name, "./"), "/")
	matched, _ := path.Match(path.Base(file), path.Base(name)) // a bad pattern matches nothing
	byName := event.Names(name, file) || event.Names(name, strings.TrimSuffix(file, path.Ext(file)))
	byPattern := matched && strings.Contains(file, "*")
	byFolder := strings.HasSuffix(name, "/") && strings.Contains("/"+file+"/", "/"+folder+"/")
	return byName || byPattern || byFolder
}

// related is generous: the same file, its test, its folder, or a by-product.
func related(file string, named []string, root string) bool {
	inside := relative(file, root)
	built := !affectsChecks(inside) && path.Ext(file) != ".md"
	if built || byProduct.MatchString(file) || strings.HasPrefix(inside, "/tmp/") {
		return true
	}
	return slices.ContainsFunc(named, func(name string) bool {
		folder := path.Dir(relative(path.Clean(name), root))
		beside := folder != "." && namesFile(folder+"/", file)
		return namesFile(name, file) || subjectOf(name) == subjectOf(file) || beside
	})
}

func subjectOf(file string) string {
	base := path.Base(file)
	return testAffix.ReplaceAllString(strings.TrimSuffix(base, path.Ext(base)), "")
}
