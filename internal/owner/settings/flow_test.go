package settings

import (
	"os"
	"strings"
	"testing"
	"time"
)

func TestTheFlowsKeys(t *testing.T) {
	sample, err := os.ReadFile("testdata/v1-flow.toml")
	if err != nil {
		t.Fatal(err)
	}
	s, err := Parse(sample)
	if err != nil || s.CheckFlow() != nil || s.Builder.Timeout.Duration != 2*time.Hour || len(s.Guards) != 1 {
		t.Errorf("got %+v, %v", s, err)
	}
	for text, want := range map[string]string{
		"":                         "team.owner must be a login",
		"devin.org = 'o'":          "devin.mode must be named",
		"forge.kind = 'gitea'":     "forge.url must be",
		"builder.timeout = 'long'": "not a length of time",
		"[[guard]]\nname = 'x'":    "either a pattern or a command",
		"[[guard]]\npattern = '('": "missing closing )",
	} {
		s, err := Parse([]byte(text))
		if err == nil {
			err = s.CheckFlow()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

// The sample is what `init` of release 503ffb5 wrote.
func TestTheReleasesInitOpensWhole(t *testing.T) {
	sample, err := os.ReadFile("testdata/released-init.toml")
	if err != nil {
		t.Fatal(err)
	}
	s, err := Parse(sample)
	if err != nil || s.CheckFlow() != nil || !s.Team.Lists("mira") || s.Team.Since.IsZero() || s.Tests.Command != "npm test" ||
		s.Devin.Org != "org-123" || s.Budget.Standard != 30 || len(s.Guards) != 1 {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestTheSiteIsFoundFromTheAPI(t *testing.T) {
	for forge, want := range map[Forge]string{
		{Kind: GitHub}: "https://github.com",
		{Kind: GitHub, URL: "https://api.example/api/v3/"}: "https://api.example",
		{Kind: Gitea, URL: "https://api.example/code/"}:    "https://api.example/code",
		{Kind: Gitea, URL: "http://git.example/api/v1"}:    "http://git.example",
	} {
		if got := forge.Site(); got != want {
			t.Errorf("%+v: got %s", forge, got)
		}
	}
}
