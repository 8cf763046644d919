package output

import (
	"os"
	"slices"
	"testing"
)

func TestFailedTestsOfRecordedRuns(t *testing.T) {
	read := func(name string) string {
		data, err := os.ReadFile("testdata/failures/" + name + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	for runner, want := range map[string][]string{
		"ava":       {"is free"},
		"jest":      {"cart › is free", "cart › reads"},
		"mocha":     {"cart is free", "cart reads"},
		"node":      {"is free"},
		"node-spec": {"is free"},
		"pytest":    {"test_a.py::Cart::test_free"},
		"tape":      {"is free"},
		"unittest":  {"test_free (test_a.Cart.test_free)"},
		"vitest":    {"cart > is free", "cart > reads"},
	} {
		if text := read(runner); !slices.Equal(FailedTests(text), want) || BadSyntax(text) {
			t.Errorf("%s: got %q, want %q; bad syntax: %v", runner, FailedTests(text), want, BadSyntax(text))
		}
		if text := read(runner + "-unbuilt"); FailedTests(text) != nil || !NotBuilt(text) {
			t.Errorf("%s on code that does not load: got %q, not built: %v", runner, FailedTests(text), NotBuilt(text))
		}
	}
}

func TestBadSyntaxIsTheInterpretersOwn(t *testing.T) {
	for text, want := range map[string]bool{
		"E       return (\nE              ^\nE   SyntaxError: '(' was never closed\n": true,
		"a b\n  ^\n\nSyntaxError: Unexpected identifier 'b'\n":                        true,
		"{x\n ^\n\nSyntaxError: Expected property name or '}' in JSON\n":              false,
		"    SyntaxError: a price must be a number\n":                                 false,
	} {
		if BadSyntax(text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func TestBareAssertionIsNoBrokenBuild(t *testing.T) {
	if NotBuilt("# AssertionError [ERR_ASSERTION]: 5 == 0\nnot ok 1 - /shop/cart.test.js\n") {
		t.Error("taken for a file that did not load")
	}
}
