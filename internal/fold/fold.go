// Package fold shortens a finished command's output without losing what its
// reader needs.
//
// Fold is a pure function of the command, its exit status and its bytes. It
// deletes and regroups, and never composes a verdict. Text that it does not
// recognise stays, every omission leaves a mark with a true count, and no
// stream comes back larger than it was. docs/folding.md describes the ladder.
package fold

import (
	"cmp"
	"sync"
	"unsafe"

	"token-optimizer/internal/fold/rules"
	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/host/cut"
	"token-optimizer/internal/shell/command"
)

// Input is a finished command.
type Input struct {
	Argv           []string      // may be nil
	Line           *command.Line // a whole shell line, in place of Argv
	Format         string        // "" or one of Formats: a hint, for want of Argv
	ExitCode       int
	Stdout, Stderr []byte
}

// Options are the user's choices.
type Options struct {
	FoldFailures bool       // also fold stderr, and the output of a failed command
	Cut          cut.Cut    // what the host does to long output; the zero value means cut.Default
	Rules        *rules.Set // nil means the built-in rules
}

// Result is the folded output. A stream that was not changed is the input's own slice.
type Result struct {
	Stdout, Stderr []byte
	// Lines is Stdout line by line, with where each came from. It is nil if Stdout was not changed.
	Lines []text.Line
	Kind  string // a short fixed word for the ledger, such as search or tests
}

func (r Result) size() int { return len(r.Stdout) + len(r.Stderr) }

// Formats lists the values of Input.Format.
func Formats() []string {
	return []string{"generic", "git-status", "git-log", "listing", "search", "tests", "build"}
}

// Fold folds the output of a command. Without FoldFailures, stderr and all the
// output of a failed command are unchanged. So is output that would not cost
// fewer tokens once it is folded and has its header.
func Fold(in Input, opt Options) Result {
	if in.ExitCode != 0 && !opt.FoldFailures {
		return Result{Stdout: in.Stdout, Stderr: in.Stderr, Kind: kindText}
	}
	j := newJob(in, opt)
	result := j.run()

	// A hint may be wrong, so it has to earn its place.
	hint, kind := hinted(in.Format)
	adds := hint != command.Unknown || kind != "" && !j.line.Opaque
	if adds && j.purpose == command.Unknown {
		j.purpose, j.line.Opaque = hint, true
		if other := j.run(); other.size() < result.size() {
			result = other
		}
	}
	if result.Kind == kindText {
		result.Kind = cmp.Or(kind, kindText)
	}
	return result
}

// job is one attempt at folding a command's output.
type job struct {
	in      Input
	opt     Options
	line    command.Line
	purpose command.Purpose
	host    host
}

func newJob(in Input, opt Options) job {
	opt.Cut = cmp.Or(opt.Cut, cut.Default())
	line := command.Parse(in.Argv)
	if in.Line != nil {
		line = *in.Line
	}
	return job{in: in, opt: opt, line: line, purpose: line.Purpose, host: newHost(in, opt.Cut)}
}

func (j job) drafts() (stdout, stderr draft) {
	selected := j.selectRules()
	stdout, stderr = j.draft(j.in.Stdout, false, selected), draft{original: j.in.Stderr}
	if j.opt.FoldFailures {
		stderr = j.draft(j.in.Stderr, true, selected)
	}
	j.host.share(&stdout, &stderr)
	return stdout, stderr
}

func (j job) run() Result {
	stdout, stderr := j.drafts()
	result := Result{Stdout: stdout.print(), Stderr: stderr.print(), Kind: cmp.Or(stdout.kind, kindText)}
	if len(j.in.Stderr) > len(j.in.Stdout) && stderr.kind != "" {
		result.Kind = stderr.kind
	}
	if !j.host.gains(result) {
		result.Stdout, result.Stderr = j.in.Stdout, j.in.Stderr
	}
	if len(result.Stdout) < len(j.in.Stdout) {
		result.Lines = stdout.lines
	}
	return result
}

// selectRules returns a function that finds the rules the first time that a
// stream needs them. Searches and file reads mostly do not.
func (j job) selectRules() func() *rules.Filter {
	return sync.OnceValue(func() *rules.Filter {
		return j.opt.Rules.Select(j.line, j.in.ExitCode != 0, asString(j.in.Stdout), asString(j.in.Stderr))
	})
}

// asString spares a copy of up to 8 MiB. It is safe because nothing writes to the
// input during Fold, and no string outlives the call.
func asString(stream []byte) string {
	return unsafe.String(unsafe.SliceData(stream), len(stream))
}
