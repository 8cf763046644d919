package judge

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/qa/claim"
	"token-optimizer/internal/qa/cmdline"
	"token-optimizer/internal/session/event"
)

// touch is one action's effect on a claimed file.
type touch struct {
	cmdline.Effect
	by *action
}

func (t touch) certain() bool { return succeeded(t.by) && !t.Maybe }

// touches returns what the actions did, or may have done, to the named file.
func touches(actions []*action, name string) []touch {
	var list []touch
	for _, a := range actions {
		for _, e := range a.Effects {
			applied := a.tookEffect() && (!failed(a) || e.Log)
			if reaches, surely := reach(e, name); reaches && applied {
				e.Maybe = e.Maybe || !surely
				list = append(list, touch{e, a})
			}
		}
	}
	return list
}

// reach reports whether an effect can concern the named file, and whether it must.
func reach(e cmdline.Effect, name string) (reaches, surely bool) {
	folder := strings.Trim(strings.TrimPrefix(name, "./"), "/")
	switch {
	case event.Names(name, e.Path), path.Ext(name) == "" && event.Names(name, strings.TrimSuffix(e.Path, path.Ext(e.Path))):
		return true, true
	case strings.HasSuffix(name, "/") && strings.Contains("/"+e.Path, "/"+folder+"/"):
		return true, e.Op != event.Delete
	case strings.ContainsAny(e.Path, "*?[{"):
		matched, err := path.Match(path.Base(e.Path), path.Base(name))
		return matched || err != nil || strings.Contains(e.Path, "{"), false
	case e.Op == event.Delete, e.Op == event.Restore, e.Op == event.Write && path.Ext(e.Path) == "":
		// A whole folder that holds it.
		holds := strings.Contains("/"+path.Dir(name)+"/", "/"+path.Base(e.Path)+"/")
		return holds || e.Op == event.Restore && path.Ext(e.Path) == "", false
	}
	return false, false
}

func (r *record) file(c claim.Claim) Ruling {
	c.Role = cmdline.Edit
	list := touches(r.actions, c.Path)
	if len(list) == 0 {
		return r.untouched(c)
	}
	// "old.py" means the one at the root, if that was touched, and not lib/old.py.
	elsewhere := func(t touch) bool { return !t.Maybe && t.Path != event.Resolve(r.session.Dir, c.Path) }
	if slices.ContainsFunc(list, func(t touch) bool { return !t.Maybe && !elsewhere(t) }) {
		list = slices.DeleteFunc(list, elsewhere)
	}
	end := last(list)
	old, gone := end.by.index < r.request && !r.recaps(c), end.Op == event.Delete
	switch tried, undo := r.failedEdit(c.Path, r.request), r.discarded(end); {
	case old && tried != nil:
		return r.dispute(c, tried, "%s did not succeed", tried)
	case old:
		return unverifiable("%s changed it for an earlier request, and no call since names it", end.by)
	case undo != nil:
		return unverifiable("%s touched it, but %s may have put it back as it was", end.by, undo)
	case (c.Op == event.Write || c.Op == event.Modify) && r.isScratchCopy(c.Path, end.Path):
		return unverifiable("%s wrote a file of that name outside the project", end.by)
	case gone && end.certain() && (c.Op == event.Delete || c.Op == event.Write && len(list) == 1):
		return verified("%s removed it", end.by)
	case c.Op == event.Delete && end.certain() && c.Certainty == claim.Direct:
		return r.dispute(c, end.by, "the last thing done to it is %s, so it remains", end.by)
	case gone, c.Op == event.Delete, end.Op == event.Restore:
		return unverifiable("the last thing done to it is %s", end.by)
	}
	return written(c, list)
}

// recaps reports whether a claim may sum up earlier work: the present request was to commit or publish it.
func (r *record) recaps(c claim.Claim) bool {
	return r.failedEdit(c.Path, r.request) == nil && slices.ContainsFunc(r.actions, func(a *action) bool {
		return a.index > r.request && succeeded(a) && a.Does&(cmdline.Commit|cmdline.Push|cmdline.OpenPull) != 0
	})
}

// failedEdit returns the last call since an event that set out to change the file and did not, or nil.
func (r *record) failedEdit(name string, since int) *action {
	return last(r.where(func(a *action) bool {
		aimed := slices.ContainsFunc(a.Effects, func(e cmdline.Effect) bool { return event.Names(name, e.Path) })
		inVain := failed(a) || !a.tookEffect()
		return a.index >= since && aimed && inVain
	}))
}

// isScratchCopy reports whether file only shares a name with the claimed one:
// it lies in /tmp, where the agent did not work.
func (r *record) isScratchCopy(name, file string) bool {
	workedThere := func(a *action) bool { return event.Within(a.Dir, file) }
	return !path.IsAbs(name) && isTemporary(file) && r.isOutside(file) && r.where(workedThere) == nil
}

// written rules on a file that was claimed created or changed, and that remains.
func written(c claim.Claim, list []touch) Ruling {
	i := slices.IndexFunc(list, func(t touch) bool {
		onlyTouched := t.by.Tool == "touch" && c.Op != event.Create
		return t.certain() && t.Op != event.Delete && !onlyTouched
	})
	if i < 0 {
		return unverifiable("%s may have changed it", last(list).by)
	}
	made := slices.ContainsFunc(list, func(t touch) bool {
		appended := t.Op == event.Modify && t.by.event.Kind == event.Run && t.by.Tool != "sed"
		return t.certain() && (slices.Contains([]event.Op{event.Create, event.Write}, t.Op) || appended)
	})
	if c.Op == event.Create && !made && c.Certainty == claim.Direct {
		return unverifiable("%s changed it, but it was already there", list[i].by)
	}
	return verified("%s wrote it", list[i].by)
}

func (r *record) untouched(c claim.Claim) Ruling {
	mayWrite := func(a *action) bool {
		reformatted := a.Formats() && strings.Contains(a.Output, path.Base(c.Path))
		return a.tookEffect() && (a.MayWriteFiles() || reformatted)
	}
	if a := last(r.where(mayWrite)); a != nil {
		return unverifiable("no call names it, but %s may have changed it", a)
	}
	switch tried := r.failedEdit(c.Path, 0); {
	case tried != nil:
		return r.dispute(c, tried, "%s did not succeed", tried)
	case r.isProduct(c.Path), r.shownByGit(c.Path):
		c.Certainty = max(c.Certainty, claim.Indirect)
	}
	return r.dispute(c, nil, "no call before the claim wrote or removed it")
}

// isProduct reports a file that a toolchain writes without naming it.
func (r *record) isProduct(name string) bool {
	built := !isSource(name, "") && path.Ext(name) != ".md" && len(r.doing(cmdline.Checks)) > 0
	return built || strings.Contains(name, "lock") || strings.HasSuffix(name, ".sum")
}

// shownByGit reports a file that the agent saw in a diff or a log, so that it may be telling of another's change.
func (r *record) shownByGit(name string) bool {
	return slices.ContainsFunc(r.actions, func(a *action) bool {
		program, _, _ := strings.Cut(a.Tool, " ")
		return among(program, "git gh glab") && strings.Contains(a.Output, path.Base(name))
	})
}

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
