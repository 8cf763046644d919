package table

import (
	"slices"
	"strings"

	"token-optimizer/internal/fold/text"
)

// hole stands in a form for what differs from row to row.
const hole = "{}"

// What rows must share to be worth a form, and what bounds the work on them.
const (
	leastAlike  = 4
	leastShared = len("src/app/") // bytes in each row
	headingCost = len("[10 lines, each ``:]") * 2
	mostAlike   = 100
	mostWords   = 12
)

// shares holds how many bytes at the start of each word some rows have in common.
type shares [mostWords]uint16

// Forms says once the words and folders that neighbouring lines have in the
// same places, and below that what is left of each. Nothing is lost, and the order stays.
func Forms(lines []text.Line) []text.Line {
	var out []text.Line
	for at := 0; at < len(lines); {
		end := at
		for end < len(lines) && mayShare(lines, end) && indentOf(lines[end].Text) == indentOf(lines[at].Text) {
			end++
		}
		end = max(end, at+1)
		out, at = appendForms(out, lines[at:end]), end
	}
	return out
}

// indentOf returns the blanks that start a row, unless they only pad a number.
func indentOf(row string) string {
	if first, _, _ := strings.Cut(text.Unindent(row), " "); text.IsNumber(first) {
		return ""
	}
	return row[:text.Indent(row)]
}

// mayShare is false for a line that may be quoted or searched for whole, and for one
// that the next refers to.
func mayShare(lines []text.Line, at int) bool {
	line := lines[at].Text
	if lines[at].Role != text.Plain || text.Blank(line) || len(line) > widest {
		return false
	}
	if at+1 < len(lines) && (lines[at+1].Role == text.Note || len(indentOf(lines[at+1].Text)) > len(indentOf(line))) {
		return false
	}
	if strings.HasSuffix(line, ":") || text.ContainsAny(line, hole, "`") || isLocated(line) {
		return false
	}
	return !isSide(line) && !text.Alarming(line)
}

// isLocated reports whether a line starts with a place in a file, as a diagnostic does.
func isLocated(line string) bool {
	file, place, _ := strings.Cut(text.Unindent(line), ":")
	return text.Digits(place) > 0 && text.HasExtension(file)
}

// words cuts a row into words, each with the blanks after it. The last holds all the rest.
func words(row string) (words []string) {
	for row = strings.TrimSpace(row); row != ""; {
		end := strings.IndexAny(row, " \t")
		if end < 0 || len(words) == mostWords-1 {
			return append(words, row)
		}
		end += text.Indent(row[end:])
		words, row = append(words, row[:end]), row[end:]
	}
	return words
}

// between returns what two rows share: whole words, and the folders of paths.
func between(a, b []string) (s shares) {
	for c := range min(len(a), len(b)) {
		if a[c] == b[c] {
			s[c] = uint16(len(a[c]))
		} else if strings.Contains(a[c], "/") {
			s[c] = uint16(len(text.SharedFolder(folderOf(a[c]), folderOf(b[c]))))
		}
	}
	return s
}

// folderOf returns the folder of a path, or "" for a name that has to stay in
// one piece: that of a package or a test, an address, a date.
func folderOf(word string) string {
	if text.HasBlank(strings.TrimRight(word, " \t")) {
		return "" // the last word of a long row, which holds all the rest
	}
	folder, name := text.SplitPath(strings.TrimRight(word, " \t'\""))
	if folder == "" || text.IsDigit(folder[0]) || text.ContainsAny(word, "://", "(", ",", "=") {
		return ""
	}
	top, below, _ := strings.Cut(strings.TrimLeft(folder, `'"./`), "/")
	isDeep := below != "" && !strings.ContainsAny(top, ".@")
	if strings.Contains(name, ":") || !isDeep && !text.HasExtension(name) {
		return ""
	}
	return folder
}

// narrow keeps only what other shares too, and reports whether that is less.
func (s *shares) narrow(other *shares) bool {
	before := *s
	for c := range s {
		s[c] = min(s[c], other[c])
	}
	return *s != before
}

func (s *shares) size() (size int) {
	for _, n := range s {
		size += int(n)
	}
	return size
}

// appendForms parts a run into the stretches that save the most, and appends each under its form.
func appendForms(out, run []text.Line) []text.Line {
	if len(run) < leastAlike {
		return append(out, run...)
	}
	rows, links := make([][]string, len(run)), make([]shares, len(run))
	for i := range run {
		if rows[i] = words(run[i].Text); i > 0 {
			links[i-1] = between(rows[i-1], rows[i])
		}
	}
	// From each row on: the most that can be saved, and the stretch that starts there.
	best, ends, forms := make([]int, len(run)+1), make([]int, len(run)), make([]shares, len(run))
	for i := len(run) - 1; i >= 0; i-- {
		best[i], ends[i] = best[i+1], i+1
		shared := links[i]
		form := shared.lessPhrases(rows[i])
		for end := i + 2; end <= min(len(run), i+mostAlike) && form.size() >= leastShared; end++ {
			if shared.narrow(&links[end-2]) {
				form = shared.lessPhrases(rows[i])
			}
			isEnough := end-i >= leastAlike && form.size() >= leastShared
			if saved := form.size()*(end-i-1) - headingCost + best[end]; isEnough && saved > best[i] {
				best[i], ends[i], forms[i] = saved, end, form
			}
		}
	}
	for i := 0; i < len(run); i = ends[i] {
		alike := run[i:ends[i]]
		if len(alike) > 1 {
			alike = text.Shorter(underForm(alike, rows[i:ends[i]], forms[i]), alike)
		}
		out = append(out, alike...)
	}
	return out
}

// lessPhrases returns s without the words that are read together with one that
// differs, as in "line 8", "38 kB" and "unused import os". A first word alone is a label.
func (s *shares) lessPhrases(row []string) shares {
	less := *s
	isShared := func(c int) bool { return c >= 0 && c < len(row) && int(s[c]) == len(row[c]) }
	for c, word := range row {
		if isShared(c) {
			continue
		}
		for _, step := range [...]int{-1, 1} {
			isPath := step < 0 && s[c] > 0
			belongs := c+step != 0 && isShared(c+step) && goesWith(row[c+step], word)
			if isPath || !belongs {
				continue
			}
			less[c+step] = 0
			for at := c + 2*step; isShared(at) && isProse(row[at]); at += step {
				less[at] = 0
			}
		}
	}
	return less
}

// goesWith reports whether a word makes a phrase with the value beside it.
func goesWith(word, value string) bool {
	word = strings.TrimRight(word, " \t")
	if text.Only(value, "(0123456789., ") {
		isRate := strings.HasSuffix(word, "/s") || strings.HasSuffix(word, "/op")
		return isRate || text.Letters(word) > 0 && isProse(word)
	}
	return text.Letters(word) == len(word) && word[0] >= 'a'
}

// isProse reports whether a word may be a part of a sentence.
func isProse(word string) bool {
	word = strings.Trim(word, " \t().,:")
	return text.Letters(word) == len(word) || text.IsNumber(word)
}

// underForm returns the form of the rows, and what is left of them.
func underForm(run []text.Line, rows [][]string, shared shares) []text.Line {
	indent := indentOf(run[0].Text)
	rests := make([]text.Line, len(run))
	for i, row := range rows {
		var rest strings.Builder
		for c, word := range row {
			rest.WriteString(word[shared[c]:])
		}
		if rests[i] = run[i].Regrouped(strings.TrimRight(rest.String(), " \t")); rests[i].Text == "" {
			return run
		}
	}
	form, whole := shared.form(rows), text.Cover(run)
	heading := "[" + text.Itoa(len(run)) + " lines, each `" + form + "`:]"
	if start, rest, _ := strings.Cut(form, hole); rest == "" && strings.HasSuffix(start, "/") {
		heading = start + ":"
	}
	if !slices.ContainsFunc(rests, func(rest text.Line) bool { return text.HasBlank(rest.Text) }) {
		names := strings.ReplaceAll(strings.TrimSuffix(text.Join(rests), "\n"), "\n", " ")
		return []text.Line{whole.Regrouped(indent + heading + " " + names)}
	}
	for i := range rests {
		rests[i].Text = indent + " " + rests[i].Text
	}
	return slices.Insert(rests, 0, whole.Heading(indent+heading))
}

// form spells what the rows share. Each hole is one word, but the last takes all that is left of a row.
func (s *shares) form(rows [][]string) string {
	var form strings.Builder
	last := len(s) - 1
	for last > 0 && s[last] == 0 {
		last--
	}
	for c, word := range rows[0][:last+1] {
		if form.WriteString(word[:s[c]]); int(s[c]) < len(word) {
			form.WriteString(hole + " ")
		}
	}
	goesOn := slices.ContainsFunc(rows, func(row []string) bool { return len(row) > last+1 })
	if goesOn && !strings.HasSuffix(form.String(), hole+" ") {
		form.WriteString(hole)
	}
	return strings.TrimRight(form.String(), " \t")
}
