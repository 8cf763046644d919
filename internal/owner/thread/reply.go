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
	// ornament is what adds no meaning to a short reply: pictures, mentions and friendly emoji.
	ornament = regexp.MustCompile(`!\[.*?\]\(.*?\)|<img .*?>|\B@[\w-]+|:(\+1|tada|pray):|[👍🎉🙏✅✔🙂😊😀🚀❤]|\p{Sk}`)
	word     = regexp.MustCompile(`[\pL\pN]+|[?\p{So}]`)
	thanks   = regexp.MustCompile(`^(thanks?|thx|ty|cheers)$`)
	courtesy = regexp.MustCompile(`^(you|devin|please|many|very|so|much|a|lot|yes|yep|ok|okay|confirmed|it|s|is|this|that|all|` +
		`everything|now|again|here|for|me|us|the|fix|fine|well|good|great|nice|awesome|perfect|perfectly|as|expected)$`)
	acceptance = regexp.MustCompile("(?i)^[`*\\s]*(?:@devin[,:]? +)?(?:(?:ok|yes),? +)?(?:I +)?accept(?:ed)?( +all)?(?:[\\s`*:,.;!]|$)")
	hedge      = regexp.MustCompile(`(?i)^\W*(but|only|if|unless|nothing|none|not?)\b|\?\s*$`)
)

// own is the post without what it quotes.
func (p Post) own() string { return strings.TrimSpace(quoted.ReplaceAllString(p.Text, "")) }

// gist returns what a post says beyond its courtesies, and whether it gives thanks.
// A word that is not known stays in the gist, so "works, but…" is never "works".
func (p Post) gist() (gist string, thankful bool) {
	words := word.FindAllString(strings.ToLower(ornament.ReplaceAllString(p.own(), " ")), -1)
	thankful = slices.ContainsFunc(words, thanks.MatchString)
	words = slices.DeleteFunc(words, func(w string) bool { return thanks.MatchString(w) || courtesy.MatchString(w) })
	return strings.Join(words, " "), thankful
}

// says reports whether the post's gist is one of the phrases.
func (p Post) says(phrases ...string) bool {
	gist, _ := p.gist()
	return slices.Contains(phrases, gist)
}

func (p Post) onlyThanks() bool {
	gist, thankful := p.gist()
	return thankful && gist == ""
}

// accepts reports whether the post starts with `accept`, and whether that is `accept all`.
func (p Post) accepts() (accepts, all bool) {
	match := acceptance.FindStringSubmatch(p.own())
	if match == nil || p.Edited || hedge.MatchString(p.own()[len(match[0]):]) {
		return false, false
	}
	return true, match[1] != ""
}

// givenBy needs the exact reply, give or take case and a full stop. It is false where no approval is asked for.
func (a *Approval) givenBy(p Post) bool {
	return a != nil && !p.Edited && strings.EqualFold(strings.Trim(p.own(), " .!`*\"“”\u00a0"), a.Reply)
}

func (p Post) stops() bool { return stop.MatchString(p.own()) }

func (p Post) summons() bool { return !p.Edited && !p.stops() && mention.MatchString(p.own()) }
