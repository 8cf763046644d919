package prove

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"token-optimizer/internal/owner/git/gittest"
)

const (
	longWay  = "function f(a) {\n  if (a) return g()\n  return h()\n}\n"
	shortWay = "function f(a) {\n  return a ? g() : h()\n}\n"
)

func TestAHunkThatCompilesToTheSameIsExcused(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"limit.conf": "1\n", "a.js": longWay})
	repo.Write(gittest.Files{"limit.conf": "2\n", "a.js": shortWay})
	report, err := Run(t.Context(), Options{Dir: repo.Dir, Command: `grep -q 2 limit.conf && ! grep -q 'not code' a.js`})
	if err != nil || report.Verdict != Proved {
		t.Fatalf("got %v, %+v", err, report)
	}
	if want := []Untried{{"a.js", 2, "compiles to the same"}}; !slices.Equal(report.Untried, want) {
		t.Errorf("no trial for %v", report.Untried)
	}
}

func TestAChangeThatCompilesToTheSameIsNoneUnlessAModeChanges(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"a.js": longWay})
	repo.Write(gittest.Files{"a.js": shortWay})
	opts := Options{Dir: repo.Dir, Command: `true`}
	if _, err := Run(t.Context(), opts); !errors.Is(err, ErrNoChange) {
		t.Errorf("got %v", err)
	}
	if err := os.Chmod(filepath.Join(repo.Dir, "a.js"), 0o755); err != nil {
		t.Fatal(err)
	}
	if report, err := Run(t.Context(), opts); err != nil || report.Verdict != NotProved {
		t.Errorf("with a new mode, got %v, %+v", err, report)
	}
}
