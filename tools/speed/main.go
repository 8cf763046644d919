// Command speed measures the whole token-optimizer process against an empty Go
// program, and against tokenjuice if that is on PATH. The programs take turns,
// so that a busy machine slows all alike. It prints Markdown tables.
//
//	go run ./tools/speed [-rounds N] [-only after|time|shapes|memory]
package main

import (
	"flag"
	"fmt"
	"os"
)

func main() {
	rounds := flag.Int("rounds", 300, "how often to run each quick case; slow ones run a twentieth as often")
	only := flag.String("only", "", "print one `table`: after, time, shapes or memory")
	flag.Parse()
	if err := run(*rounds, *only); err != nil {
		fmt.Fprintln(os.Stderr, "speed:", err)
		os.Exit(1)
	}
}

func run(rounds int, only string) error {
	dir, err := os.MkdirTemp("", "speed")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	b, err := newBench(dir, rounds)
	if err != nil {
		return err
	}
	// Memory first: a child's peak starts from ours, which grows as we work. The slow
	// table last: a binary that lies idle may lose its cached pages, and start slower.
	for _, table := range []struct {
		name  string
		print func() error
	}{{"memory", b.memoryTable}, {"time", b.timeTable}, {"after", b.afterTable}, {"shapes", b.shapesTable}} {
		if only == "" || only == table.name {
			if err := table.print(); err != nil {
				return fmt.Errorf("%s: %w", table.name, err)
			}
			fmt.Println()
		}
	}
	return nil
}
