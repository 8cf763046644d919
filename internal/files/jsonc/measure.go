package jsonc

import "bytes"

// Size describes a text before any parser, all of which recurse, sees it.
type Size struct {
	Depth  int  // the deepest nesting
	Values int  // roughly how many values there are
	Blank  bool // nothing but space and comments
}

// Measure scans data once, passing over strings and comments.
func Measure(data []byte) Size {
	size, depth := Size{Blank: true}, 0
	for i := 0; i < len(data); i++ {
		if n := commentLen(data[i:]); n > 0 {
			if data[i+1] == '*' && !bytes.HasSuffix(data[i+2:i+n], []byte("*/")) {
				size.Blank = false // cut off: a parser must refuse it
			}
			i += n - 1
			continue
		}
		switch data[i] {
		case ' ', '\t', '\r', '\n':
			continue
		case '"':
			for i++; i < len(data) && data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			depth++
			size.Depth = max(size.Depth, depth)
			size.Values++
		case '}', ']':
			depth--
		case ',':
			size.Values++
		}
		size.Blank = false
	}
	return size
}

// commentLen is the length of the comment that opens data, or 0. An unclosed
// block comment takes the rest, as nothing after it can be a value.
func commentLen(data []byte) int {
	if len(data) < 2 || data[0] != '/' {
		return 0
	}
	var end string
	switch data[1] {
	case '/':
		end = "\n"
	case '*':
		end = "*/"
	default:
		return 0
	}
	if n := bytes.Index(data[2:], []byte(end)); n >= 0 {
		return 2 + n + len(end)
	}
	return len(data)
}
