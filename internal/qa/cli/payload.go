package cli

import (
	"encoding/json"
	"io"
	"os"
	"time"

	"golang.org/x/term"
)

const (
	// payloadWait bounds the wait for a stdin that nobody writes to or closes.
	payloadWait = 2 * time.Second
	maxPayload  = 8 << 20
)

// payload is what Devin or Claude Code gives a Stop or SessionEnd hook.
type payload struct {
	Session string `json:"session_id"`
	// Transcript comes from Claude Code alone.
	Transcript string `json:"transcript_path"`
	Message    string `json:"last_assistant_message"`
	// Continued is set once a Stop hook has made the agent go on in this turn.
	Continued bool `json:"stop_hook_active"`
}

// readPayload returns an empty payload where stdin has none.
func readPayload(stdin io.Reader) payload {
	if f, ok := stdin.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		return payload{}
	}
	found := make(chan payload, 1)
	go func() {
		var p payload
		if json.NewDecoder(io.LimitReader(stdin, maxPayload)).Decode(&p) != nil {
			p = payload{}
		}
		found <- p
	}()
	select {
	case p := <-found:
		return p
	case <-time.After(payloadWait):
		return payload{}
	}
}

func (p payload) host() string {
	if p.Transcript != "" {
		return "claude"
	}
	return "devin"
}

// source chooses the payload's session.
func (p payload) source() source {
	if p.Transcript != "" {
		return source{paths: []string{p.Transcript}}
	}
	return source{hosts: []string{"devin"}, sessions: []string{p.Session}}
}
