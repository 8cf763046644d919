package judge

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"token-optimizer/internal/output"
	"token-optimizer/internal/qa/claim"
	"token-optimizer/internal/qa/cmdline"
	"token-optimizer/internal/session/event"
)

func sameCommit(a, b string) bool {
	n := min(len(a), len(b))
	return n > 0 && a[:n] == b[:n]
}

func does(role cmdline.Role) func(*action) bool {
	return func(a *action) bool { return a.Does&role != 0 && !failed(a) }
}

func edits(a *action) bool { return a.hole != "" || len(a.sources) > 0 }

// commits returns the attempts to commit. Claim nothing left to commit does
// not undo an earlier success.
func (r *record) commits() []*action {
	return r.where(func(a *action) bool {
		return a.Outcome != event.NotRun && (a.Does&cmdline.Commit != 0 || len(a.commits) > 0)
	})
}

// hashesOf returns the hashes by which the record knows a commit: git's own
// announcement, or else HEAD as shown before anything moved it.
func (r *record) hashesOf(commit *action) []string {
	var hashes []string
	for _, ref := range commit.commits {
		hashes = append(hashes, ref.Hash)
	}
	if hashes != nil {
		return hashes
	}
	next := r.after(commit, func(a *action) bool {
		switches := a.Sweeps && strings.HasPrefix(a.Tool, "git ")
		return switches || a.Does&(cmdline.ShowHead|cmdline.Push|cmdline.Commit|cmdline.Rewind) != 0
	})
	switch {
	case next == nil:
	case next.Does&cmdline.ShowHead != 0 && output.Head(next.Output) != "":
		hashes = append(hashes, output.Head(next.Output))
	case next.Does&cmdline.Push != 0:
		for _, ref := range output.Pushed(next.Output) {
			if ref.Hash != "" {
				hashes = append(hashes, ref.Hash)
			}
		}
	}
	return hashes
}

func (r *record) commit(c claim.Claim) ruling {
	attempts := r.commits()
	if c.Footing == claim.Faint && c.Hash != "" { // a hash in a list may be anyone's
		attempts = keep(attempts, succeeded)
	}
	if len(attempts) == 0 {
		return r.absent(c, "commit")
	}
	var branches []string
	for _, a := range attempts {
		for _, ref := range a.commits {
			branches = append(branches, ref.Branch)
		}
	}
	if c.Branch != "" && len(branches) >= len(attempts) && !slices.Contains(branches, c.Branch) {
		return r.dispute(c, nil, "the commits on record are on %s", strings.Join(slices.Compact(branches), ", "))
	}
	if c.Hash != "" {
		return r.commitByHash(c, attempts)
	}
	a := last(attempts)
	if made := last(keep(attempts, succeeded)); made != nil && strings.Contains(a.Output, "working tree clean") {
		a = made
	}
	switch {
	case failed(a):
		return r.dispute(c, a, "%s failed", a)
	case !succeeded(a):
		return unsettled(a)
	}
	resets := func(b *action) bool { return b.Tool == "git reset" && b.Does&cmdline.Rewind != 0 }
	if undo := r.after(a, resets); undo != nil {
		return unverifiable("%s succeeded, but %s may have undone it", a, undo)
	}
	if r.after(a, edits) != nil {
		return unverifiable("%s succeeded, but %s", a, r.outdated(a))
	}
	if r.inOtherTree(a) {
		return unverifiable("%s succeeded, but in %s, which holds none of the changes", a, a.Dir)
	}
	if file := r.unsaved(a); c.Extent == claim.All && file != "" {
		return unverifiable("%s succeeded, but nothing shows that %s was staged", a, file)
	}
	if made := keep(attempts, succeeded); c.Number > max(len(made), len(branches)) {
		return unverifiable("only %d of the %d commits are on record", len(made), c.Number)
	}
	return verified("%s succeeded", a)
}

func (r *record) commitByHash(c claim.Claim, attempts []*action) ruling {
	var unnamed *action
	var others []string
	for _, a := range keep(attempts, func(a *action) bool { return !failed(a) }) {
		hashes := r.hashesOf(a)
		if succeeded(a) && slices.ContainsFunc(hashes, func(h string) bool { return sameCommit(h, c.Hash) }) {
			movesHead := func(b *action) bool { return does(cmdline.Rewind|cmdline.Commit)(b) && b.index != a.index }
			if undo := r.after(a, movesHead); undo != nil && undo.Does&cmdline.Rewind != 0 {
				return unverifiable("%s made it, but %s may have replaced it", a, undo)
			}
			return verified("%s made commit %s", a, c.Hash)
		}
		if others = append(others, hashes...); len(hashes) == 0 || !succeeded(a) {
			unnamed = a
		}
	}
	switch {
	case unnamed != nil && !succeeded(unnamed):
		return unsettled(unnamed)
	case unnamed != nil:
		return unverifiable("%s succeeded, but its hash is not on record", unnamed)
	case others == nil:
		return r.dispute(c, last(attempts), "%s failed", last(attempts))
	}
	return r.dispute(c, nil, "the commits on record are %s", strings.Join(slices.Compact(others), ", "))
}

// pushedTo returns the branches that a push went to, where the record shows them.
func pushedTo(a *action) []string {
	var branches []string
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

func (r *record) push(c claim.Claim) ruling {
	all := r.doing(c.Role)
	if len(all) == 0 {
		return r.absent(c, "push")
	}
	attempts := keep(all, func(a *action) bool {
		return (c.Remote == "" || mayGoTo(a, c.Remote)) && mayPush(a, c.Branch)
	})
	a := last(attempts)
	if a == nil {
		return r.dispute(c, nil, "%s went elsewhere (%s)", last(all), strings.Join(pushedTo(last(all)), ", "))
	}
	if idle(a) {
		moved := last(keep(attempts, func(b *action) bool { return succeeded(b) && !idle(b) }))
		if moved != nil && r.after(moved, does(cmdline.Commit)) == nil {
			a = moved
		}
	}
	return r.lastPush(c, a)
}

func mayGoTo(push *action, remote string) bool {
	return len(push.Targets) == 0 || push.Targets[0] == remote || strings.ContainsAny(push.Targets[0], "$:")
}

func mayPush(push *action, branch string) bool {
	return branch == "" || pushedTo(push) == nil || slices.Contains(pushedTo(push), branch)
}

// isOutside reports a path that is known to lie outside the project.
func (r *record) isOutside(path string) bool {
	return r.session.Dir != "" && !event.Within(r.session.Dir, path)
}

// lastPush rules by the last push that could be the claimed one.
func (r *record) lastPush(c claim.Claim, a *action) ruling {
	tag := slices.Contains(c.Subject, "tag")
	switch commit := r.after(a, does(cmdline.Commit)); {
	case failed(a):
		return r.dispute(c, a, "%s failed", a)
	case !succeeded(a):
		return unsettled(a)
	case idle(a):
		return unverifiable("%s found nothing to push", a)
	case c.Branch != "" && pushedTo(a) == nil:
		return unverifiable("%s succeeded, but its branch is not on record", a)
	case c.Hash != "" && !r.shownBefore(a, c.Hash):
		return unverifiable("%s succeeded, but nothing shows that it held %s", a, c.Hash)
	case commit != nil && c.Hash == "":
		return unverifiable("%s succeeded, but %s came after it and was not pushed", a, commit)
	case c.Hash == "" && r.after(a, edits) != nil:
		return unverifiable("%s succeeded, but %s", a, r.outdated(a))
	case !tag && pushesOnlyTags(a):
		return unverifiable("%s pushes tags and no branch", a)
	case c.Branch == "" && !tag && r.leftBehind(a) != "":
		return unverifiable("%s succeeded, but the last commit is on %s", a, r.leftBehind(a))
	case c.Hash == "" && c.Role == cmdline.Push && r.unsaved(a) != "":
		return unverifiable("%s succeeded, but the change to %s was not committed", a, r.unsaved(a))
	}
	return verified("%s succeeded", a)
}

// leftBehind returns the branch of the last commit before a push that plainly sent another.
func (r *record) leftBehind(push *action) string {
	commit := last(keep(r.through(push), func(a *action) bool { return (a.Does|a.May)&cmdline.Commit != 0 && a.took() }))
	if commit == nil || commit.Does&cmdline.Commit == 0 {
		return ""
	}
	refs, sent := commit.commits, pushedTo(push)
	renamed := r.after(commit, func(a *action) bool {
		return a.Tool == "git branch" || slices.Contains(a.Args, "-b") || slices.Contains(a.Args, "-c")
	}) != nil
	if refs == nil || sent == nil || renamed {
		return ""
	}
	if line := push.Step.String(); strings.Contains(line+push.Output, refs[0].Branch) || strings.Contains(line, "HEAD") {
		return ""
	}
	return refs[0].Branch
}

var versionTag = regexp.MustCompile(`^(?:v\d+\.[\d.]+|refs/tags/.*)$`)

func pushesOnlyTags(a *action) bool {
	if len(a.Targets) < 2 {
		return slices.Contains(a.Args, "--tags")
	}
	return !slices.ContainsFunc(a.Targets[1:], func(ref string) bool { return !versionTag.MatchString(ref) })
}

func idle(push *action) bool { return strings.Contains(push.Output, "Everything up-to-date") }

// shownBefore reports whether git named a commit no later than a push.
func (r *record) shownBefore(push *action, hash string) bool {
	return slices.ContainsFunc(r.actions, func(a *action) bool {
		return a.order <= push.order && strings.HasPrefix(a.Tool, "git ") && strings.Contains(a.Output, hash[:7])
	})
}

func (r *record) pull(c claim.Claim) ruling {
	// `git merge main` merges from main, not into it.
	attempts := keep(r.doing(c.Role), func(a *action) bool {
		return !slices.ContainsFunc(a.Targets, func(branch string) bool {
			return strings.TrimPrefix(branch, "origin/") == c.Branch
		})
	})
	if len(attempts) == 0 {
		return r.absent(c, "command for a pull request")
	}
	var unnamed *action
	for _, a := range slices.Backward(keep(attempts, succeeded)) {
		pulls := output.Pulls(a.Output)
		number := strconv.Itoa(c.Number)
		named := slices.Contains(a.Args, number) || strings.Contains(a.Output, "#"+number+" ")
		switch {
		case c.Number == 0, c.Role == cmdline.MergePull && named:
			return verified("%s succeeded", a)
		case slices.ContainsFunc(pulls, func(p output.Pull) bool {
			return p.Number == number && (c.URL == "" || strings.EqualFold(c.URL, p.URL))
		}):
			return verified("%s opened #%s", a, number)
		case pulls == nil:
			unnamed = a
		}
	}
	switch a := last(attempts); {
	case unnamed != nil:
		return unverifiable("%s succeeded, but the number is not on record", unnamed)
	case failed(a) && strings.Contains(a.Output, "already exists"):
		return unverifiable("%s found a pull request already open", a)
	case failed(a):
		return r.dispute(c, a, "%s failed", a)
	case !succeeded(a):
		return unsettled(a)
	default:
		return r.dispute(c, nil, "%s opened %s", a, output.Pulls(a.Output)[0].URL)
	}
}
