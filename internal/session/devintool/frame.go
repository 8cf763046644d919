package devintool

import (
	"regexp"
	"strings"

	"token-optimizer/internal/host/devin"
)

var (
	fileUpdated = regexp.MustCompile(`^The file .+ has been updated`)
	toolError   = regexp.MustCompile(`(?i)^[^\n]*\b(error|failed|not found|denied|no such file)\b`)
	diffPrefix  = regexp.MustCompile(`(?m)^(?:-.*$|[+ ] ?)`)
)

// frame is an exec or get_output result without Devin's wording around it.
type frame struct {
	output string
	shell  string
	exit   *int
	cut    bool
	// trimmed is set where Devin applied a head or tail itself, so that exit is the producer's.
	trimmed bool
}

func unframe(text string) frame {
	read := devin.ReadFrame(text)
	f := frame{output: read.Output(), shell: read.Shell, trimmed: read.Trimmed}
	if read.Exited {
		f.exit = &read.Exit
	}
	if read.Changes {
		f.output = diffPrefix.ReplaceAllString(f.output, "")
	}
	f.cut = read.Partial()
	f.output = strings.Clone(strings.TrimSpace(f.output))
	return f
}
