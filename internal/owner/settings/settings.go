// Package settings reads .devin/owner.toml. It is always read from the base
// branch, so that a change cannot loosen its own review.
package settings

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"

	"token-optimizer/internal/owner/git"
)

// Path is where a repository keeps its settings.
const Path = ".devin/owner.toml"

// Version is the format that this program reads. A file that names none is taken to be in it.
const Version = 1

// Settings is the whole file.
type Settings struct {
	Version int   `toml:"version"`
	Tests   Tests `toml:"tests"`

	Review   Review  `toml:"review"`
	Guards   []Guard `toml:"guard"`
	Team     Team    `toml:"team"`
	Forge    Forge   `toml:"forge"`
	Builder  Agent   `toml:"builder"`
	Reviewer Agent   `toml:"reviewer"`
	Tester   Agent   `toml:"tester"`
	Devin    Devin   `toml:"devin"`
	Budget   Budget  `toml:"budget"`
}

// Tests says how the project is tested.
type Tests struct {
	// Command runs the full suites, and Quick a part that is enough for a small change. Both are shell lines.
	Command string `toml:"command"`
	Quick   string `toml:"quick"`
	// Paths are globs of tests and their data, beyond the usual names. One that starts with ! marks source.
	Paths []string `toml:"paths"`
	// Link names ignored paths, or folders beside the repository, that copies of the tree share with the original.
	Link []string `toml:"link"`
	// Serial is for suites that cannot run beside themselves, such as those that bind a fixed port.
	Serial bool `toml:"serial"`
}

// Default returns the settings of a repository that has no file.
func Default() Settings {
	return Settings{
		Version:  Version,
		Team:     Team{Agents: 8},
		Forge:    Forge{Kind: GitHub, Timeout: Duration{30 * time.Second}},
		Builder:  Agent{Timeout: Duration{2 * time.Hour}},
		Reviewer: Agent{Timeout: Duration{30 * time.Minute}},
		Tester:   Agent{Timeout: Duration{30 * time.Minute}},
		Devin:    Devin{URL: "https://api.devin.ai/v3"},
		Budget:   Budget{Small: 15, Standard: 30, Sessions: 16, Time: Duration{8 * time.Hour}},
		Review:   Review{SmallLines: 100, DataPaths: []string{"**/migrations/**", "**/*.sql"}},
	}
}

// Load reads the settings at the tip of the base branch.
func Load(ctx context.Context, repo git.Repo, base git.Base) (Settings, error) {
	data, err := repo.File(ctx, base.Tip, Path)
	if errors.Is(err, fs.ErrNotExist) {
		return Default(), nil
	}
	if err != nil {
		return Settings{}, err
	}
	s, err := Parse(data)
	if err != nil {
		return Settings{}, fmt.Errorf("%s on %s: %w", Path, base.Ref, err)
	}
	return s, nil
}

// Parse reads a settings file. A key that it does not know is an error.
func Parse(data []byte) (Settings, error) {
	s := Default()
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	err := toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(&s)
	// The version comes first: a later format's keys are no typing mistakes.
	if s.Version != Version {
		return Settings{}, fmt.Errorf("version is %d, and this devin-owner reads version %d", s.Version, Version)
	}
	if err != nil {
		return Settings{}, explain(err)
	}
	return s, s.check()
}

func (s Settings) check() error {
	for _, name := range s.Tests.Link {
		if inner := strings.TrimPrefix(path.Clean(name), "../"); !fs.ValidPath(inner) || inner == "." {
			return fmt.Errorf("tests.link: %q is neither a path in the repository nor one beside it, such as ../data", name)
		}
	}
	globs := slices.Concat(s.Tests.Paths, s.Review.DataPaths)
	for i, rule := range s.Guards {
		if (rule.Pattern == "") == (rule.Command == "") {
			return fmt.Errorf("guard %d needs either a pattern or a command", i+1)
		}
		if _, err := regexp.Compile(rule.Pattern); err != nil {
			return fmt.Errorf("guard %d: %w", i+1, err)
		}
		globs = append(globs, rule.Paths...)
	}
	for _, glob := range globs {
		if !doublestar.ValidatePattern(glob) {
			return fmt.Errorf("%q is not a valid glob", glob)
		}
	}
	return nil
}

func explain(err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := unknown.Errors[0]
		line, _ := first.Position()
		return fmt.Errorf("line %d: unknown key %q", line, strings.Join(first.Key(), "."))
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return fmt.Errorf("line %d: %w", line, err)
	}
	return err
}
