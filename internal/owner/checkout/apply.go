package checkout

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// Blob is a file's content, or a link's target. The zero Blob is no file.
type Blob struct {
	Mode fs.FileMode
	Data string
}

// Exists reports whether b is a file.
func (b Blob) Exists() bool { return b.Mode != 0 }

// Edits maps a path to what a trial wants there.
type Edits map[string]Blob

// Apply makes the copy the original with edits. It undoes the last edits, and whatever the tests did to copied
// files, apart from the ignored ones that the first run wrote. Other files keep their times, so that builds stay warm.
func (c *Copy) Apply(ctx context.Context, edits Edits) error {
	// Every write goes through root, which follows no link out of the copy and its siblings.
	root, err := os.OpenRoot(filepath.Dir(c.Root))
	if err != nil {
		return err
	}
	defer root.Close()
	err = c.eachFile(ctx, func(i int) error {
		name := c.files[i]
		if _, edited := c.applied[name]; edited || c.stats[i] == (stat{}) || c.stats[i] == c.stat(name) {
			return nil
		}
		if c.runs == 1 && i >= len(c.tree.tracked) { // it is the tests' own output
			c.stats[i] = stat{}
			return nil
		}
		if err := c.makeRoom(root, name); err != nil {
			return err
		}
		return c.fetch(i)
	})
	if err != nil || maps.Equal(edits, c.applied) {
		return err
	}
	// The undo comes from memory, since the user may be editing the original.
	if err := c.put(root, c.undo); err != nil {
		return err
	}
	c.applied, c.undo = edits, Edits{}
	for name := range edits {
		c.undo[name] = c.read(name)
	}
	return c.put(root, edits)
}

// read returns what is at name. A folder is no file.
func (c *Copy) read(name string) Blob {
	if target, err := os.Readlink(c.path(name)); err == nil {
		return Blob{fs.ModeSymlink, target}
	}
	data, err := os.ReadFile(c.path(name))
	if err != nil {
		return Blob{}
	}
	return Blob{c.stat(name).mode, string(data)}
}

// put removes before it writes, since a file may take a folder's place. It also removes
// the folders that it empties, since to Python an empty one is still a package.
func (c *Copy) put(root *os.Root, edits Edits) (err error) {
	names := slices.DeleteFunc(slices.Collect(maps.Keys(edits)), c.tree.isShared)
	for _, name := range names {
		if _, absent := root.Lstat(c.inRoot(name)); absent != nil {
			continue
		}
		err = errors.Join(err, root.RemoveAll(c.inRoot(name)))
		for dir := path.Dir(name); dir != "." && root.Remove(c.inRoot(dir)) == nil; {
			dir = path.Dir(dir)
		}
	}
	for _, name := range names {
		if edits[name].Exists() {
			err = errors.Join(err, c.write(root, name, edits[name]))
		}
		if i, tracked := slices.BinarySearch(c.tree.tracked, name); tracked {
			c.stats[i] = c.stat(name)
		}
	}
	return err
}

func (c *Copy) inRoot(name string) string { return path.Join(filepath.Base(c.Root), name) }

func (c *Copy) makeRoom(root *os.Root, name string) error {
	return errors.Join(root.MkdirAll(path.Dir(c.inRoot(name)), 0o755), root.RemoveAll(c.inRoot(name)))
}

func (c *Copy) write(root *os.Root, name string, blob Blob) error {
	if err := c.makeRoom(root, name); err != nil {
		return err
	}
	if blob.Mode == fs.ModeSymlink {
		return c.link(name, blob.Data)
	}
	return root.WriteFile(c.inRoot(name), []byte(blob.Data), blob.Mode)
}
