// Package listing folds lists of files. Regrouping loses no name, and a path
// is its heading and its name put together.
package listing

import (
	"strings"

	"token-optimizer/internal/fold/text"
)

// namesPerLine keeps lines short enough to be chosen one by one.
const namesPerLine = 100

// isName reports whether a line can be told from its neighbours when they are
// joined by spaces.
func isName(line string) bool {
	isRule := strings.Trim(line, "-=*#_") == ""
	return !isRule && !strings.HasSuffix(line, ":") && !text.HasBlank(line)
}

// Recognise reports whether lines of unknown origin are a list of paths.
func Recognise(sample []text.Line) bool {
	isPlainName := func(line string) bool { return isName(line) && !strings.ContainsAny(line, `:,="`) }
	return text.Mostly(sample, text.NearlyAll, isPlainName) &&
		text.Mostly(sample, text.Half, func(line string) bool { return strings.Contains(line, "/") })
}

// Regroup puts the names in each folder on one line, after the folder.
func Regroup(lines []text.Line) []text.Line { return regroup(lines, false) }

// RegroupInOrder is Regroup for a list whose order may mean something, as after
// `ls -t`. It joins only neighbours.
func RegroupInOrder(lines []text.Line) []text.Line { return regroup(lines, true) }

func regroup(lines []text.Line, ordered bool) []text.Line {
	return joinSections(text.Runs(lines, 2, isName, func(run []text.Line) []text.Line { return byFolder(run, ordered) }))
}

// visit is a folder. In an ordered list, each return to it is another visit.
type visit struct {
	folder string
	turn   int
}

func byFolder(run []text.Line, ordered bool) []text.Line {
	var folders text.Groups[visit, text.Line]
	var at visit
	root, _ := text.SplitPath(run[0].Text)
	for _, line := range run {
		folder, name := text.SplitPath(line.Text)
		root = text.SharedFolder(root, folder)
		line.Text = name
		if ordered && folder != at.folder {
			at.turn++
		}
		at.folder = folder
		folders.Add(at, line)
	}
	var out []text.Line
	indent := ""
	if worthARoot(root, len(folders.Keys)) {
		out, indent = append(out, text.Cover(run).Heading("under "+root+":")), " "
	} else {
		root = ""
	}
	for i, key := range folders.Keys {
		names, heading := folders.Values[i], key.folder[len(root):]
		switch {
		case len(names) == 1:
		case heading != "":
			heading += ": "
		case root != "":
			heading = "./: "
		}
		out = appendNames(out, indent+heading, names)
	}
	return text.Shorter(out, flat(run))
}

func flat(run []text.Line) []text.Line { return appendNames(nil, "", run) }

// appendNames appends the names, joined by spaces, after the heading.
func appendNames(out []text.Line, heading string, names []text.Line) []text.Line {
	for len(names) > 0 {
		some := names[:min(len(names), namesPerLine)]
		var joined strings.Builder
		joined.Grow(len(heading) + text.Size(some))
		joined.WriteString(heading)
		for i := range some {
			if i > 0 {
				joined.WriteByte(' ')
			}
			joined.WriteString(some[i].Text)
		}
		out, names = append(out, text.Cover(some).Regrouped(joined.String())), names[len(some):]
	}
	return out
}
