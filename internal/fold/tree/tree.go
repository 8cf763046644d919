// Package tree folds drawn trees, such as those of tree, npm ls and cargo
// tree. Regroup keeps every node and its depth.
package tree

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"token-optimizer/internal/fold/fit"
	"token-optimizer/internal/fold/text"
)

// maxDepth bounds indentation and the memory of Prune.
const maxDepth = 64

// branch returns the column at which a line's branch is drawn, and the name of
// its node. ok is false for a line without a branch.
func branch(line string) (column int, name string, ok bool) {
	line = strings.TrimPrefix(line, "[INFO] ")
	for at := 0; at < len(line); column++ {
		r, size := rune(line[at]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRuneInString(line[at:])
		}
		at += size
		if isFork(r) && (strings.HasPrefix(line[at:], "─") || strings.HasPrefix(line[at:], "-")) {
			arm, name, found := strings.Cut(line[at:], " ")
			return column, name, found && name != "" && isArm(arm)
		}
		if !strings.ContainsRune(" │|\u00a0", r) {
			break
		}
	}
	return 0, "", false
}

func isFork(r rune) bool {
	return strings.ContainsRune("├└+\\`|", r)
}

func isArm(s string) bool {
	switch s {
	case "─", "──", "───", "─┬", "──┬", "-", "--", "---":
		return true
	}
	return false
}

func isBranch(line string) bool { _, _, ok := branch(line); return ok }

// Recognise reports whether the lines are mostly a tree.
func Recognise(sample []text.Line) bool { return text.Mostly(sample, text.Most, isBranch) }

// depths turns the columns of successive branches into depths, from 1.
type depths struct{ columns []int }

func (d *depths) next(column int) int {
	for len(d.columns) > 0 && d.columns[len(d.columns)-1] >= column {
		d.columns = d.columns[:len(d.columns)-1]
	}
	d.columns = append(d.columns, column)
	return len(d.columns)
}

// Regroup shows depth by indentation alone, and puts leaves that are
// neighbours on one line. What is below a node is not said again if the last node of its name had the same.
func Regroup(lines []text.Line) []text.Line {
	const leastBranches = 8
	latest := map[string]text.Hash{}
	return text.Runs(lines, leastBranches, isBranch, func(run []text.Line) []text.Line {
		first, _, _ := branch(run[0].Text)
		isShallower := func(line text.Line) bool { column, _, _ := branch(line.Text); return column < first }
		if slices.ContainsFunc(run, isShallower) {
			return run // it starts amid a tree, at a depth that is not known
		}
		return text.Shorter(indent(run, latest), run)
	})
}

// below returns for each node a hash of all that is below it, and the index of the node after that.
func below(names []string, depth []int) (hashes []text.Hash, ends []int) {
	hashes, ends = make([]text.Hash, len(names)), make([]int, len(names))
	for i := len(names) - 1; i >= 0; i-- {
		hash, child := text.EmptyHash, i+1
		for ; depth[child] > depth[i]; child = ends[child] {
			hash = hash.WithString(names[child]).With(uint64(hashes[child]))
		}
		hashes[i], ends[i] = hash, child
	}
	return hashes, ends
}

// indent regroups one tree. latest holds what was below the last node of each name.
func indent(run []text.Line, latest map[string]text.Hash) []text.Line {
	const leastRepeat = 120 // bytes
	const longestLine = 400
	depth, names := make([]int, len(run)+1), make([]string, len(run))
	var levels depths
	for i := range run {
		var column int
		column, names[i], _ = branch(run[i].Text)
		depth[i] = levels.next(column)
	}
	var out []text.Line
	joinable := false
	hashes, ends := below(names, depth)
	for i := 0; i < len(names); i++ {
		name := names[i]
		isLeaf := depth[i+1] <= depth[i] && !strings.Contains(name, ",")
		isSibling := joinable && depth[i-1] == depth[i]
		if last := len(out) - 1; isLeaf && isSibling && len(out[last].Text) < longestLine {
			out[last].Text += ", " + name
			out[last].Add(run[i].Span)
			continue
		}
		out, joinable = append(out, run[i].Regrouped(strings.Repeat("  ", depth[i])+name)), isLeaf
		if children := run[i+1 : ends[i]]; len(children) > 0 {
			isRepeat := latest[name] == hashes[i] && text.Size(children) >= leastRepeat
			if latest[name] = hashes[i]; isRepeat {
				out = append(out, text.Cover(children).Mark(text.SameAsAbove))
				i += len(children)
			}
		}
	}
	return out
}

// Prune shows a tree down to the greatest depth that fits, and below that only
// nodes that speak of an error. It reports false if not even the first level fits,
// or if the tree is records, whose fields are what it was drawn for.
func Prune(lines iter.Seq[text.Line], budget fit.Budget) ([]text.Line, bool) {
	var sizes [maxDepth + 1]int
	nodes, fields := 0, 0
	for depth, line := range withDepths(lines) {
		sizes[depth] += len(line.Text) + 1
		if nodes++; isField(line.Text) {
			fields++
		}
	}
	deepest, size := 1, sizes[0]+sizes[1]
	if size > budget.Width*utf8.UTFMax || text.AtLeast(text.Half, fields, nodes) {
		return nil, false
	}
	for deepest < maxDepth && size+sizes[deepest+1] <= budget.Width {
		deepest++
		size += sizes[deepest]
	}
	// What is shown is measured before its drawing is removed, so it mostly fits at once.
	for ; deepest > 0; deepest /= 2 {
		if view := prune(lines, deepest); budget.Holds(view) {
			return view, true
		}
	}
	return nil, false
}

// isField reports whether a node is a name and its value.
func isField(line string) bool {
	_, node, _ := branch(line)
	name, _, _ := strings.Cut(node, " ")
	return strings.HasSuffix(name, ":")
}

func withDepths(lines iter.Seq[text.Line]) iter.Seq2[int, text.Line] {
	return func(yield func(int, text.Line) bool) {
		var levels depths
		for line := range lines {
			depth := 0
			if column, _, ok := branch(line.Text); ok {
				depth = min(levels.next(column), maxDepth)
			}
			if !yield(depth, line) {
				return
			}
		}
	}
}

// isRemarked reports whether a node has words after its name.
func isRemarked(line string) bool {
	return strings.Count(line[strings.LastIndexAny(line, "─-"):], " ") > 1
}

func prune(lines iter.Seq[text.Line], deepest int) []text.Line {
	const maxErrors = 30
	var shown, errors []text.Line
	var deeper text.Span
	for depth, line := range withDepths(lines) {
		switch {
		case depth <= deepest:
			shown = append(shown, line)
		case len(errors) < maxErrors && isRemarked(line.Text) && text.Alarming(line.Text):
			_, name, _ := branch(line.Text)
			errors = append(errors, line.Regrouped("deeper: "+name))
		default:
			deeper.Add(line.Span)
		}
	}
	if shown = Regroup(shown); deeper.Count > 0 {
		shown = append(shown, deeper.RangedMark("below level "+text.Itoa(deepest)))
	}
	return append(shown, errors...)
}
