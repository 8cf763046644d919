package text

import (
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// Words is a line taken apart for comparing it with others. Read reuses its memory.
type Words struct {
	// Wording is a hash of the plain words and the punctuation, and of where the fields and times stand.
	Wording Hash
	Fields  []Field
	// Timed is set if a time of day is near the start, and Ruled if a word is a ruler such as "===".
	Timed, Ruled bool
	// Clock is the first such time, in seconds, or -1.
	Clock int32
}

// Field is a word with a digit in it, or a name such as a path.
type Field struct {
	Word string
	// Exact is a hash of the word. Pattern is blind to its digits, and Kind to all but its extension and whether it is a path.
	Exact, Pattern, Kind Hash
	// Order is the power of two of a number, in thousandths.
	Order uint8
	// Measure is set for a number with a unit of time or size.
	Measure bool
}

// Bounds on the work for a line. What lies past them is compared as it is.
const (
	mostFields = 64
	timeWithin = 120
)

func partsWords(c byte) bool {
	switch c {
	case ' ', '\t', '=', ':', ',', ';', '"', '\'', '`', '(', ')', '[', ']', '{', '}', '|', '<', '>', '?', '&':
		return true
	}
	return false
}

// Read takes a line apart.
func (w *Words) Read(line string) {
	at := Indent(line)
	*w = Words{Wording: EmptyHash, Fields: w.Fields[:0], Clock: -1}
	if at > 0 && Digits(line[at:]) == 0 {
		w.Wording = w.Wording.With(uint64(at)) // before a number, an indent is padding
	}
	for at < len(line) && len(w.Fields) < mostFields {
		c := line[at]
		if !partsWords(c) {
			at = w.readWord(line, at)
			continue
		}
		if c != ' ' { // where there are spaces, and how many, depends on the padding of numbers
			w.Wording = w.Wording.With(uint64(c))
		} else if at+3 < len(line) && line[at+1] == line[at+2] && line[at+2] == line[at+3] {
			w.Ruled = w.Ruled || IsAt(line, at+1, "=-*#")
		}
		at++
	}
	w.Wording = w.Wording.WithString(line[at:])
}

// readWord reads the word at line[start], and returns where it ends.
func (w *Words) readWord(line string, start int) int {
	end, digits, joined := start, false, false
	for ; end < len(line) && !partsWords(line[end]); end++ {
		c := line[end]
		digits = digits || IsDigit(c)
		joined = joined || (c == '/' || c == '.' || c == '\\') && end > start && end+1 < len(line) && IsLetter(line[end+1])
	}
	word := line[start:end]
	switch clock := ClockEnd(line, end); {
	case digits && clock > end:
		if w.Wording = w.Wording.With('T'); !w.Timed && start < timeWithin {
			w.Timed, w.Clock = true, secondsOf(line[start:clock])
		}
		return clock
	case digits || joined:
		w.Wording, w.Fields = w.Wording.With('F'), append(w.Fields, readField(word, line[end:]))
	default:
		w.Wording = w.Wording.WithString(word).With(' ')
	}
	return end
}

// secondsOf reads the time of day that a word ends in.
func secondsOf(word string) (seconds int32) {
	last := strings.LastIndexByte(word, ':')
	for _, at := range [...]int{last - len("00:00"), last - len("00"), last + 1} {
		seconds = seconds*60 + int32(word[at+1]-'0')
		if at >= 0 && IsDigit(word[at]) {
			seconds += 10 * int32(word[at]-'0')
		}
	}
	return seconds
}

// ClockEnd returns where a time of day ends whose hour ends at line[at], or 0 if there is none.
func ClockEnd(line string, at int) int {
	end := at
	for IsAt(line, end, ":") && Digits(line[end+1:]) == 2 {
		end += len(":00")
	}
	if end-at < len(":00:00") || !IsDigit(line[at-1]) {
		return 0
	}
	if IsAt(line, end, ".,") && Digits(line[end+1:]) >= 3 {
		end += 1 + Digits(line[end+1:])
	}
	return end
}

func readField(word, after string) Field {
	f := Field{Word: word, Exact: EmptyHash.WithString(word), Pattern: EmptyHash, Kind: EmptyHash}
	for at := 0; at < len(word); {
		const leastID = 4
		size := Digits(word[at:])
		if hex := HexDigits(word[at:]); hex >= leastID && (at+hex == len(word) || !IsLetter(word[at+hex])) && strings.ContainsAny(word[at:at+hex], "0123456789") {
			size = hex
		}
		if size > 0 {
			f.Pattern, at = f.Pattern.With('#'), at+size
			continue
		}
		size = max(Letters(word[at:]), 1)
		if word[at] >= 0x80 {
			f.Kind = f.Exact
		}
		f.Pattern, at = f.Pattern.WithString(word[at:at+size]), at+size
	}
	if HasExtension(word) && !strings.Contains(word[strings.LastIndexByte(word, '.'):], "_") {
		f.Kind = f.Kind.WithString(word[strings.LastIndexByte(word, '.'):])
	}
	if strings.ContainsAny(word, `/\`) {
		f.Kind = f.Kind.With('/')
	}
	if thousandths, unit := cutDecimal(word); IsDigit(word[0]) && (unit == "" || isUnit(unit)) {
		after = strings.TrimPrefix(after, " ")
		f.Order, f.Measure = uint8(min(bits.Len64(thousandths), 62)), unit != "" || isUnit(after[:Letters(after)])
	}
	return f
}

// cutDecimal takes a number such as 12 or 0.25 off the start of a word.
func cutDecimal(word string) (thousandths uint64, rest string) {
	const longest = 15
	whole := min(Digits(word), longest)
	for _, c := range []byte(word[:whole]) {
		thousandths = thousandths*10 + uint64(c-'0')
	}
	thousandths, rest = thousandths*1000, word[whole:]
	if whole > 0 && IsAt(rest, 0, ".") {
		fraction := rest[1 : 1+Digits(rest[1:])]
		for at, scale := 0, uint64(100); at < len(fraction) && scale > 0; at, scale = at+1, scale/10 {
			thousandths += uint64(fraction[at]-'0') * scale
		}
		rest = rest[1+len(fraction):]
	}
	return thousandths, rest
}

// Size reads a word such as 120, 4.0K or 1.5GiB as a number, in thousandths.
func Size(word string) (size float64, ok bool) {
	thousandths, unit := cutDecimal(strings.Replace(word, ",", ".", 1))
	unit = strings.TrimSuffix(strings.TrimSuffix(unit, "B"), "i")
	if Digits(word) == 0 || len(unit) > 1 || unit != "" && !IsAt(unit, 0, "kKMGT") {
		return 0, false
	}
	if unit == "" {
		return float64(thousandths), true
	}
	return math.Ldexp(float64(thousandths), 10*(1+strings.Index("KMGT", strings.ToUpper(unit)))), true
}

func isUnit(s string) bool {
	switch s {
	case "ns", "us", "µs", "ms", "s", "sec", "B", "kB", "KB", "MB", "GB", "KiB", "MiB", "GiB", "bytes":
		return true
	}
	return false
}

// Count returns "1 line" or "2 lines". go-humanize can too, but its initialiser would add a twentieth to every hook call.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
