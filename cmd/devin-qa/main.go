// Command devin-qa checks what a coding agent claimed against what it did.
package main

import (
	"os"

	"token-optimizer/internal/qa/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
