package cli

import (
	"os"
	"strings"
	"testing"
)

func TestFlowHelp(t *testing.T) {
	var got strings.Builder
	for name := range strings.FieldsSeq("review gate hook guard step watch status trials init doctor demo") {
		got.WriteString("$ devin-owner " + name + " --help\n")
		Main([]string{name, "--help"}, strings.NewReader(""), &got, &got)
	}
	if want, err := os.ReadFile("testdata/flow-help.txt"); err != nil || got.String() != string(want) {
		t.Errorf("%v; got\n%s", err, &got)
	}
}
