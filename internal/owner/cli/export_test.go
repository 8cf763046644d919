package cli

import (
	"context"
	"os"
	"path/filepath"

	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/settings"
)

// The demo's issue, and the part of its settings that names the tests and the scripted agents.
const (
	DemoTitle, DemoBody, DemoReply = demoTitle, demoBody, demoReply

	DemoAgents = `
[tests]
command = "sh tests/run.sh"
[builder]
command = "sh agents/builder.sh"
[reviewer]
command = "sh agents/reviewer.sh"
`
)

// DemoShop makes the demo's project in dir, with the settings given, and pushes it to origin.
func DemoShop(ctx context.Context, dir, origin, config string) (git.Repo, error) {
	repo, err := demoShop(ctx, dir)
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, settings.Path), []byte(config), 0o644)
	}
	if err != nil {
		return repo, err
	}
	return repo, repo.Do(ctx, []string{"commit", "--quiet", "--all", "--amend", "--no-edit"},
		[]string{"remote", "add", "origin", origin}, []string{"push", "--quiet", "origin", "main"})
}
