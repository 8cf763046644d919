package flow

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"token-optimizer/internal/owner/agent"
	"token-optimizer/internal/owner/forge"
	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/rest"
	"token-optimizer/internal/owner/sanitize"
	"token-optimizer/internal/owner/settings"
)

const firstPause = 250 * time.Millisecond

// Connect reads the settings from origin's base branch, which is the default
// branch if trunk is empty, and the tokens from the environment.
func Connect(ctx context.Context, repo git.Repo, trunk string) (*Coordinator, error) {
	m, err := mirrorOf(ctx, repo, trunk)
	if err != nil {
		return nil, err
	}
	c, err := Local(ctx, m)
	if err != nil {
		return nil, err
	}
	c.Dir = repo.Dir
	s := c.Settings
	name, value, err := s.Forge.Token()
	if err != nil {
		return nil, err
	}
	api := rest.API{Base: s.Forge.Address(), TokenName: name, Client: c.client()}
	if s.Forge.Kind == settings.Gitea {
		c.Forge = forge.Gitea(api, value, s.Forge.Repository)
	} else if c.Forge, err = forge.GitHub(api, value, s.Forge.Repository); err != nil {
		return nil, err
	}
	return c, c.identify(ctx)
}

// Local returns a coordinator with the mirror's settings and their agents, and as yet no forge.
func Local(ctx context.Context, m *Mirror) (*Coordinator, error) {
	err := m.Fetch(ctx)
	if err != nil {
		return nil, err
	}
	c := &Coordinator{Mirror: m, Dir: m.Home, Say: func(string) {}, env: sanitize.Environ()}
	if _, err := m.File(ctx, m.Base(), settings.Path); err != nil {
		return nil, fmt.Errorf("origin's %s has no %s; run `devin-owner init`, then commit and push", m.Trunk, settings.Path)
	}
	if c.Settings, err = settings.Load(ctx, m.Repo, git.Base{Ref: m.Trunk, Tip: m.Base()}); err != nil {
		return nil, err
	}
	c.Builder, c.Reviewer = c.agentFor(c.Settings.Builder, true), c.agentFor(c.Settings.Reviewer, false)
	return c, c.Settings.CheckFlow()
}

func (c *Coordinator) client() *http.Client {
	return rest.Patience{Timeout: c.Settings.Forge.Timeout.Duration, Pause: firstPause}.Client()
}

func (c *Coordinator) agentFor(a settings.Agent, builds bool) agent.Agent {
	if a.Command != "" {
		return c.command(a.Command)
	}
	cloud := c.Cloud()
	if !builds {
		cloud.Secrets, cloud.Playbook = nil, ""
	}
	return cloud
}

func (c *Coordinator) command(line string) agent.Command {
	return agent.Command{Line: line, Dir: filepath.Join(c.Mirror.Home, "sessions"), Env: c.env}
}

// Cloud is Devin's cloud, as a builder uses it.
func (c *Coordinator) Cloud() agent.Devin {
	d, repository := c.Settings.Devin, c.Settings.Forge.Repository
	api := rest.API{
		Name: "Devin", Base: d.URL, TokenName: settings.DevinToken, Authorization: "Bearer " + settings.Token(settings.DevinToken),
		Client: c.client(),
	}
	return agent.Devin{
		API: api, Org: d.Org, Repository: repository, Group: "devin-owner:" + repository,
		Mode: d.Mode, Secrets: d.Secrets, Playbook: d.Playbook,
	}
}

// identify settles whose comments are ours, and whether the token can write more of them.
func (c *Coordinator) identify(ctx context.Context) error {
	var err error
	c.Self = c.Settings.Forge.Login
	c.account, err = c.Forge.Login(ctx)
	switch forbidden := errors.Is(err, rest.ErrForbidden); {
	case forbidden && c.Self != "": // an app's token may not ask
		c.account, err = c.Self, nil
	case forbidden:
		err = fmt.Errorf("%w, or name its account in forge.login", err)
	case c.Self == "":
		c.Self = c.account
	}
	return err
}

// CanAct says why a step could not act, if there is a reason that shows before it tries.
func (c *Coordinator) CanAct() error {
	s := c.Settings
	switch {
	case c.account != "" && !strings.EqualFold(c.account, c.Self):
		return fmt.Errorf("the token belongs to %s, but forge.login says that %s writes the comments", c.account, c.Self)
	case s.Cloud() && settings.Token(settings.DevinToken) == "":
		return errors.New(settings.DevinToken + " is not set, and an agent without a command is Devin's cloud")
	case c.Trials != "" && s.Builder.Command+s.Reviewer.Command != "":
		return errors.New("--trials is for cloud agents: a local one would run the branch's code here")
	}
	return nil
}

func mirrorOf(ctx context.Context, repo git.Repo, trunk string) (*Mirror, error) {
	address, err := repo.Run(ctx, "remote", "get-url", "origin")
	if err != nil {
		return nil, fmt.Errorf("the issue flow needs a remote named origin: %w", err)
	}
	if !strings.Contains(address, ":") && !filepath.IsAbs(address) {
		address = filepath.Join(repo.Dir, address)
	}
	if trunk == "" {
		if trunk, err = repo.DefaultBranch(ctx); err != nil {
			return nil, err
		}
	}
	trunk = strings.TrimPrefix(trunk, "origin/")
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, err
		}
		state = filepath.Join(home, ".local", "state")
	}
	home := filepath.Join(state, "devin-owner", digest(address, trunk))
	return OpenMirror(ctx, home, address, trunk, gitAuth(ctx, repo, trunk, address))
}

// gitAuth gives git the forge's token, if origin is on the forge's own host.
// It goes by the clone's copy of the settings, since origin cannot be read yet.
func gitAuth(ctx context.Context, repo git.Repo, trunk, address string) []string {
	s, _ := settings.Load(ctx, repo, git.Base{Tip: "refs/remotes/origin/" + trunk})
	_, value, noToken := s.Forge.Token()
	origin, notURL := url.Parse(address)
	api, notAPI := url.Parse(s.Forge.Address())
	if errors.Join(noToken, notURL, notAPI) != nil || origin.Host == "" || origin.User != nil {
		return nil
	}
	if origin.Scheme != api.Scheme || origin.Host != strings.TrimPrefix(api.Host, "api.") {
		return nil
	}
	return []string{
		"GIT_CONFIG_COUNT=2",
		"GIT_CONFIG_KEY_0=http." + address + ".extraHeader", "GIT_CONFIG_VALUE_0=Authorization: Basic " + settings.BasicAuth(value),
		// If the token is refused, git would try the user's stored login under the same header, and then erase it.
		"GIT_CONFIG_KEY_1=credential.helper", "GIT_CONFIG_VALUE_1=", "GIT_ASKPASS=true",
	}
}
