package thread

import (
	"regexp"
	"slices"
	"strings"
)

var (
	quoted  = regexp.MustCompile(`(?m)^\s*(>.*|On .* wrote:\s*)$`)
	stop    = regexp.MustCompile("(?im)^[\\s`*]*(please,? +)?@?devin[,:]?[ \\t]+(please +)?stop\\b")
	mention = regexp.MustCompile(`(?i)\B@devin($|[^\w/-])`)
	// decoration is what adds no meaning to a short reply: pictures, mentions and friendly emoji.
	decoration = regexp.MustCompile(`!\[.*?\]\(.*?\)|<img .*?>|\B@[\w-]+|:(\+1|tada|pray):|[👍🎉🙏✅✔🙂😊😀🚀❤]|\p{Sk}`)
	word       = regexp.MustCompile(`[\pL\pN]+|[?\p{So}]`)
	thanks     = regexp.MustCompile(`^(thanks?|thx|ty|cheers)$`)
	filler     = regexp.MustCompile(`^(you|devin|please|many|very|so|much|a|lot|yes|yep|ok|okay|confirmed|it|s|is|this|that|all|` +
		`everything|now|again|here|for|me|us|the|fix|fine|well|good|great|nice|awesome|perfect|perfectly|as|expected)$`)
	acceptance = regexp.MustCompile("(?i)^[`*\\s]*(?:@devin[,:]? +)?(?:(?:ok|yes),? +)?(?:I +)?accept(?:ed)?( +all)?(?:[\\s`*:,.;!]|$)")
	condition  = regexp.MustCompile(`(?i)^\W*(but|only|if|unless|nothing|none|not?)\b|\?\s*$`)
	gaps       = regexp.MustCompile(`(?i)^\s*((of|the|these|those|test|\d+) +)*gaps\b`)
)

// unquoted is the post without what it quotes.
func (p Post) unquoted() string { return strings.TrimSpace(quoted.ReplaceAllString(p.Text, "")) }

// keywords returns what a post says beyond its filler words, and whether it gives thanks.
// A word that is not known stays among the keywords, so "works, but…" is never "works".
func (p Post) keywords() (text string, thankful bool) {
	words := word.FindAllString(strings.ToLower(decoration.ReplaceAllString(p.unquoted(), " ")), -1)
	thankful = slices.ContainsFunc(words, thanks.MatchString)
	words = slices.DeleteFunc(words, func(w string) bool { return thanks.MatchString(w) || filler.MatchString(w) })
	return strings.Join(words, " "), thankful
}

// says reports whether the post's keywords are one of the phrases.
func (p Post) says(phrases ...string) bool {
	text, _ := p.keywords()
	return slices.Contains(phrases, text)
}

func (p Post) onlyThanks() bool {
	text, thankful := p.keywords()
	return thankful && text == ""
}

// accepts reports whether the post starts with `accept`, and whether that is `accept all`.
// "Accept all these gaps" speaks only of test gaps, so it must not overrule a defect.
func (p Post) accepts() (accepts, all bool) {
	match := acceptance.FindStringSubmatch(p.unquoted())
	if match == nil || p.Edited || condition.MatchString(p.unquoted()[len(match[0]):]) {
		return false, false
	}
	return true, match[1] != "" && !gaps.MatchString(p.unquoted()[len(match[0]):])
}

// givenBy needs the exact reply, give or take case and a full stop. It is false where no approval is asked for.
func (a *Approval) givenBy(p Post) bool {
	return a != nil && !p.Edited && strings.EqualFold(strings.Trim(p.unquoted(), " .!`*\"“”\u00a0"), a.Reply)
}

func (p Post) stops() bool { return stop.MatchString(p.unquoted()) }

func (p Post) mentionsUs() bool { return !p.Edited && !p.stops() && mention.MatchString(p.unquoted()) }
