package hosttest

import (
	"strings"
	"testing"
)

func TestEachHostPlaysTheScript(t *testing.T) {
	Isolated(t, func(t *testing.T) {
		hosts := map[string]*Host{"--allowedTools=Bash": Claude(t), "--allow-all-tools": Copilot(t), "--title=Greeting": OpenCode(t)}
		for flag, h := range hosts {
			h.Write("greeting", "hello")
			echo := Turn{Decide: func(r Request) Turn { return Say("I read " + r.Last()) }}
			model := NewModel(t, h.Shell("tr a-z A-Z < greeting"), echo)
			out := h.Run(model, "Shout the greeting.", flag)
			if len(model.Results()) != 1 || !strings.Contains(out, "I read HELLO") {
				t.Errorf("%s: the model got %+v, and the user %q", h.Program, model.Results(), out)
			}
		}
	})
}
