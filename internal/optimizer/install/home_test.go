package install

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"token-optimizer/internal/files/paths"
)

// home is a scratch home folder, and a stand-in release to install from.
type home struct {
	paths.Dirs
	t       *testing.T
	release string
	env     map[string]string
	out     strings.Builder
}

func newHome(t *testing.T) *home {
	h := &home{Dirs: paths.Under(filepath.Join(t.TempDir(), `an a's "home"`)), t: t, release: t.TempDir()}
	h.must(os.Mkdir(h.Home, 0o700))
	h.build("one")
	return h
}

// build fills the release with files that carry Go's mark of our programs.
func (h *home) build(version string) {
	for _, name := range []string{"token-optimizer", "devin-qa", "devin-owner"} {
		h.write(filepath.Join(h.release, name), version+"\npath\ttoken-optimizer/cmd/"+name+"\nmod\t")
	}
}

func (h *home) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

func (h *home) write(path, text string) {
	h.t.Helper()
	h.must(os.MkdirAll(filepath.Dir(path), 0o700))
	h.must(os.WriteFile(path, []byte(text), 0o644))
}

// read returns "" for a missing file.
func (h *home) read(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func (h *home) getenv(name string) string { return h.env[name] }

func (h *home) installer() Installer { return Installer{Dirs: h.Dirs, Getenv: h.getenv, Out: &h.out} }

func (h *home) try(opts Options) (Result, error) {
	opts.Source = filepath.Join(h.release, "token-optimizer")
	return h.installer().Install(opts)
}

func (h *home) install(opts Options) {
	h.t.Helper()
	h.succeeded(h.try(opts))
}

func (h *home) uninstall(purge bool) {
	h.t.Helper()
	h.succeeded(h.installer().Uninstall(purge))
}

func (h *home) succeeded(result Result, err error) {
	h.t.Helper()
	if err != nil || len(result.Problems) > 0 {
		h.t.Fatalf("error %v, problems %v", err, result.Problems)
	}
}

// onlyProblem returns the text of the one problem of a run that was done in part.
func (h *home) onlyProblem(result Result, err error) string {
	h.t.Helper()
	if err != nil || len(result.Problems) != 1 {
		h.t.Fatalf("error %v, problems %v; want one problem", err, result.Problems)
	}
	return result.Problems[0].Error()
}

func (h *home) wantIn(text string, parts ...string) {
	h.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			h.t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func (h *home) wantFoldingHooks(want int) {
	h.t.Helper()
	if config := h.read(h.DevinConfig()); strings.Count(config, " hook || true") != want {
		h.t.Errorf("want %d folding hooks in:\n%s", want, config)
	}
}

// snapshot has the mode and content of everything in the home folder.
func (h *home) snapshot() map[string]string {
	h.t.Helper()
	all := map[string]string{}
	h.must(filepath.Walk(h.Home, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			all[path] = info.Mode().String() + " " + h.read(path)
		}
		return err
	}))
	return all
}

func (h *home) wantSame(before map[string]string) {
	h.t.Helper()
	if now := h.snapshot(); !maps.Equal(before, now) {
		h.t.Errorf("the home folder was\n%q\nand is\n%q", before, now)
	}
}
