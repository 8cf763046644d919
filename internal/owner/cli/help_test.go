package cli

import (
	"os"
	"strings"
	"testing"
)

func TestHelpTexts(t *testing.T) {
	for golden, names := range map[string]string{
		"testdata/review-help.txt": "review gate hook guard",
		"testdata/flow-help.txt":   "step watch status trials init doctor demo",
	} {
		var got strings.Builder
		for name := range strings.FieldsSeq(names) {
			got.WriteString("$ devin-owner " + name + " --help\n")
			Main([]string{name, "--help"}, strings.NewReader(""), &got, &got)
		}
		if want, err := os.ReadFile(golden); err != nil || got.String() != string(want) {
			t.Errorf("%s: %v; got\n%s", golden, err, &got)
		}
	}
}
