// Package brief holds what agents are told, as Markdown. A team replaces a
// text by committing a file of the same name to .devin/owner/ on the base branch.
package brief

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"strings"

	"token-optimizer/internal/owner/git"
)

// Dir is where a repository keeps its own versions.
const Dir = ".devin/owner/"

// The texts. The last two are files that init writes, and a team edits them in place.
const (
	Builder  = "builder.md"
	Playbook = "playbook.md"
	Reviewer = "reviewer.md"
	Skill    = "skill.md"
	Profile  = "profile.md"
)

// The forms of the answers. The code reads them, so they follow a brief and cannot be replaced.
const (
	BuilderAnswer  = "builder-answer.md"
	BuilderSchema  = "builder-schema.json"
	ReviewerAnswer = "reviewer-answer.md"
	ReviewerSchema = "reviewer-schema.json"
)

//go:embed *.md *.json
var texts embed.FS

// Builtin returns one of the texts named above.
func Builtin(name string) string {
	text, err := texts.ReadFile(name)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// Load returns a text as the team has it at a commit, or else ours.
func Load(ctx context.Context, repo git.Repo, commit, name string) (string, error) {
	text, err := repo.File(ctx, commit, Dir+name)
	if errors.Is(err, fs.ErrNotExist) {
		return Builtin(name), nil
	}
	return strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff")) + "\n", err
}
