// Package fold shortens a finished command's output without losing what its reader needs.
//
// Fold is a pure function of the command, its exit status and its bytes. The folds here
// write no text of their own. Each adds pieces to a plan, which package view checks and
// prints. steps.go says which folds suit which output, and docs/folding.md explains them.
package fold

import (
	"cmp"
	"strings"
	"sync"
	"unicode/utf8"
	"unsafe"

	"token-optimizer/internal/fold/rules"
	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/fold/view"
	"token-optimizer/internal/shell/command"
	"token-optimizer/internal/tokens"
)

// Input is a finished command.
type Input struct {
	Argv           []string      // may be nil
	Line           *command.Line // a whole shell line, in place of Argv
	Format         string        // "" or one of Formats: a hint, for want of Argv
	ExitCode       int
	Stdout, Stderr []byte
}

// Failed reports whether the command failed. The status of a line such as `make | tail`
// says nothing of that, so there a report of an error counts.
func (in Input) Failed() bool {
	if in.ExitCode != 0 || in.Line == nil || !in.Line.Compound || in.Line.Purpose != command.Unknown {
		return in.ExitCode != 0
	}
	for line := range strings.Lines(asString(in.Stdout)) {
		if text.IsErrorReport(line) {
			return true
		}
	}
	return false
}

// Options are the user's choices, and what the host allows.
type Options struct {
	FoldFailures bool              // also fold stderr, and the output of a failed command
	Lossless     bool              // make only a view from which the original can be read back
	Truncation   tokens.Truncation // what the host does to long output; the zero value means tokens.DefaultTruncation
	Rules        *rules.Set        // nil means the built-in rules
	// Repeats, if set, is the first fold of stdout. It reports whether it left anything out.
	Repeats func(*view.Plan) bool
}

// Result is the folded output. A stream that was not changed is the input's own slice.
type Result struct {
	Stdout, Stderr []byte
	Changed        bool
	Loss           view.Loss
	Kind           string     // a short fixed word for the ledger, such as search or tests
	Plan           *view.Plan // that Stdout was printed from, or nil if it was not changed
	// Err is set, and nothing is changed, if a plan was refused. That is a bug in a fold.
	Err error
}

func (r Result) cost() int { return tokens.Estimate(r.Stdout) + tokens.Estimate(r.Stderr) }

// MaxLines is the most lines of a stream that are folded. It bounds the memory that a plan takes.
const MaxLines = 300_000

// Formats lists the values of Input.Format.
func Formats() []string {
	return []string{"generic", "git-status", "git-log", "listing", "search", "tests", "build"}
}

// Fold folds the output of a command. Without FoldFailures, stderr and all the output
// of a failed command are unchanged. Whether the gain is enough is for the caller to say.
func Fold(in Input, opt Options) Result {
	if in.Failed() {
		in.ExitCode = cmp.Or(in.ExitCode, 1)
	}
	if in.ExitCode != 0 && !opt.FoldFailures {
		return Result{Stdout: in.Stdout, Stderr: in.Stderr, Kind: kindText}
	}
	opt.Truncation = cmp.Or(opt.Truncation, tokens.DefaultTruncation())
	j := job{Input: in, Options: opt, line: command.Parse(in.Argv)}
	if in.Line != nil {
		j.line = *in.Line
	}
	result := j.run()

	// A hint may be wrong, so it has to earn its place.
	purpose, kind := hinted(in.Format)
	if j.line.Purpose == command.Unknown && (purpose != command.Unknown || kind != "" && !j.line.Opaque) {
		j.line.Purpose, j.line.Opaque = purpose, true
		if other := j.run(); other.cost() < result.cost() {
			result = other
		}
	}
	if result.Kind == kindText {
		result.Kind = cmp.Or(kind, kindText)
	}
	return result
}

// hinted returns the purpose and the kind that a value of Input.Format stands for.
func hinted(format string) (command.Purpose, string) {
	switch format {
	case "search":
		return command.Searching, ""
	case "listing":
		return command.Naming, ""
	case "git-status", "git-log":
		return command.Unknown, kindVCS
	case "tests", "build":
		return command.Unknown, format
	}
	return command.Unknown, ""
}

// job is one attempt at folding a command's output.
type job struct {
	Input
	Options
	line command.Line
	// filter finds the rules the first time that a stream needs them. Searches and file reads do not.
	filter func() *rules.Filter
}

func (j job) run() Result {
	j.filter = sync.OnceValue(func() *rules.Filter {
		return j.Rules.Select(j.line, j.ExitCode != 0, asString(j.Stdout), asString(j.Stderr))
	})
	raw := Result{Stdout: j.Stdout, Stderr: j.Stderr, Kind: kindText}
	result, room := raw, newRoom(j)
	// The shorter stream goes first and may take half of the room. The other gets what is left.
	stderrFirst := len(j.Stderr) <= len(j.Stdout) || !j.FoldFailures
	for _, stderr := range [...]bool{stderrFirst, !stderrFirst} {
		printed, first := &result.Stdout, stderr == stderrFirst
		if stderr {
			printed = &result.Stderr
		}
		if original := asString(*printed); isFoldable(original) && (!stderr || j.FoldFailures) {
			s := newStream(j, original, stderr, room)
			v, err := s.fold(room.share(first))
			if err != nil {
				raw.Err = err
				return raw
			}
			if !first || result.Kind == kindText {
				result.Kind = s.kind
			}
			if v.Text != "" && v.Text != original {
				*printed, result.Loss, result.Changed = []byte(v.Text), max(result.Loss, v.Loss), true
				if !stderr {
					result.Plan = s.Plan
				}
			}
		}
		if first {
			room.spend(*printed)
		}
	}
	return result
}

func isFoldable(stream string) bool {
	return stream != "" && strings.Count(stream, "\n") <= MaxLines && utf8.ValidString(stream)
}

// asString spares a copy of up to 8 MiB. It is safe because nothing writes to a command's output once it has ended.
func asString(stream []byte) string {
	return unsafe.String(unsafe.SliceData(stream), len(stream))
}
