package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"token-optimizer/internal/owner/git"
)

// Copy is one copy of a tree. It is used for one run at a time.
type Copy struct {
	Root          string
	tree          *Tree
	stamps        []stamp // of tree.Tracked, as last written
	applied, undo Edits
}

type stamp struct {
	size, time int64
	mode       fs.FileMode
}

// Copy makes the nth copy of t in the scratch folder.
func (t *Tree) Copy(ctx context.Context, scratch *Scratch, n int) (*Copy, error) {
	home := filepath.Join(scratch.Dir, strconv.Itoa(n))
	c := &Copy{Root: filepath.Join(home, filepath.Base(t.Root)), tree: t, stamps: make([]stamp, len(t.Tracked))}
	scratch.files += len(t.Tracked) + len(t.ignored)
	folders := slices.Clone(t.folders)
	for _, name := range slices.Concat(t.Tracked, t.ignored) {
		folders = append(folders, path.Dir(name))
	}
	for name := range t.links {
		folders = append(folders, path.Dir(name))
	}
	slices.Sort(folders)
	for _, name := range slices.Compact(append(folders, ".")) {
		if err := os.MkdirAll(c.path(name), 0o755); err != nil {
			return nil, err
		}
	}
	work, ctx := errgroup.WithContext(ctx)
	work.Go(func() error { return c.addGit(ctx) })
	work.Go(func() error { return c.addLinks(scratch) })
	work.Go(func() error { return each(ctx, len(t.Tracked), c.fetchTracked) })
	work.Go(func() error { return each(ctx, len(t.ignored), c.fetchIgnored) })
	if err := work.Wait(); err != nil {
		return nil, fmt.Errorf("copy the work tree: %w", err)
	}
	return c, nil
}

// each calls do for every number below n, on all cores.
func each(ctx context.Context, n int, do func(int) error) error {
	var work errgroup.Group
	share := n/runtime.NumCPU() + 1
	for from := 0; from < n; from += share {
		work.Go(func() (err error) {
			for i := from; i < min(n, from+share) && err == nil; i++ {
				err = errors.Join(ctx.Err(), do(i))
			}
			return err
		})
	}
	return work.Wait()
}

func (c *Copy) path(name string) string { return filepath.Join(c.Root, name) }

// fetchTracked leaves the file newer than any build output that came with the ignored files.
func (c *Copy) fetchTracked(i int) error {
	_, err := c.fetch(c.tree.Tracked[i])
	c.stamps[i] = c.stamp(c.tree.Tracked[i])
	return err
}

func (c *Copy) fetchIgnored(i int) error {
	name := c.tree.ignored[i]
	info, err := c.fetch(name)
	if info != nil && err == nil {
		return os.Chtimes(c.path(name), time.Time{}, info.ModTime())
	}
	if errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}

// fetch copies one of the original's files, and describes it if it is a plain one.
func (c *Copy) fetch(name string) (fs.FileInfo, error) {
	from := filepath.Join(c.tree.Root, name)
	info, err := os.Lstat(from)
	switch {
	case err != nil: // left out by a sparse checkout, or gone since it was listed
		return nil, ignoreMissing(err)
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(from)
		if err != nil {
			return nil, err
		}
		return nil, c.link(name, target)
	case !info.Mode().IsRegular():
		return nil, nil
	}
	in, err := os.Open(from)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	out, err := os.OpenFile(c.path(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return nil, err
	}
	_, err = io.Copy(out, in)
	return info, errors.Join(err, out.Close())
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// link makes a link that leads into the copy if it led into the original, and else to where it did.
func (c *Copy) link(name, target string) error {
	full := target
	if !filepath.IsAbs(target) {
		full = filepath.Join(c.tree.Root, path.Dir(name), target)
	}
	if inner, inside := relative(c.tree.Root, full); !inside {
		target = full
	} else if filepath.IsAbs(target) {
		target = c.path(inner)
	}
	return os.Symlink(target, c.path(name))
}

// addLinks links to dependencies, and to the repository's neighbours, for manifests that name ../library.
func (c *Copy) addLinks(scratch *Scratch) error {
	for name, target := range c.tree.links {
		if err := os.Symlink(target, c.path(name)); err != nil {
			return err
		}
	}
	parent := filepath.Dir(c.tree.Root)
	neighbours, _ := os.ReadDir(parent) // it need not be readable
	for _, entry := range neighbours {
		target := filepath.Join(parent, entry.Name())
		if _, holdsUs := relative(target, scratch.Dir); holdsUs || target == c.tree.Root {
			continue
		}
		if err := os.Symlink(target, filepath.Join(filepath.Dir(c.Root), entry.Name())); err != nil {
			return err
		}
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
	files := map[string][]byte{"objects/info/alternates": []byte(objects + "\n"), "packed-refs": tags}
	if cut, err := os.ReadFile(shallow); err == nil {
		files["shallow"] = cut
	}
	for name, data := range files {
		if err := os.WriteFile(c.path(".git/"+name), data, 0o644); err != nil {
			return err
		}
	}
	_, err1 = own.Run(ctx, "update-ref", "--no-deref", "HEAD", head)
	_, err2 = own.Run(ctx, "read-tree", c.tree.hash)
	return errors.Join(err1, err2)
}
