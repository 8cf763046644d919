package ansi

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestReadKnowsEachKindAndWhereItEnds(t *testing.T) {
	for kind, codes := range map[Kind][]string{
		Style:   {"\x1b[m", "\x1b[1;31m", "\x1b[38:5:208m", "\x1b[2K", "\x1b[?25l", "\x1b[1A", "\x1b[2 q", "\x1b7", "\x1b(B"},
		Return:  {"\x1b[G", "\x1b[0G", "\x1b[1G"},
		Gap:     {"\x1b[20G", "\x1b[C", "\x1b[3C"},
		Link:    {"\x1b]8;;file:///a.c\a", "\x1b]8;;\x1b\\"},
		Message: {"\x1b]0;title\a", "\x1b]9;4;0\x1b\\"},
		Mode:    {"\x1b(0", "\x1b)B", "\x1b=", "\x1b>"},
	} {
		for _, code := range codes {
			if got, size := Read([]byte(code + "m;1 text\a")); got != kind || size != len(code) {
				t.Errorf("%q: kind %d of %d bytes, want kind %d of %d", code, got, size, kind, len(code))
			}
		}
	}
}

func TestAMalformedCodeTakesNoText(t *testing.T) {
	long := "]0;" + strings.Repeat("x", maxCode) + "\a"
	for _, rest := range []string{"", "[", "[31", "[31\nm", "[ failed", "]0;title", "]8;;a\nb\a", "(", "(x", "é", long} {
		if got := Strip("a\x1b" + rest); got != "a"+rest {
			t.Errorf("%.20q became %.20q", rest, got)
		}
	}
}

func TestStripKeepsWhatAMoveMeans(t *testing.T) {
	const drawn = "\x1b[1m4%\x1b(B\x1b[m\x1b[1Gname\x1b[20G\x1b]8;;file:///a.c\aa.c\x1b]8;;\a"
	if got, want := Strip(drawn), "4%\rname a.c"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestStripLeavesNoEscapeAndEveryLine(t *testing.T) {
	const alphabet = "\x1b\x1b\x1b[[]]();01 8\a\\\nmGq"
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		text := make([]byte, random.IntN(12))
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		plain := Strip(string(text))
		if strings.Contains(plain, "\x1b") || strings.Count(plain, "\n") != strings.Count(string(text), "\n") {
			t.Fatalf("%q became %q", text, plain)
		}
	}
}

func BenchmarkStrip(b *testing.B) {
	text := strings.Repeat("\x1b[32mPASS\x1b[0m cart/total_test.py \x1b[2m(3 ms)\x1b[22m\n", 1000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Strip(text)
	}
}
