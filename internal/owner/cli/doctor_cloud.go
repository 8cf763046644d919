package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"token-optimizer/internal/owner/agent"
	"token-optimizer/internal/owner/flow"
	"token-optimizer/internal/owner/settings"
)

func (d *doctor) cloud(ctx context.Context, c *flow.Coordinator, pushPlaybook bool) {
	devin := c.Cloud()
	err := errors.New(settings.DevinToken + " is not set")
	if settings.Token(settings.DevinToken) != "" {
		err = devin.CheckToken(ctx)
	}
	if !d.check("Devin", err, "knows the token") {
		return
	}
	d.playbook(ctx, c, devin, pushPlaybook)
	sessions, err := devin.Sessions(ctx, devin.Group)
	if err != nil {
		d.add(Fail, "sessions", err.Error())
		return
	}
	d.mode(c.Settings, sessions)
	d.budget(c.Settings, sessions)
}

func (d *doctor) playbook(ctx context.Context, c *flow.Coordinator, devin agent.Devin, push bool) {
	want, err := agent.LoadPrompt(ctx, c.Mirror.Repo, c.Mirror.Base(), agent.PlaybookPrompt)
	if err == nil && push {
		var id string
		id, err = devin.SavePlaybook(ctx, agent.Playbook{Title: "devin-owner: " + devin.Repository, Body: want})
		if err == nil && devin.Playbook == "" {
			d.add(Warn, "playbook", fmt.Sprintf("made; to use it, set devin.playbook_id = %q", id))
			return
		}
	}
	if err != nil || devin.Playbook == "" {
		d.check("playbook", err, "is sent with each prompt, so there is no live copy to drift")
		return
	}
	live, err := devin.LivePlaybook(ctx)
	if err == nil && !slices.Equal(strings.Fields(live.Body), strings.Fields(want)) {
		err = errors.New("the live copy differs from the base branch's; `doctor --push-playbook` replaces it")
	}
	d.check("playbook", err, "Devin's copy is that of the base branch")
}

// mode fails only for a session that is not archived: an old one may date from other settings.
func (d *doctor) mode(s settings.Settings, sessions []agent.Session) {
	reported := slices.DeleteFunc(slices.Clone(sessions), func(session agent.Session) bool { return session.Mode == "" })
	level, text := OK, fmt.Sprintf("all %d sessions that report one ran in %q", len(reported), s.Devin.Mode)
	if len(reported) == 0 {
		level, text = Warn, fmt.Sprintf("%q is sent with each session, but none has reported its mode",
			s.Devin.Mode)
	}
	for _, session := range reported {
		if session.Mode != s.Devin.Mode && level != Fail {
			level = gravity(session)
			text = fmt.Sprintf("session %s ran in %q, but the settings say %q", session.ID, session.Mode, s.Devin.Mode)
		}
	}
	d.add(level, "mode", text)
}

func (d *doctor) budget(s settings.Settings, sessions []agent.Session) {
	limit, total := max(s.Budget.Small, s.Budget.Standard), 0.0
	for _, session := range sessions {
		total += session.ACUs
		if session.Cap > limit || session.ACUs > float64(limit) {
			d.add(gravity(session), "budget", fmt.Sprintf(
				"session %s has used %.1f ACUs, with a reported cap of %d, but an issue may use %d",
				session.ID, session.ACUs, session.Cap, limit))
		}
	}
	d.add(OK, "budget", fmt.Sprintf("%d ACUs for a small change and %d for a standard one; %d sessions have used %.1f",
		s.Budget.Small, s.Budget.Standard, len(sessions), total))
}

func gravity(session agent.Session) Level {
	if session.Archived {
		return Warn
	}
	return Fail
}
