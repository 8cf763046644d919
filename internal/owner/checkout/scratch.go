package checkout

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"token-optimizer/internal/files/private"
)

// manyFiles is where removing copies takes long enough that nobody should wait for it.
const manyFiles = 5000

// Scratch is a run's own folder. Its name is the same from run to run, because
// the build caches of Go and Jest go by path.
type Scratch struct {
	Dir   string
	lock  *os.File
	files int // in the copies made
}

// NewScratch makes a folder for copies of root, and clears those of runs that died.
func NewScratch(root string) (*Scratch, error) {
	temp, err := filepath.EvalSymlinks(os.TempDir())
	if err != nil {
		return nil, fmt.Errorf("temporary folder: %w", err)
	}
	if isUnder(root, temp) {
		return nil, fmt.Errorf("the temporary folder %s is inside the repository; set TMPDIR to another", temp)
	}
	home, err := private.Make(filepath.Join(temp, fmt.Sprintf("devin-owner-%d", os.Getuid())))
	if err != nil {
		return nil, err
	}
	defer home.Close()
	// While this is held no other run stands between making its folder and locking it.
	if err := home.Lock(); err != nil {
		return nil, err
	}
	names, _ := home.Names() // what is missed now goes next time
	for _, name := range names {
		if left, err := claim(home.Path(name)); err == nil {
			left.Close()
		}
	}
	id := sha256.Sum256([]byte(root))
	for slot := 0; ; slot++ {
		dir := home.Path(fmt.Sprintf("%x-%d", id[:4], slot))
		if err := os.Mkdir(dir, 0o700); !errors.Is(err, fs.ErrExist) {
			return claim(dir)
		}
	}
}

func claim(dir string) (*Scratch, error) {
	lock, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		lock.Close()
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	}
	return &Scratch{Dir: dir, lock: lock}, nil
}

// Close removes the folder. What it cannot remove, the next run tries again.
func (s *Scratch) Close() {
	defer s.lock.Close()
	if s.files > manyFiles && s.removeLater() == nil {
		return
	}
	if os.RemoveAll(s.Dir) == nil {
		return
	}
	// Tests leave read-only folders behind.
	_ = filepath.WalkDir(s.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			return os.Chmod(path, 0o700)
		}
		return err
	})
	_ = os.RemoveAll(s.Dir)
}

// removeLater frees the folder's name, and leaves the rest to an rm that holds the lock until it is done.
func (s *Scratch) removeLater() error {
	old := s.Dir + "-" + rand.Text()
	if err := os.Rename(s.Dir, old); err != nil {
		return err
	}
	s.Dir = old
	rm := exec.Command("rm", "-rf", "--", old)
	rm.ExtraFiles = []*os.File{s.lock}
	if err := rm.Start(); err != nil {
		return err
	}
	go func() { _ = rm.Wait() }()
	return nil
}
