package prove

import (
	"os"
	"path/filepath"
	"testing"

	"token-optimizer/internal/owner/prove/change"
	"token-optimizer/internal/owner/prove/source"
)

func TestObviousCommand(t *testing.T) {
	root := filepath.Join(t.TempDir(), "[shop]")
	for name, content := range map[string]string{
		"go.mod": "", "Makefile": "test:\n", "cart/a.go": "", "core/Cargo.toml": "",
		"web/package.json": `{"scripts": {"test": "vitest"}}`, "web/pnpm-lock.yaml": "",
		"bare/package.json": `{"scripts": {"test": "echo \"Error: no test specified\""}}`,
	} {
		path := filepath.Join(root, name)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(content), 0o644) != nil {
			t.Fatal("cannot write", path)
		}
	}
	for _, c := range []struct {
		dir      string
		language source.Language
		want     string
	}{
		{"cart", source.Go, "go test ./... in ."},
		{"web", source.JavaScript, "pnpm test in web"},
		{"core", source.Rust, "cargo test --workspace in core"},
		{"bare", source.JavaScript, "go test ./... in ."},
	} {
		f := &change.File{Code: source.File{Language: c.language}}
		f.Hunks = []*change.Hunk{{File: f}}
		line, dir, err := obviousCommand(t.Context(), root, c.dir, &change.Change{Files: []*change.File{f}})
		if got := line + " in " + dir; err != nil || got != c.want {
			t.Errorf("%s: got %s, %v; want %s", c.dir, got, err, c.want)
		}
	}
}
