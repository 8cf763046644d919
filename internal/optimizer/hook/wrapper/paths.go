package wrapper

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/optimizer/reason"
)

const (
	// maxDepth is the deepest path that we follow. A deeper one counts as leaving the project.
	maxDepth = 256
	// maxCluster is how many short options we allow for before a joined value.
	maxCluster = 6
)

// staysInProject stands in for the check that Devin makes on a command's
// paths, and cannot make through the wrapper. Any argument may be a path.
func (t *trial) staysInProject() (reason.Code, string) {
	root, start := resolve(t.Project), resolve(t.start())
	if !filepath.IsAbs(t.start()) || root == "" || !paths.Within(root, start) {
		return reason.OutsideProject, "workdir " + t.start()
	}
	// Devin's sandbox hides what may not be read, so our own binary counts too.
	places := []string{t.Binary, t.start(), start, join(start, t.command.Args[0])}
	for _, arg := range t.command.Args[1:] {
		for _, path := range pathsIn(arg) {
			home := path == "~" || strings.HasPrefix(path, "~/") // quoted, but many programs expand it themselves
			target := resolve(join(start, path))
			if home || !paths.Within(root, target) {
				return reason.OutsideProject, arg
			}
			places = append(places, target, join(t.start(), path))
		}
		// As in HEAD:.env or a.txt,b.txt. These can match a rule, but are too
		// often no path at all to count as leaving the project.
		for _, piece := range pieces(arg, "=:,@") {
			places = append(places, join(start, piece))
		}
	}
	if rule, found := t.rules.Restriction(func(r devin.Rule) bool { return r.Kind == devin.Path && t.covers(r, places) }); found {
		return reason.PathRule, rule.String()
	}
	return "", ""
}

// pathsIn returns each part of an argument that a program may take for a path:
// all of it, what follows an = or a leading @, and the value in -fPATH.
func pathsIn(arg string) []string {
	found := []string{arg}
	for rest, ok := arg, true; ok && len(found) < maxCluster; {
		if _, rest, ok = strings.Cut(rest, "="); ok {
			found = append(found, rest)
		}
	}
	for _, part := range found {
		if rest := strings.TrimPrefix(strings.TrimPrefix(part, "@"), "file://"); rest != part {
			found = append(found, rest)
		}
	}
	if strings.HasPrefix(arg, "-") {
		for i := 1; i <= maxCluster && i+1 < len(arg) && isLetter(arg[i]); i++ {
			found = append(found, arg[i+1:])
		}
	}
	return found
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// join does not clean the path, since ".." after a link leads out of the link's target.
func join(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + "/" + path
}

// resolve follows the links in an absolute path, whose end need not exist. It
// returns nothing for a link that leads nowhere, which a program could still write through.
func resolve(path string) string {
	if strings.Count(path, "/") > maxDepth {
		return ""
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	dir, name := filepath.Split(strings.TrimRight(path, "/"))
	if _, err := os.Readlink(dir + name); err == nil || name == "" || name == ".." {
		return ""
	}
	if dir = resolve(dir); dir == "" {
		return ""
	}
	return filepath.Join(dir, name)
}

// covers reports whether a Read or Write rule could match one of the places. How
// Devin anchors a pattern is not published, so it counts from every folder. A
// star may cross folders, a match on a folder covers what is in it, and case is ignored.
func (t *trial) covers(rule devin.Rule, places []string) bool {
	glob, anchor := rule.Pattern, t.Project
	if rest, ok := strings.CutPrefix(glob, "~"); ok {
		glob, anchor = strings.TrimPrefix(rest, "/"), t.Dirs.Home
	}
	// The folder that the pattern starts with may be a link.
	base, rest := doublestar.SplitPattern(glob)
	globs := []string{escape(resolve(join(anchor, base))) + "/" + rest, glob}
	if anchor != t.Project {
		globs[1] = escape(anchor) + "/" + glob
	}
	return slices.ContainsFunc(globs, func(glob string) bool {
		glob = filepath.ToSlash(filepath.Clean("/" + glob))
		for strings.HasSuffix(glob, "/**") {
			glob = strings.TrimSuffix(glob, "/**")
		}
		// A ** may also stand for no folder at all.
		glob = strings.TrimSuffix(strings.ReplaceAll(glob, "/**", "*"), "/")
		return slices.ContainsFunc(places, func(place string) bool {
			return doublestar.MatchUnvalidated(flat("*"+glob+"/*"), flat(filepath.Clean(place)+"/"))
		})
	})
}

func escape(path string) string {
	return strings.NewReplacer("*", "?", "[", "?", "]", "?", "{", "?", "}", "?", `\`, "?").Replace(path)
}

// flat hides the slashes of a pattern or path from the matcher, so that stars cross them.
func flat(text string) string { return strings.ReplaceAll(strings.ToLower(text), "/", "\x00") }
