package excerpt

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
	selection := Selection{First: 5, Pattern: regexp.MustCompile(`[02468]$`), Numbered: true}
	kept, err := selection.Each([]byte(text.String()), func(chunk []byte) error {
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
