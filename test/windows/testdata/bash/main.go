// Command bash stands in for Git Bash, which does not come with Wine. It runs
// `bash -c LINE` with a POSIX shell's quoting, expansion and operators.
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"strings"

	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

func main() {
	line, err := syntax.NewParser().Parse(strings.NewReader(os.Args[2]), "")
	if err != nil {
		log.Fatal(err)
	}
	shell, err := interp.New(interp.StdIO(os.Stdin, os.Stdout, os.Stderr))
	if err != nil {
		log.Fatal(err)
	}
	err = shell.Run(context.Background(), line)
	if status, ok := errors.AsType[interp.ExitStatus](err); ok {
		os.Exit(int(status))
	} else if err != nil {
		log.Fatal(err)
	}
}
