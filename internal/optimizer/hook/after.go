package hook

import (
	"token-optimizer/internal/host"
	"token-optimizer/internal/optimizer/after"
	"token-optimizer/internal/optimizer/capture"
	"token-optimizer/internal/optimizer/hook/policy"
	"token-optimizer/internal/optimizer/hook/ticket"
	"token-optimizer/internal/optimizer/ledger"
	"token-optimizer/internal/optimizer/settings"
)

// answerAfter runs the after-hook on one call.
func (h Hook) answerAfter(from host.Host, call host.Call) []byte {
	stateDir := h.Dirs.State()
	store := capture.NewStore(stateDir)
	engine := after.Engine{Program: h.Program, Fold: h.Fold, Store: &store, Notes: after.Disk(stateDir)}
	if policy.Disabled(h.Getenv) {
		return nil
	}
	var err error
	if engine.Settings, err = settings.Load(h.Dirs); err != nil && call.Event == host.Finished {
		return nil // what the user excluded is not known
	}
	outcome := engine.Handle(call)
	if outcome.Event == ledger.After {
		outcome.Host, outcome.Session = from.Name(), ticket.Label(call.Session)
	}
	if outcome.Event != "" && ledger.Append(stateDir, outcome.Entry) != nil {
		// The disk is full or the folder unsafe. The view is not given, so it was not shown.
		engine.Handle(host.Call{Event: host.Forgot, Session: call.Session})
		return nil
	}
	if !outcome.Replaced() {
		return nil
	}
	return from.Reply(call, outcome.View)
}
