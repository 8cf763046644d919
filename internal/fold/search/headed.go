package search

import (
	"iter"

	"token-optimizer/internal/fold/text"
)

// Headed reports whether the lines are a search that prints each file's name
// above its numbered lines, as `rg --heading` does.
func Headed(sample []text.Line) bool {
	if len(sample) < 2 || !isHeading(sample[0].Text) || !isRow(sample[1].Text) {
		return false
	}
	return text.Mostly(sample, text.AllButOdd, func(line string) bool { return line == "--" || isRow(line) || isHeading(line) })
}

func isHeading(line string) bool { return isPath(line) && line != "--" }

// Flatten puts the name of its file before each line of a search that is
// Headed. A heading, and the blank line above it, count with the row below.
func Flatten(lines iter.Seq[text.Line]) iter.Seq[text.Line] {
	return func(yield func(text.Line) bool) {
		var held []text.Line // that may yet prove to be a heading, and the blank line above it
		file := ""
		for line := range lines {
			if len(held) > 0 && isRow(line.Text) && isHeading(held[len(held)-1].Text) {
				file = held[len(held)-1].Text
				line.Add(text.Cover(held))
				held = nil
			}
			if len(held) > 0 && (held[len(held)-1].Text != "" || line.Text == "") {
				if !text.YieldAll(held, yield) {
					return
				}
				held = nil
			}
			switch {
			case isRow(line.Text) && file != "":
				line.Text = file + string(line.Text[text.Digits(line.Text)]) + line.Text
			case line.Text != "--":
				held, file = append(held, line), ""
				continue
			}
			if !text.YieldAll(held, yield) || !yield(line) {
				return
			}
			held = nil
		}
		text.YieldAll(held, yield)
	}
}
