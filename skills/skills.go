// Package skills holds the instructions that Devin's model reads: the skill
// that the installer writes, and a playbook for hosted Devin.
package skills

import (
	_ "embed"
	"path/filepath"
	"strings"

	"token-optimizer/internal/shell"
)

// Name is the skill's name, and that of its folder.
const Name = "token-optimizer-output"

//go:embed token-optimizer-output/SKILL.md
var skill string

//go:embed hosted/playbook.md
var playbook string

// Skill returns SKILL.md for the binary at the given absolute path.
func Skill(binary string) string {
	return strings.ReplaceAll(skill, "{{binary}}", shell.Quote(filepath.ToSlash(binary)))
}

// Playbook returns the template for hosted Devin.
func Playbook() string { return playbook }
