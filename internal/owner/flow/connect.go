package flow

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"token-optimizer/internal/owner/agent"
	"token-optimizer/internal/owner/forge"
	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/rest"
	"token-optimizer/internal/owner/sanitize"
	"token-optimizer/internal/owner/settings"
)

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
	name, token, err := c.Settings.Forge.Token()
	if err != nil {
		return nil, err
	}
	c.Dir, c.Forge = repo.Dir, forge.New(c.Settings.Forge, name, token)
	return c, c.identify(ctx)
}

// Local returns a coordinator with the mirror's settings, and as yet no forge.
func Local(ctx context.Context, m *Mirror) (*Coordinator, error) {
	err := m.Fetch(ctx)
	if err != nil {
		return nil, err
	}
	c := &Coordinator{Mirror: m, Dir: m.Home, Log: func(string) {}, env: sanitize.Environ()}
	if _, err := m.File(ctx, m.Base(), settings.Path); err != nil {
		return nil, fmt.Errorf("origin's %s has no %s; run `devin-owner init`, then commit and push", m.Trunk, settings.Path)
	}
	if c.Settings, err = settings.Load(ctx, m.Repo, git.Base{Ref: m.Trunk, Tip: m.Base()}); err != nil {
		return nil, err
	}
	return c, c.Settings.CheckFlow()
}

func (c *Coordinator) command(line string) agent.Command {
	return agent.Command{Line: line, Dir: filepath.Join(c.Mirror.Home, "sessions"), Env: c.env}
}

// Cloud is Devin's cloud, as a role uses it. Only a builder has the playbook and a memory, and a reviewer has no secrets.
func (c *Coordinator) Cloud(role settings.Role) agent.Devin {
	d, f := c.Settings.Devin, c.Settings.Forge
	api := rest.API{
		Name: "Devin", Base: d.URL, TokenName: settings.DevinToken, Token: settings.Token(settings.DevinToken), Timeout: f.Timeout.Duration,
	}
	cloud := agent.Devin{API: api, Org: d.Org, Repository: f.Repository, Group: "devin-owner:" + f.Repository, Mode: d.Mode}
	if role != settings.Reviewer {
		cloud.Secrets = d.Secrets
	}
	if cloud.NoMemory = role != settings.Builder; !cloud.NoMemory {
		cloud.Playbook = d.Playbook
	}
	return cloud
}

// identify settles whose comments are ours, and whether the token can write more of them.
func (c *Coordinator) identify(ctx context.Context) error {
	user, err := c.Forge.User(ctx, "")
	c.Self, c.account = c.Settings.Forge.Login, user.Login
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
	case c.Trials != "" && s.Builder.Command+s.Reviewer.Command+s.Tester.Command != "":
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
