package judge

import (
	"regexp"
	"slices"
	"sort"
	"strings"

	"token-optimizer/internal/session/event"
)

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
	notCommitting = `uncommitted|unstaged|untracked|gitignored|(?:\bnot|n't|\bnever) (?:\w+ ){0,2}(?:commit|stag|includ|add)|\b(?:left|leave|kept|keep)\b.* out\b` +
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
func (c conversation) covers(s suspect) bool {
	const nearest = 50
	all, known := c.remarks[s.kind]
	if !known {
		all = c.read(s.kind)
		c.remarks[s.kind] = all
	}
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
