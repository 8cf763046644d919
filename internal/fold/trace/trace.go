// Package trace folds stack traces. Every frame of the project's own code
// stays, and so do the library frames that tell most: the one where the fault
// arose, and each one that the project called.
package trace

import (
	"slices"
	"strings"

	"token-optimizer/internal/fold/text"
)

// Fold shortens the stack traces among the lines.
func Fold(lines []text.Line) []text.Line {
	out := make([]text.Line, 0, len(lines))
	stacks := map[text.Hash]*repeats{}
	for i := 0; i < len(lines); {
		frames, size := parseTrace(lines[i:])
		if size == 0 {
			out = append(out, lines[i])
			i++
			continue
		}
		whole := lines[i : i+size]
		i += size
		if len(out) == 0 || !isGoroutine(out[len(out)-1].Text) {
			out = appendFrames(out, frames)
			continue
		}
		key := stackKey(out[len(out)-1].Text, whole)
		if known := stacks[key]; known != nil {
			out = takeHeader(out, &known.span)
			known.span.Add(text.Cover(whole))
			known.count++
			continue
		}
		out = append(appendFrames(out, frames), text.Line{Role: text.Note})
		stacks[key] = &repeats{at: len(out) - 1}
	}
	for _, known := range stacks {
		if known.count > 0 {
			out[known.at] = known.span.Mark(text.Plural(known.count, "more goroutine") + " with this stack")
		}
	}
	return slices.DeleteFunc(out, func(line text.Line) bool { return line.Role == text.Note && line.Text == "" })
}

// repeats counts the goroutines whose stack is that of an earlier one.
type repeats struct {
	at    int // the place kept for their mark
	span  text.Span
	count int
}

func parseTrace(lines []text.Line) (frames []frame, size int) {
	for size < len(lines) {
		f, ok := parseFrame(lines[size:])
		if !ok {
			break
		}
		frames, size = append(frames, f), size+len(f.lines)
	}
	return frames, size
}

func isGoroutine(line string) bool {
	return strings.HasPrefix(line, "goroutine ") && strings.HasSuffix(line, "]:")
}

// stackKey is the same for goroutines that wait in the same state at the same places.
func stackKey(header string, frames []text.Line) text.Hash {
	key := text.Shape(header)
	for i := range frames {
		if text.Indent(frames[i].Text) > 0 {
			key = key.WithString(frames[i].Text)
		}
	}
	return key
}

// takeHeader moves the last line of out, and a blank line before it, into span.
func takeHeader(out []text.Line, span *text.Span) []text.Line {
	keep := len(out) - 1
	if keep > 0 && out[keep-1].Role == text.Plain && out[keep-1].Text == "" {
		keep--
	}
	span.Add(text.Cover(out[keep:]))
	return out[:keep]
}

func appendFrames(out []text.Line, frames []frame) []text.Line {
	keep := telling(frames)
	var skipped []text.Line
	flush := func() {
		if len(skipped) > 0 {
			out = append(out, text.Shorter([]text.Line{text.Cover(skipped).Mark("library frames")}, skipped)...)
			skipped = skipped[:0]
		}
	}
	for i, f := range frames {
		if !keep[i] {
			skipped = append(skipped, f.lines...)
			continue
		}
		flush()
		out = append(out, f.lines...)
	}
	flush()
	return out
}

// telling reports which frames to keep.
func telling(frames []frame) []bool {
	if frames[0].innermostLast {
		outward := slices.Clone(frames)
		slices.Reverse(outward)
		keep := tellingOutward(outward)
		slices.Reverse(keep)
		return keep
	}
	return tellingOutward(frames)
}

func tellingOutward(frames []frame) []bool {
	keep := make([]bool, len(frames))
	hasOwn := slices.ContainsFunc(frames, func(f frame) bool { return f.origin == own })
	// With no frame of the project's, the fault is in a library, and more of it is wanted.
	quota := 1
	if !hasOwn {
		quota = 4
	}
	for i, f := range frames {
		calledByOwn := i+1 < len(frames) && frames[i+1].origin == own
		tells := f.origin == library && (quota > 0 || calledByOwn)
		keep[i] = f.origin == own || tells
		if keep[i] {
			quota--
		}
	}
	keep[0] = keep[0] || !slices.Contains(keep, true)
	return keep
}
