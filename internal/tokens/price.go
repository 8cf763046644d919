package tokens

import (
	"slices"
	"unicode/utf8"
)

// o200k first splits text into words, groups of up to three digits, runs of
// marks and runs of white space, and no token crosses a split. A scanner makes
// the same splits, and counts what tends to make a piece take more tokens.
type feature int

const (
	piece        feature = iota // digits or white space: one token
	spacedWord                  // a word with the space before it
	bareWord                    // a word with nothing before it
	joinedWord                  // a word after one of . _ ( or a tab
	pathWord                    // a word after / or -
	markedWord                  // a word after any other mark
	spacedLetter                // each letter of a spaced word past the fourth
	bareLetter                  // the same in any other word
	lateLetter                  // each letter past the twelfth, again
	capital                     // each capital past a word's first
	cluster                     // each third consonant in a row
	scrap                       // a word that follows a digit, as in a hash
	scrapLetter                 // each of its letters past the first
	marks                       // a run of marks
	lateMark                    // each change of mark past the run's second
	repeat                      // each repeat of a mark
	rule                        // the same for a mark that draws lines, such as - or =
	longSpace                   // each character of white space
	control                     // a control character, such as escape
	accented                    // a Latin letter outside ASCII
	cyrillic                    // a Cyrillic letter
	alphabetic                  // a letter of another alphabet
	kana                        // a Japanese syllable
	han                         // a Chinese character
	hangul                      // a Korean syllable
	symbol                      // a sign outside ASCII, such as a tick or a box's corner
	wideRule                    // each repeat of a sign that draws lines or bars
	rareSymbol                  // a technical sign or a spinner's frame
	emoji                       // a character of four bytes
	features
)

const (
	// A word of up to shortWord letters is seldom split, and one past longWord often.
	shortWord, longWord = 4, 12
	// digitGroup is how many digits one token holds.
	digitGroup = 3
)

type scanner struct {
	text  []byte
	at    int
	count [features]int
}

func price(text []byte) float64 {
	s := scanner{text: text}
	s.scan()
	var total float64
	for f, n := range s.count {
		total += weights[f].tokens * float64(n)
	}
	return total
}

func isLower(b byte) bool   { return b-'a' < 26 }
func isUpper(b byte) bool   { return b-'A' < 26 }
func isDigit(b byte) bool   { return b-'0' < 10 }
func isLetter(b byte) bool  { return isLower(b | 0x20) }
func isBreak(b byte) bool   { return b == '\n' || b == '\r' }
func isSpace(b byte) bool   { return b == ' ' || b == '\t' || isBreak(b) }
func isMark(b byte) bool    { return isVisible(b) && !isLetter(b) && !isDigit(b) }
func isVisible(b byte) bool { return b > ' ' && b <= '~' }

// peek is the byte at an offset from the scanner's place, or 0 outside the text.
func (s *scanner) peek(offset int) byte {
	if i := s.at + offset; uint(i) < uint(len(s.text)) {
		return s.text[i]
	}
	return 0
}

func (s *scanner) scan() {
	for s.at < len(s.text) {
		switch b := s.text[s.at]; {
		case isLetter(b) && isDigit(s.peek(-1)):
			s.word(scrap)
		case isLetter(b):
			s.word(bareWord)
		case isDigit(b):
			s.digits()
		case b >= utf8.RuneSelf:
			s.wide()
		case isBreak(b):
			s.space()
		case b < ' ' && b != '\t' || b == 0x7f:
			s.count[control]++
			s.at++
		case isLetter(s.peek(1)):
			s.at++
			s.word(wordAfter(b))
		case b == ' ' && isMark(s.peek(1)):
			s.at++
			s.marks()
		case b == ' ' && s.peek(1) >= utf8.RuneSelf:
			s.at++
		case isSpace(b):
			s.space()
		default:
			s.marks()
		}
	}
}

func wordAfter(lead byte) feature {
	switch lead {
	case ' ':
		return spacedWord
	case '.', '_', '(', '\t':
		return joinedWord
	case '/', '-':
		return pathWord
	}
	return markedWord
}

// word reads capitals and then small letters, so camelCase is two words.
func (s *scanner) word(kind feature) {
	const consonants = 1<<26 - 1 - (1 | 1<<('e'-'a') | 1<<('i'-'a') | 1<<('o'-'a') | 1<<('u'-'a') | 1<<('y'-'a'))
	text, end := s.text, s.at
	for end < len(text) && isUpper(text[end]) {
		end++
	}
	s.count[capital] += max(0, end-s.at-1)
	var recent uint32 // a bit for each letter, set for a consonant
	var clusters uint32
	for ; end < len(text) && isLower(text[end]); end++ {
		recent = recent<<1 | consonants>>((text[end]-'a')&31)&1
		clusters += (recent&7 + 1) >> 3
	}
	length := end - s.at
	s.at = end
	s.count[kind]++
	s.count[cluster] += int(clusters)
	s.count[lateLetter] += max(0, length-longWord)
	switch kind {
	case scrap:
		s.count[scrapLetter] += min(length-1, shortWord)
	case spacedWord:
		s.count[spacedLetter] += max(0, length-shortWord)
	default:
		s.count[bareLetter] += max(0, length-shortWord)
	}
}

func (s *scanner) digits() {
	start := s.at
	for isDigit(s.peek(0)) {
		s.at++
	}
	s.count[piece] += (s.at - start + digitGroup - 1) / digitGroup
}

// marks reads a run of marks, and the line ends that join it.
func (s *scanner) marks() {
	changes := 0
	for s.at++; isMark(s.peek(0)); s.at++ {
		switch b := s.peek(0); {
		case b != s.peek(-1):
			changes++
		case b == '-', b == '=', b == '_', b == '*', b == '#', b == '.', b == '/':
			s.count[rule]++
		default:
			s.count[repeat]++
		}
	}
	s.count[marks]++
	s.count[lateMark] += max(0, changes-1)
	for ; isBreak(s.peek(0)); s.at++ {
		s.count[longSpace]++
	}
}

// space reads up to the last line end in a run of white space. With none, it
// leaves the last blank, which may join what follows.
func (s *scanner) space() {
	start, lineEnd := s.at, 0
	for ; isSpace(s.peek(0)); s.at++ {
		if isBreak(s.peek(0)) {
			lineEnd = s.at + 1
		}
	}
	switch {
	case lineEnd > 0:
		s.at = lineEnd
	case s.at-start > 1 && s.at < len(s.text):
		s.at--
	}
	s.count[piece]++
	s.count[longSpace] += s.at - start - 1
}

// wide reads a run of characters outside ASCII.
func (s *scanner) wide() {
	var last rune
	for s.peek(0) >= utf8.RuneSelf {
		r, size := utf8.DecodeRune(s.text[s.at:])
		kind := wideKind(r)
		if r == last && slices.Contains([]rune{'─', '━', '═', '█', '—'}, r) {
			kind = wideRule
		}
		s.count[kind]++
		s.at, last = s.at+size, r
	}
}

func wideKind(r rune) feature {
	switch {
	case r < 0xc0:
		return symbol
	case r < 0x370, r >= 0x1e00 && r < 0x1f00:
		return accented
	case r >= 0x400 && r < 0x530:
		return cyrillic
	case r < 0x2000:
		return alphabetic
	case r >= 0x2300 && r < 0x2500, r >= 0x2800 && r < 0x2c00:
		return rareSymbol
	case r >= 0x3040 && r < 0x3100:
		return kana
	case r >= 0x3400 && r < 0xa000:
		return han
	case r >= 0xac00 && r < 0xd7b0:
		return hangul
	case r > 0xffff:
		return emoji
	}
	return symbol
}
