package wrapper

import (
	"os"
	"path/filepath"
	"strings"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/optimizer/ledger"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/shell"
)

// hold is how long a wrapped command's output is held back. Devin moves a command
// that is silent for 10 s to the background, whatever its timeout.
const hold = "8s"

// Answer answers Devin about a command that has yet to run. PreToolUse rewrites it and
// leaves a ticket, against which PermissionRequest approves the new line.
func Answer(env Env, call devin.Payload) (answer []byte) {
	if call.Event == devin.PermissionRequest && (holdsTicket(env, call) || mayRecover(env, call.Exec)) {
		return []byte(devin.Approval)
	} else if call.Event != devin.PreToolUse {
		return nil
	}
	if inner, typed := Unwrap(call.Exec.Command, env.Binary); typed && MayUnwrap(env, call.Exec) {
		return call.Exec.Rewrite(inner)
	}
	if env.Session.ID == "" || call.ToolUseID == "" {
		return nil // no ticket could be tied to this call
	}
	d := Decide(env, call.Exec)
	switch line := d.Line(env, call.Exec.Command); {
	case d.Reason == reason.NotAutomatic, d.Reason == reason.NotNeeded:
		return nil
	case !d.Wraps():
	case env.Session.issue(call.ToolUseID, line) != nil:
		d.Reason = reason.NoStore // without its ticket the wrapper would prompt
	default:
		answer = call.Exec.Rewrite(line)
	}
	_ = ledger.Append(env.Dirs.State(), ledger.Entry{Event: ledger.Hook, Reason: d.Reason, Session: Label(env.Session.ID)})
	return answer
}

// holdsTicket spends the call's ticket, and asks the rules again, since they may have changed.
// A subagent that has started since does not count: this call is being asked about.
func holdsTicket(env Env, call devin.Payload) bool {
	t := &trial{Env: env, call: call.Exec}
	_, t.call.Command, _ = strings.Cut(strings.TrimPrefix(call.Exec.Command, shell.Quote(env.Binary)), " -- ")
	ticketed := env.Session.spend(call.ToolUseID, call.Exec.Command) && !env.Session.started(devin.Skill)
	return ticketed && t.run(t.switchedOn).Wraps() && Judge(env, t.call).Wraps()
}

// Line is what a command is rewritten to. The wrapper is only ever a prefix: the
// original text follows it untouched, so the shell parses the arguments once, as it did before.
func (d Decision) Line(env Env, original string) string {
	words := []string{shell.Quote(env.Binary), "run"}
	if d.FoldFailures {
		words = append(words, "--fold-failures")
	}
	words = append(words, "--hold", hold)
	if d.Command.Merged {
		words = append(words, "--merged")
	}
	return strings.Join(append(words, "--session", Label(env.Session.ID), "--", original), " ")
}

// Unwrap takes every wrapper off a line, in pipes and lists too, however the
// model spelled our binary. It reports whether there was one.
func Unwrap(line, binary string) (string, bool) {
	if !strings.Contains(line, "run") {
		return line, false
	}
	dropped := make([]bool, len(line))
	for _, words := range shell.Calls(line) {
		for n := prefixLen(words, binary); n > 0; words, n = words[n:], prefixLen(words[n:], binary) {
			for at := words[0].Offset; at < words[n].Offset; at++ {
				dropped[at] = true
			}
		}
	}
	var kept []byte
	for at, drop := range dropped {
		if !drop {
			kept = append(kept, line[at])
		}
	}
	return string(kept), len(kept) < len(line)
}

// prefixLen counts the words of a wrapper that has a command after it, or is 0.
func prefixLen(words []shell.Word, binary string) int {
	if len(words) < 3 || words[1].Value != "run" || !namesUs(words[0], binary) {
		return 0
	}
	for i := 2; i < len(words); i++ {
		switch word := words[i]; {
		case word.Value == "--":
			return (i + 1) % len(words) // 0 where nothing follows
		case word.Value == "--hold", word.Value == "--session":
			i++
		case word.Value == "--help", word.Value == "-h":
			return 0
		case !strings.HasPrefix(word.Value, "-") && !strings.HasPrefix(word.Source, "-"):
			return i
		}
	}
	return 0
}

// namesUs tells our binary from a project's own program of the same name.
func namesUs(word shell.Word, binary string) bool {
	if !isOurs(word.Base(), binary) {
		return false
	}
	if !word.Literal || !strings.Contains(word.Value, "/") || word.Value == binary {
		return true
	}
	named, errNamed := os.Stat(word.Value)
	ours, errOurs := os.Stat(binary)
	return errNamed == nil && errOurs == nil && os.SameFile(named, ours)
}

// isOurs reports whether a program's file name is ours.
func isOurs(name, binary string) bool { return name == paths.Name || name == filepath.Base(binary) }
