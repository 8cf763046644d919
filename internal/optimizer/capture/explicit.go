package capture

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"token-optimizer/internal/files/private"
)

const (
	explicitDir  = "explicit"
	folderPrefix = "capture-"
	stdoutFile   = "stdout"
	stderrFile   = "stderr"
	sealFile     = "seal"
	// namedFile marks a capture whose ID has been printed.
	namedFile = "named"
	// preparedFile records which two files prepare made: a version line, then
	// the identity of each.
	preparedFile    = "prepared"
	preparedVersion = "prepared 1"
)

func (s Store) folder(id ID) string {
	return filepath.Join(s.root, explicitDir, folderPrefix+string(id))
}

// Prepare makes an explicit capture's folder, holding the empty files stdout
// and stderr, and returns its path.
func (s Store) Prepare() (string, error) {
	parent, err := private.MakeIn(s.root, explicitDir)
	if err != nil {
		return "", err
	}
	defer parent.Close()
	dir, err := parent.MakeSub(folderPrefix + string(randomID(explicitDigits)))
	if err != nil {
		return "", err
	}
	defer dir.Close()
	if err := createPair(dir); err != nil {
		_ = os.RemoveAll(dir.Path(""))
		return "", err
	}
	return dir.Path(""), nil
}

func createPair(dir *private.Dir) error {
	record := preparedVersion + "\n"
	for _, name := range []string{stdoutFile, stderrFile} {
		file, err := dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL)
		if err != nil {
			return err
		}
		record += name + " " + identity(file) + "\n"
		file.Close()
	}
	return dir.Create(preparedFile, []byte(record))
}

// FolderID returns the ID of the folder that Prepare printed.
func (s Store) FolderID(path string) (ID, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	id, err := ParseID(filepath.Base(abs))
	if err != nil || id.Automatic() || !sameFolder(abs, s.folder(id)) {
		return "", fmt.Errorf("%s is not a folder that prepare made", path)
	}
	return id, nil
}

// sameFolder allows other spellings of the folders above, but no link in place
// of the capture's own.
func sameFolder(a, b string) bool {
	infoA, errA := os.Lstat(a)
	infoB, errB := os.Lstat(b)
	return a == b || cmp.Or(errA, errB) == nil && os.SameFile(infoA, infoB)
}

// PairID returns the ID of the capture whose two files are given.
func (s Store) PairID(stdout, stderr string) (ID, error) {
	var ids []ID
	for _, f := range []struct{ path, name string }{{stdout, stdoutFile}, {stderr, stderrFile}} {
		id, err := s.FolderID(filepath.Dir(f.path))
		if err != nil || filepath.Base(f.path) != f.name {
			return "", fmt.Errorf("%s is not the %s file of a folder that prepare made", f.path, f.name)
		}
		ids = append(ids, id)
	}
	if ids[0] != ids[1] {
		return "", fmt.Errorf("%s and %s belong to different captures", stdout, stderr)
	}
	return ids[0], nil
}

// Seal records the caller's exit status and the digests of both files, once.
func (s Store) Seal(id ID, exitCode int) error {
	return describe(id, s.seal(id, exitCode))
}

func (s Store) seal(id ID, exitCode int) error {
	dir, err := s.openFolder(id)
	if err != nil {
		return err
	}
	defer dir.Close()
	// The lock is this capture's alone, and makes "once" hold for two callers.
	if err := dir.Lock(); err != nil {
		return err
	}
	if _, err := dir.Stat(sealFile); err == nil {
		return errors.New("already sealed; a capture is sealed once")
	}
	c, err := readPair(dir)
	if err != nil {
		return err
	}
	names, _ := dir.Names()
	for _, name := range names {
		if private.IsTemp(name) {
			_ = dir.Remove(name) // left by a seal that was killed
		}
	}
	c.ExitCode = exitCode
	return dir.Replace(sealFile, sealOf(c).encode(id))
}

// Settle ends a filter call. A capture that a header has named is kept from then
// on. Any other is removed: nothing points at it, and it may hold a credential.
func (s Store) Settle(id ID, named bool) error {
	dir, err := s.openFolder(id)
	if err != nil {
		return err
	}
	defer dir.Close()
	if _, err := dir.Stat(namedFile); err == nil {
		return nil
	}
	if named {
		return dir.Create(namedFile)
	}
	return s.Remove(id)
}

func (s Store) openExplicit(id ID) (Capture, error) {
	dir, err := s.openFolder(id)
	if err != nil {
		return Capture{}, err
	}
	defer dir.Close()
	data, err := dir.ReadFile(sealFile, 1<<10)
	if errors.Is(err, fs.ErrNotExist) {
		return Capture{}, errors.New("not sealed yet; run seal first")
	}
	if err != nil {
		return Capture{}, err
	}
	sealed, err := decodeSeal(id, data)
	if err != nil {
		return Capture{}, err
	}
	c, err := readPair(dir)
	if err != nil {
		return Capture{}, err
	}
	return sealed.verify(c.Stdout, c.Stderr)
}

func (s Store) openFolder(id ID) (*private.Dir, error) {
	var dir *private.Dir
	parent, err := private.OpenIn(s.root, explicitDir)
	if err == nil {
		defer parent.Close()
		dir, err = parent.Sub(folderPrefix + string(id))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrUnknown
	}
	return dir, err
}

// readPair reads both streams, if they are still the files that prepare made.
func readPair(dir *private.Dir) (Capture, error) {
	data, err := dir.ReadFile(preparedFile, 1<<10)
	if err != nil {
		return Capture{}, err
	}
	record := strings.Split(string(data), "\n")
	if record[0] != preparedVersion {
		return Capture{}, damaged("its record of the prepared files was changed")
	}
	var c Capture
	if c.Stdout, err = readPrepared(dir, stdoutFile, record); err != nil {
		return Capture{}, err
	}
	c.Stderr, err = readPrepared(dir, stderrFile, record)
	return c, err
}

func readPrepared(dir *private.Dir, name string, record []string) ([]byte, error) {
	file, err := dir.OpenFile(name, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if !slices.Contains(record, name+" "+identity(file)) {
		return nil, damaged(name + " was substituted: it is not the file that prepare made")
	}
	return private.ReadAll(file, MaxStream)
}
