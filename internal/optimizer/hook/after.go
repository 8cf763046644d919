package hook

import (
	"token-optimizer/internal/host"
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/optimizer/after"
	"token-optimizer/internal/optimizer/capture"
	"token-optimizer/internal/optimizer/hook/wrapper"
	"token-optimizer/internal/optimizer/ledger"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/optimizer/settings"
)

// answerAfter runs the after-hook on one call.
func (h Hook) answerAfter(from host.Host, call host.Call) []byte {
	stateDir, label := h.Dirs.State(), wrapper.Label(call.Session)
	store := capture.NewStore(stateDir)
	engine := after.Engine{Program: h.Program, Fold: h.Fold, Store: &store, Notes: after.Disk(stateDir)}
	if _, isDevin := from.(devin.Host); isDevin && call.Event == host.Finished {
		if h.Session.Version().Before(devin.ReplacesSince) {
			// A view would be ignored, and counted as a saving. With the wrapper, the call has its row already.
			if !settings.Automatic(h.Dirs) {
				_ = ledger.Append(stateDir, ledger.Entry{Event: ledger.After, Reason: reason.OldHost, Host: from.Name(), Session: label})
			}
			return nil
		}
		engine.CanRecover = func() bool { return wrapper.RecoverObstacle(h.Env, h.Program) == "" }
	}
	var err error
	if engine.Settings, err = settings.Load(h.Dirs); err != nil && call.Event == host.Finished {
		return nil // what the user excluded is not known
	}
	outcome := engine.Handle(call)
	if outcome.Event == ledger.After {
		outcome.Host, outcome.Session = from.Name(), label
	}
	if outcome.Event != "" && ledger.Append(stateDir, outcome.Entry) != nil {
		// The disk is full or the folder unsafe. The view is not given, so it was not shown.
		engine.Handle(host.Call{Event: host.Forgot, Session: call.Session, Agent: call.Agent})
		return nil
	}
	if !outcome.Replaced() {
		return nil
	}
	return from.Reply(call, outcome.View)
}
