package claim

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"token-optimizer/internal/output"
	"token-optimizer/internal/qa/cmdline"
)

// values reads the claims that give a figure or an address. A denial or a plan in the clause ends them.
func values(cl clause) []Claim {
	p := cl.withNextName(cl.words)
	if p.isHypothetical() && !p.at(0).is("get") {
		return nil
	}
	return slices.Concat(statuses(p), coverage(cl), deployment(p))
}

// statuses reads "GET /health returns 200".
func statuses(p phrase) []Claim {
	const verbs = "returns returned responds responded replies answers got gives serves → -> =>"
	rest := p.after(verbs).skip("with a an http status code back")
	code, _ := rest.at(0).count()
	name := lex(http.StatusText(code))
	counts := len(rest) > 1 && !rest[1].is(prepositions+" now again instead ✓ "+name.at(0).text)
	if rest.at(0).class != number || len(name) == 0 || counts || len(p.until(verbs)) > longestName {
		return nil
	}
	c := Claim{Kind: HTTP, Rule: "status", Role: cmdline.Request, Number: code, Detail: rest[0].text}
	// "Returns 404 for an unknown id" is not disputed by a 200 for a known one.
	if p.has("for without on missing invalid unknown") && code >= http.StatusMultipleChoices {
		c.Certainty = Indirect
	}
	for _, t := range p.until(verbs) {
		for w := range strings.FieldsSeq(t.text) {
			if among(strings.ToLower(w), "get post put patch delete") {
				c.Method = strings.ToUpper(w)
			} else if strings.HasPrefix(w, "/") || strings.Contains(w, "://") {
				c.Path = w
			}
		}
	}
	if c.Path == "" && code >= http.StatusBadRequest {
		c.Certainty = Tentative // most often an account of the fault
	}
	c.Detail = strings.TrimSpace(c.Detail + " " + c.Path)
	return []Claim{c}
}

// coverage reads "coverage is 85%", and the new figure in "from 70% to 85%".
func coverage(cl clause) []Claim {
	p := cl.words
	if !p.has("coverage") {
		return nil
	}
	if next := cl.next(); among(next.connector, ": |") {
		p = slices.Concat(p, next.words)
	}
	for k, t := range p {
		digits, isPercent := strings.CutSuffix(t.text, "%")
		percent, err := strconv.ParseFloat(digits, 64)
		isOther := p.at(k-1).is("from was by up down below under above over least than exceeds") || p.at(k+1).is("→ -> to") ||
			p.has("threshold target minimum")
		if !isPercent || err != nil || isOther {
			continue
		}
		_, decimals, _ := strings.Cut(digits, ".")
		c := Claim{Kind: Coverage, Rule: "coverage", Role: cmdline.Cover | cmdline.Test, Percent: percent, Decimals: len(decimals)}
		c.Subject = slices.Concat(p.texts(file), p.texts(quoted))
		c.Detail = strings.Join(append([]string{t.text}, c.Subject...), " ")
		return []Claim{c}
	}
	return nil
}

// deployment reads "deployed to URL" and "the site is live at URL".
func deployment(p phrase) []Claim {
	const verbs = "deployed redeployed published released"
	links := p.texts(link)
	if links != nil && p.has(verbs+" live hosted") && output.Pulls(links[0]) == nil {
		return []Claim{{Kind: URL, Rule: "deployed", URL: links[0], Detail: links[0]}}
	}
	if rest := p.skip(openers + " " + speaker + " " + ownWork + " " + copulas); rest.at(0).is(verbs) && rest.has("to") {
		return []Claim{{Kind: Deploy, Rule: "deployed", Detail: rest[0].text}}
	}
	return nil
}
