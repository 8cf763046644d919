package text

import (
	"iter"
	"strings"
	"unicode/utf8"
)

// IsSeparator reports whether c parts the folders of a path, on any system.
func IsSeparator(c byte) bool { return c == '/' || c == '\\' }

// SplitPath cuts a path after its last separator. One at the very end belongs to the name.
func SplitPath(path string) (folder, name string) {
	at := max(len(path)-1, 0)
	for at > 0 && !IsSeparator(path[at-1]) {
		at--
	}
	return path[:at], path[at:]
}

// SharedFolder returns the longest folder, with its separator, that starts both a and b.
func SharedFolder(a, b string) string {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	for n > 0 && !IsSeparator(a[n-1]) {
		n--
	}
	return a[:n]
}

// HasExtension reports whether a path ends in a dot and a short name, as a.go and b.mp3 do.
func HasExtension(path string) bool {
	const longest = len("properties")
	start := len(path)
	for start > 0 && isAlphanumeric(path[start-1]) {
		start--
	}
	if extension := path[start:]; extension == "" || len(extension) > longest || !IsLetter(extension[0]) {
		return false
	}
	return strings.HasSuffix(path[:start], ".")
}

// Drive returns the length of the "C:" that starts a Windows path, or 0.
func Drive(path string) int {
	if len(path) > 2 && IsLetter(path[0]) && path[1] == ':' && IsSeparator(path[2]) {
		return 2
	}
	return 0
}

// IsPath tells a file's name from a number, a time or a phrase. Only a path with a
// folder and an extension may have spaces in it.
func IsPath(s string) bool {
	if s == "" || IsAt(s, 0, " \t[{\"-=#*") || strings.ContainsAny(s[Drive(s):], ":\t") {
		return false
	}
	hasFolder := strings.ContainsAny(s, `/\`)
	if strings.Contains(s, " ") {
		first, _, _ := strings.Cut(s, " ")
		return strings.ContainsAny(first, `/\`) && HasExtension(s)
	}
	return hasFolder && !IsDigit(s[0]) || HasExtension(s) || Letters(s) == len(s)
}

// PathSize returns the length of the word that starts s. An absolute path goes on
// after a space, as "C:\Users\Ana Ek\shop" does, if the next word reads as more of it.
func PathSize(s string) int {
	isAbsolute := func(s string) bool { return IsAt(s, Drive(s), `/\`) }
	wordSize := func(s string) int {
		return len(s) - len(strings.TrimLeftFunc(s, func(r rune) bool { return r != ' ' && r != '\t' && r != '(' }))
	}
	size := wordSize(s)
	for isAbsolute(s) && IsAt(s, size, " ") && !IsAt(s, size-1, ":,") && !HasExtension(s[:size]) {
		next := s[size+1 : size+1+wordSize(s[size+1:])]
		if isAbsolute(next) || !strings.ContainsAny(next, `/\`) {
			break
		}
		size += 1 + len(next)
	}
	return size
}

// PathStarts yields where each word of a line starts that may be a path. Quoted words
// and addresses are data, and are passed over.
func PathStarts(line string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; at < len(line); at++ {
			size := PathSize(line[at:])
			word := line[at : at+size]
			start, _, _ := strings.Cut(word[Drive(word):], ":")
			isPath := strings.ContainsAny(start, `/\`) && !strings.ContainsAny(start, "\"'`=<>")
			if isPath && !yield(at) {
				return
			}
			at += size
		}
	}
}

// StaysWhole reports whether a line may be quoted or searched for word for word.
func StaysWhole(line string) bool { return IsErrorReport(line) || Comparing(line) }

// MatchedFile returns the file that starts a line of a search, as in "a.go:12:text",
// "a.go-12-context" and "a.go:text", or "". A name may hold dashes and digits itself.
func MatchedFile(line string) string {
	end := strings.IndexByte(line[Drive(line):], ':') + Drive(line)
	hasColon := end >= Drive(line)
	if !hasColon {
		end = len(line)
	}
	if hasColon && StartsNumbered(line[end+1:], ':') && HasExtension(line[:end]) && !HasBlank(line[:end]) && IsPath(line[:end]) {
		return line[:end]
	}
	for at := 1; at < min(end, longestPath); at++ {
		if line[at] == '-' && StartsNumbered(line[at+1:], '-') && HasExtension(line[:at]) && IsPath(line[:at]) {
			return line[:at]
		}
	}
	// "grep: no such file" is a complaint, and no match in a file named grep.
	if hasColon && IsPath(line[:end]) && (strings.ContainsAny(line[:end], `./\`) || StartsNumbered(line[end+1:], ':')) {
		return line[:end]
	}
	return ""
}

const longestPath = 4096

// StartsNumbered reports whether s starts with a number and then the separator.
func StartsNumbered(s string, separator byte) bool {
	digits := Digits(s)
	return digits > 0 && digits < len(s) && s[digits] == separator
}

// Branch returns the column at which a line of a drawn tree forks, and the name of
// its node. The name is empty for any other line.
func Branch(line string) (column int, name string) {
	for at := 0; at < len(line); column++ {
		r, size := utf8.DecodeRuneInString(line[at:])
		at += size
		if strings.ContainsRune("├└+\\`|", r) && HasAnyPrefix(line[at:], "─", "-") {
			switch arm, name, _ := strings.Cut(line[at:], " "); arm {
			case "─", "──", "───", "─┬", "──┬", "-", "--", "---":
				return column, name
			}
			break
		}
		if r != ' ' && r != '│' && r != '|' && r != '\u00a0' {
			break
		}
	}
	return 0, ""
}

// Depth is Indent, with the drawing of a tree counted as indentation.
func Depth(line string) int {
	if rest := Unindent(line); rest == "" || isAlphanumeric(rest[0]) {
		return Indent(line)
	}
	if column, name := Branch(line); name != "" {
		return column + 1
	}
	return Indent(line)
}
