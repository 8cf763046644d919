package policy

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"token-optimizer/internal/files/paths"
)

const (
	// maxLinks is how many links the kernel follows in one path.
	maxLinks = 40
	// maxDepth is the deepest path that we follow; a deeper one counts as leaving.
	maxDepth = 256
	// Without a workdir, the search for links stops at whichever of these it
	// meets first. Walking a whole project would cost far more than the hook may.
	maxFolders = 16
	maxEntries = 500
)

// project is where a command runs.
type project struct {
	root, realRoot string
	// workdir is empty where the call names none: it may be any folder under root.
	workdir, realWorkdir string
	home                 string
	// nearby lists the folders below the root in which a command could start.
	nearby func() []folder
}

// folder is a folder of the project, with the names in it that could lead to a link.
type folder struct {
	path  string
	leads []string
}

func newProject(root, workdir, home string) project {
	p := project{root: filepath.Clean(root), realRoot: resolve("/", root), home: home}
	if workdir != "" {
		p.workdir, p.realWorkdir = filepath.Clean(workdir), resolve("/", workdir)
	}
	p.nearby = sync.OnceValue(func() []folder { return nearbyFolders(p.realRoot) })
	return p
}

// ruleFolders are the folders in and above which project rules count.
func (p project) ruleFolders() []string {
	return []string{p.workdir, p.realWorkdir, p.root, p.realRoot}
}

func (p project) holdsWorkdir() bool {
	inside := filepath.IsAbs(p.workdir) && p.holds(p.workdir, p.realWorkdir)
	return filepath.IsAbs(p.root) && (p.workdir == "" || inside)
}

// holds wants a path to be inside both as written and with its links followed.
func (p project) holds(written, resolved string) bool {
	return (paths.Within(p.root, written) || paths.Within(p.realRoot, written)) && paths.Within(p.realRoot, resolved)
}

// reach returns the places that a path can mean, and whether all are inside.
func (p project) reach(path string) (places []string, inside bool) {
	starts := []string{p.realWorkdir}
	switch {
	case path == "~" || strings.HasPrefix(path, "~/"):
		return nil, false // quoted, but many programs expand it themselves
	case strings.Count(path, "/") > maxDepth:
		return nil, false
	case filepath.IsAbs(path):
		starts = []string{"/"}
	case p.workdir == "" && climbs(path):
		return nil, false
	case p.workdir == "":
		starts = p.startsFor(path)
	}
	for _, start := range starts {
		written, resolved := filepath.Join(start, path), resolve(start, path)
		if !p.holds(written, resolved) {
			return nil, false
		}
		places = append(places, written, resolved)
	}
	return places, true
}

// startsFor returns the root, and each nearby folder from which a relative path
// could pass through a link.
func (p project) startsFor(path string) []string {
	starts := []string{p.realRoot}
	first, _, _ := strings.Cut(strings.TrimLeft(strings.TrimPrefix(path, "./"), "/"), "/")
	if first == "" || isOption(first) || wordSet(" . ... ").has(first) {
		return starts
	}
	for _, f := range p.nearby() {
		if slices.Contains(f.leads, first) {
			starts = append(starts, f.path)
		}
	}
	return starts
}

// nearbyFolders walks breadth first, leaving out places where nobody starts Devin.
func nearbyFolders(root string) []folder {
	folders := []folder{{path: root}}
	for i, budget := 0, maxEntries; i < len(folders) && budget > 0; i++ {
		// os.Open would also offer each folder to the runtime's poller, at five calls more.
		fd, err := syscall.Open(folders[i].path, syscall.O_RDONLY|syscall.O_DIRECTORY|syscall.O_CLOEXEC, 0)
		if err != nil {
			continue
		}
		dir := os.NewFile(uintptr(fd), folders[i].path)
		entries, _ := dir.ReadDir(budget)
		dir.Close()
		budget -= len(entries)
		for _, entry := range entries {
			name := entry.Name()
			if entry.Type()&(os.ModeDir|os.ModeSymlink) != 0 {
				folders[i].leads = append(folders[i].leads, name)
			}
			if entry.IsDir() && len(folders) < maxFolders && couldStartIn(name) {
				folders = append(folders, folder{path: filepath.Join(folders[i].path, name)})
			}
		}
	}
	return folders[1:]
}

func couldStartIn(folder string) bool {
	return folder[0] != '.' && folder != "node_modules" && folder != "bin"
}

// resolve follows the links in path as the kernel would, from a start that has
// none. Unlike filepath.EvalSymlinks it accepts a path that does not exist, as
// an output file or a dangling link's target may not. A loop ends at "/".
func resolve(start, path string) string {
	at, links := start, 0
	if filepath.IsAbs(path) {
		at = "/"
	}
	for path != "" {
		var name string
		name, path, _ = strings.Cut(path, "/")
		next := filepath.Join(at, name)
		if name == "" || name == "." || name == ".." {
			at = next
			continue
		}
		target, err := os.Readlink(next)
		if err != nil {
			if at = next; !strings.Contains(path, "..") && !errors.Is(err, syscall.EINVAL) {
				return filepath.Join(at, path) // nothing lies below what is missing
			}
			continue
		}
		if links++; links > maxLinks {
			return "/"
		}
		if path = target + "/" + path; filepath.IsAbs(target) {
			at = "/"
		}
	}
	return at
}
