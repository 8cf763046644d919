package agent

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"strings"

	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/settings"
)

// promptDir is where a repository keeps its own versions.
const promptDir = ".devin/owner/"

// The texts that belong to no role. The last two are files that init writes, and a team edits them in place.
const (
	PlaybookPrompt = "playbook.md"
	SkillPrompt    = "skill.md"
	ProfilePrompt  = "profile.md"
)

//go:embed prompts
var texts embed.FS

// Prompt returns one of our own texts.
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

// NewJob returns a job whose packet holds the role's instructions, and then the files.
// A team may replace the instructions, but not the form of the answer, which our code reads.
func NewJob(ctx context.Context, repo git.Repo, commit string, role settings.Role, files ...File) (Job, error) {
	text, err := LoadPrompt(ctx, repo, commit, string(role)+".md")
	instructions := File{Name: "brief.md", Text: text + Prompt(string(role)+"-answer.md")}
	return Job{Packet: append([]File{instructions}, files...), Schema: []byte(Prompt(string(role) + "-schema.json"))}, err
}
