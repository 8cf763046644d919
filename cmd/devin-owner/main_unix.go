//go:build unix

// Command devin-owner proves that tests notice a change, has it reviewed, and
// takes an issue from report to done.
package main

import (
	"os"

	"token-optimizer/internal/owner/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
