//go:build unix

package ledger

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"token-optimizer/internal/files/private"
)

// TestMain lets the test binary stand in for a writer that is killed or runs out of room.
func TestMain(m *testing.M) {
	state := os.Getenv("LEDGER_TEST_WRITER")
	if state == "" {
		m.Run()
		return
	}
	if os.Getenv("LEDGER_TEST_FULL") != "" {
		const room = 2*recordSize + 50
		if syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: room, Max: room}) != nil {
			return
		}
	}
	for n := 0; n < MaxRows && Append(state, numbered(n)) == nil; n++ {
		fmt.Println(n)
	}
}

func writer(state string, env ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(env, "LEDGER_TEST_WRITER="+state, "GORACE=atexit_sleep_ms=0")
	return cmd
}

func TestManyWritersLoseNothing(t *testing.T) {
	const writers, each = 32, 60
	state := newState(t)
	var group sync.WaitGroup
	for w := range writers {
		group.Go(func() {
			for n := range each {
				if err := Append(state, numbered(w*each+n)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	got := onDisk(t, state)
	slices.Sort(got)
	if len(got) != writers*each || len(slices.Compact(got)) != writers*each {
		t.Fatalf("%d rows, want %d distinct ones", len(got), writers*each)
	}
}

func TestKilledWritersLeaveWholeRows(t *testing.T) {
	state := newState(t)
	for round := range 20 {
		cmd := writer(state)
		out, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		confirmed := 0
		for lines := bufio.NewScanner(out); lines.Scan(); confirmed++ {
			if confirmed == round*13 {
				must(t, cmd.Process.Kill())
			}
		}
		_ = cmd.Wait()
		got := onDisk(t, state)
		if last := got[len(got)-1]; last != confirmed-1 && last != confirmed || len(got) > MaxRows {
			t.Fatalf("%d rows were confirmed; the last of %d on disk is %d", confirmed, len(got), last)
		}
	}
	if c := read(t, state, time.Now()); c.Damaged > 0 || c.Refused != nil {
		t.Errorf("%d damaged rows, and %v", c.Damaged, c.Refused)
	}
}

func TestWriteCutShortSpoilsOnlyItsOwnRow(t *testing.T) {
	state := newState(t)
	must(t, writer(state, "LEDGER_TEST_FULL=1").Run())
	must(t, Append(state, numbered(9)))
	if c := read(t, state, time.Now()); len(c.Rows) != 3 || c.Rows[2].Original != 9 || c.Damaged != 1 || len(files(state)) != 2 {
		t.Errorf("%+v", c)
	}
}

func TestAppendIgnoresLocks(t *testing.T) {
	state := newState(t)
	dir, err := private.MakeIn(state, folder)
	must(t, err)
	defer dir.Close()
	must(t, dir.Lock())
	must(t, Append(state, numbered(1)))
}

func TestDamageIsReportedAndTheNextRowIsKept(t *testing.T) {
	overwrite := func(data []byte) func(string) error {
		return func(path string) error { return os.WriteFile(path, data, 0o600) }
	}
	replace := func(create func(string) error) func(string) error {
		return func(path string) error {
			must(t, os.Remove(path))
			return create(path)
		}
	}
	outside := filepath.Join(t.TempDir(), "outside")
	must(t, os.WriteFile(outside, nil, 0o600))
	for name, c := range map[string]struct {
		damage  func(path string) error
		refused bool
	}{
		"cut":     {damage: func(path string) error { return os.Truncate(path, 40) }},
		"zeroed":  {damage: overwrite(make([]byte, recordSize))},
		"edited":  {damage: overwrite(bytes.Replace(Row{time.Now(), numbered(7)}.encode(), []byte(" 7 "), []byte(" 8 "), 1))},
		"huge":    {damage: overwrite(make([]byte, 2*maxSegmentSize))},
		"loose":   {func(path string) error { return os.Chmod(path, 0o644) }, true},
		"symlink": {replace(func(path string) error { return os.Symlink(outside, path) }), true},
		"fifo":    {replace(func(path string) error { return syscall.Mkfifo(path, 0o600) }), true},
		"folder":  {replace(func(path string) error { return os.Mkdir(path, 0o700) }), true},
	} {
		for _, file := range []string{keyName, segment(1).name()} {
			t.Run(name+" "+file, func(t *testing.T) {
				state := newState(t)
				must(t, Append(state, numbered(1)))
				must(t, c.damage(filepath.Join(state, folder, file)))
				noLabel := c.refused && file == keyName
				if c := read(t, state, time.Now()); file != keyName && c.Damaged+len(c.Refused) != 1 {
					t.Errorf("%+v", c)
				}
				must(t, Append(state, numbered(2)))
				rows := read(t, state, time.Now()).Rows
				if last := rows[len(rows)-1]; last.Original != 2 || (last.Session == "") != noLabel {
					t.Errorf("%+v", rows)
				}
			})
		}
	}
	if data, err := os.ReadFile(outside); err != nil || len(data) > 0 {
		t.Errorf("a link was followed: %q, %v", data, err)
	}
}

func TestLooseFolderIsRefusedAndNamed(t *testing.T) {
	state := newState(t)
	must(t, Append(state, numbered(1)))
	must(t, os.Chmod(filepath.Join(state, folder), 0o755))
	_, err := Read(state, time.Now())
	if Append(state, numbered(2)) == nil || err == nil || !strings.Contains(err.Error(), "0755") {
		t.Errorf("reading gave %v", err)
	}
}

func TestRecordsOfAnotherVersionAreNoDamage(t *testing.T) {
	record := encodeRecord("anything")
	record[0] = '2'
	copy(record[bodySize+1:], checksum(record[:bodySize]))
	for fields := range records(record) {
		t.Errorf("got %q", fields)
	}
}

func TestFirstWritersAgreeOnOneKey(t *testing.T) {
	for range 200 {
		dir, err := private.Make(newState(t))
		must(t, err)
		labels := make([]string, 8)
		var group sync.WaitGroup
		for i := range labels {
			group.Go(func() { labels[i] = hashLabel(dir, "s") })
		}
		group.Wait()
		dir.Close()
		if distinct := slices.Compact(labels); len(distinct) != 1 || distinct[0] == "" {
			t.Fatalf("one session has the labels %q", distinct)
		}
	}
}

func TestNoClearTextIsStored(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0))
	state := newState(t)
	must(t, Append(state, Entry{Event: Run, Session: "private label", Kind: "cat /private"}))
	if Append(state, Entry{Event: Run, Reason: "private"}) == nil || Append(state, Entry{Event: "private"}) == nil {
		t.Error("free text was accepted as a reason or an event")
	}
	must(t, filepath.Walk(state, func(path string, info os.FileInfo, err error) error {
		data, _ := os.ReadFile(path)
		if info.Mode().Perm()&0o077 != 0 || bytes.Contains(data, []byte("private")) {
			t.Errorf("%s has mode %v and holds %q", path, info.Mode(), data)
		}
		return err
	}))
}
