package agent

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"strings"

	"token-optimizer/internal/owner/git"
)

// promptDir is where a repository keeps its own versions.
const promptDir = ".devin/owner/"

// The texts. The last two are files that init writes, and a team edits them in place.
const (
	BuilderPrompt  = "builder.md"
	PlaybookPrompt = "playbook.md"
	ReviewerPrompt = "reviewer.md"
	TesterPrompt   = "tester.md"
	SkillPrompt    = "skill.md"
	ProfilePrompt  = "profile.md"
)

// The forms of the answers. The code reads them, so they follow a prompt and cannot be replaced.
const (
	BuilderAnswer  = "builder-answer.md"
	BuilderSchema  = "builder-schema.json"
	ReviewerAnswer = "reviewer-answer.md"
	ReviewerSchema = "reviewer-schema.json"
	TesterAnswer   = "tester-answer.md"
	TesterSchema   = "tester-schema.json"
)

//go:embed prompts
var texts embed.FS

// Prompt returns one of the texts named above.
func Prompt(name string) string {
	text, err := texts.ReadFile("prompts/" + name)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// LoadPrompt returns a text as the team has it at a commit, or else ours.
func LoadPrompt(ctx context.Context, repo git.Repo, commit, name string) (string, error) {
	text, err := repo.File(ctx, commit, promptDir+name)
	if errors.Is(err, fs.ErrNotExist) {
		return Prompt(name), nil
	}
	return strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff")) + "\n", err
}
