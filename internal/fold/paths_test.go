package fold

import (
	"strings"
	"testing"

	"token-optimizer/internal/shell/command"
)

// regrouped returns the view that loses nothing of a whole line's output.
func regrouped(line, output string) string {
	parsed := command.Read(line)
	return shown(Fold(Input{Line: &parsed, Stdout: []byte(output)}, Options{Lossless: true}))
}

func TestPathsThatMayBeQuotedStayWhole(t *testing.T) {
	const path = "/home/ana/shop/internal/cart/%[1]s.go"
	built := each(12, "built "+path)
	if got := regrouped("./report", built); strings.Count(got, "/cart/") != 1 {
		t.Fatalf("plain output became:\n%s", got)
	}
	for name, c := range map[string]struct{ line, output string }{
		"picked lines":         {"./report | grep built", built},
		"a file":               {"cat report.txt", built},
		"a patch":              {"./report", "--- a\n+++ b\n@@ -1,12 +1,12 @@\n" + prefixed(" ", built)},
		"source":               {"./report", each(12, "load "+path+" ;")},
		"records":              {"./report", "path,size\n" + each(12, path+",%[2]d")},
		"matches with no name": {"grep -h cart build.log", each(12, "internal/cart/a.go:%[2]d:%[1]s")},
		"too few paths":        {"./report", prose(12)},
	} {
		if got := regrouped(c.line, c.output); got != c.output {
			t.Errorf("%s: got:\n%s", name, got)
		}
	}
}

func TestARegroupedListingKeepsItsOrder(t *testing.T) {
	rows := each(4, "-rw-r--r-- 1 ana ana 10 Mar  1 10:00 new-%[1]s") + "drwxr-xr-x 2 ana ana 10 Mar  1 09:00 middle\n" +
		each(4, "-rw-r--r-- 1 ana ana 10 Mar  1 08:00 old-%[1]s")
	view := folded("ls -lt", 0, rows)
	if _, after, _ := strings.Cut(view, "middle"); strings.Count(after, "old-") != 4 {
		t.Errorf("got:\n%s", view)
	}
}
