package capture

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"testing"
	"time"
)

var sample = Capture{ExitCode: 3, Stdout: bytes.Repeat([]byte("ok shop/cart\n"), 100), Stderr: []byte("warning: slow\n")}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newStore(t testing.TB) Store { return NewStore(filepath.Join(t.TempDir(), "state")) }

func save(t testing.TB, s Store, c Capture) ID {
	t.Helper()
	packed, err := Pack(c)
	id := NewID()
	if err = errors.Join(err, s.Save(id, packed)); err != nil {
		t.Error(err)
	}
	return id
}

func (s Store) file(id ID) string { return filepath.Join(s.root, automaticDir, string(id)) }

func same(a, b Capture) bool {
	return a.ExitCode == b.ExitCode && bytes.Equal(a.Stdout, b.Stdout) && bytes.Equal(a.Stderr, b.Stderr)
}

func randomBytes(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func TestRoundTrip(t *testing.T) {
	s := newStore(t)
	for _, c := range []Capture{sample, {Stderr: sample.Stderr}, {}, {Stdout: randomBytes(MaxStream), Stderr: randomBytes(MaxStream)}} {
		if got, err := s.Open(save(t, s, c)); err != nil || !same(got, c) {
			t.Errorf("%d and %d bytes did not come back: %v", len(c.Stdout), len(c.Stderr), err)
		}
	}
	if _, err := Pack(Capture{Stdout: make([]byte, MaxStream+1)}); err == nil {
		t.Error("more than 8 MiB was packed")
	}
}

func TestVersion1SamplesOpen(t *testing.T) {
	data, err := os.ReadFile("testdata/v1/482913057716")
	must(t, err)
	if got, err := unpack("482913057716", data); err != nil || !same(got, sample) {
		t.Errorf("automatic: %v", err)
	}

	// An explicit capture is tied to its own two files, so only its seal can be kept.
	s := newStore(t)
	dir, err := s.Prepare()
	must(t, err)
	const id = "482913057716482"
	must(t, os.Rename(dir, s.folder(id)))
	sealed, err := os.ReadFile("testdata/v1/seal")
	must(t, err)
	for name, content := range map[string][]byte{stdoutFile: sample.Stdout, stderrFile: sample.Stderr, sealFile: sealed} {
		must(t, os.WriteFile(filepath.Join(s.folder(id), name), content, 0o600))
	}
	if got, err := s.Open(id); err != nil || !same(got, sample) {
		t.Errorf("explicit: %v", err)
	}
	record, err := os.ReadFile(filepath.Join(s.folder(id), preparedFile))
	must(t, err)
	recorded, err := os.ReadFile("testdata/v1/prepared")
	must(t, err)
	if numbers := regexp.MustCompile(`\d+ \d+\.\d+`); !bytes.Equal(numbers.ReplaceAll(record, nil), numbers.ReplaceAll(recorded, nil)) {
		t.Errorf("the record of prepared files changed its form:\n%s", record)
	}
}

func TestLinksAndSubstitutesAreRefused(t *testing.T) {
	s := newStore(t)
	for name, tamper := range map[string]func(path, other string) error{
		"another capture": func(path, other string) error { return os.Rename(other, path) },
		"a symbolic link": func(path, other string) error { return errors.Join(os.Rename(path, other), os.Symlink(other, path)) },
		"a hard link":     func(path, other string) error { return os.Link(path, other+".twin") },
		"a loose mode":    func(path, _ string) error { return os.Chmod(path, 0o604) },
		"an empty file":   func(path, _ string) error { return os.Truncate(path, 0) },
	} {
		id := save(t, s, sample)
		must(t, tamper(s.file(id), s.file(save(t, s, sample))))
		if _, err := s.Open(id); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestRetentionByAgeAndCount(t *testing.T) {
	s := newStore(t)
	s.limits.Count, s.limits.Grace, s.limits.Interval = 3, 0, 0
	saveAged := func(age time.Duration) ID {
		id, at := save(t, s, sample), time.Now().Add(-age)
		must(t, os.Chtimes(s.file(id), at, at))
		return id
	}
	wantErr := func(id ID, want error) {
		t.Helper()
		if _, err := s.Open(id); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	stale := saveAged(8 * 24 * time.Hour)
	wantErr(stale, ErrExpired)
	fromBeforeAClockChange, older, newer := saveAged(-time.Hour), saveAged(6*24*time.Hour), saveAged(time.Hour)
	save(t, s, sample)
	wantErr(fromBeforeAClockChange, ErrExpired)
	wantErr(older, nil)
	save(t, s, sample)
	wantErr(stale, ErrExpired)
	wantErr(older, ErrExpired)
	wantErr(newer, nil)
	wantErr(NewID(), ErrUnknown)
}

func TestABusyHourEvictsNothingOfItsOwn(t *testing.T) {
	s := newStore(t)
	s.limits.Count = 3
	age := func(name ID, by time.Duration) {
		must(t, os.Chtimes(s.file(name), time.Now(), time.Now().Add(-by)))
	}
	yesterday, thisHour := save(t, s, sample), save(t, s, sample)
	age(yesterday, 24*time.Hour)
	age(thisHour, time.Hour)
	for range 10 {
		save(t, s, sample)
	}
	_, err := s.Open(yesterday)
	must(t, err) // no pass was due
	age(prunedFile, time.Hour)
	save(t, s, sample)
	if _, err := s.Open(yesterday); !errors.Is(err, ErrExpired) {
		t.Errorf("yesterday's surplus: %v", err)
	}
	_, err = s.Open(thisHour)
	must(t, err)
}

func TestRetentionBySizeUnderLoad(t *testing.T) {
	s := newStore(t)
	s.limits.Bytes, s.limits.Ceiling, s.limits.Interval = 1, 1<<20, 0
	packed, err := Pack(Capture{Stdout: randomBytes(50_000)})
	must(t, err)
	var group sync.WaitGroup
	for range 16 {
		group.Go(func() {
			for range 19 {
				if err := s.Save(NewID(), packed); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	if files, _ := filepath.Glob(s.file("[0-9]*")); len(files) != 20 {
		t.Errorf("%d captures of 50 KB are kept in 1 MiB", len(files))
	}
}

// FuzzSeal checks that a changed file is refused, or still gives the original.
func FuzzSeal(f *testing.F) {
	const id = "482913057716"
	packed, err := Pack(sample)
	must(f, err)
	whole := append(packed.seal.encode(id), packed.frames...)
	for i := range whole {
		flipped := bytes.Clone(whole)
		flipped[i] ^= 1
		if _, err := unpack(id, flipped); i < sealSize && err == nil {
			f.Errorf("a change to byte %d of the seal passed", i)
		}
		if i%16 == 0 {
			f.Add(flipped)
			f.Add(whole[:i])
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if got, err := unpack(id, data); err == nil && !same(got, sample) || err != nil && !errors.Is(err, ErrDamaged) {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}

func TestALargeExitStatusStaysAFailure(t *testing.T) {
	s := newStore(t)
	for _, status := range []int{256, 0xC0000005, -1} {
		if got, err := s.Open(save(t, s, Capture{ExitCode: status})); err != nil || got.ExitCode != 255 {
			t.Errorf("status %d came back as %d, %v", status, got.ExitCode, err)
		}
	}
}
