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
	if open >= 0 && r.unsaved(r.actions[open]) != "" { // the agent's work is still stashed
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

// discarded returns what may have thrown a change away before it was committed, or nil.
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
		return does(cmdline.Commit)(a) || a.event.Kind == event.Unreadable
	})
	if next == nil || next.Does&cmdline.Commit != 0 {
		return nil
	}
	return next
}

// uncommitted returns the files in dir that the agent edited, and that no commit up to and including end took in.
func (r *record) uncommitted(end *action, dir string) []string {
	var pending []string
	added := false
	staged, untracked := map[string]bool{}, map[string]bool{}
	for _, a := range keep(r.through(end), func(a *action) bool { return a.took() && !failed(a) }) {
		for _, e := range a.Effects {
			if e.Op == event.Delete || e.Op == event.Restore || a.Tool == "cp" { // a copy is most often a backup put back
				pending = slices.DeleteFunc(pending, func(file string) bool { return event.Within(e.Path, file) })
			} else if !e.Log && !e.Maybe && event.Within(dir, e.Path) && !slices.Contains(pending, e.Path) {
				pending = append(pending, e.Path)
			}
			staged[e.Path], untracked[e.Path] = a.Tool == "git mv", untracked[e.Path] || e.Op == event.Create
		}
		commits := a.Does&cmdline.Commit != 0
		for _, file := range pending {
			if (commits || a.Tool == "git add") && covers(a.Targets, file, untracked[file]) {
				staged[file], untracked[file] = true, false
			}
		}
		// A rebase needs a clean tree. With no git add on record, the user may have staged the files.
		added = added || a.Tool == "git add"
		all := a.Tool == "git rebase" || a.Does == 0 && a.commits != nil || commits && a.Targets == nil && !added
		pending = slices.DeleteFunc(pending, func(file string) bool { return commits && staged[file] || all || showsClean(a, file) })
	}
	return pending
}

// showsClean reports a git status that does not list the file, nor a folder that could hold it.
func showsClean(a *action, file string) bool {
	listed := strings.Contains(a.Output, path.Base(file)) || strings.Contains(a.Output+"\n", "/\n")
	return a.Tool == "git status" && a.View == cmdline.Whole && !listed
}

// covers reports whether one of git's pathspecs can take in file.
func covers(pathspecs []string, file string, untracked bool) bool {
	return slices.ContainsFunc(pathspecs, func(spec string) bool {
		if spec == cmdline.TrackedFiles {
			return !untracked
		}
		return spec == cmdline.AllFiles || strings.ContainsAny(spec, "*${") || event.Within(spec, file) || event.Names(file, spec)
	})
}

// unsaved names a source file whose change was not committed by the time of a, or returns "".
func (r *record) unsaved(a *action) string {
	for _, file := range r.uncommitted(a, a.Dir) {
		if isSource(file, r.session.Dir) {
			return file
		}
	}
	return ""
}
