// Package fold shortens a finished command's output without losing what its
// reader needs.
//
// Fold is a pure function of the command, its exit status and its bytes. It
// deletes and regroups, and never composes a verdict. Text that it does not
// recognise stays, every omission leaves a mark with a true count, and no
// stream comes back larger than it was. docs/folding.md describes the ladder.
package fold

import (
	"unicode/utf8"
	"unsafe"

	"token-optimizer/internal/fold/command"
	"token-optimizer/internal/fold/rules"
	"token-optimizer/internal/fold/text"
)

// DefaultLimit is the number of characters that Devin is taken to show whole.
const DefaultLimit = 20000

// Input is a finished command.
type Input struct {
	Argv           []string // may be nil
	Format         string   // "" or one of Formats: a hint, for want of Argv
	ExitCode       int
	Stdout, Stderr []byte
}

// Options are the user's choices.
type Options struct {
	FoldFailures bool       // also fold stderr, and the output of a failed command
	Limit        int        // characters that Devin shows whole; 0 means DefaultLimit
	Rules        *rules.Set // nil means the built-in rules
}

// Result is the folded output. A stream that was not changed is the input's own slice.
type Result struct {
	Stdout, Stderr []byte
	Kind           string // a short fixed word for the ledger, such as search or tests
}

// Formats lists the values of Input.Format.
func Formats() []string {
	return []string{"generic", "git-status", "git-log", "listing", "search", "tests", "build"}
}

// Fold folds the output of a command. Without FoldFailures, stderr and all the
// output of a failed command are unchanged.
func Fold(in Input, opt Options) Result {
	result := Result{Stdout: in.Stdout, Stderr: in.Stderr, Kind: "exact"}
	line := command.Parse(in.Argv)
	if in.ExitCode != 0 && !opt.FoldFailures || printsContent(line.Tool()) {
		return result
	}
	filter := opt.Rules.Select(line, in.ExitCode != 0, view(in.Stdout), view(in.Stderr))
	result.Kind = "text"
	if filter.Kind != "" {
		result.Kind = filter.Kind
	}
	result.Stdout = foldStream(filter, in.Stdout, false)
	if opt.FoldFailures {
		result.Stderr = foldStream(filter, in.Stderr, true)
	}
	return result
}

func foldStream(filter *rules.Filter, stream []byte, stderr bool) []byte {
	if !utf8.Valid(stream) {
		return stream
	}
	run := filter.Start(text.NewScanner(view(stream), stderr))
	var lines []text.Line
	for line := range run.Lines() {
		lines = append(lines, line)
	}
	for _, line := range run.Rest() {
		lines = text.Insert(lines, line)
	}
	if text.Size(lines) >= len(stream) {
		return stream
	}
	return []byte(text.Join(lines))
}

func printsContent(call command.Call) bool {
	switch call.Program {
	case "cat", "head", "tail", "sed", "diff":
		return true
	}
	return call.Is("git diff") || call.Is("git show")
}

// view spares a copy of up to 8 MiB. It is safe because nothing writes to the
// input during Fold, and no string outlives the call.
func view(stream []byte) string {
	return unsafe.String(unsafe.SliceData(stream), len(stream))
}
