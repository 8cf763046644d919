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

// underFolders also says a folder once, above the indented names of its files.
// A whole path is easier to use, so this is done only where it saves much.
func underFolders(lines []text.Line, starts []start) []text.Line {
	const leastFiles, leastPercent = 3, 15
	var runs [][]start
	saved := 0
	for from, to := 0, 0; from < len(starts); from = to {
		for to < len(starts) && starts[to].folder == starts[from].folder {
			to++
		}
		if to-from >= leastFiles && starts[from].folder != "" {
			runs = append(runs, starts[from:to])
			saved += (to - from - 1) * (len(starts[from].folder) - 1)
		}
	}
	if saved*100 < text.Size(lines)*leastPercent {
		return lines
	}
	out := make([]text.Line, 0, len(lines)+len(runs))
	copied := 0
	for _, run := range runs {
		out = append(out, lines[copied:run[0].at]...)
		copied = run[0].at
		out = append(out, text.Cover(lines[copied:run[len(run)-1].at+1]).Heading(run[0].folder+":"))
		for _, file := range run {
			lines[file.at].Text = " " + strings.TrimPrefix(lines[file.at].Text, file.folder)
		}
	}
	return append(out, lines[copied:]...)
}
