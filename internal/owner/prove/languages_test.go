package prove

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"token-optimizer/internal/owner/git/gittest"
)

// TestLanguages proves each change in testdata with its language's real tools. An archive holds
// the commit under base/, the work tree's files under new/, and all but the mutants in want.
func TestLanguages(t *testing.T) {
	if testing.Short() {
		t.Skip("runs Go, Node, pytest and cargo")
	}
	archives, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range archives {
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			opts := setUp(t, archive)
			before := fingerprint(t, opts.Dir)
			report, err := Run(t.Context(), opts)
			if err != nil {
				t.Fatal(err)
			}
			if got, want := summary(report), filesUnder(archive, "")["want"]; got != want {
				t.Errorf("got:\n%swant:\n%s%+v", got, want, report.Trials)
			}
			if fingerprint(t, opts.Dir) != before {
				t.Error("the repository changed")
			}
		})
	}
}

func filesUnder(archive *txtar.Archive, prefix string) gittest.Files {
	files := gittest.Files{}
	for _, f := range archive.Files {
		if name, ok := strings.CutPrefix(f.Name, prefix); ok {
			files[name] = string(f.Data)
		}
	}
	return files
}

func setUp(t *testing.T, archive *txtar.Archive) Options {
	repo := gittest.New(t, filesUnder(archive, "base/"))
	repo.Write(filesUnder(archive, "new/"))
	opts := Options{Dir: repo.Dir, Env: []string{"npm_config_cache=" + t.TempDir()}}
	for line := range strings.Lines(string(archive.Comment)) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), ": "); key {
		case "needs":
			for tool := range strings.FieldsSeq(value) {
				if _, err := exec.LookPath(tool); err != nil {
					t.Skipf("%s is not installed", tool)
				}
			}
		case "remove":
			for name := range strings.FieldsSeq(value) {
				if err := os.Remove(filepath.Join(repo.Dir, name)); err != nil {
					t.Fatal(err)
				}
			}
		case "setup":
			cmd := exec.Command("sh", "-ec", value)
			cmd.Dir = repo.Dir
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("%s: %v\n%s", value, err, out)
			}
		case "command":
			opts.Command = value
		}
	}
	return opts
}
