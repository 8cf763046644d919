package settings

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

// The kinds of forge.
const (
	GitHub = "github"
	Gitea  = "gitea"
)

// Team says who steers the issue flow.
type Team struct {
	// Owner is the login that is called when the work is stuck, and People the others who may start and steer work.
	Owner  string   `toml:"owner"`
	People []string `toml:"people"`
	// Since separates new issues, which are taken up unasked, from old ones.
	Since time.Time `toml:"since"`
	// Agents is the most issues that have an agent at one time.
	Agents int `toml:"agents"`
	// OnDone is a shell line that is given each DONE.
	OnDone string `toml:"on_done"`
	// DevURL is the development site, where an agent tries the test steps after a merge.
	DevURL string `toml:"dev_url"`
}

// Lists reports whether a login may start and steer work.
func (t Team) Lists(login string) bool {
	return slices.ContainsFunc(append([]string{t.Owner}, t.People...), func(l string) bool { return strings.EqualFold(l, login) })
}

// Forge says where the issues are.
type Forge struct {
	Kind       string `toml:"kind"`
	URL        string `toml:"url"`
	Repository string `toml:"repository"`
	// Login is the token's account, for a token that may not ask.
	Login   string   `toml:"login"`
	Timeout Duration `toml:"timeout"`
}

// Agent is a local command or, without one, a session of Devin's cloud.
type Agent struct {
	Command string   `toml:"command"`
	Timeout Duration `toml:"timeout"`
}

// Devin says how cloud sessions are started. Reviewers get no secrets, and only builders the playbook.
type Devin struct {
	URL      string   `toml:"url"`
	Org      string   `toml:"org"`
	Mode     string   `toml:"mode"`
	Secrets  []string `toml:"secret_ids"`
	Playbook string   `toml:"playbook_id"`
}

// Budget is what one issue may use. Some plans report no ACUs, so sessions and time are limited too.
type Budget struct {
	Small    int      `toml:"small"` // ACUs, by the tier of the change
	Standard int      `toml:"standard"`
	Sessions int      `toml:"sessions"`
	Time     Duration `toml:"time"`
}

// Review says what counts as a small change, and how its evidence is gathered.
type Review struct {
	SmallLines int      `toml:"small_lines"`
	DataPaths  []string `toml:"data_paths"`
	// Setup is a shell line that readies a fresh checkout for the tests, in the issue flow.
	Setup       string   `toml:"setup"`
	ProveBudget Duration `toml:"prove_budget"`
}

// Guard is one rule: a pattern that no new line may match, or a command that may not get worse.
type Guard struct {
	Name    string   `toml:"name"`
	Pattern string   `toml:"pattern"`
	Paths   []string `toml:"paths"`
	Command string   `toml:"command"`
	Message string   `toml:"message"`
}

// Duration is written as a string, such as "90m".
type Duration struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	if d.Duration, err = time.ParseDuration(string(text)); err != nil || d.Duration <= 0 {
		return fmt.Errorf(`%q is not a length of time, such as "90m"`, text)
	}
	return nil
}

// Address returns the forge's API.
func (f Forge) Address() string {
	if f.URL == "" && f.Kind == GitHub {
		return "https://api.github.com"
	}
	return f.URL
}

// Site returns the address at which people see the forge.
func (f Forge) Site() string {
	site := regexp.MustCompile(`(/api/v[13])?/*$`).ReplaceAllString(f.Address(), "")
	if f.Kind == GitHub && site == strings.TrimRight(f.Address(), "/") {
		return strings.Replace(site, "://api.", "://", 1)
	}
	return site
}

// Role is the job of an agent.
type Role string

// The roles.
const (
	Builder  Role = "builder"
	Reviewer Role = "reviewer"
	Tester   Role = "tester"
)

// Agent returns a role's settings. A tester with no command of its own runs as the reviewer does.
func (s Settings) Agent(role Role) Agent {
	s.Tester.Command = cmp.Or(s.Tester.Command, s.Reviewer.Command)
	return map[Role]Agent{Builder: s.Builder, Reviewer: s.Reviewer, Tester: s.Tester}[role]
}

// Cloud reports whether either agent is Devin's cloud.
func (s Settings) Cloud() bool { return s.Builder.Command == "" || s.Reviewer.Command == "" }

// CheckFlow names everything that the issue flow needs and these settings lack.
func (s Settings) CheckFlow() error {
	var lacks []string
	need := func(ok bool, what string) {
		if !ok {
			lacks = append(lacks, what)
		}
	}
	need(s.Team.Owner != "", "team.owner must be a login")
	need(s.Team.Agents > 0, "team.agents must be at least 1")
	need(s.Forge.Kind == GitHub || s.Forge.Kind == Gitea, `forge.kind must be "github" or "gitea"`)
	need(isAddress(s.Forge.Address()), "forge.url must be an http or https address")
	need(regexp.MustCompile(`^[\w.-]+/[\w.-]+$`).MatchString(s.Forge.Repository), `forge.repository must be "owner/name"`)
	need(min(s.Budget.Small, s.Budget.Standard, s.Budget.Sessions) > 0, "each budget must be at least 1")
	need(s.Team.DevURL == "" || isAddress(s.Team.DevURL), "team.dev_url must be an http or https address")
	if s.Cloud() {
		need(s.Devin.Org != "", "devin.org must be set, unless builder and reviewer both have a command")
		need(s.Devin.Mode != "", `devin.mode must be named, such as "normal"`)
		need(isAddress(s.Devin.URL), "devin.url must be an http or https address")
	}
	if len(lacks) > 0 {
		return errors.New(Path + ": " + strings.Join(lacks, "; "))
	}
	return nil
}

func isAddress(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Host != "" && slices.Contains([]string{"http", "https"}, u.Scheme)
}

// Matches reports whether a path fits any of the globs. One without a slash fits in any folder.
func Matches(globs []string, path string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		if !strings.Contains(glob, "/") {
			glob = "{,**/}" + glob
		}
		glob = strings.Trim(glob, "/")
		return doublestar.MatchUnvalidated(glob, path) || doublestar.MatchUnvalidated(glob+"/**", path)
	})
}
