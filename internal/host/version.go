package host

import (
	"context"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// versionLimit is how long a host may take to print its version.
const versionLimit = 5 * time.Second

// Version is a host's version, such as 3000.11.205. It is empty if it is not known.
type Version string

// AskVersion runs a host's program with --version.
func AskVersion(program string) Version {
	ctx, cancel := context.WithTimeout(context.Background(), versionLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "--version")
	cmd.WaitDelay = time.Second
	out, _ := cmd.Output() // a program that is missing or fails prints no version
	return Version(regexp.MustCompile(`\d+\.\d+\.\d+`).Find(out))
}

// Before reports whether v is known to be older than other.
func (v Version) Before(other string) bool {
	return v != "" && slices.Compare(numbers(string(v)), numbers(other)) < 0
}

// AtLeast reports whether v is known to be other, or newer.
func (v Version) AtLeast(other string) bool { return v != "" && !v.Before(other) }

func numbers(version string) (parts []int) {
	for part := range strings.SplitSeq(version, ".") {
		n, _ := strconv.Atoi(part)
		parts = append(parts, n)
	}
	return parts
}
