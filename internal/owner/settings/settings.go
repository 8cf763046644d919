// Package settings reads .devin/owner.toml. It is always read from the base
// branch, so that a change cannot loosen its own review.
package settings

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"

	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/secret"
)

// Path is where a repository keeps its settings.
const Path = ".devin/owner.toml"

// Version is the format that this program reads. A file that names none is taken to be in it.
const Version = 1

// Settings is the whole file.
type Settings struct {
	Version int   `toml:"version"`
	Tests   Tests `toml:"tests"`

	Review   Review  `toml:"review"`
	Guards   []Guard `toml:"guard"`
	Team     Team    `toml:"team"`
	Forge    Forge   `toml:"forge"`
	Builder  Agent   `toml:"builder"`
	Reviewer Agent   `toml:"reviewer"`
	Tester   Agent   `toml:"tester"`
	Devin    Devin   `toml:"devin"`
	Budget   Budget  `toml:"budget"`
}

// Tests says how the project is tested.
type Tests struct {
	// Command runs the full suites, and Quick a part that is enough for a small change. Both are shell lines.
	Command string `toml:"command"`
	Quick   string `toml:"quick"`
	// Paths are globs of tests and their data, beyond the usual names. One that starts with ! marks source.
	Paths []string `toml:"paths"`
	// Link names ignored paths, or folders beside the repository, that copies of the tree share with the original.
	Link []string `toml:"link"`
	// Serial is for suites that cannot run beside themselves, such as those that bind a fixed port.
	Serial bool `toml:"serial"`
}

// Default returns the settings of a repository that has no file.
func Default() Settings {
	return Settings{
		Version:  Version,
		Team:     Team{Agents: 8},
		Forge:    Forge{Kind: GitHub, Timeout: Duration{30 * time.Second}},
		Builder:  Agent{Timeout: Duration{2 * time.Hour}},
		Reviewer: Agent{Timeout: Duration{30 * time.Minute}},
		Tester:   Agent{Timeout: Duration{30 * time.Minute}},
		Devin:    Devin{URL: "https://api.devin.ai/v3"},
		Budget:   Budget{Small: 15, Standard: 30, Sessions: 16, Time: Duration{8 * time.Hour}},
		Review:   Review{SmallLines: 100, DataPaths: []string{"**/migrations/**", "**/*.sql"}},
	}
}

// Load reads the settings at the tip of the base branch.
func Load(ctx context.Context, repo git.Repo, base git.Base) (Settings, error) {
	data, err := repo.File(ctx, base.Tip, Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Settings{}, err
	}
	s, err := Parse(data)
	if err != nil {
		err = fmt.Errorf("%s on %s: %w", Path, base.Ref, err)
	}
	return s, err
}

// Parse reads a settings file. A key that it does not know is an error.
func Parse(data []byte) (Settings, error) {
	s := Default()
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	err := toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(&s)
	// The version comes first: a later format's keys are no typing mistakes.
	if s.Version != Version {
		return Settings{}, fmt.Errorf("version is %d, and this devin-owner reads version %d", s.Version, Version)
	}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		err = fmt.Errorf("line %d: unknown key %q", line, strings.Join(unknown.Errors[0].Key(), "."))
	} else if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		err = fmt.Errorf("line %d: %w", line, err)
	}
	return s, cmp.Or(err, s.check())
}

func (s Settings) check() error {
	for _, name := range s.Tests.Link {
		if inner := strings.TrimPrefix(path.Clean(name), "../"); !fs.ValidPath(inner) || inner == "." {
			return fmt.Errorf("tests.link: %q is neither a path in the repository nor one beside it, such as ../data", name)
		}
	}
	globs := slices.Concat(s.Tests.Paths, s.Review.DataPaths)
	for i, rule := range s.Guards {
		if (rule.Pattern == "") == (rule.Command == "") {
			return fmt.Errorf("guard %d needs either a pattern or a command", i+1)
		}
		if _, err := regexp.Compile(rule.Pattern); err != nil {
			return fmt.Errorf("guard %d: %w", i+1, err)
		}
		globs = append(globs, rule.Paths...)
	}
	for _, glob := range globs {
		if !doublestar.ValidatePattern(glob) {
			return fmt.Errorf("%q is not a valid glob", glob)
		}
	}
	return nil
}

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

// The variables that hold the tokens, which are never in the file.
const (
	GitHubToken = "GITHUB_TOKEN"
	GhToken     = "GH_TOKEN"
	GiteaToken  = "GITEA_TOKEN"
	DevinToken  = "DEVIN_API_KEY"
)

// Token returns a variable's token, without the line end that a paste leaves.
func Token(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// Token returns the forge's token, and the name of its variable.
func (f Forge) Token() (name, value string, err error) {
	name, value = GitHubToken, cmp.Or(Token(GitHubToken), Token(GhToken))
	if f.Kind == Gitea {
		name, value = GiteaToken, Token(GiteaToken)
	}
	if value == "" {
		err = fmt.Errorf("%s is not set; it needs a token that may write contents, issues and pull requests", name)
	}
	return name, value, err
}

// BasicAuth is a token as git sends it.
func BasicAuth(token string) string {
	return base64.StdEncoding.EncodeToString([]byte("x-access-token:" + token))
}

// Redact takes our own tokens out of a text.
func Redact(text string) string {
	const shortest = 8 // keeps a placeholder, such as "x", from being taken out of every word
	for _, name := range []string{GitHubToken, GhToken, GiteaToken, DevinToken} {
		if value := Token(name); len(value) >= shortest {
			text = strings.NewReplacer(value, secret.Mark, BasicAuth(value), secret.Mark).Replace(text)
		}
	}
	return text
}

// Environ is the environment for agents and tests. It lacks the tokens of forges and agents, and ours under any name.
func Environ() []string {
	env := git.Unbound(os.Environ(), GitHubToken, GhToken, GiteaToken, DevinToken, "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN",
		"DEVIN_API_TOKEN", "DEVIN_TOKEN", "ACTIONS_RUNTIME_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN")
	return slices.DeleteFunc(env, func(pair string) bool { return Redact(pair) != pair })
}
