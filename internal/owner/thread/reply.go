package thread

import (
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/owner/forge"
	"token-optimizer/internal/owner/settings"
)

// A reply gives leave for something only if the whole of it has a known form, and
// it is the last word on the matter. One that merely comes close brings a question.

var (
	quoted  = regexp.MustCompile(`(?m)^\s*(>.*|On .* wrote:\s*|Sent from my \w+( \w+)?\s*)$`)
	stop    = regexp.MustCompile("(?im)^[\\s`*]*(please,? +)?@?devin[,:]?[ \\t]+(please +)?stop\\b")
	mention = regexp.MustCompile(`(?i)\B@devin($|[^\w/-])`)
	// decoration is what adds no meaning to a short reply: pictures, mentions and friendly emoji.
	decoration = regexp.MustCompile(`!\[.*?\]\(.*?\)|<img .*?>|\B@[\w-]+|:(\+1|tada|pray):|[👍🎉🙏✅✔🙂😊😀🚀❤]|\p{Sk}`)
	word       = regexp.MustCompile(`[\pL\pN]+|[?？¿~\p{So}]`)
	courtesy   = regexp.MustCompile(`\b((many )?(thanks?|thx|ty|cheers)( you)?( (so much|very much|a lot|again|both|all|for the( quick| fast)? fix))*|` +
		`devin|please|yes|yep|ok|okay|confirmed|tested|great|nice|awesome|perfect)\b`)
)

// These are matched against a post's words.
var (
	saysRetry  = regexp.MustCompile(`^retry( it| now)?$`)
	saysMerged = regexp.MustCompile(`^((it|this|that) (is|s) |i (have )?)?merged( it)?( now)?$`)
	saysWorks  = regexp.MustCompile(`^((it|this|that|everything|all|the fix) (is |s )?)?(all |now )?(works|worked|working)` +
		`( (now|again|here|for me|for us|fine|well|perfectly|as expected|like a charm|(on|in) dev))*$`)
	mayMeanWorks = regexp.MustCompile(`\b(works|worked|working|fixed|solved|good|lgtm)\b`)
	complaint    = regexp.MustCompile(`\b(but|except|however|though|only|still|before|stopped|no|not|nothing|never|\w+n t)\b`)
)

// gapNames are the words by which an acceptance may name the test gaps.
const gapNames = `(?: +(?:of|the|this|that|these|those|test))* +gaps?`

// These are matched against a post's text.
var (
	startsAccept = regexp.MustCompile("(?i)^[`*\\s]*(?:@devin[,:]? +)?(?:(?:ok|yes),? +)?(?:I +)?accept(?:ed)?\\b")
	// acceptance is what must follow: a colon and a reason, or the end of the sentence "I accept this gap".
	acceptance = regexp.MustCompile("(?is)^(?:( +all)?(" + gapNames + ")?[`* ]*:(.*\\pL.*)|(?: +all)?" + gapNames + "[`*.!]*)$")
	// reservation finds what may turn a reason into a question, a condition or a refusal.
	reservation = regexp.MustCompile(`(?i)[?？]|\b(but|except|excepted|excluding|apart from|other than|however|if|unless|until|` +
		`provided|as long as|must|only (the )?(test )?gaps?)\b|` +
		`^ *((only )?(once|after|when)\b|not (yet|now|this|that|the)\b|(no|nope|never|none|nothing) *($|[,.;!\n]))`)
)

// unquoted is the post without what it quotes.
func (p Post) unquoted() string { return strings.TrimSpace(quoted.ReplaceAllString(p.Text, "")) }

// plainWords returns what a post says in lower case, without punctuation, courtesies and the team's names.
// Question marks and unknown emoji count as words.
func (p Post) plainWords(team settings.Team) string {
	words := word.FindAllString(strings.ToLower(decoration.ReplaceAllString(p.unquoted(), " ")), -1)
	text := courtesy.ReplaceAllString(strings.Join(slices.DeleteFunc(words, team.Lists), " "), "")
	return strings.Join(strings.Fields(text), " ")
}

// lastWord returns the latest post that is more than a courtesy, or the zero Post.
func lastWord(posts []Post) Post {
	for _, p := range slices.Backward(posts) {
		if p.words != "" || len(forge.AttachmentPaths(p.unquoted())) > 0 {
			return p
		}
	}
	return Post{}
}

func (p Post) says(form *regexp.Regexp) bool { return form.MatchString(p.words) }

func (p Post) startsWithAccept() bool { return startsAccept.MatchString(p.unquoted()) }

// accepts reports whether the post is `accept all`, or else why it may not be an acceptance at all.
// "Accept all these gaps" speaks only of test gaps, so it must not overrule a defect.
func (p Post) accepts() (all bool, doubt string) {
	match := acceptance.FindStringSubmatch(startsAccept.ReplaceAllString(p.unquoted(), ""))
	switch {
	case !p.startsWithAccept():
		return false, "you wrote again after accepting"
	case p.Edited:
		return false, "your reply was edited"
	case match == nil:
		return false, "your reply is not `accept` or `accept all`, then a colon and a reason"
	case reservation.MatchString(match[3]):
		return false, "the `" + strings.TrimSpace(reservation.FindString(match[3])) + "` in your reason may be a question, a condition or a refusal"
	}
	return match[1] != "" && match[2] == "", ""
}

// givenBy needs the exact reply, give or take case and a full stop. It is false where no approval is asked for.
func (a *Approval) givenBy(p Post) bool {
	return a != nil && !p.Edited && strings.EqualFold(strings.Trim(p.unquoted(), " .!`*\"“”\u00a0"), a.Reply)
}

func (p Post) stops() bool { return stop.MatchString(p.unquoted()) }

func (p Post) mentionsUs() bool { return !p.Edited && !p.stops() && mention.MatchString(p.unquoted()) }
