package hosttest

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Turn is one answer of the model.
type Turn struct {
	Text  string
	Calls []Call
	// Decide, if set, gives the answer instead, from what the host sent.
	Decide func(Request) Turn
}

// Call is the use of one tool.
type Call struct {
	Tool  string
	Input json.RawMessage
}

// Say is a turn of text alone, which ends the host's run.
func Say(text string) Turn { return Turn{Text: text} }

// Use is a turn that calls one tool. The input is a struct, or JSON as a json.RawMessage.
func Use[Input any](tool string, input Input) Turn {
	return Turn{Calls: []Call{{Tool: tool, Input: json.RawMessage(encode(input))}}}
}

// Request is what a host sent to the model.
type Request struct {
	Body    string   // all of it, as JSON
	Prompt  string   // the text of the first user message
	Tools   []string // the names of those on offer
	Results []Result // of all tool calls that are still in the context
}

// Last is the text of the newest tool result.
func (r Request) Last() string {
	if len(r.Results) == 0 {
		return ""
	}
	return r.Results[len(r.Results)-1].Text
}

// Result is a tool's result as the model received it.
type Result struct {
	CallID string
	Text   string
}

// Model plays a script, in the API of each host. A request that offers no
// tools, such as one for a title, takes no turn. Past the end it says "Done."
type Model struct {
	URL string

	mu       sync.Mutex
	scripts  []*script
	requests []Request
}

type script struct {
	marker string
	turns  []Turn
}

// NewModel serves the turns on loopback until the test ends.
func NewModel(t testing.TB, turns ...Turn) *Model {
	m := &Model{scripts: []*script{{turns: turns}}}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/messages", m.handler("text/event-stream", readMessages, writeMessages))
	mux.Handle("POST /v1/chat/completions", m.handler("text/event-stream", readChat, writeChat))
	mux.Handle("POST /{service}/GetChatMessage", m.handler("application/connect+proto", readDevin, writeDevin))
	mux.HandleFunc("POST /{service}/{method}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", r.Header.Get("Content-Type")) // an empty message serves for Devin's other calls
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	m.URL = server.URL
	return m
}

// Branch gives a script of its own to a conversation whose prompt holds the marker, such as a subagent's.
func (m *Model) Branch(marker string, turns ...Turn) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.scripts = slices.Insert(m.scripts, 0, &script{marker, turns})
}

// Requests returns all that the model has received, oldest first.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Results returns each tool result once, as it first arrived.
func (m *Model) Results() (all []Result) {
	for _, request := range m.Requests() {
		for _, result := range request.Results {
			if !slices.ContainsFunc(all, func(r Result) bool { return r.CallID == result.CallID }) {
				all = append(all, result)
			}
		}
	}
	return all
}

func (m *Model) handler(contentType string, read func(body string) Request, write func(io.Writer, Turn)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // the host hung up
		}
		w.Header().Set("Content-Type", contentType)
		write(w, m.answer(read(string(body))))
	}
}

func (m *Model) answer(request Request) Turn {
	turn := m.next(request)
	if turn.Decide != nil {
		turn = turn.Decide(request)
	}
	return turn
}

func (m *Model) next(request Request) Turn {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, request)
	s := m.scripts[slices.IndexFunc(m.scripts, func(s *script) bool { return strings.Contains(request.Prompt, s.marker) })]
	if len(request.Tools) == 0 || len(s.turns) == 0 {
		return Say("Done.")
	}
	turn := s.turns[0]
	s.turns = s.turns[1:]
	return turn
}

// newCallID is unique even across models, since a resumed session keeps its old calls.
func newCallID() string { return "toolu_" + rand.Text() }

func encode[T any](value T) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("hosttest: a script holds what is not JSON: %v", err))
	}
	return string(data)
}
