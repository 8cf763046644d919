package search

import (
	"strings"

	"token-optimizer/internal/fold/text"
)

// start is where a file's name stands among regrouped lines.
type start struct {
	at     int
	folder string
}

// A whole path is easier to use, so a folder is taken out only where that saves
// this share of the view, and for this many files.
const (
	leastFolderPercent = 5
	leastFiles         = 3
	// headingCost is what a folder's own line costs beyond its name, in bytes.
	headingCost = 12
)

// group is files in a row that lie somewhere below one folder.
type group struct {
	folder string
	files  []start
}

func (g group) saving() int { return (len(g.files)-1)*len(g.folder) - len(g.files) - headingCost }

// bestGroups puts the files under the folder that they all share, or else splits
// them by the next folder down, whichever saves more.
func bestGroups(files []start) (groups []group, saved int) {
	if len(files) < leastFiles {
		return nil, 0
	}
	all := group{folder: files[0].folder, files: files}
	for _, file := range files {
		all.folder = text.SharedFolder(all.folder, file.folder)
	}
	below := func(at int) string {
		name, _, _ := strings.Cut(files[at].folder[len(all.folder):], "/")
		return files[at].folder[:min(len(all.folder)+len(name)+1, len(files[at].folder))]
	}
	for from, to := 0, 0; from < len(files); from = to {
		for to < len(files) && below(to) == below(from) {
			to++
		}
		if to-from < len(files) {
			some, gain := bestGroups(files[from:to])
			groups, saved = append(groups, some...), saved+gain
		}
	}
	if all.saving() >= saved {
		return []group{all}, all.saving()
	}
	return groups, saved
}

// underFolders also says a folder once, above the indented names of its files.
func underFolders(lines []text.Line, starts []start) []text.Line {
	groups, saved := bestGroups(starts)
	if !text.AtLeast(leastFolderPercent, saved, text.Size(lines)) {
		return lines
	}
	out := make([]text.Line, 0, len(lines)+len(groups))
	copied := 0
	for _, g := range groups {
		run := g.files
		out = append(out, lines[copied:run[0].at]...)
		copied = run[0].at
		out = append(out, text.Cover(lines[copied:run[len(run)-1].at+1]).Heading(g.folder+":"))
		for _, file := range run {
			lines[file.at].Text = " " + strings.TrimPrefix(lines[file.at].Text, g.folder)
		}
	}
	return append(out, lines[copied:]...)
}
