package hook

import (
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/optimizer/hook/wrapper"
	"token-optimizer/internal/optimizer/ledger"
	"token-optimizer/internal/optimizer/reason"
)

// answerExec answers Devin about a command that has yet to run.
func (h Hook) answerExec(call devin.Payload) []byte {
	switch {
	case call.Event == devin.PreToolUse:
		return h.rewrite(call)
	case call.Event == devin.PermissionRequest && (h.holdsTicket(call) || wrapper.MayRecover(h.Env, call.Exec)):
		return []byte(devin.Approval)
	}
	return nil
}

func (h Hook) rewrite(call devin.Payload) (answer []byte) {
	if inner, typed := wrapper.Unwrap(call.Exec.Command, h.Binary); typed && wrapper.MayUnwrap(h.Env, call.Exec) {
		return call.Exec.Rewrite(inner)
	}
	if h.Session.ID == "" || call.ToolUseID == "" {
		return nil // no ticket could be tied to this call
	}
	d := wrapper.Decide(h.Env, call.Exec)
	switch line := d.Line(h.Env, call.Exec.Command); {
	case d.Reason == reason.NotAutomatic, d.Reason == reason.NotNeeded:
		return nil
	case !d.Wraps():
	case h.Session.Issue(call.ToolUseID, line) != nil:
		d.Reason = reason.NoStore // without its ticket the wrapper would prompt
	default:
		answer = call.Exec.Rewrite(line)
	}
	_ = ledger.Append(h.Dirs.State(), ledger.Entry{Event: ledger.Hook, Reason: d.Reason, Session: wrapper.Label(h.Session.ID)})
	return answer
}

// holdsTicket spends the call's ticket, and asks the rules again.
func (h Hook) holdsTicket(call devin.Payload) bool {
	original := call.Exec
	var ours bool
	original.Command, ours = wrapper.Original(call.Exec.Command, h.Binary)
	return h.Session.Spend(call.ToolUseID, call.Exec.Command) && ours && wrapper.StillWraps(h.Env, original)
}
