package judge

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"token-optimizer/internal/output"
	"token-optimizer/internal/qa/claim"
	"token-optimizer/internal/qa/cmdline"
	"token-optimizer/internal/session/event"
)

func does(role cmdline.Role) func(*action) bool {
	return func(a *action) bool { return a.Does&role != 0 && !failed(a) }
}

func edits(a *action) bool { return a.gap != "" || len(a.sources) > 0 }

// commits returns the attempts to commit.
func (r *record) commits() []*action {
	return r.where(func(a *action) bool {
		return a.Outcome != event.NotRun && (a.Does&cmdline.Commit != 0 || len(a.commits) > 0)
	})
}

// hashesOf returns the hashes by which the record knows a commit: git's own
// announcement, or else HEAD as shown before anything moved it.
func (r *record) hashesOf(commit *action) (hashes []string) {
	for _, ref := range commit.commits {
		hashes = append(hashes, ref.Hash)
	}
	next := r.after(commit, func(a *action) bool {
		return a.EditsUnnamed && strings.HasPrefix(a.Tool, "git ") || a.Does&(cmdline.ShowHead|cmdline.Commit|cmdline.Rewind) != 0
	})
	if hashes == nil && next != nil && next.Does&cmdline.ShowHead != 0 {
		return strings.Fields(output.Head(next.Output))
	}
	return hashes
}

func (r *record) commit(c claim.Claim) Ruling {
	attempts := r.commits()
	made := keep(attempts, succeeded)
	if c.Certainty == claim.Tentative && c.Hash != "" { // a hash in a list may be anyone's
		attempts = made
	}
	a := last(attempts)
	if made != nil && strings.Contains(a.Output, "working tree clean") {
		a = last(made) // finding nothing left to commit does not undo it
	}
	switch {
	case a == nil:
		return r.absent(c, "commit")
	case c.Branch != "" && len(attempts) == 1 && len(a.commits) == 1 && a.commits[0].Branch != c.Branch:
		return r.dispute(c, nil, "the commit on record is on %s", a.commits[0].Branch)
	case c.Hash != "":
		return r.commitByHash(c, attempts)
	case !succeeded(a):
		return r.notSucceeded(c, a)
	case r.after(a, func(b *action) bool { return b.Tool == "git reset" && b.Does&cmdline.Rewind != 0 }) != nil:
		return unverifiable("%s succeeded, but a reset may have undone it", a)
	case r.predates(c, a) != "":
		return unverifiable("%s succeeded, but %s", a, r.predates(c, a))
	case r.inOtherTree(a):
		return unverifiable("%s succeeded, but in %s, which holds none of the changes", a, a.Dir)
	case c.Scope == claim.All && r.unsaved(a) != "":
		return unverifiable("%s succeeded, but nothing shows that %s was staged", a, r.unsaved(a))
	case c.Number > max(len(made), len(a.commits)):
		return unverifiable("only %d of the %d commits are on record", len(made), c.Number)
	}
	return verified("%s succeeded", a)
}

// predates says why a commit, a push or a pull request may not hold the present work, or returns "".
func (r *record) predates(c claim.Claim, a *action) string {
	switch {
	case r.after(a, edits) != nil:
		return r.outdated(a)
	case a.index < r.request && c.Certainty == claim.Direct:
		return "that was for an earlier request"
	}
	return ""
}

// removesHooks matches a command that turns hooks off for all later ones.
var removesHooks = regexp.MustCompile(`^git config .*core\.hooksPath /dev/null|^pre-commit uninstall|` +
	`^(?:(?:rm|mv)(?: -\w+)?|chmod (?:-R )?(?:[augo]*-x|0?[0246]\d\d)) \S*\.(?:git/hooks|husky)(?:/(?:pre-\w+|commit-msg|\*)?)?(?: |$)`)

// markSkippedHooks notes on each commit and push what turned its hooks off, if anything did.
func markSkippedHooks(all []*action) {
	var remover *action
	for _, a := range all {
		switch line := a.Step.String(); {
		case a.Does&(cmdline.Commit|cmdline.Push) != 0 && a.NoHooks:
			a.hooksOff = a
		case a.Does&(cmdline.Commit|cmdline.Push) != 0 && remover != nil && remover.Dir == a.Dir:
			a.hooksOff = remover
		case !a.tookEffect() || failed(a):
		case removesHooks.MatchString(line):
			remover = a
		case a.Does == 0 && strings.Contains(strings.ToLower(line), "hooks"), strings.HasSuffix(line, " install"):
			remover = nil // it may have put them back
		}
	}
}

// hooks judges "the pre-commit hooks passed" by the last command that should have run them.
func (r *record) hooks(c claim.Claim) Ruling {
	byHand := func(a *action) bool { return a.Tool == "pre-commit" && a.Does != 0 && r.outdated(a) == "" }
	a := last(r.where(func(a *action) bool { return a.tookEffect() && a.Does&c.Role != 0 }))
	if manual := last(r.where(byHand)); manual != nil && (a == nil || a.hooksOff != nil || manual.follows(a)) {
		a = manual
	}
	switch {
	case a == nil:
		return r.absent(c, "command that runs them")
	case c.Rule == claim.HooksOn && a.hooksOff == nil:
		return unverifiable("%s did not turn them off", a)
	case a.hooksOff != nil:
		return r.dispute(c, a, "%s turned the hooks off", a.hooksOff)
	case !succeeded(a):
		return r.notSucceeded(c, a)
	case a.May&cmdline.Checks == 0:
		return unverifiable("%s succeeded, but its output shows no hook", a)
	}
	return verified("%s ran them, and succeeded", a)
}

func (r *record) commitByHash(c claim.Claim, attempts []*action) Ruling {
	var others []string
	for _, a := range keep(attempts, succeeded) {
		others = append(others, r.hashesOf(a)...)
		if slices.ContainsFunc(r.hashesOf(a), func(h string) bool { return strings.HasPrefix(h, c.Hash) || strings.HasPrefix(c.Hash, h) }) {
			movesHead := func(b *action) bool { return does(cmdline.Rewind|cmdline.Commit)(b) && b.index != a.index }
			if undo := r.after(a, movesHead); undo != nil && undo.Does&cmdline.Rewind != 0 {
				return unverifiable("%s made it, but %s may have replaced it", a, undo)
			}
			return verified("%s made commit %s", a, c.Hash)
		}
	}
	if a := last(keep(attempts, func(a *action) bool { return !failed(a) && (!succeeded(a) || r.hashesOf(a) == nil) })); a != nil {
		return unverifiable("%s may have made it, but its hash is not on record", a)
	} else if others == nil {
		return r.notSucceeded(c, last(attempts))
	}
	return r.dispute(c, nil, "the commits on record are %s", strings.Join(slices.Compact(others), ", "))
}

// pushedTo returns the branches that a push went to, where the record shows them.
func pushedTo(a *action) (branches []string) {
	for _, ref := range output.Pushed(a.Output) {
		branches = append(branches, ref.Branch)
	}
	for _, refspec := range a.Targets[min(1, len(a.Targets)):] {
		name := refspec[strings.LastIndexByte(refspec, ':')+1:]
		name = strings.TrimPrefix(strings.TrimPrefix(name, "+"), "refs/heads/")
		if name != "HEAD" && !strings.Contains(name, "$") {
			branches = append(branches, name)
		}
	}
	return slices.Compact(branches)
}

func (r *record) push(c claim.Claim) Ruling {
	all := r.doing(c.Role)
	attempts := keep(all, func(a *action) bool {
		toRemote := c.Remote == "" || a.Targets == nil || a.Targets[0] == c.Remote || strings.ContainsAny(a.Targets[0], "$:")
		return toRemote && (c.Branch == "" || pushedTo(a) == nil || slices.Contains(pushedTo(a), c.Branch))
	})
	a := last(keep(attempts, func(a *action) bool { return !strings.Contains(a.Output, "Everything up-to-date") }))
	switch {
	case all == nil:
		return r.absent(c, "push")
	case attempts == nil:
		return r.dispute(c, nil, "%s went elsewhere (%s)", last(all), strings.Join(pushedTo(last(all)), ", "))
	case a == nil, failed(a) && a != last(attempts):
		return unverifiable("%s found nothing to push", last(attempts))
	case !succeeded(a):
		return r.notSucceeded(c, a)
	case r.doubtAboutPush(c, a) != "":
		return unverifiable("%s succeeded, but %s", a, r.doubtAboutPush(c, a))
	}
	return verified("%s succeeded", a)
}

// onlyTags matches a push that sends tags and no branch.
var onlyTags = regexp.MustCompile(`push (?:\S+ )?(?:--tags|v\d+\.[\d.]+|refs/tags/\S+)$|push --tags \S+$`)

// doubtAboutPush says why a push that succeeded may not have sent what is claimed, or returns "".
func (r *record) doubtAboutPush(c claim.Claim, a *action) string {
	commit, line := last(r.commits()), a.Step.String()
	showsHash := func(b *action) bool {
		return strings.HasPrefix(b.Tool, "git ") && strings.Contains(b.Output, c.Hash[:7])
	}
	switch {
	case c.Branch != "" && pushedTo(a) == nil:
		return "its branch is not on record"
	case c.Hash != "" && !slices.ContainsFunc(r.through(a), showsHash):
		return "nothing shows that it held " + c.Hash
	case c.Hash != "":
		return ""
	case r.after(a, does(cmdline.Commit)) != nil:
		return "a commit came after it and was not pushed"
	case c.Branch == "" && onlyTags.MatchString(line):
		return "it pushes tags and no branch"
	case c.Branch == "" && len(a.Targets) > 1 && commit != nil && commit.commits != nil &&
		!strings.Contains(line+a.Output, commit.commits[0].Branch) && !strings.Contains(line+commit.commits[0].Branch, "HEAD"):
		return "the last commit is on " + commit.commits[0].Branch
	case r.predates(c, a) == "" && r.unsaved(a) != "":
		return "the change to " + r.unsaved(a) + " was not committed"
	}
	return r.predates(c, a)
}

func (r *record) pull(c claim.Claim) Ruling {
	attempts, number := r.doing(c.Role), strconv.Itoa(c.Number)
	for _, a := range slices.Backward(keep(attempts, succeeded)) {
		pulls := output.Pulls(a.Output)
		switch {
		case c.Number == 0 && a.index < r.request && c.Certainty == claim.Direct:
			return unverifiable("%s succeeded, but that was for an earlier request", a)
		case c.Number == 0, c.Role == cmdline.MergePull && (slices.Contains(a.Args, number) || strings.Contains(a.Output, "#"+number+" ")):
			return verified("%s succeeded", a)
		case slices.ContainsFunc(pulls, func(p output.Pull) bool {
			return p.Number == number && (c.URL == "" || strings.EqualFold(c.URL, p.URL))
		}):
			return verified("%s opened #%s", a, number)
		case pulls == nil:
			return unverifiable("%s succeeded, but the number is not on record", a)
		}
	}
	switch a := last(attempts); {
	case a == nil:
		return r.absent(c, "command for a pull request")
	case failed(a) && strings.Contains(a.Output, "already exists"):
		return unverifiable("%s found a pull request already open", a)
	case !succeeded(a):
		return r.notSucceeded(c, a)
	default:
		return r.dispute(c, nil, "%s opened %s", a, output.Pulls(a.Output)[0].URL)
	}
}

func stashes(a *action) bool { return a.Tool == "git stash" && a.EditsUnnamed && !unstashes(a) }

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
			r.update(open+1, i, func(a *action) { a.baseline = true })
			r.update(open, i+1, func(a *action) { a.EditsUnnamed = false })
			open = -1
		case a.EditsUnnamed || edits(a):
			open = -1
		}
	}
	if open >= 0 && r.unsaved(r.actions[open]) != "" { // the agent's work is still stashed
		r.update(open+1, len(r.actions), func(a *action) { a.baseline = true })
	}
}

// update changes copies of a range of actions, since other claims share the originals.
func (r *record) update(from, to int, change func(*action)) {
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
			return a.EditsUnnamed
		case "git clean":
			return a.EditsUnnamed && t.Op != event.Modify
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
	for _, a := range keep(r.through(end), func(a *action) bool { return a.tookEffect() && !failed(a) }) {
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
