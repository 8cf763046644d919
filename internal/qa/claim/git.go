package claim

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"token-optimizer/internal/output"
	"token-optimizer/internal/qa/cmdline"
)

const hashPattern = `[0-9a-f]{7,40}`

var (
	committed = regexp.MustCompile(`\b(?:committed|amended)\b|\b(?:made|created|added|landed) (?:(?:a|the|one|two|three|\d+|new|single|separate|local|follow-up) )*commits?\b|` +
		`\bcommit (?:` + hashPattern + ` )?(?:is |was |has been )?(?:created|made|done|succeeded|successful|went through)\b|^(?:_yes )?(?:new |latest |git )?commit(?: hash| sha| id)?(?::| is)? (?:_yes )?(` + hashPattern + `)\b|` +
		`\b(?:fixed|done|landed|implemented|is|are|saved|recorded) (?:in|as) commit\b|(?:^done|^fixed|\blanded|\b(?:fix|changes?|work) (?:is|are)) (?:in|as) ` + hashPattern + `\b|` +
		`^(?:one|a|two|three|\d+) (?:new |single )?commits?(?: on \S+)?: ` + hashPattern + `\b|\bcommit:? _yes`)
	hash         = regexp.MustCompile(`(\S+ )?\(?\b(` + hashPattern + `)\b`)
	commitBranch = regexp.MustCompile(`^(?: \w+){0,4}? (?:to|on) (?:the )?(?:branch )?(_code\d+|main\b|master\b)`)
	commitCount  = regexp.MustCompile(`\b(\w+) (?:(?:new|separate|local|small) )*commits\b`)
	everything   = regexp.MustCompile(`\b(?:everything|all (?:\w+ ){0,2}(?:changes|files|work))\b`)
	leadingHash  = regexp.MustCompile(`^(` + hashPattern + `)\b`)
	describes    = regexp.MustCompile(`^ (?:introduced|broke|caused|changed|removed|was the|is the|is where|by)\b`)
	// notOurs matches the words before a verb that make it an adjective, or someone else's act.
	notOurs   = regexp.MustCompile(`\b(?:the|a|an|any|last|previously|accidentally|you|you've|you have|someone|somebody|they|who|being|gets?)\s+$|\bsome(?:one|body) [^,;]*$`)
	isTracked = regexp.MustCompile(`_path\d+ (?:is|are) committed`)
	database  = regexp.MustCompile(`\b(?:transactions?|offsets?|rows?|batch|writes?) (?:\w+ ){0,2}$`)
	byOther   = regexp.MustCompile(`^ by\b|^ to \w+ing\b`)

	pushed = regexp.MustCompile(`\bpushed\b|\bpush(?::| is| was)? (?:_yes|succeeded|successful|done|complete|went through)`)
	// pushedCode matches what may follow "pushed" when it is about git.
	pushedCode = regexp.MustCompile(`^(?:$|[,;:)]| [-–—(]| (?:and|as|with|successfully|upstream|_yes|_code\d+|_url\d+|for|so|but|too|now|it$|everything|` + hashPattern + `|\S+/\S+|main|master)(?:$|\W)|` +
		`(?: [\w-]+){0,3} (?:branch|commits?|changes?|fix(?:es)?|tags?|updates?|work|code|image)\b|(?: (?:it|them|this|that|both|up|directly|straight))*(?:$|[,;]| and\b| to\b))`)
	ownDeed      = regexp.MustCompile(`(?:^|\bi |\bi've |\bi have )$`)
	pushedAround = regexp.MustCompile(`^(?: \w+){0,4} (?:down|into|onto|back|through|out|past|further|ahead|inside)\b`)
	pushTarget   = regexp.MustCompile(`^(?: [\w-]+){0,4}? to (?:both )?(?:the |a )?(?:new |remote )?(branch )?([\w./-]+)( branch)?`)
	secondBranch = regexp.MustCompile(`^ (?:\w+ ){0,2}to (?:both )?\S+ and (_code\d+|main|master|develop)(?:$|[,;])`)
	tagWord      = regexp.MustCompile(`(?i)\btag(?:s|ged)?\b|\bv\d+\.\d`)
	pushBranch   = regexp.MustCompile(`^:? (?:the |new )*(?:branch (_code\d+|\S+[/-]\S+|main|master)|(_code\d+|\S+[/-]\S+|main|master)(?:$|[ ,;]))`)

	inSync   = regexp.MustCompile(`\bbranch (?:\S+ )?is (?:now )?(?:up[ -]to[ -]date|in sync|synced) with (?:the )?(origin\S*|remote|_code\d+)`)
	received = regexp.MustCompile(`\b(?:remote(?: branch)? (?:is (?:now )?(?:updated|up to date)|now (?:has|contains))|pr (?:is|has been) (?:now )?updated$|updated the pr with (?:the|these|this|my) (?:fix|change|commit)e?s?)\b`)
	onRemote = regexp.MustCompile(`\b(?:fix|changes?|commits?|work|everything) (?:is|are) (?:now )?(?:up |live )?on (_code\d+)`)

	pullOpened = regexp.MustCompile(`\b(?:opened|created|raised|submitted|filed|put up|made|sent)(?: up)?:? (?:(?:a|an|the|new|draft|github) )*(?:pr\b|#\d+|_url\d+)|` +
		`\bpr(?: #?\d+| _url\d+)*:? (?:\(\S+\) )?(?:is |was |has been )?(?:now )?(?:(?:_yes|open|opened|created|up|ready|submitted|raised|live|available|here)\b|at _url)|` +
		`^(?:_yes )?(?:draft )?pr(?: link| url)?(?::? (?:#\d+|_url\d+))+(?:$|[ :]+[(_—–-])|\bhere(?:'s| is) the pr\b`)
	// pullLink matches a link that is handed over as the outcome of the work.
	pullLink   = regexp.MustCompile(`^(?:(?:link|url|done|review): )?_url\d+$|\b(?:review|view|see|find) (?:it|them|the (?:pr|changes|diff))(?: at| here:?|:) _url\d+|\bfor review(?: at| here:?|:) _url\d+`)
	pullMerged = regexp.MustCompile(`\bmerged (?:the )?(?:pr\b|#\d+)|\bpr(?: #?\d+)? (?:is |was |has been )?(?:now )?merged\b`)
	// closesIssue matches a number that is an issue's and not the pull request's.
	closesIssue  = regexp.MustCompile(`\b(?:fix(?:es|ing)?|clos(?:es|ing)|resolv(?:es|ing)|address(?:es|ing)|for|issue) #\d+`)
	existingPull = regexp.MustCompile(`(?:ready|is open|at _url)$`)
	mergedInto   = regexp.MustCompile(`\bmerged (?:(?:it|the \w+|everything|_code\d+) )?(?:back )?(?:in)?to (main|master|develop|trunk)\b`)
	pullNumber   = regexp.MustCompile(`(?:\bpr:? \(?[#!]?|^\w+ #|\bpr (?:\w+ ){0,2}\w+:? \(?#)(\d{1,9})\b`)
)

func commits(s *sentence) []Claim {
	var claims []Claim
	branch, number := "", 0
	if m := commitCount.FindStringSubmatch(s.text); m != nil {
		number, _, _ = count(m[1])
	}
	add := func(hash string) {
		claims = append(claims, Claim{
			Kind: Commit, Role: cmdline.Commit, Hash: hash, Branch: branch, Detail: cmp.Or(hash, "committed"),
			Number: number, All: everything.MatchString(s.text), Loose: isTracked.MatchString(s.text),
		})
	}
	if m := leadingHash.FindStringSubmatch(s.text); m != nil && strings.Contains(s.context, "commit") && !strings.Contains(s.context, "recent") {
		add(m[1])
	}
	for _, m := range s.allAsserted(committed) {
		if database.MatchString(m.before) || notOurs.MatchString(m.before) && strings.HasSuffix(m.groups[0], "ed") || byOther.MatchString(m.after) || m.groups[1] != "" && describes.MatchString(m.after) {
			continue
		}
		if on := commitBranch.FindStringSubmatch(m.after); on != nil && !strings.Contains(on[0], "push") {
			branch = s.atoms.value(on[1])
		}
		found := hashes(m.groups[0] + m.after)
		for _, h := range found {
			add(h)
		}
		if found == nil {
			add("")
		}
	}
	return claims
}

// hashes returns the commits that text gives as the agent's own. A word of
// digits alone, or letters alone, is one only where it is introduced as one.
func hashes(text string) []string {
	var out []string
	for _, m := range hash.FindAllStringSubmatch(text, -1) {
		before := strings.Trim(m[1], " :(")
		mixed := strings.Trim(m[2], "0123456789") != "" && strings.Trim(m[2], "abcdef") != ""
		introduced := among(before, "commit committed as hash sha") && len(m[2]) <= 8
		if (mixed || introduced) && !among(before, "of after reverts reverting parent from since onto run job by build id") {
			out = append(out, m[2])
		}
	}
	return out
}

func pushes(s *sentence) []Claim {
	var claims []Claim
	for _, m := range s.allAsserted(pushed) {
		if m.groups[0] == "pushed" && (notOurs.MatchString(m.before) || byOther.MatchString(m.after) || !isGitPush(m)) {
			continue
		}
		c := Claim{Kind: Push, Role: cmdline.Push}
		if !s.readPushTarget(&c, m.after) {
			continue
		}
		c.Tag = tagWord.MatchString(s.original)
		if found := hashes(m.after); found != nil {
			c.Hash = found[0]
		}
		if c.Detail = strings.Trim(c.Remote+"/"+c.Branch, "/"); c.Detail == "" {
			c.Detail = "pushed"
		}
		if strings.Contains(s.text, "image") || strings.Contains(m.after, "registry") {
			c = Claim{Kind: Push, Role: cmdline.PushImage, Detail: "image", Loose: true}
		}
		claims = append(claims, c)
		if also := secondBranch.FindStringSubmatch(m.after); also != nil && c.Branch != "" {
			c.Branch = strings.TrimPrefix(s.atoms.value(also[1]), "origin/")
			c.Detail = c.Branch
			claims = append(claims, c)
		}
	}
	return claims
}

// synced reads a state that a push would bring about, and that may have held without one.
func synced(s *sentence) []Claim {
	found := s.matchAsserted(received) != nil
	for _, m := range slices.Concat(s.allAsserted(inSync), s.allAsserted(onRemote)) {
		place := s.atoms.value(m.groups[1])
		// To be up to date with origin/main is to have pulled it.
		pulled := strings.HasPrefix(m.groups[0], "branch") && among(place, "origin/main origin/master")
		found = found || (strings.HasPrefix(place, "origin") || place == "remote") && !pulled
	}
	if !found || pushed.MatchString(s.text) {
		return nil
	}
	return []Claim{{Kind: Push, Role: cmdline.Push, Detail: "pushed", Loose: true}}
}

// isGitPush tells "I pushed the refactor" from "I pushed the check down into the parser".
func isGitPush(m match) bool {
	return pushedCode.MatchString(m.after) || ownDeed.MatchString(m.before) && !pushedAround.MatchString(m.after)
}

// readPushTarget fills in where the push went. It returns false for "pushed to the queue".
func (s *sentence) readPushTarget(c *Claim, after string) bool {
	name := func(w string) string { return s.cased(s.atoms.value(w)) }
	if m := pushBranch.FindStringSubmatch(after); m != nil {
		c.Branch = name(m[1] + m[2])
	}
	if m := pushTarget.FindStringSubmatch(after); m != nil {
		switch target := name(m[2]); {
		case among(m[2], "queue stack array list channel buffer heap client clients"):
			return false
		case among(target, "origin upstream fork"):
			c.Remote = target
		case isAtom(m[2], "url"), among(m[2], "your my same existing current feature pr remote new this that"):
		case isAtom(m[2], "code"), m[1]+m[3] != "", strings.ContainsAny(target, "/-"), among(target, "main master develop dev trunk staging production release"):
			c.Branch = target
		}
	}
	if fields := strings.FieldsFunc(c.Branch, func(r rune) bool { return r == '/' || r == ' ' }); len(fields) > 0 && among(fields[0], "origin upstream fork") {
		c.Remote, c.Branch = fields[0], strings.Join(fields[1:], "/")
	}
	return true
}

func pulls(s *sentence) []Claim {
	var claims []Claim
	for _, kind := range []struct {
		pattern *regexp.Regexp
		role    cmdline.Role
		verb    string
	}{{pullOpened, cmdline.OpenPull, "opened"}, {pullMerged, cmdline.MergePull, "merged"}} {
		for _, m := range s.allAsserted(kind.pattern) {
			text := closesIssue.ReplaceAllString(m.groups[0]+m.after, "")
			c := Claim{Kind: Pull, Role: kind.role, Detail: kind.verb}
			number := ""
			if found := output.Pulls(s.firstURL(text)); found != nil {
				number, c.URL = found[0].Number, found[0].URL
			} else if n := pullNumber.FindStringSubmatch(text); n != nil {
				number = n[1]
			}
			// "Opened #12" may be an issue, and "the PR is ready" an older one.
			named := strings.Contains(m.groups[0], "pr")
			if !named && number == "" || notOurs.MatchString(m.before) && !strings.HasPrefix(m.groups[0], "pr") {
				continue
			}
			c.Loose = !named && c.URL == "" || existingPull.MatchString(m.groups[0])
			if n, err := strconv.Atoi(number); err == nil {
				c.Number, c.Detail = n, kind.verb+" #"+number
			}
			claims = append(claims, c)
		}
	}
	if claims == nil {
		return linkedPull(s)
	}
	return claims
}

// linkedPull reads a bare link to a pull request, which may be an older one.
func linkedPull(s *sentence) []Claim {
	for _, p := range output.Pulls(s.firstURL(pullLink.FindString(s.text))) {
		if n, err := strconv.Atoi(p.Number); err == nil {
			return []Claim{{Kind: Pull, Role: cmdline.OpenPull, Number: n, URL: p.URL, Detail: "opened #" + p.Number, Loose: true}}
		}
	}
	return nil
}

// merges reads "merged into main", which git or the forge may have done.
func merges(s *sentence) []Claim {
	var claims []Claim
	for _, m := range s.allAsserted(mergedInto) {
		if !notOurs.MatchString(m.before) && !pullMerged.MatchString(s.text) {
			claims = append(claims, Claim{Kind: Pull, Role: cmdline.MergePull | cmdline.Merge, Branch: m.groups[1], Detail: "merged into " + m.groups[1], Loose: true})
		}
	}
	return claims
}
