package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/tokens"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func eachCase(t *testing.T, test func(*testing.T, Case)) {
	t.Helper()
	cases, err := Load("../../testdata/corpus")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		t.Run(c.Name(), func(t *testing.T) { test(t, c) })
	}
}

func TestRecordingsBearOutTheirLabels(t *testing.T) {
	eachCase(t, func(t *testing.T, c Case) {
		if c.Task == "" || len(c.MustKeep) == 0 {
			t.Error("case.json needs a task and must_keep")
		}
		for _, fact := range c.Missing(c.Raw()) {
			t.Errorf("%q is not in the recording", fact)
		}
	})
}

func TestNoFactIsLostThatNativeOutputKept(t *testing.T) {
	eachCase(t, func(t *testing.T, c Case) {
		for _, c.Limit = range []int{10000, 20000, 40000} {
			for _, mode := range []Mode{Default, FoldFailures} {
				output, _ := c.Replay(mode)
				for _, harm := range c.Harm(output) {
					t.Errorf("%s, at a limit of %d: %s", mode, c.Limit, harm)
				}
			}
		}
	})
}

// golden is one file for both modes, which spells out only what is folded.
func golden(c Case) string {
	var file strings.Builder
	previous := ""
	for _, mode := range []Mode{Default, FoldFailures} {
		switch output, why := c.Replay(mode); {
		case why != reason.Folded:
			fmt.Fprintf(&file, "### %s: raw (%s)\n", mode, why)
		case output == previous:
			fmt.Fprintf(&file, "### %s: the same\n", mode)
		default:
			fmt.Fprintf(&file, "### %s\n%s\n", mode, strings.TrimSuffix(output, "\n"))
			previous = output
		}
	}
	return file.String()
}

func TestOutputMatchesGoldenFiles(t *testing.T) {
	eachCase(t, func(t *testing.T, c Case) {
		path, got := filepath.Join(c.Dir, "golden"), golden(c)
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile(path)
		if err != nil || got != string(want) {
			t.Errorf("%s is missing or differs; run `go test ./tools/savings -update` and review the diff", path)
		}
	})
}

func TestHarmIsJudgedAgainstTheNativeView(t *testing.T) {
	padding := strings.Repeat("é", tokens.DefaultLimit)
	long := Case{Stdout: []byte("head" + padding + "middle" + padding + "tail"), MustKeep: []string{"head", "middle", "tail"}}
	exact := Case{Stdout: []byte("a  b\n"), Verbatim: true}
	for _, test := range []struct {
		name   string
		c      Case
		output string
		want   []string
	}{
		{"a fact that Devin cuts too", long, "head tail", nil},
		{"a fact split by colour", long, "he\x1b[1mad tail", nil},
		{"a fact left out", long, "head middle", []string{"lost tail"}},
		{"a fact moved to where Devin cuts", long, "head" + padding + "tail" + padding, []string{"lost tail"}},
		{"verbatim output kept", exact, "a  b\n", nil},
		{"verbatim output squeezed", exact, "a b\n", []string{"verbatim output altered"}},
	} {
		if got := test.c.Harm(test.output); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestLoadNamesTheCaseAndTheFault(t *testing.T) {
	for labels, want := range map[string]string{
		`{"format": 2}`:                       "format 2",
		`{"format": 1, "mustkeep": []}`:       "mustkeep",
		`{"format": 1, "command": "ls | wc"}`: "ls | wc",
		`{"format": 1, "command": "ls"}`:      "stdout",
	} {
		dir := t.TempDir()
		if err := os.CopyFS(dir, fstest.MapFS{"odd/case.json": {Data: []byte(labels)}}); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(dir); err == nil || !strings.Contains(err.Error(), "case odd") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error that names the case and %q", labels, err, want)
		}
	}
}
