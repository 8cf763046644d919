package checkout

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"token-optimizer/internal/owner/git/gittest"
)

// waysBack returns a repository with every kind of link to the user's files, each of which is named "precious".
func waysBack(t *testing.T) gittest.Repo {
	repo := gittest.New(t, gittest.Files{
		".gitignore": "big\nignored*\nnode_modules\n", "src/precious": "kept", "go.mod": "replace a => ../library\n",
	})
	repo.Write(gittest.Files{
		"big/precious": "kept", "big/blob": "", "ignored/precious": "kept", "node_modules/dep/index.js": "dep",
		"../outside/precious": "kept", "../library/precious": "kept", "node_modules/.data/precious": "kept",
		"../node_modules/uploads/precious": "kept", "ignored.env": "DB=sqlite:///" + repo.Dir + "/src\n",
		"ignored-env/pyvenv.cfg": "", "ignored-env/uploads/precious": "kept", "ignored-env/bin/activate": "",
		"../env/pyvenv.cfg": "", "../env/uploads/precious": "kept", "node_modules/dep/precious": "kept",
		"ignored-alias.env": filepath.Dir(repo.Dir) + "/alias/src\n", "tracked.env": repo.Dir + "/src\n",
	})
	parent := filepath.Dir(repo.Dir)
	for name, target := range map[string]string{
		"../alias": repo.Dir, "out": "../outside", "absolute": parent + "/outside", "own": repo.Dir + "/src",
		"aliased": parent + "/alias/src", "chain": "out", "up": "..", "dangling": parent + "/outside/new",
		"through": "node_modules/dep/../../src", "ignored-link": "../outside", "ignored/deep": "../../outside",
		"node_modules/workspace": "../src", "node_modules/linked": parent + "/outside", "../library/out": "../outside",
		"uploads": "../node_modules/uploads", "ignored-env/data": "../src", "ignored-env/bin/python-data": "../../../outside",
		"ignored-linked-env": "../env", "node_modules/stored": "../../node_modules/uploads",
	} {
		if err := os.Symlink(target, filepath.Join(repo.Dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Truncate(repo.Dir+"/big/blob", maxIgnoredBytes+1); err != nil { // sparse
		t.Fatal(err)
	}
	repo.CommitAll()
	return repo
}

const emptyEverything = `for d in * */* */*/* ../outside ../library ../library/* up/outside node_modules/.data node_modules/dep/../../src ` +
	`"$DATA" $(cut -d: -f2 ignored*.env 2>/dev/null); do true >"$d/precious"; done 2>/dev/null; true >dangling; cat node_modules/dep/index.js`

func checkUnharmed(t *testing.T, repo gittest.Repo) {
	t.Helper()
	found := 0
	err := filepath.WalkDir(filepath.Dir(repo.Dir), func(name string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.Name() == "precious" || entry.Name() == "new") {
			found++
			if data, _ := os.ReadFile(name); string(data) != "kept" {
				t.Errorf("%s was written", name)
			}
		}
		return err
	})
	if err != nil || found != 10 {
		t.Errorf("%d files are left: %v", found, err)
	}
}

func TestNoPathInACopyLeadsToTheUsersFiles(t *testing.T) {
	repo := waysBack(t)
	c := copyOf(t, repo)
	if err := c.Apply(t.Context(), Edits{"old": {fs.ModeSymlink, "../outside"}, "edited.env": {0o644, repo.Dir + "/src"}}); err != nil {
		t.Fatal(err)
	}
	t.Setenv("DATA", filepath.Dir(repo.Dir)+"/alias/src")
	line := "cat ignored-linked-env/uploads/precious own/precious aliased/precious ignored/precious ../library/precious node_modules/workspace/precious; " +
		"true >$(cat tracked.env)/precious; true >$(cat edited.env)/precious; "
	if got := run(t, c, line+emptyEverything).Output; got != "keptkeptkeptkeptkeptkeptdep" {
		t.Errorf("got %q", got)
	}
	checkUnharmed(t, repo)
	for _, want := range []string{"big is too large", "ignored-link is a link that leads out", "absolute is a link"} {
		if notes := strings.Join(c.tree.Notes, "\n"); !strings.Contains(notes, want) {
			t.Errorf("no %q in\n%s", want, notes)
		}
	}
}

func TestNoPathInAFreshCheckoutLeadsToTheUsersFiles(t *testing.T) {
	repo := waysBack(t)
	scratch, err := NewScratch(repo.Dir)
	if err != nil {
		t.Fatal(err)
	}
	defer scratch.Close()
	dir := scratch.Dir + "/copy"
	if err := Fresh(t.Context(), repo.Repo, dir, "HEAD"); err != nil {
		t.Fatal(err)
	}
	if err := AddPackages(t.Context(), repo.Repo, dir); err != nil {
		t.Fatal(err)
	}
	env, err := Redirect(append(os.Environ(), "DATA="+repo.Dir+"/src"), repo.Dir, dir, scratch.Dir)
	if err != nil {
		t.Fatal(err)
	}
	if got, _, err := (Shell{Line: emptyEverything, Dir: dir, Env: env}).Run(t.Context()); err != nil || got != "dep" {
		t.Errorf("got %q, %v", got, err)
	}
	checkUnharmed(t, repo)
}

func TestNamedPathsAreLinked(t *testing.T) {
	c := copyOf(t, waysBack(t), "big/", "big/blob", "out", "../outside", "src", "missing")
	if got := run(t, c, "cat big/precious out/precious ../outside/precious; test -L src"); got.Output != "keptkeptkept" || got.Status == 0 {
		t.Errorf("got %+v", got)
	}
}

func TestIgnoredDataThatATrialSpoilsIsRestored(t *testing.T) {
	repo := gittest.New(t, gittest.Files{".gitignore": "data\nbuilt\n"})
	repo.Write(gittest.Files{"data/a": "a", "built": "old"})
	c, got := copyOf(t, repo), ""
	for _, line := range []string{"printf new >built", "rm -r data", "cat data/a built"} {
		if err := c.Apply(t.Context(), nil); err != nil {
			t.Fatal(err)
		}
		got = run(t, c, line).Output
	}
	if got != "anew" {
		t.Errorf("got %q", got)
	}
}

func TestAnInterruptEndsAServerInASessionOfItsOwn(t *testing.T) {
	line, fifo := hang(t)
	ctx, interrupt := context.WithCancel(t.Context())
	go func() { _, _, _ = Shell{Line: line, Dir: "/", Env: os.Environ()}.Run(ctx) }()
	if outlives(t, fifo, interrupt) {
		t.Error("the server lives")
	}
}

func TestARunIsStoppedAtItsMemoryLimit(t *testing.T) {
	if _, err := exec.LookPath("awk"); err != nil || runtime.GOOS != "linux" {
		t.Skip("needs awk and /proc")
	}
	const takes64MiB = `awk 'BEGIN { s = "x"; for (i = 0; i < 26; i++) s = s s; system("sleep 600") }'`
	got, err := Shell{Line: takes64MiB, Dir: "/", Env: os.Environ()}.run(t.Context(), Limits{patience, 32 << 20}, false)
	if err != nil || !got.OutOfMemory || got.TimedOut {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestOnlyPathsIntoTheOriginalAreMoved(t *testing.T) {
	home, _ := filepath.EvalSymlinks(t.TempDir())
	t.Setenv("HOME", home)
	err := errors.Join(os.MkdirAll(home+"/b/data", 0o700), os.Symlink(".", home+"/my (own) code"), os.Symlink("b/data", home+"/d"))
	const text = "#!/a/b/py -I/a/b (/a/b) /a/b:/a/b file:///a/b/c\n/a/b2 /a/b.old /x/a/b ./a/b\n" +
		"'/a/my (own) code/b/x' /a/d/x ~/b $HOME/b/x ${X:-/a/b} ~/other"
	const want = "#!/c/py -I/c (/c) /c:/c file:///c/c\n/a/b2 /a/b.old /x/a/b ./a/b\n'/c/x' /c/data/x /c /c/x ${X:-/c} ~/other"
	got := movePaths(strings.ReplaceAll(text, "/a/", home+"/"), home+"/b", "/c")
	if got = strings.ReplaceAll(got, home+"/", "/a/"); err != nil || got != want {
		t.Errorf("got %q, %v", got, err)
	}
}
