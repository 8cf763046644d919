package logs

import (
	"strings"

	"token-optimizer/internal/fold/text"
)

// Bounds on the work for a line. The words past maxWords count as one, and the
// bytes past maxRead are compared as they are.
const (
	maxWords = 48
	maxRead  = 4 << 10
)

// word is what lies between spaces or commas.
type word struct {
	exact, shape text.Hash // shape is blind to numbers and to IDs that hold a digit
	number       float32   // the word's number, if it has just one
	numbers      uint8     // how many parts of it hold a digit, at most 2
	clock        bool      // it is a date or a time of day
}

// reading is a line, as far as comparing it goes.
type reading struct {
	words        []word
	exact, shape text.Hash // exact is blind to timestamps alone
	stamped      bool      // a timestamp is among the first words
	pathsVary    bool      // what follows the third folder of a path counts as an ID
	badStatus    bool      // it holds an HTTP status from 400 to 599
}

// The classes of byte that read tells apart.
const (
	other = iota
	separator
	letter
	digit
)

func classOf(c byte) uint8 {
	switch {
	case text.IsLetter(c):
		return letter
	case text.IsDigit(c):
		return digit
	case c == ' ' || c == ',' || c == '\t':
		return separator
	}
	return other
}

// read takes a line apart. It reuses the memory of the last reading.
func (r *reading) read(line string) {
	r.words, r.exact, r.stamped, r.badStatus = r.words[:0], text.EmptyHash, false, false
	if len(line) > maxRead {
		r.exact, line = r.exact.WithString(line[maxRead:]), line[:maxRead]
	}
	r.shape = r.exact
	for at := 0; at < len(line); {
		if classOf(line[at]) == separator {
			at++
			continue
		}
		if len(r.words) < maxWords {
			r.words = append(r.words, word{})
		}
		w := &r.words[len(r.words)-1]
		end := w.read(line, at)
		if w.numbers > 0 {
			r.judge(w, line, at, end)
		}
		if r.pathsVary && end-at >= len("/usr/lib/app/a.so") {
			w.blurPath(line[at:end])
		}
		r.shape = r.shape.With(uint64(w.shape))
		if !w.clock {
			r.exact = r.exact.With(uint64(w.exact))
		}
		at = end
	}
}

// read adds to w the word that starts at line[at], and returns where it ends.
func (w *word) read(line string, at int) int {
	exact, shape := w.exact+1, w.shape+1
	for at < len(line) {
		c := line[at]
		class := classOf(c)
		if class < letter {
			if class == separator && !isDecimalComma(line, at) {
				break
			}
			exact, shape = exact.With(uint64(c)), shape.With(uint64(c))
			at++
			continue
		}
		start, numeric := at, false
		var part uint64
		for ; at < len(line); at++ {
			c := line[at]
			if text.IsDigit(c) {
				numeric = true
			} else if !text.IsLetter(c) {
				break
			}
			part = part*131 + uint64(c)
		}
		exact = exact.With(part)
		if numeric {
			w.noteNumber(line, start)
			part = '0'
		}
		shape = shape.With(part)
	}
	w.exact, w.shape = exact, shape
	return at
}

// blurPath makes w alike for all the paths below the same three folders.
func (w *word) blurPath(s string) {
	const folders = 3
	if w.clock {
		return
	}
	end := 0
	for range folders + 1 {
		at := strings.IndexByte(s[end:], '/')
		if at < 0 {
			return
		}
		end += at + 1
	}
	w.shape, w.numbers = text.EmptyHash.WithString(s[:end]), 2
}

// isDecimalComma recognises the comma of "10:00:01,250".
func isDecimalComma(line string, at int) bool {
	if line[at] != ',' || !text.IsAt(line, at-len(":01"), ":") {
		return false
	}
	return text.IsDigit(line[at-1]) && text.Digits(line[at+1:]) > 0
}

// noteNumber counts a part that holds a digit. A fraction goes with its number.
func (w *word) noteNumber(line string, start int) {
	if w.numbers == 1 && text.IsAt(line, start-1, ".") && w.number >= 0 {
		w.number = -w.number - 1 // negative until judge has seen the whole word
		return
	}
	if w.numbers = min(w.numbers+1, 2); w.numbers > 1 {
		return
	}
	end := start
	for ; end < len(line) && text.IsDigit(line[end]); end++ {
		w.number = w.number*10 + float32(line[end]-'0')
	}
	// More than a unit's letters after the digits, or none before them, is an ID.
	unit := line[end:]
	goesOn := len(unit) > 1 && text.IsHex(unit[0]) && classOf(unit[1]) >= letter
	if end == start || goesOn {
		w.numbers = 2
	}
}

// judge looks again at a word with digits, which is line[start:end].
func (r *reading) judge(w *word, line string, start, end int) {
	if w.number < 0 {
		w.number = -w.number - 1
	}
	if w.numbers > 1 {
		w.clock = isClock(line[start:end])
		r.stamped = r.stamped || w.clock && len(r.words) <= 6
		return
	}
	if w.number >= 400 && w.number < 600 && isStatus(line[:start], line[start:end]) {
		w.shape, w.numbers, r.badStatus = w.exact, 0, true
	}
}

// isClock recognises 10:00:01 and 2026-03-01 inside a word.
func isClock(s string) bool {
	for i := 2; i+5 < len(s); i++ {
		if s[i] != s[i+3] || !text.IsAt(s, i, ":-/") {
			continue
		}
		if text.IsNumber(s[i-2:i]) && text.IsNumber(s[i+1:i+3]) && text.IsNumber(s[i+4:i+6]) {
			return true
		}
	}
	return false
}

// isStatus reports whether a word, which follows before, stands where an HTTP status does.
func isStatus(before, word string) bool {
	if text.ContainsAny(word, "tatus", "code") {
		return true
	}
	before = strings.TrimRight(before, " ")
	previous := before[strings.LastIndexByte(before, ' ')+1:]
	isRequest := text.HasAnyPrefix(previous, "GET", "POST", "PUT", "DELETE", "/")
	return len(word) == len("404") && (isRequest || text.ContainsAny(previous, "HTTP", "tatus", "code"))
}

// Recognise reports whether the lines are a log: most that are not indented
// have a timestamp. Since listings and tables have timestamps too, sure is set
// only if the lines also have levels or requests.
func Recognise(sample []text.Line) (stamped, sure bool) {
	const stampedPercent, start = 60, 300
	var r reading
	heads, stamps, levels := 0, 0, 0
	for i := range sample {
		line := text.Prefix(sample[i].Text, start)
		if line == "" || text.Indent(line) > 0 {
			continue
		}
		heads++
		if r.read(line); r.stamped {
			stamps++
		}
		if hasLevel(line) {
			levels++
		}
	}
	stamped = text.AtLeast(stampedPercent, stamps, heads) && stamps > 0
	isJSON := heads > 0 && strings.HasPrefix(sample[0].Text, "{")
	return stamped, (stamped || isJSON) && text.AtLeast(text.Half, levels, heads)
}

func hasLevel(line string) bool {
	return text.ContainsAny(line, "INFO", "DEBUG", "WARN", "ERROR", "TRACE", "LOG:",
		"level=", `"level"`, "[info]", "[debug]", "[notice]", " HTTP/")
}
