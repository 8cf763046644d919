// Package review has a fresh agent look for faults in a change. The agent
// gives findings; the verdict is worked out here, from them and from test runs
// that the agent had no hand in.
package review

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"token-optimizer/internal/owner/checkout"
	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/settings"
)

// Tier is how much care a change gets.
type Tier string

// The tiers.
const (
	Small    Tier = "small"
	Standard Tier = "standard"
)

// Change is what is reviewed.
type Change struct {
	Repo     git.Repo
	Base     git.Base
	Head     string // its last commit
	Tree     string // its files, which may be ahead of Head
	Settings settings.Settings
	Tier     Tier
	// Raised says why a change that was called small is not.
	Raised string
}

// agentFiles lists the files through which a repository instructs agents and reviews.
func agentFiles() []string {
	return []string{".devin", ".claude", ".windsurf", ".agents", ".mcp.json", "AGENTS.md", "CLAUDE.md"}
}

// Sized returns the change with the tier that it may have.
func (c Change) Sized(ctx context.Context) (Change, error) {
	if c.Tier != Small {
		c.Tier = Standard
		return c, nil
	}
	stat, err := checkout.Diff(ctx, c.Repo, c.Base.Commit, c.Tree, "--numstat", "-z")
	lines := 0
	for entry := range strings.SplitSeq(stat, "\x00") {
		fields := strings.SplitN(entry, "\t", 3)
		if len(fields) < 3 {
			continue
		}
		for _, count := range fields[:2] {
			n, _ := strconv.Atoi(count) // a binary file has "-"
			lines += n
		}
		if settings.Matches(append(agentFiles(), c.Settings.Review.DataPaths...), fields[2]) {
			c.Tier, c.Raised = Standard, "it touches "+fields[2]
		}
	}
	if limit := c.Settings.Review.SmallLines; lines > limit {
		c.Tier, c.Raised = Standard, fmt.Sprintf("it changes %d lines, and a small change has at most %d", lines, limit)
	}
	return c, err
}

// TestCommand returns the settings' command for the change's tier, if they have one.
func (c Change) TestCommand() string {
	if c.Tier == Small && c.Settings.Tests.Quick != "" {
		return c.Settings.Tests.Quick
	}
	return c.Settings.Tests.Command
}
