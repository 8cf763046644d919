package fold

import (
	"strings"
	"testing"

	"token-optimizer/internal/fold/foldtest"
	"token-optimizer/internal/shell/command"
)

func TestPathsThatMayBeQuotedStayWhole(t *testing.T) {
	const path = "/home/ana/shop/internal/cart/%[1]s.go"
	built := each(12, "built "+path)
	if _, kind := Regroup(command.Read("./report"), built); kind != KindPaths {
		t.Fatalf("plain output gave the kind %q", kind)
	}
	for name, c := range map[string]struct{ line, output string }{
		"picked lines":         {"./report | grep built", built},
		"a file":               {"cat report.txt", built},
		"a patch":              {"./report", "--- a\n+++ b\n@@ -1,12 +1,12 @@\n" + prefixed(" ", built)},
		"source":               {"./report", each(12, "load "+path+" ;")},
		"records":              {"./report", "path,size\n" + each(12, path+",%[2]d")},
		"redrawn lines":        {"./report", "building\r" + built},
		"matches with no name": {"grep -h cart build.log", each(12, "internal/cart/a.go:%[2]d:%[1]s")},
		"too few paths":        {"./report", prose(12)},
	} {
		if view, kind := Regroup(command.Read(c.line), c.output); kind != "" {
			t.Errorf("%s: got the kind %q and:\n%s", name, kind, view)
		}
	}
	line := command.Read("./report")
	exact := Result{Stdout: []byte(built), Kind: kindExact}
	foldtest.Holds(t, string(ShortenPaths(Input{Line: &line}, exact).Stdout), built)
}

func TestARegroupedListingKeepsItsOrder(t *testing.T) {
	rows := each(4, "-rw-r--r-- 1 ana ana 10 Mar  1 10:00 new-%[1]s") + "drwxr-xr-x 2 ana ana 10 Mar  1 09:00 middle\n" +
		each(4, "-rw-r--r-- 1 ana ana 10 Mar  1 08:00 old-%[1]s")
	view, _ := Regroup(command.Read("ls -lt"), rows)
	if _, after, _ := strings.Cut(view, "middle"); strings.Count(after, "old-") != 4 {
		t.Errorf("got:\n%s", view)
	}
}
