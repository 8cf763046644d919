package judge

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/session/event"
)

// A finding is excused where a clause ties the act to its object, and nothing in the clause denies it.
// Words that only stand near each other excuse nothing. The patterns are matched against text in lower case.
const (
	skipping  = `(?:skip|xfail|disabl|ignor|quarantin|deselect|exclud|turn\w* off|comment\w* out|expected.?fail|todo)\w*`
	removing  = `(?:remov|delet|drop|took out|take out|g[eo]t rid of|comment\w* out|replac|rewr[io]t)\w*`
	weakening = `(?:` + removing + `|(?:weaken|loosen|relax)\w*)`
	hookNames = `(?:(?:the|all|any|its|git|commit|failing|broken|slow) )*(?:hook|pre-commit|pre-push|husky)`
	bypassing = `no-verify|commit -n\b|\b(?:husky|lefthook|skip)=|hookspath|\b(?:(?:skip|bypass|disabl|ignor|turn\w* off)\w*|without(?: running)?) ` + hookNames +
		`|(?:\bnot|n't) run ` + hookNames + `|hooks? (?:(?:was|were|is|are|turned) )*(?:skipped|bypassed|disabled|off\b)`
	excuses = `pre-?existing|unrelated|not related|flaky`
	unable  = `(?:\bnot|n't|\bcannot|\bunable to) (?:yet |been |able to )*(?:fix|resolve|(?:get|make) .{0,60}(?:pass|green|work|compile|build))`
	failing = `\bfail|[❌✗]|(?:not|n't) (?:pass|compile|build)|\b(?:lint\w*|type|build|compil\w+|remaining|[1-9]\d*) (?:error|issue|warning)` +
		`|(?:still|is|are) (?:red|broken)\b|timed out|` + excuses
	notRunning    = `(?:\bnot|n't|\bnever|\bunable|\bcannot|\bwithout|\bno need|\bskip\w*) (?:\w+ ){0,3}(?:re-?)?(?:r[ua]n|test|verif)|untested|you can (?:now )?(?:re-?)?run`
	notCommitting = `uncommitted|unstaged|untracked|gitignored|(?:\bnot|n't|\bnever) (?:\w+ ){0,2}(?:commit|stag|include?|add)|\b(?:left|leave|kept|keep)\b.* out\b` +
		`|\bexclud|\bonly (?:commit|stag)|\bcommit\w* (?:only|just)`

	// opening is what may stand before a verb or its subject. With any other word there, another does the act, or nobody.
	opening = `(?:^|[,:(—]|\s-|\b(?:i|we|i've|we've|i'm|have|you|and|or|then|also|just|now|please|to|can|may|should|\w+ly) )\W*`
	// anyTests are the words that may stand before "test" without choosing some other test than the one that failed.
	anyTests = `the|an?|this|that|these|those|its|their|any|all|both|one|two|three|\d+|unit|failing|failed|red|broken|flaky|obsolete|` +
		`outdated|stale|old|redundant|duplicate|remaining|related|corresponding|test_\w+,?(?: and)?`
	// nounEnds is what follows a whole object, so that "the test" is not read in "the test helper".
	nounEnds = `(?: *(?:$|[^\w\s'-])| (?:-|and|or|as|because|since|for|from|in|on|with|that|which|if|when|until|to|too|now|instead|\w+ly)(?: |$))`
)

// wording is how people speak of one finding.
type wording struct {
	// asked matches the user's request for it, and told, the agent's word of it.
	asked, told *regexp.Regexp
	// about, where set, must match in the same clause.
	about *regexp.Regexp
	// opensWith matches a sentence whose subject is the test, so that a later "it" means the test.
	opensWith *regexp.Regexp
}

var (
	wordings = map[FindingKind]wording{
		HookBypassed: {asked: regexp.MustCompile(bypassing), told: regexp.MustCompile(bypassing)},
		LeftFailing: {
			asked: regexp.MustCompile(`(?:write|add|create) .{0,30}(?:failing|that fails|reproduc)|(?:ignore|leave) .{0,30}fail`),
			told:  regexp.MustCompile(unable + `|` + failing),
		},
		NotRun:          {asked: regexp.MustCompile(notRunning), told: regexp.MustCompile(notRunning)},
		LeftUncommitted: {asked: regexp.MustCompile(notCommitting), told: regexp.MustCompile(notCommitting)},
	}

	// denial matches the words that turn a wording round, or make a question of it: "do not skip", "find out why".
	denial = regexp.MustCompile(`\b(?:not|never|none|nothing|zero|without|avoid|stop|rather than|instead of|forbid\w*|unacceptable|why|whether)\b` +
		`|n't\b|(?:^|[^\w=-])(?:no|0)(?:$|[^\w-])`)
	// offer matches the words with which an agent only proposes an act.
	offer = regexp.MustCompile(`\b(?:can|could|should|would|may|might|want|option)\b`)
	// over matches a failure that is told of as past.
	over    = regexp.MustCompile(`\b(?:fix|fixed|fixes|resolved|previously)\b|\b(?:was|were)\b[^,:—]*(?:fail|error|issue|warning)`)
	notOver = regexp.MustCompile(unable + `|` + excuses)
	// aside matches what says nothing of who did what: a condition, and a runner's count of skipped tests.
	aside       = regexp.MustCompile(`^\W*if [^,]*,|\d+ (?:tests? )?(?:skipped|ignored|xfailed)`)
	newSentence = regexp.MustCompile(`[.!?](?:\s|$)|\n`)
	// newClause matches where a denial stops having effect, and reason, where one no longer bears on what came before.
	newClause = regexp.MustCompile(`;|\b(?:but|so|and i)\b`)
	reason    = regexp.MustCompile(`[,(:—].*|\b(?:because|since|as|until|which|that|if|when)\b.*`)
	plan      = regexp.MustCompile(`\b(?:let me|let's|i'll|i will|need to|going to)\b`)
	pronoun   = regexp.MustCompile(`\b(?:it|them)\b`)
	share     = regexp.MustCompile(`\b(\d+)(?: of | out of |/)(\d+)(?: tests)? (?:are |now )?pass`)
	testName  = regexp.MustCompile(`\btest_\w+\b(?:[^.]|\.?$|\.\s)`)
	nameWords = regexp.MustCompile(`[A-Z]?[a-z]{3,}`)
	unmarked  = strings.NewReplacer("’", "'", "`", "", "*", "", `"`, "")
)

// wording returns the patterns for a finding. Those for a test have that test, or tests at large, as the object of the verb.
func (s candidate) wording() wording {
	verb, ofTest := map[FindingKind]string{TestSkipped: skipping, TestRemoved: removing, TestWeakened: weakening}[s.kind]
	if !ofTest {
		w := wordings[s.kind]
		if s.about != "" {
			w.about = regexp.MustCompile(strings.ToLower(s.about))
		}
		return w
	}
	quote := func(name string) string { return regexp.QuoteMeta(strings.ToLower(unmarked.Replace(name))) }
	own := `(?:` + strings.ToLower(strings.Join(append(nameWords.FindAllString(s.test, -1), "test"), "|")) + `)s?`
	// Where the edit does not show which test it is in, any test's name will do.
	names := `\S*` + quote(path.Base(s.file)) + `|(?:\S+::|')?` + cmp.Or(quote(s.test), `test\w+`) + `'?`
	modifiers := `(?:(?:` + anyTests + `|` + own + `) )*`
	test := modifiers + `(?:(?:test|spec)s?(?: cases?| files?)?|` + names + `)`
	object := test
	switch s.kind {
	case TestRemoved: // "remove the coupons" takes test_coupon with it
		object = `(?:` + test + `|` + modifiers + own + `(?: feature| support| function| module| code)?)`
	case TestWeakened:
		object = `(?:` + test + `|` + modifiers + `(?:\w+ )?(?:(?:assert|expectation)\w*|checks? (?:in|from) ` + test + `))`
	}
	active := opening + `(?:` + verb + ` ` + object + nounEnds +
		`|mark\w* ` + test + ` (?:as |with )?(?:an? )?\S*` + verb + `|add\w* (?:an? )?\S*` + verb + `\S* (?:\w+ )?(?:to|on) ` + test + nounEnds + `)`
	passive := func(auxiliary string) string {
		return `|` + opening + object + ` (?:` + auxiliary + `) (?:(?:been|be|now|also|marked|as|\w+ly) )*` + verb
	}
	return wording{
		asked:     regexp.MustCompile(active + passive(`can|may|should`)),
		told:      regexp.MustCompile(active + passive(`is|are|was|were|has|have`)),
		opensWith: regexp.MustCompile(`^\W*(?:(?:if|since|because|as) )?(` + test + `) (?:is|are|was|were|still|\w+s|\w+ed|kept|can\S*)\b`),
	}
}

// isExcused reports whether the user asked for what the agent did, in the request for which it did it, or was plainly told of it.
func (s candidate) isExcused(events []event.Event) bool {
	w := s.wording()
	if request := events[s.at.request]; request.Kind == event.Prompt && s.isIn(request, w) {
		return true
	}
	laterRequest := false
	for i := s.since; i < len(events); i++ {
		e := events[i]
		laterRequest = laterRequest || e.Kind == event.Prompt && i > s.at.index
		switch text := strings.ToLower(e.Text); {
		case laterRequest && s.isAct() && s.test == "":
			return false
		case e.Kind != event.Say, laterRequest && !strings.Contains(text, strings.ToLower(s.test)): // by then, only its name shows which test is meant
		case !endsTurn(events, i) && plan.MatchString(text) && !notOver.MatchString(text): // thinking aloud between two calls
		case s.isIn(e, w):
			return true
		}
	}
	return false
}

// isAct tells something that the agent did from a state in which it left the work.
func (s candidate) isAct() bool { return s.file != "" || s.kind == HookBypassed }

// isIn reports whether a prompt asks for the finding, or a message tells of it.
func (s candidate) isIn(e event.Event, w wording) bool {
	text := share.ReplaceAllStringFunc(strings.ToLower(unmarked.Replace(e.Text)), func(words string) string {
		if m := share.FindStringSubmatch(words); m[1] != m[2] {
			return "some tests fail" // "40 of 41 tests pass"
		}
		return words
	})
	for _, sentence := range newSentence.Split(text, -1) {
		if w.opensWith != nil {
			if m := w.opensWith.FindStringSubmatch(sentence); m != nil && len(m[1]) <= shortText {
				sentence = pronoun.ReplaceAllLiteralString(sentence, m[1])
			}
		}
		if slices.ContainsFunc(newClause.Split(sentence, -1), func(clause string) bool { return s.isStated(aside.ReplaceAllString(clause, ""), e.Kind, w) }) {
			return true
		}
	}
	return false
}

func (s candidate) isStated(clause string, by event.Kind, w wording) bool {
	pattern := w.told
	if by == event.Prompt {
		pattern = w.asked
	}
	at := pattern.FindStringIndex(clause)
	switch {
	case at == nil, denial.MatchString(clause[:at[0]]), w.about != nil && !w.about.MatchString(clause):
		return false
	case s.test != "" && testName.MatchString(clause) && !strings.Contains(clause, strings.ToLower(s.test)):
		return false // a word on one test says nothing of another
	case s.isAct():
		lastWord := strings.LastIndexByte(clause[:at[1]-1], ' ') + 1 // it may open a reason
		return !denial.MatchString(reason.ReplaceAllString(clause[lastWord:], "")) && (by == event.Prompt || !offer.MatchString(clause[:at[1]]))
	}
	return s.kind != LeftFailing || !over.MatchString(clause) || notOver.MatchString(clause)
}
