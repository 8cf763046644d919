// Package hook answers a host's hook calls, for the wrapper and the after-hook.
// No answer is always safe: a command then runs, prompts or is denied, and its
// result is read, as if we were not there. So every fault, a panic included, ends in no answer.
package hook

import (
	"errors"
	"io"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/host"
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/host/hosts"
	"token-optimizer/internal/optimizer/deliver"
	"token-optimizer/internal/optimizer/hook/policy"
	"token-optimizer/internal/optimizer/hook/ticket"
	"token-optimizer/internal/optimizer/hook/wrapper"
	"token-optimizer/internal/optimizer/ledger"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/optimizer/settings"
)

const (
	// defaultTimeoutMillis is Devin's own overall default. Stating it lifts the
	// 10 s limit on silence, which a held command would otherwise meet.
	defaultTimeoutMillis = 30_000
	// holdMarginMillis lets held output out before Devin stops waiting.
	holdMarginMillis = 2_000
)

// Hook is what a call is answered with.
type Hook struct {
	policy.Surroundings
	// Program is how a header spells our binary.
	Program string
	Fold    deliver.Folder
	// Only, if set, is the one host to answer. Another may run its config too, and has its own entry.
	Only string
}

// Answer reads one payload and returns what to print, which is often nothing.
func (h Hook) Answer(payload io.Reader) (answer []byte) {
	defer func() {
		if recover() != nil {
			answer = nil
		}
	}()
	object, err := host.ReadPayload(payload)
	tooLarge := errors.Is(err, host.ErrTooLarge)
	if err != nil && !tooLarge {
		return nil
	}
	for _, from := range hosts.All() {
		if h.Only != "" && h.Only != from.Name() {
			continue
		}
		if call, ok := from.Read(object); ok && settings.AfterHook(h.Dirs, from.Name()) {
			if tooLarge && call.Event == host.Finished {
				call.Event = host.Forgot // so large a result fills the window, whatever it holds
			}
			return h.answerAfter(from, call)
		}
	}
	if h.Only != "" || tooLarge {
		return nil
	}
	return answerWrapper(h.Surroundings, object)
}

func answerWrapper(s policy.Surroundings, object gjson.Result) []byte {
	p, err := devin.ParsePayload(object)
	if err != nil {
		return nil
	}
	c := call{Payload: p, around: s, book: ticket.Book{StateDir: s.Dirs.State()}, id: ticket.Call{Session: p.SessionID, ToolUse: p.ToolUseID}}
	switch {
	case p.Event == devin.PreToolUse:
		return c.beforeUse()
	case p.Event == devin.PermissionRequest && (c.holdsTicket() || policy.MayRecover(s, p.Exec)):
		return []byte(devin.Approval)
	}
	return nil
}

type call struct {
	devin.Payload
	around policy.Surroundings
	book   ticket.Book
	id     ticket.Call
}

func (c call) beforeUse() []byte {
	if inner, wrapped := wrapper.Unwrap(c.Exec.Command, c.around.Binary); wrapped {
		if policy.MayUnwrap(c.around, c.Exec) {
			return c.Exec.Rewrite(inner, 0)
		}
		return nil
	}
	if c.SessionID == "" || c.ToolUseID == "" {
		return nil // no ticket could be tied to this call
	}
	answer, why := c.wrap()
	if why != reason.Disabled && why != reason.NotAutomatic {
		_ = ledger.Append(c.around.Dirs.State(), ledger.Entry{Event: ledger.Hook, Reason: why, Session: ticket.Label(c.SessionID)})
	}
	return answer
}

func (c call) wrap() ([]byte, reason.Code) {
	s := c.around
	s.Pending = func(argv []string) bool { return c.book.Pending(c.SessionID, argv) }
	d := policy.Decide(s, c.Exec)
	if !d.Wraps() {
		return nil, d.Reason
	}
	line := Line(s.Binary, c.SessionID, c.Exec, d)
	// Without its ticket the wrapper would prompt.
	if c.book.Issue(c.id, line, d.Command.Args) != nil {
		return nil, reason.NoStore
	}
	if c.Exec.HasTimeout {
		return c.Exec.Rewrite(line, 0), d.Reason
	}
	return c.Exec.Rewrite(line, defaultTimeoutMillis), d.Reason
}

// Line is the command line that a call is rewritten to.
func Line(binary, session string, exec devin.Exec, d policy.Decision) string {
	timeout := int64(defaultTimeoutMillis)
	if exec.HasTimeout {
		timeout = exec.TimeoutMillis
	}
	return wrapper.Prefix{
		Binary:       binary,
		FoldFailures: d.FoldFailures,
		HoldSeconds:  (timeout - holdMarginMillis) / 1000,
		Merged:       d.Command.Merged,
		Session:      ticket.Label(session),
	}.Wrap(exec.Command)
}

// holdsTicket spends the call's ticket, and asks the rules again: they may have
// changed since it was issued.
func (c call) holdsTicket() bool {
	if !c.book.Spend(c.id, c.Exec.Command) {
		return false
	}
	original := c.Exec
	var ok bool
	original.Command, ok = wrapper.Original(c.Exec.Command, c.around.Binary)
	return ok && policy.Decide(c.around, original).Wraps()
}
