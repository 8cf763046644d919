// Command token-optimizer folds noisy tool output for coding agents, and gives
// the original back exactly.
package main

import (
	"os"

	"token-optimizer/internal/optimizer/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
