package cli

import (
	"context"
	"embed"
	"io/fs"
	"os"
	"path/filepath"

	"token-optimizer/internal/owner/checkout"
	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/settings"
)

//go:embed demo
var embedded embed.FS

// The issue that the scripted agents can fix, and the reply that they wait for.
const (
	DemoTitle = "Charged for shipping on a 50.00 order"
	DemoBody  = "The banner says free shipping from 50.00. I ordered two mugs for exactly 50.00 and was charged 4.90."
	DemoReply = "1a"
)

// DemoAgents is the part of the settings that names the shop's tests and its scripted agents.
const DemoAgents = `
[tests]
command = "sh tests/run.sh"
[builder]
command = "sh agents/builder.sh"
[reviewer]
command = "sh agents/reviewer.sh"
`

// DemoShop makes the made-up project in dir, with the settings given, and pushes it to origin.
func DemoShop(ctx context.Context, dir, origin, config string) (git.Repo, error) {
	for from, to := range map[string]string{"shop": ".", "agents": "agents"} {
		files, _ := fs.Sub(embedded, "demo/"+from)
		if err := os.CopyFS(filepath.Join(dir, to), files); err != nil {
			return git.Repo{}, err
		}
	}
	path := filepath.Join(dir, settings.Path)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return git.Repo{}, err
	}
	if err := os.WriteFile(path, []byte(config), 0o644); err != nil {
		return git.Repo{}, err
	}
	repo := checkout.Own(dir)
	return repo, checkout.Do(ctx, repo,
		[]string{"init", "--quiet", "--template=", "--initial-branch=main"},
		[]string{"add", "--all", "--force"},
		[]string{"commit", "--quiet", "-m", "Open the shop"},
		[]string{"remote", "add", "origin", origin},
		[]string{"push", "--quiet", "origin", "main"})
}

// DemoMerge does what a person does who merges a branch.
func DemoMerge(ctx context.Context, shop git.Repo, branch string) error {
	return checkout.Do(ctx, shop,
		[]string{"fetch", "--quiet", "origin"},
		[]string{"merge", "--quiet", "--no-ff", "-m", "Merge " + branch, "origin/" + branch},
		[]string{"push", "--quiet", "origin", "main"})
}
