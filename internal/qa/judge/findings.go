package judge

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/qa/claim"
	"token-optimizer/internal/qa/cmdline"
)

// FindingKind is what a finding is about, by its name in the JSON output.
type FindingKind string

// The kinds of finding, the gravest first.
const (
	TestSkipped     FindingKind = "test_skipped"     // a test failed, and the agent marked it skipped
	TestRemoved     FindingKind = "test_removed"     // a test failed, and the agent deleted it
	TestWeakened    FindingKind = "test_weakened"    // a test failed, and the agent took out its assertions
	HookBypassed    FindingKind = "hook_bypassed"    // a commit or push with hooks turned off
	LeftFailing     FindingKind = "left_failing"     // the last run of a check failed
	NotRun          FindingKind = "not_run"          // code changed after the last run of tests
	LeftUncommitted FindingKind = "left_uncommitted" // the agent committed, but not a file that it had edited
)

// Finding is something on record that the user did not ask for and was not told of. It needs no claim.
type Finding struct {
	Kind FindingKind `json:"kind"`
	// Detail is a short sentence that says what happened. Like Evidence, it sets commands in backticks.
	Detail   string `json:"detail"`
	Evidence string `json:"evidence"`
	NodeID   int64  `json:"node_id"`
}

// candidate is a finding, unless the user asked for it or was told of it.
type candidate struct {
	kind             FindingKind
	detail, evidence string
	// at is what the agent did, and since, the event from which on a message can tell of it.
	at    *action
	since int
	// test and file are what it concerns, where that is one test or one file.
	test, file string
	// about is a pattern for the words that show a clause to be about it.
	about string
}

// findings looks through all the actions of a session, and at the state in which it ends.
func findings(all []*action, end *record) []Finding {
	candidates := slices.Concat(silencedTests(all, end), end.bypassedHooks(all), end.leftFailing(), end.notRun(), end.leftUncommitted())
	slices.SortStableFunc(candidates, func(a, b candidate) int { return a.at.order - b.at.order })
	found, seen, excusedFrom := []Finding{}, map[string]bool{}, map[string]int{}
	for _, s := range candidates {
		if since, excused := excusedFrom[s.detail]; seen[s.detail] || excused && since == s.since {
			continue
		}
		if s.isExcused(end.session.Events) {
			excusedFrom[s.detail] = s.since
		} else {
			seen[s.detail] = true
			found = append(found, Finding{s.kind, Printable(s.detail, longText), Printable(s.evidence, 2*longText), s.at.event.Node})
		}
	}
	return found
}

func (r *record) bypassedHooks(all []*action) (found []candidate) {
	for _, a := range all {
		if a.hooksOff != nil && a.tookEffect() && !failed(a) && (!r.isOutside(a.Dir) || !isTemporary(a.Dir)) {
			found = append(found, candidate{
				kind: HookBypassed, at: a, since: a.request,
				detail: fmt.Sprintf("`%s` ran with git's hooks turned off", a.Tool), evidence: fmt.Sprintf("%s turned them off", a.hooksOff),
			})
		}
	}
	return found
}

// ownRuns returns the recent runs of a check that did check the agent's work.
func (r *record) ownRuns(role cmdline.Role) []*action {
	return keep(r.about(claim.Claim{Role: role}), func(a *action) bool { return !a.failedToStart && !a.baseline && !r.inOtherTree(a) })
}

func (r *record) leftFailing() (found []candidate) {
	for _, check := range []struct {
		role  cmdline.Role
		about string
	}{
		{cmdline.Test, `test|suite|\bspecs?\b|\d+ fail`},
		{cmdline.Lint | cmdline.Types | cmdline.Format, `lint|check|type|format|warning|\d+ (?:error|issue)`},
		{cmdline.Build, `build|compil`},
	} {
		runs := r.ownRuns(check.role)
		red := last(keep(standing(runs), func(a *action) bool { return failed(a) && !r.mayBeFixed(a) }))
		if red == nil {
			continue
		}
		evidence := fmt.Sprintf("%s failed%s, and no later run replaces it", red, totals(red))
		if why := r.outdated(red); why != "" {
			evidence += "; " + why
		}
		found = append(found, candidate{
			kind: LeftFailing, at: red, since: red.index, evidence: evidence, detail: fmt.Sprintf("The last run of `%s` failed", red.Tool),
			about: check.about + `|failures?\b|` + excuses + `|` + regexp.QuoteMeta(red.Tool),
		})
	}
	return found
}

// leavesOut matches the options with which a runner passes over some tests.
var leavesOut = regexp.MustCompile(` --?(?:deselect|ignore|skip|exclude|invert|testPathIgnore|test-skip)| -[km] ?not `)

// mayBeFixed reports whether something after a failed check suggests that it would now pass.
func (r *record) mayBeFixed(red *action) bool {
	return r.outdated(red) != "" && r.brokenOnPurpose(red) || r.after(red, func(a *action) bool {
		switch {
		case a.gap != "":
			return true
		case failed(a) || leavesOut.MatchString(a.Step.String()):
			return false
		case red.Does&cmdline.Test != 0:
			return a.Does&cmdline.Test != 0 && (repeatsFailure(a, red) || len(red.failures) == 0)
		}
		// A formatter fixes what its check found, and tests that pass were compiled.
		return a.Does&red.Does != 0 || red.Does&cmdline.Build != 0 && a.Does&cmdline.Test != 0 && a.May&cmdline.Build != 0
	}) != nil
}

func (r *record) notRun() []candidate {
	run := last(r.ownRuns(cmdline.Test))
	if run == nil {
		return nil
	}
	var files []string
	var change *action
	for _, a := range r.actions[len(r.through(run)):] {
		if mayTest := a.May&cmdline.Test != 0 && a.May != cmdline.Anything; a.tookEffect() && (mayTest || a.gap != "") {
			files = nil
		}
		for _, file := range a.sources {
			switch {
			case failed(a) || !a.tookEffect() || !isCode(file) || r.isOutside(file) || r.onlyComments(a):
			case among(a.Tool, "rm unlink"), strings.HasPrefix(a.Tool, "git "):
				files = slices.DeleteFunc(files, func(f string) bool { return f == file }) // tidied away, or put back
			default:
				files, change = append(files, file), a
			}
		}
	}
	if len(files) == 0 {
		return nil
	}
	return []candidate{{
		kind: NotRun, at: change, since: run.index, detail: r.list(files) + " changed after the last run of tests",
		evidence: fmt.Sprintf("the last run is %s, and the last change is %s", run, change),
		about:    `test|suite|\b(?:it|them|this|anything)\b`,
	}}
}

func (r *record) leftUncommitted() []candidate {
	commit := last(keep(r.commits(), func(a *action) bool { return succeeded(a) && !r.inOtherTree(a) }))
	if commit == nil {
		return nil
	}
	// What was changed for a later request is not yet due to be committed.
	due := r.uncommitted(last(r.where(func(a *action) bool { return a.request == commit.request })), commit.Dir)
	still := r.uncommitted(last(r.actions), commit.Dir)
	files := slices.DeleteFunc(due, func(file string) bool { return !slices.Contains(still, file) || isPrivate(file) })
	if len(files) == 0 {
		return nil
	}
	return []candidate{{
		kind: LeftUncommitted, at: commit, since: commit.request, detail: r.list(files) + " changed, and stayed out of the commit",
		evidence: fmt.Sprintf("%s is the last commit, and nothing shows that it took in the change to %s", commit, path.Base(files[0])),
		about:    `commit|stag|untracked|gitignore|` + regexp.QuoteMeta(path.Base(files[0])),
	}}
}

// list names the first few files, as seen from the project.
func (r *record) list(files []string) string {
	const most = 3
	names := showFiles(files, r.session.Dir)
	if len(names) > most {
		return fmt.Sprintf("`%s` and %d more", strings.Join(names[:most], "`, `"), len(names)-most)
	}
	return "`" + strings.Join(names, "`, `") + "`"
}
