package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/owner/agent"
	"token-optimizer/internal/owner/flow"
	"token-optimizer/internal/owner/settings"
)

func (d *doctor) cloud(ctx context.Context, c *flow.Coordinator, pushPlaybook bool) {
	devin := c.Cloud(settings.Builder)
	var err error
	switch key := devin.API.Token; {
	case key == "":
		err = errors.New(settings.DevinToken + " is not set")
	case !strings.HasPrefix(key, "cog_"):
		kind := cmp.Or(regexp.MustCompile(`^apk_(user_)?`).FindString(key), "another kind of")
		err = fmt.Errorf("%s holds %s key, and API v3 takes only a service user's, which starts with cog_",
			settings.DevinToken, strings.Replace(kind, "apk_", "an older apk_", 1))
	default:
		err = devin.CheckToken(ctx)
	}
	if !d.check("Devin", err, "knows the token") {
		return
	}
	d.playbook(ctx, c, devin, pushPlaybook)
	sessions, err := devin.Sessions(ctx, devin.Group)
	if err != nil {
		d.add(failure, "sessions", err.Error())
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
			d.add(warning, "playbook", fmt.Sprintf("made; to use it, set devin.playbook_id = %q", id))
			return
		}
	}
	if err != nil || devin.Playbook == "" {
		d.check("playbook", err, "is sent with each session, so Devin keeps no copy of it")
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
	result, text := passed, fmt.Sprintf("all %d sessions that report one ran in %q", len(reported), s.Devin.Mode)
	if len(reported) == 0 {
		result, text = warning, fmt.Sprintf("%q is sent with each session, but none has reported its mode",
			s.Devin.Mode)
	}
	for _, session := range reported {
		if session.Mode != s.Devin.Mode && result != failure {
			result = severity(session)
			text = fmt.Sprintf("session %s ran in %q, but the settings say %q", session.ID, session.Mode, s.Devin.Mode)
		}
	}
	d.add(result, "mode", text)
}

func (d *doctor) budget(s settings.Settings, sessions []agent.Session) {
	limit, total := max(s.Budget.Small, s.Budget.Standard), 0.0
	for _, session := range sessions {
		total += session.ACUs
		if session.Cap > limit || session.ACUs > float64(limit) {
			d.add(severity(session), "budget", fmt.Sprintf(
				"session %s has used %.1f ACUs, with a reported cap of %d, but an issue may use %d",
				session.ID, session.ACUs, session.Cap, limit))
		}
	}
	d.add(passed, "budget", fmt.Sprintf("an issue may use %d ACUs if it is small and %d if not, %d sessions and %s; the ACUs of %d sessions so far: %s",
		s.Budget.Small, s.Budget.Standard, s.Budget.Sessions, s.Budget.Time, len(sessions), cost(total)))
}

func severity(session agent.Session) level {
	if session.Archived {
		return warning
	}
	return failure
}
