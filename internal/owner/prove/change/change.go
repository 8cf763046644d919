// Package change reads what differs between a commit and the work tree, and
// writes the trees in between: without the whole change, without one hunk, or
// with the base's tests.
package change

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"token-optimizer/internal/owner/checkout"
	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/prove/source"
)

// Change is every file that differs.
type Change struct {
	Files []*File
	// Submodules are those that moved to another commit. They are the same in every trial.
	Submodules []string
}

// File is one file on both sides. A side where it is missing has a path and a zero Blob.
type File struct {
	Path, OldPath string
	Class         Class
	Old, New      checkout.Blob
	// OldCode and Code are filled for source that is text.
	OldCode, Code source.File
	Hunks         []*Hunk

	oldHash string
	seen    map[*File]bool // the answers of sees
}

// Read compares the commit base with tree, which holds the work tree as it is.
// The files in omit are no part of the change. It keeps files of its own in the folder scratch.
func Read(ctx context.Context, repo git.Repo, base, tree string, testGlobs []string, scratch string, omit ...string) (*Change, error) {
	raw, err := repo.Run(ctx, "diff-tree", "-r", "-z", "--find-renames", base, tree)
	if err != nil {
		return nil, err
	}
	c := parseRaw(raw, func(name string) Class { return classify(repo.Dir, name, testGlobs) })
	c.Files = slices.DeleteFunc(c.Files, func(f *File) bool { return slices.Contains(omit, f.Path) })
	var reading errgroup.Group
	reading.SetLimit(runtime.NumCPU())
	for _, f := range c.Files {
		if f.Class != Support {
			reading.Go(func() error { return f.read(ctx, repo) })
		}
	}
	if err := reading.Wait(); err != nil {
		return nil, err
	}
	if err := c.findHunks(ctx, scratch); err != nil {
		return nil, err
	}
	return c, c.link(ctx)
}

// parseRaw reads records of the form ":oldmode newmode oldhash newhash status", a path, and a second for a rename.
func parseRaw(raw string, classOf func(string) Class) *Change {
	const submodule = "160000"
	modes := map[string]fs.FileMode{"100644": 0o644, "100755": 0o755, "120000": fs.ModeSymlink}
	c := &Change{}
	for fields := strings.Split(raw, "\x00"); len(fields) > 2; fields = fields[2:] {
		record := strings.Fields(fields[0][1:])
		f := &File{OldPath: fields[1], oldHash: record[2]}
		if record[4][0] == 'R' {
			fields = fields[1:]
		}
		f.Path = fields[1]
		f.Old.Mode, f.New.Mode = modes[record[0]], modes[record[1]]
		f.Class = classOf(f.Path)
		switch {
		case leftoverPath.MatchString(f.Path):
		case record[0] == submodule, record[1] == submodule:
			c.Submodules = append(c.Submodules, f.Path)
		case f.Class != classOf(f.OldPath): // each end of the move goes by its own class
			gone := &File{Path: f.OldPath, OldPath: f.OldPath, Old: f.Old, oldHash: f.oldHash}
			gone.Class = classOf(f.OldPath)
			c.Files = append(c.Files, gone, &File{Path: f.Path, OldPath: f.Path, Class: f.Class, New: f.New})
		default:
			c.Files = append(c.Files, f)
		}
	}
	return c
}

// read fills both sides. The new one comes from the work tree, since git's blob may have other line ends.
func (f *File) read(ctx context.Context, repo git.Repo) (err error) {
	var old, data []byte
	if f.Old.Exists() {
		if old, err = repo.Output(ctx, nil, "cat-file", "blob", f.oldHash); err != nil {
			return fmt.Errorf("read the base's %s: %w", f.OldPath, err)
		}
	}
	switch path := filepath.Join(repo.Dir, f.Path); {
	case f.New.Mode == fs.ModeSymlink:
		f.New.Data, err = os.Readlink(path)
	case f.New.Exists():
		data, err = os.ReadFile(path)
		f.New.Data = string(data)
	}
	if f.Old.Data = string(old); f.Class == Source && f.isText() && ctx.Err() == nil {
		f.OldCode, f.Code = source.Read(f.OldPath, f.Old.Data), source.Read(f.Path, f.New.Data)
	}
	return cmp.Or(err, ctx.Err())
}

func (f *File) isText() bool {
	isLink := (f.Old.Mode|f.New.Mode)&fs.ModeSymlink != 0
	return !isLink && !strings.ContainsRune(f.Old.Data, 0) && !strings.ContainsRune(f.New.Data, 0)
}

// Hunks returns the hunks of all files, in order.
func (c *Change) Hunks() []*Hunk {
	var all []*Hunk
	for _, f := range c.Files {
		all = append(all, f.Hunks...)
	}
	return slices.DeleteFunc(all, func(h *Hunk) bool { return h.cosmetic })
}
