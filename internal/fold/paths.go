package fold

import (
	"strings"

	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/fold/view"
)

// matches says each file's name once, above its lines of a search.
func matches(s *stream) {
	for from := 0; from < len(s.Lines); from++ {
		if !s.Free(from) {
			continue
		}
		file, to := text.MatchedFile(s.Lines[from]), from
		belongs := func(i int) bool {
			if !s.Free(i) || file == "" {
				return false
			}
			rest, found := strings.CutPrefix(s.Lines[i], file)
			return found && (text.IsAt(rest, 0, ":") || text.IsAt(rest, 0, "-") && text.StartsNumbered(rest[1:], '-'))
		}
		for belongs(to) || s.Free(to) && s.Lines[to] == "--" && belongs(to+1) {
			to++
		}
		// Rows of another search, which names no file, would seem to belong to this one.
		beforeBareRows := to < len(s.Lines) && (text.StartsNumbered(s.Lines[to], ':') || text.StartsNumbered(s.Lines[to], '-'))
		if to-from > 1 && !beforeBareRows {
			s.Offer(view.Matches{Lines: view.Span(from, to), Path: file})
		}
		from = max(from, to-1)
	}
}

// names puts the names in each folder on one row. Unless the view must lose nothing, or the
// order was asked for, it gathers them from all over a list, as find prints them in no order.
func names(s *stream) {
	ordered := s.Lossless || s.room.picked
	for _, call := range s.line.Calls {
		ordered = ordered || call.Sorts()
	}
	isName := func(line string) bool {
		folder, name := text.SplitPath(line)
		return strings.Trim(name, "-=*#_") != "" && !text.HasBlank(name) && !strings.HasSuffix(name, ":") && !strings.Contains(folder, ": ")
	}
	s.runs(2, isName, func(from, to int) {
		type visit struct {
			folder string
			turn   int
		}
		var folders text.Groups[visit, int]
		var at visit
		for i := from; i < to; i++ {
			folder, _ := text.SplitPath(s.Lines[i])
			if ordered && folder != at.folder {
				at.turn++
			}
			at.folder = folder
			folders.Add(at, i)
		}
		for n, lines := range folders.Values {
			if folder := folders.Keys[n].folder; folder != "" {
				s.Offer(view.Names{Lines: lines, Folder: folder})
			} else if len(lines) >= leastBareNames {
				s.Add(s.template(lines, "", ""))
			}
		}
	})
}

// leastBareNames is the fewest names with no folder that cost fewer tokens on one row, under a heading.
const leastBareNames = 12

// longListings says once the columns that rows of `ls -l` share.
func longListings(s *stream) {
	isRow := func(line string) bool { _, name := text.ListingRow(line); return name != "" }
	s.runs(leastRows, isRow, func(from, to int) {
		gathers := !s.Lossless && !s.room.picked && !s.line.Tool().Sorts()
		var groups text.Groups[string, int]
		for i := from; i < to; i++ {
			columns, _ := text.ListingRow(s.Lines[i])
			key := ""
			if gathers {
				key = strings.Join(columns, " ")
			}
			groups.Add(key, i)
		}
		var rest []int
		for _, lines := range groups.Values {
			if gathers && len(lines) >= leastRows {
				s.Offer(s.listingTemplate(lines))
			}
		}
		for i := from; i < to; i++ {
			if s.Free(i) {
				rest = append(rest, i)
			}
		}
		s.listingRuns(rest)
	})
}

// listingRuns parts rows of `ls -l` into the stretches that save the most, each under its form.
func (s *stream) listingRuns(lines []int) {
	columns := make([][]string, len(lines))
	for n, i := range lines {
		columns[n], _ = text.ListingRow(s.Lines[i])
	}
	var differs uint // a bit for each column
	for from, to := range bestStretches(len(lines), func(from, to int) (saved int) {
		if to == from+2 {
			differs = 0
		}
		if len(columns[to-1]) != len(columns[from]) {
			return -1
		}
		for c, column := range columns[from] {
			if column != columns[to-1][c] {
				differs |= 1 << c
			}
			if differs&(1<<c) == 0 {
				saved += 2 * (len(column) + 1) // modes and dates are dense in tokens
			}
		}
		return saved
	}) {
		s.Offer(s.listingTemplate(lines[from:to]))
	}
}

func (s *stream) listingTemplate(lines []int) view.Template {
	t := view.Template{Lines: lines, Values: make([][]string, len(lines))}
	rows := make([][]string, len(lines))
	for n, i := range lines {
		columns, name := text.ListingRow(s.Lines[i])
		rows[n] = append(columns, name)
	}
	var form []string
	for c, column := range rows[0] {
		for _, row := range rows {
			if row[c] != column || c == len(row)-1 {
				column = view.Hole
			}
		}
		form = append(form, column)
		for n := 0; column == view.Hole && n < len(rows); n++ {
			t.Values[n] = append(t.Values[n], rows[n][c])
		}
	}
	t.Form = []string{strings.Join(form, " ")}
	return t
}
