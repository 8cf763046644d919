package fold

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/fold/view"
	"token-optimizer/internal/tokens"
)

// budget is the space that a view may take. Tokens are bounded as well as characters,
// since dense text of the allowed length can cost more than what the host would have shown.
type budget struct{ width, tokens int }

func (b budget) percent(share int) budget {
	return budget{b.width * share / 100, b.tokens * share / 100}
}

// usedBy returns the part of the budget that text takes, which is over 1 if it does not fit.
func (b budget) usedBy(printed string) float64 {
	used := float64(utf8.RuneCountInString(printed)) / float64(max(b.width, 1))
	return max(used, float64(tokens.Estimate([]byte(printed)))/float64(max(b.tokens, 1)))
}

// room is what the host would do to one command's output, and the space that leaves for a view.
type room struct {
	truncated bool
	// mostlyHidden is set past twice what the host shows. Below that, a view must show all that the host would.
	mostlyHidden bool
	// picked is set where the reader chose the lines, so that none may be left out.
	picked bool
	// cramped is set where all the lines may yet fit, but only if they are factored hard.
	cramped bool
	left    budget
}

func newRoom(j job) room {
	const headerWidth, headerTokens, spare = 200, 45, 5 // the last in percent, for the error of the estimate
	if j.Truncation.Whole(j.Stdout, j.Stderr) {
		return room{}
	}
	return room{
		truncated: true, mostlyHidden: len(j.Stdout)+len(j.Stderr) > 2*j.Truncation.Kept(),
		left: budget{j.Truncation.Limit - headerWidth, j.Truncation.Tokens(j.Stdout, j.Stderr)*(100-spare)/100 - headerTokens},
	}
}

func (r *room) share(first bool) budget {
	if first {
		return r.left.percent(half)
	}
	return r.left
}

// spend takes the first stream off the room, but never more than its share.
func (r *room) spend(printed []byte) {
	if most := r.share(true); r.truncated {
		r.left.width -= min(len(printed), most.width)
		r.left.tokens -= min(tokens.Estimate(printed), most.tokens)
	}
}

// ranking is the lines that are worth showing, the most wanted first.
type ranking struct {
	order []int
	// needed is how many of them a view must show. If they do not fit, the host's own truncation is as good.
	needed int
	// percent is how much of the budget is worth filling, or 0 for all of it.
	percent int
	// index, if set, takes all the lines that are left out. Otherwise each gap has its own marker.
	index *view.Index
}

// fit returns the view of the whole plan if that fits, and otherwise the fullest that does.
func (s *stream) fit(b budget) (view.View, error) {
	const mostGain = 16 // times that factoring may make output smaller
	whole, size := s.Plan, 0
	for i, line := range s.Lines {
		if s.Shown(i) {
			size += len(line) + 1
		}
	}
	if s.room.picked || size <= mostGain*b.width && (size <= b.width || len(s.factor) > 0) {
		s.Plan, s.room.cramped = whole.Clone(), size > b.width && !s.room.mostlyHidden
		if v, err := s.print(); err != nil || s.room.picked || b.usedBy(v.Text) <= 1 {
			return v, err
		}
		s.Plan = whole
	}
	s.room.mostlyHidden = s.room.mostlyHidden || slices.ContainsFunc(s.Lines, s.hidesErrorWithin)
	r := s.rank(s, b)
	if r.percent > 0 {
		b = b.percent(r.percent)
	}
	width := s.clipWidth(r, b)
	for {
		v, shown, err := s.fullest(whole, r, b, width)
		if err != nil || shown == len(r.order) || width <= view.LongLine || !s.room.mostlyHidden {
			return v, err
		}
		width = max(width*3/4, view.LongLine)
	}
}

// fullest looks for the most lines of the ranking that fit, and says how many those are.
func (s *stream) fullest(whole *view.Plan, r ranking, b budget, width int) (best view.View, shown int, err error) {
	const rounds, fullEnough = 8, 0.94
	sizes := make([]int, len(r.order)+1) // of the first so many lines
	for n, i := range r.order {
		sizes[n+1] = sizes[n] + min(len(s.Lines[i]), width) + 1
	}
	var chosen *view.Plan
	low, high := max(r.needed, min(len(r.order), 1)), len(r.order)
	target := float64(b.width) * fullEnough
	for round := 0; round < rounds && low <= high; round++ {
		n := min(max(sort.SearchInts(sizes, int(target)+1)-1, low), high)
		s.Plan = whole.Only(r.order[:n], r.index)
		s.clipLongLines(width)
		v, err := s.print()
		if err != nil {
			return view.View{}, 0, err
		}
		used := b.usedBy(v.Text)
		if target = float64(sizes[n]) * (1 + fullEnough) / 2 / used; used > 1 {
			high, target = n-1, target*(1-float64(round*round)/100)
			continue
		}
		if best, shown, chosen, low = v, n, s.Plan, n+1; used >= fullEnough {
			break
		}
	}
	if s.Plan = whole; chosen != nil {
		s.Plan = chosen
	}
	return best, shown, nil
}

// clipWidth returns the bytes that each long line may take, if all the ranked lines are to fit.
func (s *stream) clipWidth(r ranking, b budget) int {
	if !s.room.mostlyHidden {
		return len(s.original)
	}
	left, long := b.width, 0
	for _, i := range r.order {
		if len(s.Lines[i]) > view.LongLine {
			long++
		} else {
			left -= len(s.Lines[i]) + 1
		}
	}
	if long == 0 {
		return view.LongLine
	}
	return max(left/long*nearlyAll/100, view.LongLine)
}

// clipLongLines keeps both ends of each long line, and the errors between them.
func (s *stream) clipLongLines(width int) {
	const markerSize, aroundError = 50, 120
	for i, line := range s.Lines {
		if len(line) <= width+markerSize || !s.Free(i) {
			continue
		}
		errors := errorsWithin(line, width/4/(2*aroundError+markerSize))
		end := (width - len(errors)*(2*aroundError+markerSize)) / 2
		clip, from := view.Clip{Line: i}, end
		for _, at := range append(errors, len(line)-end+aroundError) {
			if to := min(at-aroundError, len(line)-end); to > from+markerSize {
				clip.Gaps = append(clip.Gaps, [2]int{runeStart(line, from), runeStart(line, to)})
			}
			from = max(from, at+aroundError)
		}
		s.Offer(clip)
	}
}

// hidesErrorWithin reports whether a line is a document of JSON with an error where the host would truncate it.
func (s *stream) hidesErrorWithin(line string) bool {
	const enough = 20
	return len(line) > s.Truncation.Limit && text.IsAt(line, 0, "{[") &&
		slices.ContainsFunc(errorsWithin(line, enough), func(at int) bool { return at > s.Truncation.Head && at < len(line)-s.Truncation.Tail })
}

func runeStart(line string, at int) int {
	for at > 0 && at < len(line) && !utf8.RuneStart(line[at]) {
		at--
	}
	return at
}

// errorsWithin returns where the first errors of each shape stand in a long line, such as
// a document of JSON, which is read a clause at a time.
func errorsWithin(line string, most int) (places []int) {
	var known []text.Hash
	at := 0
	for clause := range strings.SplitAfterSeq(line, ",") {
		if len(places) >= most {
			break
		}
		start := clause[:min(len(clause), 120)]
		if text.SeverityOf(start) == text.Error && !slices.Contains(known, text.Shape(start)) &&
			!text.ContainsAny(start, ":null", ": null", ":[]", ": []", `:""`, ":false", ": false") {
			places, known = append(places, at), append(known, text.Shape(start))
		}
		at += len(clause)
	}
	return places
}
