package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"token-optimizer/internal/shell"
)

const formatVersion = 1

// Case is one recorded command, with model-made labels.
type Case struct {
	Format      int    `json:"format"`
	Command     string `json:"command"`
	Exit        int    `json:"exit"`
	Family      string `json:"family"`
	ToolVersion string `json:"tool_version"`
	// Task is what the reader wanted to learn.
	Task string `json:"task"`
	// MustKeep holds the facts needed for the task, each within one line once colour is removed.
	MustKeep []string `json:"must_keep"`
	// Verbatim is set where any change to the output is harm.
	Verbatim bool `json:"verbatim"`

	// Limit is the characters that the host shows whole; 0 means its default.
	Limit int `json:"-"`

	Dir            string   `json:"-"`
	Argv           []string `json:"-"`
	Stdout, Stderr []byte   `json:"-"`
}

// Name is that of the case's folder.
func (c Case) Name() string { return filepath.Base(c.Dir) }

// Load reads every case under dir, in order of name.
func Load(dir string) ([]Case, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var cases []Case
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		c, err := loadCase(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, fmt.Errorf("case %s: %w", entry.Name(), err)
		}
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("no cases in %s", dir)
	}
	return cases, nil
}

func loadCase(dir string) (Case, error) {
	c := Case{Dir: dir}
	labels, err := os.ReadFile(filepath.Join(dir, "case.json"))
	if err != nil {
		return c, err
	}
	decoder := json.NewDecoder(bytes.NewReader(labels))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&c); err != nil {
		return c, fmt.Errorf("case.json: %w", err)
	}
	if c.Format != formatVersion {
		return c, fmt.Errorf("case.json has format %d; this program reads format %d", c.Format, formatVersion)
	}
	command, err := shell.Parse(c.Command)
	if err != nil {
		return c, fmt.Errorf("command %q: %w", c.Command, err)
	}
	c.Argv = command.Args
	if c.Stdout, err = os.ReadFile(filepath.Join(dir, "stdout")); err != nil {
		return c, err
	}
	c.Stderr, err = os.ReadFile(filepath.Join(dir, "stderr"))
	return c, err
}
