package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/fold/foldtest"
	"token-optimizer/internal/optimizer/capture"
	"token-optimizer/internal/optimizer/ledger"
	"token-optimizer/internal/optimizer/reason"
)

// bench is a scratch folder with the programs built, and homes to run them in.
type bench struct {
	dir         string
	rounds      int
	ours, empty string
	// fresh has just been installed into; full has all that retention keeps.
	fresh, full paths.Dirs
}

func newBench(dir string, rounds int) (*bench, error) {
	b := &bench{
		dir: dir, rounds: rounds, ours: filepath.Join(dir, paths.Name), empty: filepath.Join(dir, "empty"),
		fresh: paths.Under(filepath.Join(dir, "fresh")), full: paths.Under(filepath.Join(dir, "full")),
	}
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", dir, "token-optimizer/cmd/token-optimizer", "token-optimizer/tools/speed/empty")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, out)
	}
	// A copy starts faster than the linker's own file. Ours is one once installed, so the unit must be too.
	empty, err := os.ReadFile(b.empty)
	err = errors.Join(err, os.Remove(b.empty), os.WriteFile(b.empty, empty, 0o700))
	return b, errors.Join(err, b.install(b.fresh), b.install(b.full), fill(b.full))
}

func (b *bench) install(home paths.Dirs, flags ...string) error {
	const config = `{"permissions":{"allow":["Exec(grep)","Exec(go test)"],"ask":["Exec(git push)"],"deny":["Exec(rm)","Read(**/.env*)"]}}`
	if err := errors.Join(os.MkdirAll(home.Devin(), 0o700), os.WriteFile(home.DevinConfig(), []byte(config), 0o600)); err != nil {
		return err
	}
	_, err := job{home: home, argv: append([]string{b.ours, "install", "--devin", "--auto"}, flags...)}.once()
	return err
}

func fill(home paths.Dirs) error {
	packed, err := capture.Pack(capture.Capture{Stdout: []byte("kept\n")})
	for range capture.DefaultLimits().Count {
		err = errors.Join(err, capture.NewStore(home.State()).Save(capture.NewID(), packed))
	}
	for range ledger.MaxRows {
		err = errors.Join(err, ledger.Append(home.State(), ledger.Entry{Event: ledger.Run, Reason: reason.Small}))
	}
	return err
}

// replay returns a command line, spelled as the sample's, that prints size bytes of it.
func (b *bench) replay(s foldtest.Sample, size int) ([]string, error) {
	argv := strings.Fields(s.Command)
	dir := filepath.Join(b.dir, fmt.Sprintf("%s-%d", s.Name, size))
	argv[0] = filepath.Join(dir, argv[0])
	script := fmt.Sprintf("#!/bin/sh\n/bin/cat \"$0.out\"\nexit %d\n", s.Exit)
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(argv[0], []byte(script), 0o700)); err != nil {
		return nil, err
	}
	file, err := os.Create(argv[0] + ".out")
	if err != nil {
		return nil, err
	}
	buffered := bufio.NewWriter(file)
	return argv, errors.Join(s.Write(buffered, size), buffered.Flush(), file.Close())
}

// wrapped is a job that runs argv through our binary.
func (b *bench) wrapped(home paths.Dirs, argv ...string) job {
	return job{home: home, argv: append([]string{home.Binary(), "run", "--fold-failures", "--session", "0a1b2c3d", "--"}, argv...)}
}
