// Package install_test installs real builds into scratch home folders, as a
// user would, and then uses them.
package install_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"token-optimizer/internal/files/paths"
)

const (
	project        = "../.."
	releaseVersion = "v9.8.7"
	releaseName    = "token-optimizer_" + releaseVersion + "_" + runtime.GOOS + "_" + runtime.GOARCH
	systemPath     = "PATH=/usr/bin:/bin"
)

// shared holds what is built once for all tests.
var shared string

func TestMain(m *testing.M) {
	var err error
	if shared, err = os.MkdirTemp("", "install-test"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(shared)
	m.Run()
}

// buildRelease builds this system's archive from a copy of the source, and
// unpacks it. Reading the source here also tells go test when to run again.
var buildRelease = sync.OnceValue(func() error {
	source := filepath.Join(shared, "source")
	for _, dir := range []string{"cmd", "docs", "internal", "scripts", "skills"} {
		if err := os.CopyFS(filepath.Join(source, dir), os.DirFS(filepath.Join(project, dir))); err != nil {
			return err
		}
	}
	pages, _ := fs.Glob(os.DirFS(project), "*.md")
	for _, name := range append(pages, "go.mod", "go.sum", "install.sh", "LICENSE") {
		data, err := os.ReadFile(filepath.Join(project, name))
		if err == nil {
			err = os.WriteFile(filepath.Join(source, name), data, 0o644)
		}
		if err != nil {
			return err
		}
	}
	cmd := exec.Command("bash", "-c", `bash source/scripts/release.sh --version "$1" --out dist "$2" && tar -xzf dist/*.tar.gz`,
		"bash", releaseVersion, runtime.GOOS+"/"+runtime.GOARCH)
	cmd.Dir = shared
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
})

// user has an awkward home folder, and only the system's programs on PATH.
type user struct {
	paths.Dirs
	t   *testing.T
	dir string
	env []string
}

// newUser's shell has $RELEASE, the unpacked archive, and $BIN, the installed binary.
func newUser(t *testing.T) *user {
	t.Helper()
	if testing.Short() {
		t.Skip("builds a release, and installs it")
	}
	u := &user{Dirs: paths.Under(filepath.Join(t.TempDir(), `an a's "$home"`)), t: t, dir: t.TempDir()}
	u.must(buildRelease())
	u.must(os.Mkdir(u.Home, 0o700))
	u.env = []string{
		"HOME=" + u.Home, systemPath, "TMPDIR=" + t.TempDir(),
		"SHARED=" + shared, "RELEASE=" + filepath.Join(shared, releaseName), "BIN=" + u.Binary(),
	}
	return u
}

func (u *user) must(err error) {
	u.t.Helper()
	if err != nil {
		u.t.Fatal(err)
	}
}

// run returns what a bash script prints on both streams, given the expected status.
func (u *user) run(status int, script string) string {
	u.t.Helper()
	cmd := exec.Command("bash", "-c", script)
	cmd.Dir, cmd.Env = u.dir, u.env
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		u.t.Fatal(err)
	}
	if got := cmd.ProcessState.ExitCode(); got != status {
		u.t.Fatalf("%s\nexited %d, want %d:\n%s", script, got, status, out)
	}
	return string(out)
}

// expect runs a script, and wants each of the parts in what it prints.
func (u *user) expect(status int, script string, parts ...string) {
	u.t.Helper()
	out := u.run(status, script)
	for _, part := range parts {
		if !strings.Contains(out, part) {
			u.t.Errorf("%s\nprinted no %q:\n%s", script, part, out)
		}
	}
}

func (u *user) install(flags string) {
	u.t.Helper()
	u.run(0, `bash "$RELEASE/install.sh" --devin `+flags)
}

func (u *user) write(path, text string) {
	u.t.Helper()
	u.must(os.MkdirAll(filepath.Dir(path), 0o700))
	u.must(os.WriteFile(path, []byte(text), 0o600))
}

// read returns "" for a missing file.
func (u *user) read(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

// files lists all but the folders in the home folder.
func (u *user) files() (found []string) {
	u.t.Helper()
	u.must(filepath.WalkDir(u.Home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			found = append(found, path)
		}
		return err
	}))
	return found
}
