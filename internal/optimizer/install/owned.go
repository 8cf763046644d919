package install

import (
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"slices"
	"strings"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host"
)

// maxBinary is the largest file that we take for one of ours.
const maxBinary = 256 << 20

// Ownership says whose file stands where one of ours belongs.
type Ownership int

// Only a file that is Absent or Ours is ever written or removed.
const (
	Absent Ownership = iota
	Ours
	Changed // we wrote one there, and it has changed since
	Linked  // the user put a link there
	Foreign // someone else's, or nothing that we can read
)

// String completes "the file is ...".
func (o Ownership) String() string {
	return [...]string{"missing", "ours", "changed since we installed it", "a link that we did not make", "not ours"}[o]
}

// DevinSetup describes the one host that has the wrapper and the skill.
func DevinSetup(dirs paths.Dirs) host.Setup { return Record{}.Setups(dirs)[0] }

// SkillPath is the installed skill.
func SkillPath(dirs paths.Dirs) string { return DevinSetup(dirs).Skill }

// Owner says whose file is at the path of one of ours.
func (r Record) Owner(dirs paths.Dirs, path string) Ownership {
	_, owner := r.examine(dirs, path)
	return owner
}

func (r Record) examine(dirs paths.Dirs, path string) (file, Ownership) {
	f, err := readFile(path, maxBinary)
	name := filepath.Base(path)
	isOurText := func(s host.Setup) bool { // for a file whose record is lost
		return slices.ContainsFunc(ownFiles(dirs, s), func(own host.OwnFile) bool { return own.Text == f.text })
	}
	switch digests := r.Files[name]; {
	case f.isLink():
		return f, Linked
	case err != nil:
		return f, Foreign
	case !f.exists():
		return f, Absent
	case slices.Contains(digests, digest(f.text)), slices.ContainsFunc(r.Setups(dirs), isOurText):
		return f, Ours
	case len(digests) > 0:
		return f, Changed
	case isOurBuild(f.text, name):
		return f, Ours
	}
	return f, Foreign
}

// isOurBuild knows a binary whose record is lost by the package path that Go
// writes into it. debug/buildinfo would read the same, and slow every start.
func isOurBuild(content, name string) bool {
	return strings.Contains(content, "path\t"+paths.Name+"/cmd/"+strings.TrimSuffix(name, paths.Exe)+"\nmod\t")
}

func digest(content string) string {
	sum := sha256.Sum256([]byte(content))
	return hex.EncodeToString(sum[:])
}
