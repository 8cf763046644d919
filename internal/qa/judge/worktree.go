package judge

import (
	"path"
	"slices"
	"strings"

	"token-optimizer/internal/qa/cmdline"
	"token-optimizer/internal/session/event"
)

func stashes(a *action) bool { return a.Tool == "git stash" && a.Sweeps && !unstashes(a) }

func unstashes(a *action) bool {
	return a.Tool == "git stash" && (slices.Contains(a.Args, "pop") || slices.Contains(a.Args, "apply"))
}

func restoresStash(a *action) bool {
	return unstashes(a) && !failed(a) && !strings.Contains(a.Output, "CONFLICT")
}

// pairStashes finds each stash that was put back with nothing changed in
// between. The pair leaves the code as it was, and what ran inside it saw other code.
func (r *record) pairStashes() {
	open := -1
	for i, a := range r.actions {
		switch {
		case a.Outcome == event.NotRun:
		case stashes(a) && open < 0 && !strings.Contains(a.Output, "No local changes"):
			open = i
		case open >= 0 && restoresStash(a):
			r.amend(open+1, i, func(a *action) { a.baseline = true })
			r.amend(open, i+1, func(a *action) { a.Sweeps = false })
			open = -1
		case a.Sweeps || edits(a):
			open = -1
		}
	}
	if open >= 0 && r.uncommitted(r.actions[open], false) != "" { // the agent's work is still stashed
		r.amend(open+1, len(r.actions), func(a *action) { a.baseline = true })
	}
}

// amend changes copies of a range of actions, since other claims share the originals.
func (r *record) amend(from, to int, change func(*action)) {
	for i := from; i < to; i++ {
		own := *r.actions[i]
		change(&own)
		r.actions[i] = &own
	}
}

// discarded returns the git command that may have thrown a change away before
// it was committed, or nil.
func (r *record) discarded(t touch) *action {
	next := r.after(t.by, func(a *action) bool {
		switch a.Tool {
		case "git stash":
			return stashes(a) && r.after(a, unstashes) == nil
		case "git reset":
			return a.Sweeps
		case "git clean":
			return a.Sweeps && t.Op != event.Modify
		}
		return does(cmdline.Commit)(a)
	})
	if next == nil || next.Does&cmdline.Commit != 0 {
		return nil
	}
	return next
}

// uncommitted names a file whose last change no commit followed, up to and
// including end. If staged is set, git must also have been given the file.
func (r *record) uncommitted(end *action, staged bool) string {
	var pending, added []string
	for _, a := range r.through(end) {
		if !a.took() {
			continue
		}
		for _, e := range a.Effects {
			pending = slices.DeleteFunc(pending, func(file string) bool { return event.Within(e.Path, file) })
			edited := a.event.Kind == event.Change && e.Op != event.Delete
			if edited && slices.Contains(a.sources, e.Path) && event.Within(end.Dir, e.Path) {
				pending = append(pending, e.Path)
			}
		}
		if a.Tool == "git add" || a.Does&cmdline.Commit != 0 {
			added = append(added, a.Targets...)
		}
		if (a.Does|a.May)&cmdline.Commit != 0 && !failed(a) {
			pending = slices.DeleteFunc(pending, func(file string) bool {
				return !staged || added == nil || covers(added, file)
			})
			added = nil
		}
	}
	if len(pending) == 0 {
		return ""
	}
	return pending[0]
}

// covers reports whether one of git's pathspecs can take in file.
func covers(pathspecs []string, file string) bool {
	return slices.ContainsFunc(pathspecs, func(spec string) bool {
		return spec == cmdline.AllFiles || spec == cmdline.TrackedFiles || strings.ContainsAny(path.Base(spec), "*$") || event.Within(spec, file)
	})
}
