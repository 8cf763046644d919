// Package change reads what differs between a commit and the work tree, and
// writes the trees in between: without the whole change, without one hunk, or
// with the base's tests.
package change

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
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
	if err := c.readBlobs(ctx, repo); err != nil {
		return nil, err
	}
	var lexing errgroup.Group
	lexing.SetLimit(runtime.NumCPU())
	for _, f := range c.Files {
		if f.Class == Source && f.isText() && ctx.Err() == nil {
			lexing.Go(func() error { f.OldCode = source.Read(f.OldPath, f.Old.Data); return nil })
			lexing.Go(func() error { f.Code = source.Read(f.Path, f.New.Data); return nil })
		}
	}
	if err := cmp.Or(lexing.Wait(), ctx.Err()); err != nil {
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

func (c *Change) readBlobs(ctx context.Context, repo git.Repo) error {
	var hashes []byte
	var wanted []*File
	for _, f := range c.Files {
		if f.Class == Support {
			continue
		}
		if f.Old.Exists() {
			hashes, wanted = append(hashes, f.oldHash+"\n"...), append(wanted, f)
		}
		if err := f.readNew(repo.Dir); err != nil {
			return err
		}
	}
	out, err := repo.Output(ctx, hashes, "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return err
	}
	for _, f := range wanted {
		header, rest, _ := bytes.Cut(out, []byte("\n"))
		size, err := strconv.Atoi(string(header))
		if err != nil {
			return fmt.Errorf("the base's %s is not in this clone: %s", f.OldPath, header)
		}
		f.Old.Data, out = string(rest[:size]), rest[size+1:]
	}
	return nil
}

// readNew reads the work tree, not git's blob, which may have other line ends.
func (f *File) readNew(root string) (err error) {
	var data []byte
	switch path := filepath.Join(root, f.Path); {
	case f.New.Mode == fs.ModeSymlink:
		f.New.Data, err = os.Readlink(path)
	case f.New.Exists():
		data, err = os.ReadFile(path)
		f.New.Data = string(data)
	}
	return err
}

func (f *File) isText() bool {
	isLink := (f.Old.Mode|f.New.Mode)&fs.ModeSymlink != 0
	return !isLink && !strings.ContainsRune(f.Old.Data, 0) && !strings.ContainsRune(f.New.Data, 0)
}

// Hunks returns the hunks of all files, in order.
func (c *Change) Hunks() []*Hunk {
	var all []*Hunk
	for _, f := range c.Files {
		for _, h := range f.Hunks {
			if !h.cosmetic {
				all = append(all, h)
			}
		}
	}
	return all
}
