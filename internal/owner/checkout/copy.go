package checkout

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"token-optimizer/internal/owner/git"
)

// Copy is one copy of a tree. It is used for one run at a time.
type Copy struct {
	Root  string
	tree  *Tree
	files []string // the tree's tracked files, and then its ignored ones
	stats []stat   // of files, as last written; zero for one that is not kept as it was
	runs  int
	// applied are the edits in place, and undo those that take them back.
	applied, undo Edits
}

// stat is enough to tell that a file was written.
type stat struct {
	size, time int64
	mode       fs.FileMode
}

// Copy makes the nth copy of t in the scratch folder.
func (t *Tree) Copy(ctx context.Context, scratch *Scratch, n int) (*Copy, error) {
	scratch.files.Add(int64(len(t.tracked) + len(t.ignored)))
	c, err := t.copyTo(ctx, filepath.Join(scratch.Dir, strconv.Itoa(n), filepath.Base(t.Root)))
	if err != nil {
		return nil, fmt.Errorf("copy the work tree: %w", err)
	}
	return c, cmp.Or(watchCompilers(c.path(compilers)), c.addGit(ctx))
}

func (t *Tree) copyTo(ctx context.Context, root string) (c *Copy, err error) {
	c = &Copy{Root: root, tree: t, files: slices.Concat(t.tracked, t.ignored)}
	c.stats = make([]stat, len(c.files))
	folders := append(slices.Clone(t.folders), ".")
	for _, name := range slices.AppendSeq(slices.Clone(c.files), maps.Keys(t.shared)) {
		folders = append(folders, path.Dir(name))
	}
	slices.Sort(folders)
	for _, name := range slices.Compact(folders) {
		err = cmp.Or(err, os.MkdirAll(c.path(name), 0o755))
	}
	for name := range t.shared {
		err = cmp.Or(err, os.Symlink(t.path(name), c.path(name)))
	}
	return c, cmp.Or(err, c.eachFile(ctx, c.fetch))
}

// eachFile calls do with the index of every file, on all cores.
func (c *Copy) eachFile(ctx context.Context, do func(int) error) error {
	var work errgroup.Group
	for first := range runtime.NumCPU() {
		work.Go(func() (err error) {
			for i := first; i < len(c.files) && err == nil; i += runtime.NumCPU() {
				err = errors.Join(ctx.Err(), do(i))
			}
			return err
		})
	}
	return work.Wait()
}

func (c *Copy) path(name string) string { return filepath.Join(c.Root, name) }

func (c *Copy) stat(name string) stat {
	info, err := os.Lstat(c.path(name))
	if err != nil {
		return stat{}
	}
	return stat{info.Size(), info.ModTime().UnixNano(), info.Mode()}
}

// fetch copies a file. Ignored files keep their times, so that tracked ones are newer than any build output.
func (c *Copy) fetch(i int) error {
	name, isIgnored := c.files[i], i >= len(c.tree.tracked)
	defer func() { c.stats[i] = c.stat(name) }()
	info, err := os.Lstat(c.tree.path(name))
	switch {
	case err != nil:
	case info.Mode().IsRegular():
		if err = c.copyFile(name, info, isIgnored); err == nil && isIgnored {
			err = os.Chtimes(c.path(name), time.Time{}, info.ModTime())
		}
	default:
		target, _ := os.Readlink(c.tree.path(name))
		err = c.link(name, target)
	}
	// A sparse checkout lacks some tracked files, and the user's tests cannot read what we cannot.
	if errors.Is(err, fs.ErrNotExist) || isIgnored && errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}

// maxRedirected is the size up to which a file is searched for paths into the original.
const maxRedirected = 1 << 20

// redirect makes a text name the copy where it names the original, as a .env or an installed script may.
// A repository at the top of the disk has a path like /app, which in code is more often a URL or a part of a path.
func (c *Copy) redirect(text string, isCode bool) []byte {
	isAmbiguous := isCode && path.Dir(c.tree.Root) == "/" && !strings.HasPrefix(text, "#!"+c.tree.Root)
	if isAmbiguous || strings.Contains(text, "\x00") {
		return []byte(text)
	}
	return []byte(movePaths(text, c.tree.Root, c.Root))
}

func (c *Copy) copyFile(name string, info fs.FileInfo, isIgnored bool) error {
	in, err := os.Open(c.tree.path(name))
	if err != nil {
		return err
	}
	defer in.Close()
	out, createErr := os.OpenFile(c.path(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	var content io.Reader = in
	if info.Size() <= maxRedirected {
		var text strings.Builder
		_, err = io.Copy(&text, in)
		content = bytes.NewReader(c.redirect(text.String(), !isIgnored || inPackages.MatchString(name)))
	}
	_, copyErr := io.Copy(out, content)
	return cmp.Or(err, createErr, copyErr, out.Close())
}

// link makes a link that stays in the copy, or nothing.
func (c *Copy) link(name, target string) error {
	if target, ok := c.tree.linkTarget(name, target); ok {
		return os.Symlink(target, c.path(name))
	}
	return nil
}

// addGit gives the copy a repository of its own, for tests that ask for a
// version or the top folder. It borrows the original's objects, and has no remote.
func (c *Copy) addGit(ctx context.Context) error {
	original, own := c.tree.repo, git.Repo{Dir: c.Root}
	format, err1 := original.Run(ctx, "rev-parse", "--show-object-format")
	objects, err2 := original.Path(ctx, "objects")
	shallow, err3 := original.Path(ctx, "shallow")
	head, err4 := original.Commit(ctx, "HEAD")
	tags, err5 := original.Output(ctx, nil, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
	_, err6 := own.Run(ctx, "init", "--quiet", "--template=", "--object-format="+format)
	if err := errors.Join(err1, err2, err3, err4, err5, err6); err != nil {
		return err
	}
	write := func(name string, data []byte) error { return os.WriteFile(c.path(".git/"+name), data, 0o644) }
	err := errors.Join(write("objects/info/alternates", []byte(objects+"\n")), write("packed-refs", tags))
	if boundary, absent := os.ReadFile(shallow); absent == nil {
		err = errors.Join(err, write("shallow", boundary))
	}
	return cmp.Or(err, own.Do(ctx, []string{"update-ref", "--no-deref", "HEAD", head}, []string{"read-tree", c.tree.hash}))
}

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
	if data, err := os.ReadFile(c.path(name)); err == nil {
		return Blob{c.stat(name).mode, string(data)}
	}
	return Blob{}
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
		if blob := edits[name]; blob.Mode == fs.ModeSymlink {
			if err = cmp.Or(err, c.makeRoom(root, name)); err == nil { // link does not go through root
				err = c.link(name, blob.Data)
			}
		} else if blob.Exists() {
			err = errors.Join(err, c.makeRoom(root, name), root.WriteFile(c.inRoot(name), c.redirect(blob.Data, true), blob.Mode))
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
