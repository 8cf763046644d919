package prove

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"token-optimizer/internal/owner/checkout"
	"token-optimizer/internal/owner/prove/change"
	"token-optimizer/internal/owner/prove/source"
)

// job is a trial that is yet to run. One whose Outcome is set needs no run.
type job struct {
	Trial
	// edits is called when the job's turn comes, since a large change has more jobs than time.
	edits    func() checkout.Edits
	hunks    []*change.Hunk     // those taken out
	within   *change.Hunk       // the hunk that one of our mutants breaks
	function int                // the line on which a mutant's function starts, or 0
	edit     func() change.Edit // set where the job brings old code back
}

func (t Trial) isOwnMutant() bool { return t.Kind == KindMutant && t.Given == nil }

// allJobs returns the trials, the most telling first.
func allJobs(ctx context.Context, root string, c *change.Change, given []Mutant) ([]*job, error) {
	jobs := []*job{{Trial: Trial{Kind: KindWhole}, edits: c.WithoutSource, hunks: c.Hunks()}}
	for _, group := range c.Groups(ctx) {
		jobs = append(jobs, hunkJob(group))
	}
	for _, m := range given {
		jobs = append(jobs, givenJob(root, c, m))
	}
	baseTests := &job{Trial: Trial{Kind: KindBaseTests}, edits: c.WithBaseTests}
	if len(c.WithBaseTests()) == 0 {
		baseTests.Outcome, baseTests.Note = Survived, "no test was changed, so this is the baseline"
	}
	return slices.Concat(jobs, []*job{baseTests}, mutantJobs(ctx, c)), ctx.Err()
}

// hunkJob tries the first of hunks. The others go with it.
func hunkJob(hunks []*change.Hunk) *job {
	h := hunks[0]
	j := &job{Trial: Trial{Kind: KindHunk, File: h.File.Path, Line: h.Line(), Diff: h.Diff()}, hunks: hunks}
	j.edits = func() checkout.Edits { return change.Without(hunks) }
	j.edit = sync.OnceValue(func() change.Edit { return change.EditOf(hunks) })
	var places []string
	for _, other := range hunks[1:] {
		places = append(places, fmt.Sprintf("%s:%d", other.File.Path, other.Line()))
	}
	if len(places) > 0 {
		j.Note = "together with " + strings.Join(few(places, shownPlaces), ", ")
	}
	return j
}

// mutantJobs gives every changed line its first mutant before any gets its second.
func mutantJobs(ctx context.Context, c *change.Change) []*job {
	var rounds [][]*job
	for _, h := range c.Hunks() {
		for _, l := range h.NewLogic() {
			if ctx.Err() != nil {
				return nil
			}
			mutants := h.File.Code.Mutants(l)
			if was := h.Replaced(l); was != nil {
				mutants = slices.Insert(mutants, 0, source.TakenBack(l, was))
			}
			for round, m := range mutants {
				if round == len(rounds) {
					rounds = append(rounds, nil)
				}
				rounds[round] = append(rounds[round], mutantJob(h, l, m))
			}
		}
	}
	for _, round := range rounds {
		spread(round)
	}
	return slices.Concat(rounds...)
}

// spread lets the files take turns, and in each its functions, so that a short budget reaches all of them.
func spread(jobs []*job) {
	takeTurns(jobs, func(j *job) string { return fmt.Sprint(j.File, ":", j.function) })
	takeTurns(jobs, func(j *job) string { return j.File })
}

func takeTurns(jobs []*job, owner func(*job) string) {
	turn, taken := map[*job]int{}, map[string]int{}
	for _, j := range jobs {
		turn[j] = taken[owner(j)]
		taken[owner(j)]++
	}
	slices.SortStableFunc(jobs, func(a, b *job) int { return turn[a] - turn[b] })
}

func mutantJob(h *change.Hunk, l *source.Line, m source.Mutant) *job {
	f := h.File
	j := &job{Trial: Trial{Kind: KindMutant, File: f.Path, Line: l.Number, Note: m.Note, Diff: diffOf(l.Text, m.Shown)}, within: h}
	j.edits = func() checkout.Edits { return replaced(f.Path, f.New, l.Offset, l.Offset+len(l.Text), m.Text) }
	if function := f.Code.Enclosing(l); function != nil {
		j.function = function.Number
	}
	if m.Note == source.NoteTakenBack {
		j.edit = sync.OnceValue(func() change.Edit { return h.Edit([]*source.Line{h.Replaced(l)}, []*source.Line{l}) })
	}
	return j
}

func replaced(name string, blob checkout.Blob, start, end int, text string) checkout.Edits {
	blob.Data = blob.Data[:start] + text + blob.Data[end:]
	return checkout.Edits{name: blob}
}

func diffOf(before, after string) string {
	var b strings.Builder
	for line := range strings.Lines(before) {
		b.WriteString("-" + strings.TrimRight(line, "\r\n") + "\n")
	}
	for line := range strings.Lines(after) {
		b.WriteString("+" + strings.TrimRight(line, "\r\n") + "\n")
	}
	return b.String()
}

func givenJob(root string, c *change.Change, m Mutant) *job {
	j := &job{Trial: Trial{Kind: KindMutant, File: path.Clean(m.File), Given: &m}}
	blob, err := readInside(root, j.File)
	old, text := m.Old, m.New
	if !strings.Contains(blob.Data, old) {
		old, text = strings.ReplaceAll(old, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r\n")
	}
	switch {
	case err != nil:
		j.Note = "its file cannot be read: " + err.Error()
	case old == text:
		j.Note = "old and new are the same"
	case old == "" || !strings.Contains(blob.Data, old):
		j.Note = fmt.Sprintf("%q is not in the file", m.Old)
	default:
		start := locate(c, j.File, blob.Data, old)
		end := start + len(old)
		lead := blob.Data[strings.LastIndexByte(blob.Data[:start], '\n')+1 : start]
		rest, _, _ := strings.Cut(blob.Data[end:], "\n")
		j.Line = 1 + strings.Count(blob.Data[:start], "\n")
		j.Diff = diffOf(lead+old+rest, lead+text+rest)
		j.edits = func() checkout.Edits { return replaced(j.File, blob, start, end, text) }
		return j
	}
	j.Outcome = Skipped
	return j
}

func readInside(dir, name string) (checkout.Blob, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return checkout.Blob{}, err
	}
	defer root.Close()
	info, err := root.Stat(name)
	if err != nil {
		return checkout.Blob{}, err
	}
	data, err := root.ReadFile(name)
	return checkout.Blob{Mode: info.Mode().Perm(), Data: string(data)}, err
}

// locate returns where old stands in a file: by choice in changed code, then in any code, and else anywhere.
func locate(c *change.Change, name, data, old string) int {
	changed := map[int]bool{}
	for _, h := range c.Hunks() {
		for _, l := range h.New {
			changed[l.Number] = changed[l.Number] || h.File.Path == name
		}
	}
	first, _, _ := strings.Cut(strings.TrimSpace(old), "\n")
	inCode := 0 // an offset plus one
	for _, l := range source.Read(name, data).Lines {
		at := strings.Index(data[l.Offset:min(len(data), l.Offset+len(l.Text)+len(old)-1)], old)
		if at >= 0 && !l.Test && strings.Contains(l.Bare, strings.TrimSpace(first)) {
			if changed[l.Number] {
				return l.Offset + at
			}
			inCode = cmp.Or(inCode, l.Offset+at+1)
		}
	}
	return cmp.Or(inCode, strings.Index(data, old)+1) - 1
}
