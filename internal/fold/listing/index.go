package listing

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"token-optimizer/internal/fold/fit"
	"token-optimizer/internal/fold/text"
)

// Bounds on the memory of an index. What lies beyond is counted in its parent.
const (
	maxFolders = 30000
	maxDepth   = 16
)

// Index counts the entries of a listing by folder.
type Index struct {
	root    *folder
	folders int
	others  []text.Line // errors that are not entries
}

type folder struct {
	name     string    // with its slash
	span     text.Span // of all that is in it, at any depth
	own      text.Span // of its own entries
	names    []string  // the first of its own entries
	children []*folder
	byName   map[string]*folder
}

// NewIndex reads a list of paths, or the sections of `ls -R`.
func NewIndex(lines iter.Seq[text.Line]) *Index {
	const maxOthers, maxNames = 100, 30
	x := &Index{root: &folder{}}
	section, path, current := "", "", x.root
	for line := range lines {
		parent, name := text.SplitPath(line.Text)
		switch {
		case line.Text == "":
			x.root.span.Add(line.Span)
			continue
		case strings.HasSuffix(line.Text, ":"):
			section = strings.TrimSuffix(line.Text, ":") + "/"
			x.root.span.Add(line.Span)
			continue
		case len(x.others) < maxOthers && isComplaint(line.Text):
			x.others = append(x.others, line)
			continue
		case section != "":
			parent, name = section, line.Text
		}
		if parent != path {
			path, current = parent, x.find(parent)
		}
		current.own.Add(line.Span)
		if len(current.names) < maxNames && (current == x.root || x.folders < namedFolders) {
			current.names = append(current.names, name)
		}
	}
	all := x.root.span
	x.root.span = text.Span{}
	x.root.total()
	x.root.span.Add(all)
	return x
}

// find returns the folder of a path that ends in a slash, making it if need be.
func (x *Index) find(path string) *folder {
	at := x.root
	for depth := 0; path != "" && depth < maxDepth; depth++ {
		end := strings.IndexByte(path, '/') + 1
		child := at.byName[path[:end]]
		if child == nil {
			if x.folders == maxFolders {
				break
			}
			if at.byName == nil {
				at.byName = map[string]*folder{}
			}
			child = &folder{name: path[:end]}
			at.byName[child.name], at.children = child, append(at.children, child)
			x.folders++
		}
		at, path = child, path[end:]
	}
	return at
}

// total sums the folders from the bottom up, and puts the largest first.
func (f *folder) total() {
	f.span = f.own
	for _, child := range f.children {
		child.total()
		f.span.Add(child.span)
	}
	slices.SortFunc(f.children, func(a, b *folder) int {
		return cmp.Or(cmp.Compare(b.span.Count, a.span.Count), cmp.Compare(a.span.First, b.span.First))
	})
}

const (
	namedFolders = 300 // up to here the first names of each folder are remembered
	leastEntry   = len("a 1,")
	largeShare   = 100 // a large folder has one in so many of all entries
	leastLarge   = 20
	partShare    = 2 // its own folders are named from one part in so many of that
	partDepth    = 2
)

func isComplaint(line string) bool { return !isName(line) && !hasMode(line) && text.Alarming(line) }

// Flat reports whether the listing has too few folders to be told by them.
func (x *Index) Flat() bool {
	top, _ := x.top()
	return text.AtLeast(text.Half, top.own.Count, top.span.Count)
}

// top returns the deepest folder that holds nearly everything, and its path.
// The entries above it are the folders themselves, as `find` lists them.
func (x *Index) top() (*folder, string) {
	at, path := x.root, ""
	for len(at.children) == 1 && at.own.Count <= 1 {
		at = at.children[0]
		path += at.name
	}
	return at, path
}

// Fit lists as many folders as the budget allows, the largest first.
func (x *Index) Fit(budget fit.Budget) []text.Line {
	top, path := x.top()
	lines, _ := budget.Largest(min(len(top.children), budget.Width/leastEntry), func(n int) []text.Line { return x.list(top, path, n) })
	return lines
}

// list shows the n largest folders of top. A large one
// has a line to itself, with its range and its own larger folders.
func (x *Index) list(top *folder, path string, n int) []text.Line {
	all := x.root.span
	if all.Count == 0 {
		return x.others
	}
	out := []text.Line{all.RangedMark("entries counted by folder below, with flags to recover the larger")}
	if path != "" {
		out = append(out, all.Heading("under "+path+":"))
	}
	large := max(top.span.Count/largeShare, leastLarge)
	var small []string
	for _, child := range top.children[:n] {
		if child.span.Count < large {
			small = append(small, child.name+" "+text.Itoa(child.span.Count))
			continue
		}
		entry := child.name + " " + text.Itoa(child.span.Count) + " (" + child.span.Flags() + ")"
		if parts := child.largeParts(child.name, large/partShare, partDepth); len(parts) > 0 {
			entry += ", of which " + strings.Join(parts, ", ")
		}
		out = append(out, all.Heading(entry))
	}
	if len(small) > 0 {
		out = append(out, all.Heading(strings.Join(small, ", ")))
	}
	if rest := top.children[n:]; len(rest) > 0 {
		entries := int32(0)
		for _, child := range rest {
			entries += child.span.Count
		}
		out = append(out, all.Heading("and "+text.Itoa(entries)+" in "+text.Plural(len(rest), "other folder")))
	}
	if top.own.Count > 0 {
		out = append(out, all.Heading(top.ownEntries()))
	}
	return append(out, x.others...)
}

func (f *folder) largeParts(path string, large int32, depth int) []string {
	var parts []string
	for _, child := range f.children {
		if depth == 0 || child.span.Count < large {
			break
		}
		// A folder that holds nearly all of its parent takes no level, and is named only if no other would be.
		left := depth
		if !text.AtLeast(text.NearlyAll, child.span.Count, f.span.Count) {
			left--
		}
		below := child.largeParts(path+child.name, large, left)
		if left < depth || left == partDepth && len(below) == 0 {
			parts = append(parts, path+child.name+" "+text.Itoa(child.span.Count))
		}
		parts = append(parts, below...)
	}
	return parts
}

func (f *folder) ownEntries() string {
	entries := text.Itoa(f.own.Count) + " at the top"
	if len(f.names) < int(f.own.Count) {
		entries += ", among them"
	}
	if len(f.names) == 0 {
		return strings.TrimSuffix(entries, ", among them")
	}
	return entries + ": " + strings.Join(f.names, " ")
}
