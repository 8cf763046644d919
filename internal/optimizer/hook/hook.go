// Package hook answers a host's hook calls, for the wrapper and the after-hook.
// No answer is always safe: a command then runs, prompts or is denied, and its
// result is read, as if we were not there. So every fault, a panic included, ends in no answer.
package hook

import (
	"errors"
	"io"

	"token-optimizer/internal/host"
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/host/hosts"
	"token-optimizer/internal/optimizer/deliver"
	"token-optimizer/internal/optimizer/hook/wrapper"
	"token-optimizer/internal/optimizer/settings"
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
	forDevin := h.Only == "" && settings.AfterHook(h.Dirs, devin.Host{}.Name())
	if h.Session = (wrapper.Session{StateDir: h.Dirs.State(), ID: object.Get("session_id").Str}); forDevin {
		h.Session.Observe(object)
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
	if call, err := devin.ParsePayload(object); err == nil && forDevin && !tooLarge {
		return h.answerExec(call)
	}
	return nil
}
