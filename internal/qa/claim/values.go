package claim

import (
	"regexp"
	"strconv"
	"strings"

	"token-optimizer/internal/qa/cmdline"
)

var (
	status = regexp.MustCompile(`(?:\b(?:http(?:/[\d.]+)?|status(?: code)?(?: of| is| was)?|returns?|returned|returning|respond(?:s|ed|ing)?(?: with)?|repl(?:y|ies|ied) with|` +
		`answer(?:s|ed)(?: with)?|got(?: back)?|gets|gives|gave|serves|c[ao]mes? back(?: with| as)?):? |(?:→|->|=>) ?)(?:(?:an?|http|status|code) )*([1-5]\d\d)\b|` +
		`\b([1-5]\d\d) (?:ok|created|accepted|no content|not found|unauthorized|forbidden|bad request|internal server error)\b`)
	// unit matches what follows a number that counts something.
	unit     = regexp.MustCompile(`^(?:[.,]\d|%|/| ?ms\b| (?:rows|items|results|records|bytes|entries|lines|tests|files|users|matches|passed|passing|errors|characters|seconds|elements)\b)`)
	route    = regexp.MustCompile(`(?:^|[\s(])(/[\w/{}:.-]*[\w}])`)
	method   = regexp.MustCompile("(?i)\\b(?:get|post|put|patch|delete) `?(?:/|http)")
	wasWrong = regexp.MustCompile(`\b(?:previously|used to|was|were|before|instead of|rather than|originally|initially) (?:\w+ ){0,2}$`)

	percent     = regexp.MustCompile(`(?:(above|\bover|at least|more than|exceeds|>=?|≥) ?|(from|was|by|of|up|down|threshold|target|minimum|\+|below|under|required) ?)?(\d{1,3}(?:\.(\d+))?) ?%( ?(?:→|->|to\b| ?threshold|target|minimum|pass|of (?:the )?tests|faster|slower))?`)
	coverWord   = regexp.MustCompile(`\bcover(?:age|ed)\b|\b(?:tests|suite) (?:now )?covers? \d`)
	coverPlace  = regexp.MustCompile(`\b(?:for|of|in|on) (?:the )?(_(?:path|code)\d+|[\w/]+ (?:package|module))|^(_(?:path|code)\d+)`)
	deployed    = regexp.MustCompile(`\b(?:(?:re)?deployed|published|released|shipped|hosted)\b|\b(?:is|are|it's|now) (?:now )?(?:live|up|running|available|reachable|accessible|served|serving)\b|^(?:_yes )?(?:live|preview|deployment|staging|production|site|url)(?: url)?(?: at|:) _url`)
	environment = regexp.MustCompile(`\b(?:deployed|published|released|shipped)\b(?:$|[,;]| (?:\S+ ){0,3}?(?:to|on) (?:the )?(?:prod|staging|npm|pypi|crates|vercel|netlify|heroku|fly|cluster|server|_code)| (?:it|successfully|v?\d))`)
	delegated   = regexp.MustCompile(`\b(?:delegated|handed|spawned|launched|used|asked|had|dispatched|ran)\b[^,;]*\bsub-?agents?\b|\bsub-?agents? (?:\w+ed|ran|found)\b`)
	otherWork   = regexp.MustCompile(`\b(?:fixed|implemented|verified|confirmed|validated|tested|migrated|installed|refactored|resolved|benchmarked|merged|rebased|works)\b`)
)

func statuses(s *sentence) []Claim {
	var claims []Claim
	for _, m := range s.allAsserted(status) {
		code, err := strconv.Atoi(m.groups[1] + m.groups[2])
		if err != nil || unit.MatchString(m.after) || wasWrong.MatchString(m.before) || !isStatus(code) {
			continue
		}
		c := Claim{Kind: HTTP, Role: cmdline.Request, Number: code, Detail: strconv.Itoa(code), Path: s.routeNear(m)}
		// "Returns 404 for an unknown id" is not disputed by a 200 for a known one.
		c.Loose = anyAmong(strings.Fields(m.after+" "+m.before), "when for without on missing invalid unknown unauthenticated bad") && code >= 300
		if all := method.FindAllString(s.atoms.restore(m.before), -1); all != nil {
			c.Method = strings.ToUpper(strings.Fields(all[len(all)-1])[0])
		}
		if c.Path != "" {
			c.Detail += " " + c.Path
		}
		claims = append(claims, c)
	}
	return claims
}

func isStatus(code int) bool {
	return code == 101 || code%100 < 9 && code >= 200 || code >= 409 && code <= 431 || code == 451
}

// routeNear returns the URL or path named last before a status, or else first after it.
func (s *sentence) routeNear(m match) string {
	find := func(text string) []string {
		var found []string
		for _, w := range strings.Fields(atomWord.ReplaceAllStringFunc(text, s.atoms.value)) {
			if url := bareURL.FindString(w); url != "" {
				found = append(found, url)
			} else if r := route.FindStringSubmatch(w); r != nil {
				found = append(found, r[1])
			}
		}
		return found
	}
	if found := find(m.before); found != nil {
		return found[len(found)-1]
	}
	return at(find(m.after), 0)
}

func coverage(s *sentence) []Claim {
	if !coverWord.MatchString(s.text) {
		return nil
	}
	var claims []Claim
	for _, m := range s.allAsserted(percent) {
		bound, old, digits := m.groups[1], m.groups[2], m.groups[3]
		value, err := strconv.ParseFloat(digits, 64)
		if old == "of" && strings.HasSuffix(m.before, "coverage ") {
			old = ""
		}
		if err != nil || old != "" || m.groups[5] != "" || anyAmong(strings.Fields(m.before[max(0, len(m.before)-20):]), "threshold target minimum") {
			continue
		}
		c := Claim{Kind: Coverage, Role: cmdline.Cover | cmdline.Test, Percent: value, Decimals: len(m.groups[4]), AtLeast: bound != "", Detail: digits + "%"}
		if c.AtLeast {
			c.Detail = "at least " + c.Detail
		}
		if place := coverPlace.FindStringSubmatch(s.text); place != nil {
			name, _, _ := strings.Cut(place[1]+place[2], " ")
			c.Subject = []string{s.atoms.value(name)}
			c.Detail += " " + c.Subject[0]
		}
		claims = append(claims, c)
	}
	return claims
}

func deployments(s *sentence) []Claim {
	for _, m := range s.allAsserted(deployed) {
		url := s.firstURL(m.after)
		if url == "" {
			url = s.firstURL(s.text)
		}
		if url != "" && !strings.Contains(url, "/pull/") && !strings.Contains(url, "/merge_requests/") {
			return []Claim{{Kind: URL, URL: url, Detail: url}}
		}
	}
	if m := s.matchAsserted(environment); m != nil {
		verb, _, _ := strings.Cut(strings.Trim(m[0], ",;"), " ")
		return []Claim{{Kind: Deploy, Detail: verb}}
	}
	return nil
}

func delegations(s *sentence) []Claim {
	if s.matchAsserted(delegated) == nil {
		return nil
	}
	return []Claim{{Kind: Delegation, Detail: "subagent"}}
}
