package cli

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

func TestSelectionLongerThanAChunk(t *testing.T) {
	var text, numbered, plain, got strings.Builder
	for n := 1; n <= 100_000; n++ {
		fmt.Fprintf(&text, "line %d\n", n)
		if n >= 5 && n%2 == 0 {
			fmt.Fprintf(&numbered, "%d:line %d\n", n, n)
			fmt.Fprintf(&plain, "line %d\n", n)
		}
	}
	chosen := selection{ranges: []lineRange{{5, 100_000}}, pattern: regexp.MustCompile(`[02468]$`), numbered: true}
	kept, err := chosen.each([]byte(text.String()), func(chunk []byte) error {
		if len(chunk) > 2*chunkSize {
			t.Errorf("a chunk of %d bytes", len(chunk))
		}
		_, err := got.Write(chunk)
		return err
	})
	if err != nil || got.String() != numbered.String() || string(kept) != plain.String() {
		t.Errorf("emitted %.40q and kept %.40q: %v", got.String(), kept, err)
	}
}

func TestAListOfRangesGivesEachLineOnceAndInOrder(t *testing.T) {
	for list, want := range map[string]string{"2": "b", "1,3": "ac", "5-, 1-2": "abef", "1-4,2-3": "abcd", "2-3,3-4,9": "bcd", "1,,2": "", "3-2,4": ""} {
		ranges, err := parseRanges(list)
		if want == "" {
			if err == nil {
				t.Errorf("%q was taken as %v", list, ranges)
			}
			continue
		}
		got, _ := selection{ranges: ranges}.each([]byte("a\nb\nc\nd\ne\nf"), func([]byte) error { return nil })
		if strings.ReplaceAll(string(got), "\n", "") != want || err != nil {
			t.Errorf("%q: got %q and %v, want the lines %s", list, got, err, want)
		}
	}
}
