package prove

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"token-optimizer/internal/owner/prove/change"
	"token-optimizer/internal/owner/prove/source"
)

// project is a folder that may have an obvious test command.
type project string

func (p project) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		found, _ := fs.Glob(os.DirFS(string(p)), name) // the patterns are ours
		return len(found) > 0
	})
}

func (p project) says(name, pattern string) bool {
	data, err := os.ReadFile(filepath.Join(string(p), name))
	return err == nil && regexp.MustCompile(pattern).Match(data)
}

// command returns the project's usual command for a language, or "".
func (p project) command(ctx context.Context, language source.Language) string {
	switch {
	case language == source.Go && p.has("go.mod"):
		return "go test ./..."
	case language == source.Rust && p.has("Cargo.toml"):
		return "cargo test --workspace"
	case language == source.JavaScript && p.has("package.json"):
		return p.nodeCommand()
	case language == source.Python && p.has("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini",
		"conftest.py", "test_*.py", "*_test.py", "test*/test*.py", "*/tests/test*.py"):
		return p.pythonCommand(ctx)
	case language == source.Other && p.says("Makefile", `(?m)^test *:`):
		return "make test"
	}
	return ""
}

func (p project) nodeCommand() string {
	switch {
	case !p.says("package.json", `"test"\s*:`), p.says("package.json", `no test specified`):
		return ""
	case p.has("pnpm-lock.yaml"):
		return "pnpm test"
	case p.has("yarn.lock"):
		return "yarn test"
	}
	return "npm test"
}

func (p project) pythonCommand(ctx context.Context) string {
	python := "python3"
	for _, own := range []string{"venv/bin/python", ".venv/bin/python"} {
		if p.has(own) {
			python = own
		}
	}
	probe := exec.CommandContext(ctx, python, "-IBc", "import importlib.util as u, sys; sys.exit(not u.find_spec('pytest'))")
	probe.Dir = string(p)
	if probe.Run() == nil {
		return python + " -m pytest"
	}
	if _, err := exec.LookPath("pytest"); err == nil {
		return "pytest"
	}
	if p.has("tests") && !p.has("tests/__init__.py") {
		return python + " -m unittest discover -s tests"
	}
	return python + " -m unittest"
}

// obviousCommand looks in dir and the folders above it, first for the languages that the change is written in.
func obviousCommand(ctx context.Context, root, dir string, c *change.Change) (line, in string, err error) {
	var languages []source.Language
	for _, h := range c.Hunks() {
		if language := h.File.Code.Language; language > source.Other && !slices.Contains(languages, language) {
			languages = append(languages, language)
		}
	}
	languages = append(languages, source.Go, source.Rust, source.JavaScript, source.Python, source.Other)
	for _, language := range languages {
		for in := dir; ; in = path.Dir(in) {
			if line := project(filepath.Join(root, in)).command(ctx, language); line != "" {
				return line, in, nil
			}
			if in == "." {
				break
			}
		}
	}
	return "", "", errors.New("found no test command; give one after --, or as tests.command in .devin/owner.toml")
}

var script = regexp.MustCompile(`^(?:(?:\S*/)?(?:(?:ba|z)?sh|python[\d.]*|node|ruby|perl) +)?([\w./-]+\.\w+` +
	`|\./[\w./-]+)(?:\s|$)`)

// scriptOf returns a glob for the script that a command line runs from dir. That is a test, whatever its name.
func scriptOf(line, dir string) []string {
	if m := script.FindStringSubmatch(line); m != nil {
		return []string{"/" + path.Join(dir, m[1])}
	}
	return nil
}
