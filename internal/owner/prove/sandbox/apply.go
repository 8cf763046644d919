package sandbox

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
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

func (c *Copy) stamp(name string) stamp {
	info, err := os.Lstat(c.path(name))
	if err != nil {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano(), info.Mode()}
}

// Apply makes the copy the original with edits. It undoes the last edits, and
// whatever the tests did to tracked files. Other files keep their times, so that builds stay warm.
func (c *Copy) Apply(ctx context.Context, edits Edits) error {
	err := each(ctx, len(c.stamps), func(i int) error {
		name := c.tree.Tracked[i]
		if _, edited := c.applied[name]; edited || c.stamp(name) == c.stamps[i] {
			return nil
		}
		if err := c.makeRoom(name); err != nil {
			return err
		}
		return c.fetchTracked(i)
	})
	if err != nil || maps.Equal(edits, c.applied) {
		return err
	}
	// The undo comes from memory, since the user may be editing the original.
	if err := c.put(c.undo); err != nil {
		return err
	}
	c.applied, c.undo = edits, Edits{}
	for name := range edits {
		c.undo[name] = c.Blob(name)
	}
	return c.put(edits)
}

// Blob returns what is at name. A folder is no file.
func (c *Copy) Blob(name string) Blob {
	if target, err := os.Readlink(c.path(name)); err == nil {
		return Blob{fs.ModeSymlink, target}
	}
	data, err := os.ReadFile(c.path(name))
	if err != nil {
		return Blob{}
	}
	return Blob{c.stamp(name).mode, string(data)}
}

// put removes before it writes, since a file may take a folder's place.
func (c *Copy) put(edits Edits) (err error) {
	for name := range edits {
		err = errors.Join(err, c.remove(name))
	}
	for name, blob := range edits {
		if blob.Exists() {
			err = errors.Join(err, c.write(name, blob))
		}
		if i, tracked := slices.BinarySearch(c.tree.Tracked, name); tracked {
			c.stamps[i] = c.stamp(name)
		}
	}
	return err
}

// remove also removes folders that it empties: to Python an empty one is still a package.
func (c *Copy) remove(name string) error {
	root, err := os.OpenRoot(c.Root) // never through a link, into the original
	if err != nil {
		return err
	}
	defer root.Close()
	if _, err := root.Lstat(name); err != nil {
		return nil //nolint:nilerr // nothing of the copy's is there
	}
	if err := root.RemoveAll(name); err != nil {
		return err
	}
	for name = path.Dir(name); name != "." && root.Remove(name) == nil; {
		name = path.Dir(name)
	}
	return nil
}

func (c *Copy) makeRoom(name string) error {
	root, err := os.OpenRoot(c.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	return errors.Join(root.MkdirAll(path.Dir(name), 0o755), root.RemoveAll(name))
}

func (c *Copy) write(name string, blob Blob) error {
	if err := c.makeRoom(name); err != nil {
		return err
	}
	if blob.Mode == fs.ModeSymlink {
		return c.link(name, blob.Data)
	}
	return os.WriteFile(c.path(name), []byte(blob.Data), blob.Mode)
}
