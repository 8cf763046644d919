package hosttest

import (
	"os"
	"strings"
	"testing"
)

func TestDevinPlaysTheScript(t *testing.T) {
	Isolated(t, func(t *testing.T) {
		d := Devin(t)
		d.Write("greeting", "hello")
		const shout = "tr a-z A-Z < greeting | tee shouted"
		model := NewModel(t, d.Shell(shout))
		s := d.Run(model, "Shout the greeting.")
		results := model.Results()
		if len(results) != 1 || !strings.Contains(results[0].Text, "HELLO") || !s.WasAsked(results[0].CallID) || s.Asked[0].Command != shout {
			t.Errorf("the model got %+v, and the user %+v", results, s.Asked)
		}
		if _, err := os.Stat(d.Store()); err != nil {
			t.Error(err)
		}
	})
}
