package hosttest

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// DevinCLI is the real Devin CLI, which is driven over the Agent Client Protocol.
// Its Dir is the root of a repository.
type DevinCLI struct {
	*Host
	// Bin is first on PATH, for hooks and commands alike. It starts with devin in it.
	Bin string
	// Flags are given to Devin when it starts.
	Flags []string
}

// Devin is Devin CLI. Only its Linux package has been tried.
func Devin(t testing.TB) *DevinCLI {
	d := &DevinCLI{Bin: t.TempDir(), Host: newHost(t, "@cognition-ai/cli", "bin/devin")}
	d.env = append(d.env, "PATH="+d.Bin+":/usr/bin:/bin", "LANG=C.UTF-8")
	d.Write(".git/HEAD", "ref: refs/heads/main\n")
	d.Write(filepath.Join(d.Home, ".profile"), "PATH="+d.Bin+":$PATH\n") // commands get a login shell's environment
	if err := os.Symlink(d.Program, filepath.Join(d.Bin, "devin")); err != nil {
		t.Fatal(err)
	}
	return d
}

// Config is the user's config.json.
func (d *DevinCLI) Config() string { return filepath.Join(d.Home, ".config", "devin", "config.json") }

// Store is the database in which Devin keeps its sessions.
func (d *DevinCLI) Store() string {
	return filepath.Join(d.Home, ".local", "share", "devin", "cli", "sessions.db")
}

// Env is the user's environment, in which a test can also run our programs.
func (d *DevinCLI) Env() []string { return slices.Clone(d.env) }

// Shell is a turn in which the model runs one command.
func (d *DevinCLI) Shell(command string) Turn {
	return Use("exec", json.RawMessage(`{"command":`+encode(command)+`}`))
}

// Run gives Devin one prompt, accepts whatever it asks permission for, and waits for it to exit.
func (d *DevinCLI) Run(model *Model, prompt string) *DevinSession {
	d.t.Helper()
	s := d.Start(model)
	s.Prompt(prompt)
	s.Close()
	return s
}

// DevinSession is a running Devin, seen from the user's editor.
type DevinSession struct {
	// ID names the session in hook payloads and in the store.
	ID string
	// Refuse makes the user turn down each permission request, which ends the turn.
	Refuse bool
	// Asked lists the permission requests that reached the user.
	Asked []Permission
	// Close ends Devin, and waits until it has exited. The end of the test does so too.
	Close func()

	t      testing.TB
	in     io.Writer
	out    *json.Decoder
	lastID int64
}

// Permission is a request for the user's permission.
type Permission struct {
	CallID  string // as in the call's Result
	Command string // the line that is shown, for a command
}

// Start runs Devin against the model, and opens a session in Dir.
func (d *DevinCLI) Start(model *Model) *DevinSession {
	d.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), runLimit)
	cmd := exec.CommandContext(ctx, d.Program, append(d.Flags, "acp")...)
	cmd.Dir, cmd.WaitDelay = d.Dir, time.Second
	cmd.Env = append(d.Env(), "WINDSURF_API_SERVER_URL="+model.URL, "WINDSURF_API_KEY=scripted")
	in, _ := cmd.StdinPipe() // Start fails too if there are no pipes to be had
	out, _ := cmd.StdoutPipe()
	s := &DevinSession{t: d.t, in: in, out: json.NewDecoder(out), Close: sync.OnceFunc(func() {
		in.Close()
		_, _ = io.Copy(io.Discard, out)
		_ = cmd.Wait()
		cancel()
	})}
	d.t.Cleanup(s.Close)
	if err := cmd.Start(); err != nil {
		d.t.Fatal(err)
	}
	s.Call("initialize", `{"protocolVersion":1,"clientCapabilities":{"_meta":{"cognition.ai/revert":true}}}`)
	s.ID = s.Call("session/new", `{"cwd":`+encode(d.Dir)+`,"mcpServers":[]}`).Get("sessionId").Str
	return s
}

// Fork goes on in a copy of the session, as /fork does.
func (s *DevinSession) Fork(dir string) {
	s.t.Helper()
	own := `{"sessionId":` + encode(s.ID)
	node := s.Call("_cognition.ai/revert/listSteps", own+`}`).Get("steps.@reverse.0.forkTargetNodeId")
	s.ID = s.Call("_cognition.ai/revert/forkFromStep", own+`,"targetNodeId":`+node.Raw+`}`).Get("forkedSessionId").Str
	s.Call("session/load", `{"sessionId":`+encode(s.ID)+`,"cwd":`+encode(dir)+`,"mcpServers":[]}`)
}

// Prompt sends the user's message and waits for the end of the turn. A denied call ends it too.
func (s *DevinSession) Prompt(text string) {
	s.t.Helper()
	s.Call("session/prompt", `{"sessionId":`+encode(s.ID)+`,"prompt":[{"type":"text","text":`+encode(text)+`}]}`)
}

// WasAsked reports whether the user had to give permission for a call.
func (s *DevinSession) WasAsked(callID string) bool {
	return slices.ContainsFunc(s.Asked, func(p Permission) bool { return p.CallID == callID })
}

// Call sends any request, with its parameters as JSON, and returns its result.
func (s *DevinSession) Call(method, params string) gjson.Result {
	s.t.Helper()
	s.lastID++
	fmt.Fprintf(s.in, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", s.lastID, method, params)
	for {
		var line json.RawMessage
		if err := s.out.Decode(&line); err != nil {
			s.t.Fatalf("devin gave no answer to %s: %v", method, err)
		}
		switch message := gjson.ParseBytes(line); {
		case message.Get("method").Str == "session/request_permission":
			s.answer(message)
		case message.Get("method").Exists() || message.Get("id").Int() != s.lastID:
		case message.Get("error").Exists():
			s.t.Fatalf("devin refused %s: %s", method, message.Get("error").Raw)
		default:
			return message.Get("result")
		}
	}
}

func (s *DevinSession) answer(request gjson.Result) {
	call, kind := request.Get("params.toolCall"), "allow_once"
	s.Asked = append(s.Asked, Permission{call.Get("toolCallId").Str, call.Get(`_meta.cognition\.ai/editableCommand`).Str})
	if s.Refuse {
		kind = "reject_once"
	}
	option := request.Get(`params.options.#(kind=="` + kind + `").optionId`)
	fmt.Fprintf(s.in, `{"jsonrpc":"2.0","id":%s,"result":{"outcome":{"outcome":"selected","optionId":%q}}}`+"\n",
		request.Get("id").Raw, option.Str)
}
