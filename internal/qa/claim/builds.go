package claim

import (
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/qa/cmdline"
)

// buildable are the things of which "builds" is a report, and not a description of what some code does.
const buildable = `project code codebase app application package packages module modules crate workspace repo binary image library site docs
	frontend backend server client service branch solution program production release docker`

// compiles matches "builds" as a verb, which is its own subject and result.
var compiles = regexp.MustCompile(`\b(?:compiles|builds|compiled|built|rebuilt)(?: (?:it|the \w+|with|again|now|just))*(?: (?:cleanly|successfully|fine|ok|_clean|_nowarn))|` +
	`\b(?:compiles|builds)(?: again| now)?(?:$|[,;)]| and\b)|\bsuccessfully (?:re)?(?:built|compiled)\b|\b(?:built|rebuilt|compiled) the (?:project|binary|image)\b|\bstill (?:build|compile)\b`)

var builder = regexp.MustCompile(`([\w']+) (?:(?:now|still|also|all) )*(?:builds|compiles)\b`)

// withBuilds adds "it compiles" to a sentence's claims about checks.
func (s *sentence) withBuilds(claims []Claim) []Claim {
	said := slices.ContainsFunc(claims, func(c Claim) bool { return c.Kind == Build && c.Result == Passes })
	if !said && s.matchAsserted(compiles) != nil {
		c := describe(Claim{Kind: Build, Role: cmdline.Build, Result: Passes, NoWarnings: strings.Contains(s.text, "_nowarn")})
		c.All = strings.Contains(s.text, "everything")
		claims = append(claims, c)
	}
	m := builder.FindStringSubmatch(s.text)
	for i, c := range claims {
		switch {
		case m == nil || c.Kind != Build || c.Named != nil:
		case m[1] == "typescript":
			claims[i].Role |= cmdline.Types // its compiler is its type checker
		case !among(m[1], buildable) && !among(m[1], fillers) && !isPath(m[1]):
			claims[i].Loose, claims[i].Partial = true, true // "the query builds fine" needs no build to be true
		}
	}
	return claims
}
