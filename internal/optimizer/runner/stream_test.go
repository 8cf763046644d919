//go:build unix

package runner

import "testing"

func TestEndsInQuestion(t *testing.T) {
	for text, want := range map[string]bool{
		"Continue? ": true, "a\nPassword: ": true, "Proceed [Y/n] ": true, "(Pdb) ": true, "Go on? [y/N]\n": true, "Enter name ": true, "compress a ": false, "name: (shop) ": true, "\x1b[1m> \x1b[0m": true,
		"": false, "Continue?\n": false, "tests/a.py ....": false, "a.py::test_total[1] ": false, "test_a (m.T) ... ": false,
	} {
		if got := endsInQuestion([]byte(text)); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
