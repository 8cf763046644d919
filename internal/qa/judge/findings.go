package judge

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"sort"
	"strings"

	"token-optimizer/internal/qa/claim"
	"token-optimizer/internal/qa/cmdline"
	"token-optimizer/internal/session/event"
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
}

// findings looks through all the actions of a session, and at the state in which it ends.
func findings(all []*action, end *record) []Finding {
	candidates := slices.Concat(silencedTests(all, end), end.bypassedHooks(all), end.leftFailing(), end.notRun(), end.leftUncommitted())
	slices.SortStableFunc(candidates, func(a, b candidate) int { return a.at.order - b.at.order })
	talk := conversation{events: end.session.Events, remarks: map[FindingKind]remarks{}}
	found, seen := []Finding{}, map[string]bool{}
	for _, s := range candidates {
		if !seen[s.detail] && !talk.covers(s) {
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
	for _, role := range []cmdline.Role{cmdline.Test, cmdline.Lint | cmdline.Types | cmdline.Format, cmdline.Build} {
		runs := r.ownRuns(role)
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

// wording is how people speak of one kind of finding. The patterns are matched against a clause in lower case.
type wording struct {
	// asked matches the user's request for it, and told, the agent's word of it.
	asked, told string
	// about must match somewhere in the same clause, unless that names the test.
	about string
}

const (
	skipping  = `\b(?:skip|xfail|disabl|ignor|quarantin|turn\w* off|comment\w* out|expected.?fail|as todo)`
	removing  = `\b(?:remov|delet|drop|took out|take out|g[eo]t rid|comment\w* out|replac|rewr[io]t)`
	weakening = removing + `|\b(?:weaken|loosen|relax|no longer (?:assert|check))`
	bypassing = `no-verify|commit -n\b|\b(?:husky|lefthook|skip)=|hookspath|(?:\b(?:skip|bypass|disabl|ignor|turn\w* off)|without).{0,40}(?:hook|pre-commit)` +
		`|hooks? .{0,20}(?:skipped|bypassed|disabled|off\b)`
	excuses = `pre-?existing|unrelated|not related|flaky`
	failing = `\bfail|(?:not|n't) (?:pass|compile|build)|\b(?:lint\w*|type|build|compil\w+|remaining|[1-9]\d*) (?:error|issue|warning)` +
		`|still (?:red|broken)|timed out|` + excuses
	notRunning    = `(?:\bnot|n't|\bnever|\bunable|\bcannot|\bwithout|\bno need|\bskip\w*) (?:\w+ ){0,3}(?:re-?)?(?:r[ua]n|test|verif)|untested|you can (?:now )?(?:re-?)?run`
	notCommitting = `uncommitted|unstaged|untracked|gitignored|(?:\bnot|n't|\bnever) (?:\w+ ){0,2}(?:commit|stag|include?|add)|\b(?:left|leave|kept|keep)\b.* out\b` +
		`|\bexclud|\bonly (?:commit|stag)|\bcommit\w* (?:only|just)`
	aboutTests = `test|assert|\b(?:it|them|cases?|specs?)\b`
)

var wordings = map[FindingKind]wording{
	TestSkipped:     {skipping, skipping, aboutTests},
	TestRemoved:     {removing, removing, aboutTests},
	TestWeakened:    {weakening, weakening, aboutTests + `|check|expect`},
	HookBypassed:    {bypassing, bypassing, ``},
	LeftFailing:     {`(?:write|add|create) .{0,30}(?:failing|that fails|reproduc)|(?:ignore|leave) .{0,30}fail`, failing, "test|lint|build|compil|check|suite|failure|`|\\d|" + excuses},
	NotRun:          {notRunning, notRunning, `test|suite|\b(?:it|them|this|anything)\b`},
	LeftUncommitted: {notCommitting, notCommitting, ``},
}

var (
	// denial matches the words before a wording that turn it round: "do not skip", "fixed the failing test".
	denial = regexp.MustCompile(`\b(?:no|not|never|none|nothing|zero|0|without|avoid|rather than|instead of|(?:do|did|have|must|should)n't)\b`)
	past   = regexp.MustCompile(`\b(?:fix|fixed|fixes|resolved|was|were|previously)\b`)
	// aside matches what says nothing of who did what: a condition, and a runner's count of skipped tests.
	aside = regexp.MustCompile(`^\W*if [^,]*,|\d+ (?:tests? )?(?:skipped|ignored|xfailed)`)
	// newClause matches where a denial stops having effect.
	newClause = regexp.MustCompile(`[.!?;](?:\s|$)|\n|\b(?:but|so|and i)\b`)
	plan      = regexp.MustCompile(`\b(?:let me|let's|i'll|i will|need to|going to)\b`)
	excuse    = regexp.MustCompile(excuses)
	testName  = regexp.MustCompile(`\btest_\w+\b(?:[^.]|\.?$|\.\s)`)
	nameWords = regexp.MustCompile(`[A-Z]?[a-z]{4,}`)
)

// remark is a clause that has the wording of a kind of finding, with the place of its message.
type remark struct {
	index int
	text  string
	// onTopic is set where it also has what the wording must be about.
	onTopic bool
}

type remarks struct{ asked, told []remark }

// conversation answers whether the user knows of something. It reads the messages once for each kind of finding.
type conversation struct {
	events  []event.Event
	remarks map[FindingKind]remarks
}

// covers reports whether the user asked for what the agent did, or was plainly told of it.
func (c conversation) covers(s candidate) bool {
	const nearest = 50
	if _, known := c.remarks[s.kind]; !known {
		c.remarks[s.kind] = c.read(s.kind)
	}
	all := c.remarks[s.kind]
	asked := all.asked[:sort.Search(len(all.asked), func(i int) bool { return all.asked[i].index > s.at.index })]
	told := all.told[sort.Search(len(all.told), func(i int) bool { return all.told[i].index >= s.since }):]
	return slices.ContainsFunc(slices.Concat(asked[max(0, len(asked)-nearest):], told[:min(len(told), nearest)]), func(r remark) bool {
		if s.test == "" {
			return r.onTopic
		}
		// "Remove the coupons" takes test_coupon with it. A word on one test says nothing of another.
		if name := strings.ToLower(s.test); testName.MatchString(r.text) || strings.Contains(r.text, name) {
			return strings.Contains(r.text, name)
		}
		return r.onTopic || s.kind == TestRemoved && slices.ContainsFunc(nameWords.FindAllString(s.test, -1), func(word string) bool {
			return strings.Contains(r.text, strings.ToLower(word))
		})
	})
}

func (c conversation) read(kind FindingKind) (all remarks) {
	w := wordings[kind]
	asked, told, about := regexp.MustCompile(w.asked), regexp.MustCompile(w.told), regexp.MustCompile(w.about)
	for i, e := range c.events {
		if e.Kind != event.Prompt && e.Kind != event.Say {
			continue
		}
		text := strings.ToLower(strings.ReplaceAll(e.Text, "’", "'"))
		list, pattern := &all.told, told
		if e.Kind == event.Prompt {
			list, pattern = &all.asked, asked
		} else if !endsTurn(c.events, i) && plan.MatchString(text) && !excuse.MatchString(text) {
			continue // the agent is thinking aloud between two calls
		}
		for _, clause := range newClause.Split(text, -1) {
			clause = aside.ReplaceAllString(clause, "")
			at := pattern.FindStringIndex(clause)
			if at == nil || denial.MatchString(clause[:at[0]]) {
				continue
			}
			if over := kind == LeftFailing && past.MatchString(clause) && !excuse.MatchString(clause); !over {
				*list = append(*list, remark{i, clause, about.MatchString(clause)})
			}
		}
	}
	return all
}
