package doctor

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"token-optimizer/internal/files"
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/optimizer/install"
	"token-optimizer/skills"
)

const maxSkill = 1 << 20

// checkShadowingSkills looks wherever Devin does for another skill of our name.
func (e *exam) checkShadowingSkills() {
	ours, _ := os.Stat(install.SkillPath(e.Dirs))
	namesOurs := regexp.MustCompile(`(?m)^name:\s*["']?` + skills.Name + `["']?\s*$`)
	for _, root := range e.skillRoots() {
		for _, folder := range subfolders(root) {
			path := filepath.Join(folder, "SKILL.md")
			info, err := os.Stat(path)
			if err != nil || os.SameFile(info, ours) {
				continue
			}
			text, _ := files.Read(path, maxSkill)
			if filepath.Base(folder) == skills.Name || namesOurs.Match(text) {
				e.warn("skill", e.short(path)+" has our skill's name, and may shadow it",
					"rename or remove it; 'devin skills list' shows what Devin loads")
			}
		}
	}
}

func (e *exam) skillRoots() []string {
	parents := append(subfolders(filepath.Join(e.Dirs.Home, ".codeium")),
		e.Dirs.Devin(), filepath.Join(e.Dirs.Home, ".agents"))
	root := devin.ProjectRoot(e.Workdir)
	for dir := e.Workdir; ; dir = filepath.Dir(dir) {
		for _, name := range []string{".devin", ".agents", ".windsurf", ".claude", ".github"} {
			parents = append(parents, filepath.Join(dir, name))
		}
		if dir == root {
			break
		}
	}
	for i, parent := range parents {
		parents[i] = filepath.Join(parent, "skills")
	}
	slices.Sort(parents)
	return slices.Compact(parents)
}

func subfolders(dir string) (found []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		found = append(found, filepath.Join(dir, entry.Name()))
	}
	return found
}
