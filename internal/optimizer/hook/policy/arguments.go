package policy

import (
	"path/filepath"
	"slices"
	"strings"

	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/optimizer/reason"
)

// staysInProject stands in for the check that Devin makes on a command's
// paths, and cannot make through the wrapper. Any argument may be a path.
func (t *trial) staysInProject() (reason.Code, string) {
	p := t.project
	if !p.holdsWorkdir() {
		return reason.OutsideProject, "workdir " + t.call.Workdir
	}
	var relative, reached []string
	for _, arg := range t.command.Args[1:] {
		for _, path := range pathsIn(arg) {
			places, inside := p.reach(path)
			if !inside {
				return reason.OutsideProject, arg
			}
			reached = append(reached, places...)
			relative = append(relative, path)
		}
		// As in HEAD:.env or a.txt,b.txt. These can match a rule, but are too
		// often no path at all to count as leaving the project.
		relative = append(relative, pieces(arg, "=:,@")...)
	}
	if program := t.command.Args[0]; strings.Contains(program, "/") {
		relative = append(relative, program)
	}
	if rule, found := t.rules.Restriction(func(r devin.Rule) bool {
		return r.Kind == devin.Path && p.couldMatch(r, reached, relative)
	}); found {
		return reason.PathRule, rule.String()
	}
	return "", ""
}

// maxCluster is how many short options we allow for before a joined value.
const maxCluster = 6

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
		for _, prefix := range []string{"@", "file://"} {
			if rest, ok := strings.CutPrefix(part, prefix); ok {
				found = append(found, rest)
			}
		}
	}
	if strings.HasPrefix(arg, "-") {
		for i := 1; i <= maxCluster && i+1 < len(arg) && isLetter(arg[i]); i++ {
			found = append(found, arg[i+1:])
		}
	}
	return slices.DeleteFunc(found, func(path string) bool { return path == "" })
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// climbs reports whether a relative path rises above the folder it starts in.
func climbs(path string) bool { return !filepath.IsLocal(path) }
