package text

import "strings"

// Location is where a diagnostic points, as its tool spells it. Path is empty for
// a row such as ESLint's, whose file is named in a heading above it.
type Location struct {
	Path  string
	Place string // ":12:5", "(12,5)" or ":[12,5]"; with no Path, "12:5"
}

// HasColumn reports whether the place has two numbers. Test runners give only a line.
func (l Location) HasColumn() bool {
	return strings.Contains(strings.TrimPrefix(l.Place, ":"), ":") || strings.Contains(l.Place, ",")
}

// Locate finds the location at the start of a diagnostic's line, and returns what stands before and after it.
func Locate(line string) (lead string, at Location, rest string) {
	bare := Unindent(line)
	for _, start := range [...]string{"[ERROR] ", "[WARNING] ", "e: ", "w: ", "--> ", "┌─ ", "╭─[", ",-[", "╭▸ "} {
		if strings.HasPrefix(bare, start) {
			lead, bare = start, bare[len(start):]
			break
		}
	}
	if digits := Digits(bare); digits > 0 && Indent(line) > 0 && IsAt(bare, digits, ":") {
		if end := digits + 1 + Digits(bare[digits+1:]); strings.HasPrefix(bare[end:], "  ") && IsDigit(bare[end-1]) {
			return lead, Location{Place: bare[:end]}, bare[end:]
		}
	}
	start := Drive(bare) + strings.IndexAny(bare[Drive(bare):], ":( ")
	if start < 1 || !IsAt(bare, start, ":(") || !strings.ContainsAny(bare[:start], "./") || IsDigit(bare[start-1]) || bare[0] == '[' {
		return "", Location{}, line
	}
	end := start
	if bare[start] == '(' || strings.HasPrefix(bare[start:], ":[") {
		if size := strings.IndexAny(bare[start:], ")]"); size > 0 && Only(strings.TrimLeft(bare[start:start+size], ":(["), "0123456789,") {
			end += size + 1
		}
	}
	for IsAt(bare, end, ":") && Digits(bare[end+1:]) > 0 {
		end += 1 + Digits(bare[end+1:])
	}
	if end == start {
		return "", Location{}, line
	}
	return lead, Location{Path: bare[:start], Place: bare[start:end]}, bare[end:]
}

// FirstLocation returns the first location in the lines of a diagnostic.
func FirstLocation(lines []string) Location {
	for _, line := range lines {
		if _, at, _ := Locate(line); at.Place != "" {
			return at
		}
	}
	return Location{}
}

// Message returns what the lines of a diagnostic say, apart from locations, quoted code and padding.
func Message(lines []string) string {
	var says []string
	for i, line := range lines {
		if IsQuoted(lines, i) {
			continue
		}
		if g, ok := ParseGutter(line); ok {
			line = g.Label()
		} else if lead, at, rest := Locate(line); at.Place != "" {
			line = lead + rest
		}
		if !Blank(line) {
			says = append(says, Squeeze(line))
		}
	}
	return strings.Join(says, "\n")
}

// IsQuoted reports whether lines[i] is code that a diagnostic quotes, or only points at such code.
func IsQuoted(lines []string, i int) bool {
	if g, ok := ParseGutter(lines[i]); ok {
		return g.Numbered || g.Pointed || g.Label() == ""
	}
	if isCarets(lines[i]) {
		return true
	}
	_, at, _ := Locate(lines[i])
	return i > 0 && i+1 < len(lines) && isCarets(lines[i+1]) && at.Place == "" && !IsErrorReport(lines[i])
}

func isCarets(line string) bool { return strings.ContainsAny(line, "^~") && Only(line, " \t^~") }

// Gutter is a line of a code excerpt: "12 | code", "   |  ^^^ label" or "12 + code".
type Gutter struct {
	Numbered bool
	Pointed  bool // by ">", or as a line of a suggested change
	Content  string
}

// ParseGutter reads a line of a code excerpt.
func ParseGutter(line string) (g Gutter, ok bool) {
	rest := Unindent(line)
	if g.Pointed = strings.HasPrefix(rest, "> "); g.Pointed {
		rest = Unindent(rest[1:])
	}
	g.Numbered, rest = Digits(rest) > 0, rest[Digits(rest):]
	if g.Numbered && HasAnyPrefix(rest, " + ", " - ", " ~ ") {
		return Gutter{Numbered: true, Pointed: true, Content: rest}, true
	}
	for _, bar := range [...]string{"|", "│", "·"} {
		if g.Content, ok = strings.CutPrefix(strings.TrimPrefix(rest, " "), bar); ok {
			break
		}
	}
	return g, ok && (g.Numbered || Indent(line) > 0)
}

// Label returns the words that follow the pointer on a line with no number.
func (g Gutter) Label() string { return strings.TrimLeft(g.Content, " \t|^~-_/+─┬╰│`") }

// ListingRow takes a row of `ls -l` apart, into the columns before its name and the name.
// The date may be in any language: it runs up to the first time of day, or to a year in its third word.
func ListingRow(line string) (columns []string, name string) {
	const beforeDate, most = 5, 8
	if len(line) <= len("-rw-r--r--") || !IsAt(line, 0, "-dlbcps") || !Only(line[1:10], "-rwxsStT") {
		return nil, ""
	}
	for name = line; len(columns) < most; {
		var word string
		word, name, _ = strings.Cut(strings.TrimLeft(name, " "), " ")
		columns = append(columns, word)
		isTime := len(columns) > beforeDate && len(word) == len("12:00") && word[2] == ':'
		isYear := len(columns) == most && len(word) == len("2026") && IsNumber(word)
		if (isTime || isYear) && name != "" && IsNumber(columns[1]) && Digits(columns[4]) > 0 {
			return columns, name
		}
	}
	return nil, ""
}

// Unpad takes the padding out of the two kinds of line in which it can mean nothing:
// a row of `ls -l`, none of whose columns is ever empty, and a title between two rulers.
func Unpad(line string) string {
	if columns, name := ListingRow(line); name != "" {
		return strings.Join(columns, " ") + " " + name
	}
	if title := strings.Trim(line, "_"); len(title) > 2 && line[0] == '_' && title[0] == ' ' && title[len(title)-1] == ' ' {
		return "___" + title + "___"
	}
	return line
}
