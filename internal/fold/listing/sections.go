package listing

import (
	"slices"
	"strings"

	"token-optimizer/internal/fold/text"
)

// joinSections puts each folder of `ls -R` on one line with its names, which
// have been joined already, and says the folder that they all share once.
func joinSections(lines []text.Line) []text.Line {
	first := slices.IndexFunc(lines, isSection)
	if first < 0 {
		return lines
	}
	out, lines := slices.Clone(lines[:first]), lines[first:]
	root, sections := strings.TrimSuffix(lines[0].Text, ":")+"/", 0
	for _, line := range lines[1:] {
		if isSection(line) {
			root = text.SharedFolder(root, line.Text)
			sections++
		}
	}
	indent := ""
	if worthARoot(root, sections) {
		out, indent = append(out, text.Cover(lines).Heading("under "+root+":")), " "
	} else {
		root = ""
	}
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		switch {
		case line.Text == "" && len(out) > 0:
			out[len(out)-1].Add(line.Span)
			continue
		case isSection(line):
			line = line.Regrouped(indent + relative(strings.TrimSuffix(line.Text, ":"), root) + ":")
			heading := line.Text
			for first := true; i+1 < len(lines) && isNames(lines[i+1]); first = false {
				if i++; !first {
					out, line = append(out, line), text.Line{Text: heading, Role: text.Made}
				}
				line.Text += " " + lines[i].Text
				line.Add(lines[i].Span)
			}
		}
		out = append(out, line)
	}
	return out
}

func isSection(line text.Line) bool {
	return line.Role == text.Plain && strings.HasSuffix(line.Text, ":")
}

func isNames(line text.Line) bool {
	joined := line.Role == text.Made && !hasMode(line.Text)
	return (joined || isName(line.Text)) && !strings.Contains(line.Text, "/")
}

func relative(folder, root string) string {
	if root != "" && folder+"/" == root {
		return "."
	}
	return strings.TrimPrefix(folder, root)
}

// worthARoot reports whether the folder that several others share is to be said once above them.
func worthARoot(root string, folders int) bool { return len(root) > len("src/") && folders > 3 }
