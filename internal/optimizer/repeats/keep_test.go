package repeats

import "testing"

// In these tables a line that must stay starts with "!", and any other with a space.
func wantKept(t *testing.T, file string, table ...string) {
	t.Helper()
	var lines []string
	for _, row := range table {
		lines = append(lines, row[1:])
	}
	for i, kept := range mustShow(lines, file) {
		if kept != (table[i][0] == '!') {
			t.Errorf("line %d, %q: kept is %v", i+1, table[i], kept)
		}
	}
}

func TestWhatStaysInACommandsOutput(t *testing.T) {
	wantKept(t, "",
		" starting",
		"!load: error: no pens", "!the shelf is bare", "!", "!  since Monday",
		"!going on", "   with paper", "!it failed twice", " ",
		"!AssertionError: lists differ", "!", "!one more pen", "!", " -----------", " Ran 2 tests",
	)
}

func TestWhatStaysInSourceOrAPatch(t *testing.T) {
	wantKept(t, "a.txt",
		"!diff --git a/a.go b/a.go", "!@@ -1 +1 @@",
		"!-assert(pens)", "  assert(pens)", " \tErr: errNoPens,", " except KeyError: pass", " \twant: 3,", "!\twant: 3", " return an error",
		"!Error: no pens", " note", "!+blue",
	)
}
