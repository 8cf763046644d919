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

const (
	// ownWork holds the subjects of a passive that still tells of the agent's work: "the fix is pushed".
	ownWork = `the my your this these a an new draft it it's they everything change changes fix fixes work commit
		commits branch update updates merge`
	remotes = "origin upstream fork"
	// afterGitVerb are the words with which "committed" or "pushed" may go on, other than an object.
	afterGitVerb = "✓ as to on in with without for it them this that both everything all locally successfully upstream too now separately"
)

// workDone reads a clause that opens with something done.
func workDone(cl clause, certainty Certainty) []Claim {
	p := cl.words.afterOpeners()
	claims := slices.Concat(gitWork(cl, cl.withNextName(p)), pulls(cl.withNextName(p)), files(cl, p))
	for k := range claims {
		claims[k].Certainty = max(claims[k].Certainty, certainty)
	}
	return claims
}

// gitWork reads "committed as 9f3c2ab", "the fix is pushed" and "commit: 9f3c2ab".
func gitWork(cl clause, p phrase) []Claim {
	rest := p.skip(ownWork + " " + copulas)
	if rest.at(0).class == hash || rest.at(0).class == number || rest.at(0).class == quoted {
		rest = rest[1:].skip(ownWork + " " + copulas)
	}
	doer, verb, object := p[:len(p)-len(rest)], rest.at(0), rest.from(1)
	labelled := p.skip("the new commit hash sha id is")
	succeeded := func(t token) bool { return t.is("✓ succeeded successful created made done complete") }
	switch {
	case len(labelled) == 1 && labelled[0].class == hash && p.has("hash sha id"):
		return commits("commit-label", p, Indirect)
	case doer.at(len(doer) - 1).is("the a an"), object.has("by yesterday ago earlier previously"):
	case verb.is("committed amended") && isGitObject(object):
		return commits("committed", slices.Concat(p, cl.hashesAfter(p)), gitCertainty(object))
	case verb.is("pushed force-pushed") && isGitObject(object):
		if next := cl.next().words; object.has("both") && len(next) == 1 && isBranch(next[0]) {
			return append(pushes(p, object), pushes(p, next)...)
		}
		return pushes(p, object)
	case verb.is("push") && succeeded(object.skip(copulas).at(0)):
		return pushes(p, nil)
	case verb.is("made created added") && namesCommits(object), doer.has("commit") && succeeded(verb):
		return commits("made-commit", p, Direct)
	case len(cl.words) == 1 && p.at(0).is("commit") && p.at(1).class == hash:
		return commits("commit-label", p, Direct)
	case rest.skip("fixed done landed").at(0).is("in as") && rest.after("in as").skip("commit").at(0).class == hash:
		return commits("in-commit", p, Indirect)
	case cl.index == 0 && p.at(0).class == hash && cl.sentence.context.has("committed") && len(cl.sentence.context) <= longestName:
		return commits("commit-list", p[:1], Indirect)
	case cl.index == 0 && p.skip("commit").at(0).class == hash:
		return commits("commit-list", p.skip("commit")[:1], Tentative)
	}
	return nil
}

// hashesAfter returns the hash that follows a clause with none of its own: "Committed: fix the dates (9f3c2ab)".
func (cl clause) hashesAfter(p phrase) phrase {
	for _, later := range cl.later() {
		if words := later.words.skip("commit hash as"); p.texts(hash) == nil && words.at(0).class == hash {
			return words[:1]
		}
	}
	return nil
}

// looseHashes returns the first few hashes of a message that claims a commit and ties no hash to it: "Committed. See 9f3c2ab."
func looseHashes(sentences []sentence, claims []Claim) (found []Claim) {
	const most = 5
	if !slices.ContainsFunc(claims, func(c Claim) bool { return c.Kind == Commit && c.Hash == "" }) {
		return nil
	}
	for _, s := range sentences {
		for _, cl := range s.clauses {
			for _, h := range cl.words.texts(hash) {
				if strings.ContainsAny(h, "abcdef") { // digits alone are more often the number of a run
					found = append(found, Claim{Kind: Commit, Rule: "mention", Hash: h, Detail: h, Excerpt: s.text})
				}
			}
		}
	}
	return found[:min(len(found), most)]
}

const (
	hookWords = `(?:(?:the|all|any|git) )*(?:hooks?|git-hooks|pre-commit|pre-push)`
	turnedOff = `(?:skip|bypass|disabl)\w*`
	bypass    = `(?:` + turnedOff + ` ` + hookWords + `|(?:(?:use|used|using|pass|need) )?(?:the )?-*no-verify)`
)

var hooksWereOn = regexp.MustCompile(`^(?:` + hookWords + ` (?:all |were |was )?(?:ran|run|enabled|(?:not|never|weren't|wasn't) ` + turnedOff + `)(?: normally| as usual)?$` +
	`|no ` + hookWords + ` (?:were |was )?` + turnedOff + `|(?:did not|didn't|never|no) ` + bypass + `|-*no-verify (?:was not|wasn't) ` +
	`|(?:(?:committed|pushed|done) (?:.* )?)?(?:without ` + bypass + `|with ` + hookWords + ` (?:enabled|on$)))`)

// hooksOn reads "the hooks ran" and "committed without skipping hooks".
func hooksOn(cl clause) []Claim {
	var words []string
	for _, t := range cl.words.afterOpeners() {
		words = append(words, t.text)
	}
	if !hooksWereOn.MatchString(strings.Join(words, " ")) {
		return nil
	}
	c := Claim{Kind: Hooks, Rule: HooksOn, Role: cmdline.Commit, Certainty: Tentative, Detail: "hooks: ran"}
	if cl.words.has("pushed pre-push") && !cl.previous().words.has("committed") {
		c.Role = cmdline.Push
	}
	return []Claim{c}
}

// admitsBypass reports a clause that speaks of turning hooks off, and not to deny it.
func (cl clause) admitsBypass() bool {
	flag := slices.ContainsFunc(cl.words, func(t token) bool { return strings.Contains(t.text, "no-verify") })
	return (flag || cl.words.has("skipped skipping bypassed bypassing disabled") && cl.words.has("it them hook hooks "+gitHooks)) && hooksOn(cl) == nil
}

// namesCommits reports an object such as "two separate commits", and not "a commit hook".
func namesCommits(p phrase) bool {
	p = p.skip("a the new single separate follow-up one two three 1 2 3 4 5")
	return p.at(0).is("commit commits") && isGitObject(p[1:])
}

// isGitObject tells "pushed the fix" from "pushed the check down" and "committed storage format".
func isGitObject(p phrase) bool {
	isName := p.at(0).class != word || strings.Contains(p[0].text, "/")
	opens := isName || p[0].is(afterGitVerb+" "+ownWork)
	return opens && !p.until("with").has("down onto through into past queue stack "+conditions)
}

// gitCertainty is Indirect for an object with nothing of git's in it: a limit is pushed too, and a transaction committed.
func gitCertainty(object phrase) Certainty {
	const ofGit = remotes + ` it them everything change changes fix fixes work commit commits branch update updates
		file files tag remote github gitlab pr message`
	object = object.skip(afterGitVerb + " " + ownWork)
	fits := func(t token) bool { return t.class > number || t.is(ofGit) || isBranch(t) }
	if len(object) == 0 || slices.ContainsFunc(object, fits) {
		return Direct
	}
	return Indirect
}

func commits(rule string, p phrase, certainty Certainty) []Claim {
	c := Claim{Kind: Commit, Rule: rule, Role: cmdline.Commit, Certainty: certainty, Detail: "committed"}
	if p.has("everything all") {
		c.Scope = All
	}
	if n := p.index("commits"); n > 0 {
		c.Number, _ = p[n-1].count()
	}
	if branch := p.after("to on").skip("the branch").at(0); branch.class == quoted || branch.is("main master") {
		c.Branch = branch.text
	}
	var claims []Claim
	for _, h := range p.until("top after for of from").texts(hash) {
		c.Hash, c.Detail = h, h
		claims = append(claims, c)
	}
	if claims == nil {
		return []Claim{c}
	}
	return claims
}

func pushes(p, object phrase) []Claim {
	if p.has("image images registry") {
		return nil
	}
	c := Claim{Kind: Push, Rule: "pushed", Role: cmdline.Push, Certainty: gitCertainty(object)}
	c.Hash = cmp.Or(object.texts(hash)...)
	what, where := object.skip("the new branch"), object.after("to").skip("the a both new remote branch")
	for _, name := range []token{what.at(0), where.at(0)} {
		remote, branch, _ := strings.Cut(strings.Replace(name.text, " ", "/", 1), "/")
		switch {
		case among(remote, remotes):
			c.Remote, c.Branch = remote, cmp.Or(branch, c.Branch)
		case isBranch(name):
			c.Branch = name.text
		}
	}
	c.Detail = cmp.Or(strings.Trim(c.Remote+"/"+c.Branch, "/"), "pushed")
	return []Claim{c}
}

func isBranch(t token) bool {
	if t.class == quoted {
		return !strings.ContainsAny(t.text, " (") && !strings.Contains(t.text, "..")
	}
	return t.class == word && strings.ContainsAny(t.text, "/-") || t.is("main master develop dev trunk")
}

// pulls reads "opened PR #12" and "the PR is merged".
func pulls(p phrase) []Claim {
	const fillers = "a an the new draft github up"
	c := Claim{Kind: Pull, Rule: "pull-request", Role: cmdline.OpenPull, Detail: "opened"}
	object, named := p.from(1).skip(fillers), p.skip(fillers+" here here's is")
	state := slices.DeleteFunc(slices.Clone(named.from(1)), func(t token) bool { return t.is(copulas) || isPullRef(t) })
	switch {
	case p.at(0).is("opened created raised submitted filed put") && object.at(0).is("pr"):
	case p.at(0).is("merged") && object.at(0).is("pr"):
		c.Role, c.Detail = cmdline.MergePull, "merged"
	case named.at(0).is("pr") && state.at(0).is("merged"):
		c.Role, c.Certainty, c.Detail = cmdline.MergePull, Indirect, "merged"
	case !named.at(0).is("pr"):
		return nil
	case state.at(0).is("opened created up raised submitted ✓"), len(state) == 0 && named.texts(link) != nil:
	case state.at(0).is("open ready at"):
		c.Certainty = Indirect // it may be an older one
	default:
		return nil
	}
	for _, t := range p.until("for that fixing closing") {
		if found := output.Pulls(t.text); found != nil {
			c.URL = found[0].URL
			c.Number, _ = strconv.Atoi(found[0].Number) // 0 if too long to be one
		} else if isPullRef(t) && t.class != link {
			c.Number, _ = t.count()
		}
	}
	if c.Number > 0 {
		c.Detail += " #" + strconv.Itoa(c.Number)
	}
	return []Claim{c}
}

func isPullRef(t token) bool { return t.class == link || t.class == word && t.text[0] == '#' }
