// Package hook answers a host's hook calls, for the wrapper and the after-hook.
// No answer is always safe: a command then runs, prompts or is denied, and its
// result is read, as if we were not there. So every fault, a panic included, ends in no answer.
package hook

import (
	"errors"
	"io"
	"path/filepath"
	"sync"

	"token-optimizer/internal/host"
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/host/hosts"
	"token-optimizer/internal/optimizer/after"
	"token-optimizer/internal/optimizer/capture"
	"token-optimizer/internal/optimizer/deliver"
	"token-optimizer/internal/optimizer/hook/wrapper"
	"token-optimizer/internal/optimizer/ledger"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/optimizer/settings"
	"token-optimizer/internal/shell"
)

// Hook is what a call is answered with.
type Hook struct {
	wrapper.Env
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
	if err != nil && !tooLarge || wrapper.Disabled(h.Getenv) {
		return nil
	}
	forDevin := h.Only == "" && settings.AfterHook(h.Dirs, devin.Name)
	if h.Session = (wrapper.Session{StateDir: h.Dirs.State(), ID: object.Get("session_id").Str}); forDevin {
		h.Session.Note(devin.Started(object))
		if object.Get("hook_event_name").Str == devin.SessionStart {
			wrapper.Begin(h.Env)
		}
	}
	for _, from := range hosts.All() {
		if h.Only != "" && h.Only != from.Name() {
			continue
		}
		call, ok := from.Read(object)
		switch installed := forDevin && from.Name() == devin.Name || ok && settings.AfterHook(h.Dirs, from.Name()); {
		case !ok || !installed:
		case call.Event == host.PermissionRequest:
			if !tooLarge && wrapper.IsRecover(call.Input, h.Binary, h.Dirs.Home) && h.canRecover(from, true) {
				return from.Reply(call, "")
			}
		case tooLarge && call.Event == host.Finished:
			call.Event = host.ContextCleared // so large a result fills the window, whatever it holds
			fallthrough
		default:
			return h.answerAfter(from, call)
		}
	}
	if call, err := devin.ParsePayload(object); err == nil && forDevin && !tooLarge {
		return wrapper.Answer(h.Env, call)
	}
	return nil
}

// answerAfter runs the after-hook on one call.
func (h Hook) answerAfter(from host.Host, call host.Call) []byte {
	stateDir, label := h.Dirs.State(), wrapper.Label(call.Session)
	if from.Name() == devin.Name && call.Event == host.Finished && h.Session.Version().Before(devin.ReplacesSince) {
		// A view would be ignored, and counted as a saving. With the wrapper, the call has its row already.
		if !settings.Automatic(h.Dirs) {
			_ = ledger.Append(stateDir, ledger.Entry{Event: ledger.After, Reason: reason.OldHost, Host: devin.Name, Session: label})
		}
		return nil
	}
	store := capture.NewStore(stateDir)
	setup := from.Setup(h.Dirs, h.Getenv)
	if setup.AbsolutePath {
		h.Program = shell.Quote(filepath.ToSlash(h.Binary))
	}
	engine := after.Engine{Program: h.Program, Fold: h.Fold, Store: &store, Notes: after.Disk(stateDir)}
	// Other hooks are looked for only once there is a view, and before its original is stored.
	overrides := sync.OnceValue(func() bool {
		return !call.AfterOthers && setup.Replacers != nil && len(setup.Replacers([]string{h.Project, h.Start}, call.ToolName)) > 0
	})
	engine.CanRecover = func() bool { return !overrides() && h.canRecover(from, false) }
	var err error
	if engine.Settings, err = settings.Load(h.Dirs); err != nil && call.Event == host.Finished {
		return nil // what the user excluded is not known
	}
	outcome := engine.Handle(call)
	forget := host.Call{Event: host.ContextCleared, Session: call.Session, Agent: call.Agent}
	if (outcome.Replaced() || outcome.Reason == reason.NoRecover) && overrides() {
		engine.Handle(forget) // we do not know what the model will be shown
		outcome.Reason, outcome.Kind = reason.OtherAfterHook, ""
		outcome.Delivered, outcome.DeliveredShown = outcome.Original, outcome.NativeShown
	}
	if outcome.Event == ledger.After {
		outcome.Host, outcome.Session = from.Name(), label
	}
	if outcome.Event != "" && ledger.Append(stateDir, outcome.Entry) != nil {
		// The disk is full or the folder unsafe. The view is not given, so it was not shown.
		engine.Handle(forget)
		return nil
	}
	if !outcome.Replaced() {
		return nil
	}
	return from.Reply(call, outcome.View)
}

// canRecover is false where we know that the model could be refused an original.
// If it is to have one by our approval, no other hook may have a say either.
func (h Hook) canRecover(from host.Host, byApproval bool) bool {
	if from.Name() == devin.Name {
		return wrapper.RecoverObstacle(h.Env, h.Program) == ""
	}
	setup := from.Setup(h.Dirs, h.Getenv)
	if setup.Rules == nil {
		return true
	}
	allowed, restricted := setup.Rules(h.Project)
	return !restricted && (allowed && !byApproval || setup.Guards == nil || len(setup.Guards([]string{h.Project, h.Start})) == 0)
}
