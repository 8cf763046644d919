// Command speed measures the whole token-optimizer process against an empty Go
// program, and against tokenjuice if that is on PATH. The programs take turns,
// so that a busy machine slows all alike. It prints Markdown tables.
//
//	go run ./tools/speed [-rounds N] [-only after|time|shapes|memory]
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/optimizer/capture"
	"token-optimizer/internal/optimizer/ledger"
	"token-optimizer/internal/optimizer/reason"
)

var (
	rounds = flag.Int("rounds", 300, "how often to run each quick case; slow ones run a twentieth as often")
	only   = flag.String("only", "", "print one `table`: after, time, shapes or memory")
	// scratch holds the programs, their homes and their input.
	scratch string
)

func main() {
	flag.Parse()
	var err error
	scratch, err = os.MkdirTemp("", "speed")
	check(err)
	defer os.RemoveAll(scratch)
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", scratch, "token-optimizer/cmd/token-optimizer", "token-optimizer/tools/speed/empty")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	check(build.Run())
	// A copy starts faster than the linker's own file. Ours is one once installed, so the unit must be too.
	check(exec.Command("cp", filepath.Join(scratch, "empty"), filepath.Join(scratch, "unit")).Run())
	// Memory first: a child's peak starts from ours, which grows as we work. The slow
	// table last: a binary that lies idle may lose its cached pages, and start slower.
	for _, table := range []struct {
		name  string
		print func()
	}{{"memory", memoryTable}, {"time", wrapperTable}, {"after", afterTable}, {"shapes", shapesTable}} {
		if *only == "" || *only == table.name {
			table.print()
			fmt.Println()
		}
	}
}

// check ends the program at an error, since no later figure could be trusted.
func check(err error) {
	if err != nil {
		log.Fatal(errors.Join(err, os.RemoveAll(scratch)))
	}
}

// install returns a new home that has just been installed into.
func install(flags ...string) paths.Dirs {
	const config = `{"permissions":{"allow":["Exec(grep)","Exec(go test)"],"ask":["Exec(git push)"],"deny":["Exec(rm)","Read(**/.env*)"]}}`
	dir, err := os.MkdirTemp(scratch, "home")
	home := paths.Under(dir)
	check(errors.Join(err, os.MkdirAll(home.Devin(), 0o700), os.WriteFile(home.DevinConfig(), []byte(config), 0o600)))
	job{home: home, argv: append([]string{filepath.Join(scratch, paths.Name), "install", "--devin", "--auto"}, flags...)}.once()
	return home
}

// fill gives a home as many captures and ledger rows as are ever kept.
func fill(home paths.Dirs) paths.Dirs {
	packed, err := capture.Pack(capture.Capture{Stdout: []byte("kept\n")})
	check(err)
	for range capture.DefaultLimits().Count {
		check(capture.NewStore(home.State()).Save(capture.NewID(), packed))
	}
	for range ledger.MaxRows {
		check(ledger.Append(home.State(), ledger.Entry{Event: ledger.Run, Reason: reason.Small}))
	}
	return home
}
