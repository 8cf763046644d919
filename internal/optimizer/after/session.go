package after

import (
	"encoding/hex"

	"github.com/zeebo/blake3"

	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/shell/command"
)

// session is the notes on one model's context.
type session struct {
	Notes
	name string
}

// The notes on a session. Their names carry the version of their format.
const (
	journalNote = "j2-" // the lines that were seen or written
	sharedNote  = "s1-" // not empty once a subagent may be at work
	shellNote   = "b1-" // a letter for each command that a shell took to the background
)

// note names a file. IDs are a host's own text, so only their digest is used.
func (s session) note(kind, shell string) string {
	digest := blake3.Sum256([]byte(s.name + "\x00" + shell))
	return kind + hex.EncodeToString(digest[:16])
}

func (s session) forget() { _ = s.Remove(s.note(journalNote, "")) }

// share turns repeats off for good: a subagent's calls cannot be told from its parent's.
func (s session) share() {
	_ = s.Append(s.note(sharedNote, ""), []byte{'s'})
	s.forget()
}

// What a poll needs to know of the command that it waits for.
const (
	planAny     = 'a'
	planOurs    = 'w'
	planLeave   = 'l'
	planContent = 'c'
	planChosen  = 'r'
)

func (s session) keepPlan(shell string, plan Plan) {
	letter := byte(planAny)
	switch {
	case plan.Leave == reason.Wrapped:
		letter = planOurs
	case plan.Leave != "":
		letter = planLeave
	case plan.Line.Purpose == command.Content:
		letter = planContent
	case plan.Line.Chosen, plan.Line.Purpose == command.Searching, plan.Line.Purpose == command.Enumerates:
		letter = planChosen
	}
	_ = s.Append(s.note(shellNote, shell), []byte{letter})
}

func (s session) planOf(shell string) Plan {
	plan := Plan{Line: command.Line{Opaque: true, Compound: true}}
	last, err := s.Tail(s.note(shellNote, shell), 1)
	if err != nil {
		return Plan{Leave: reason.NoStore}
	}
	switch string(last) {
	case string(planOurs):
		plan.Leave = reason.Wrapped
	case string(planLeave):
		plan.Leave = reason.Excluded
	case string(planContent):
		plan.Line.Purpose = command.Content
	case string(planChosen):
		plan.Line.Chosen = true
	}
	return plan
}
