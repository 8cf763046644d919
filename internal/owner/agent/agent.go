// Package agent runs a builder, a reviewer or a tester, as a local command or as a
// session of Devin's cloud. A job is started once, however often it is asked for.
package agent

import (
	"context"
	"encoding/json"
)

// Agent runs jobs. Every method may be called again after a crash, by another process.
type Agent interface {
	// Find returns the ID of the session that has the tag, or "".
	Find(ctx context.Context, tag string) (string, error)
	// Start begins a job whose tag Find does not know, and returns its session's ID.
	Start(ctx context.Context, job Job) (string, error)
	Poll(ctx context.Context, id string) (Status, error)
	// Stop ends a session for good.
	Stop(ctx context.Context, id string) error
	// Archive puts away a session that has ended.
	Archive(ctx context.Context, id string) error
}

// Job is one piece of work for a fresh agent.
type Job struct {
	Tag   string // unique to the job
	Title string
	// Packet is all that the agent is told. The first file holds its instructions.
	Packet []File
	// Schema describes the answer.
	Schema json.RawMessage
	// Cap is the most ACUs that a cloud session may use.
	Cap int
	// Checkout fills the folder in which a local agent works.
	Checkout func(dir string) error
}

// File is one file of a packet. It need not be text.
type File struct{ Name, Text string }

// Progress is how far a session has come.
type Progress string

// A session that is Finished may still have left no answer. The last two need a person.
const (
	Running   Progress = "running"
	Finished  Progress = "finished"
	Failed    Progress = "failed"
	Waiting   Progress = "waiting for approval"
	Suspended Progress = "suspended for a limit or a bill"
)

// Status is what is known of a session.
type Status struct {
	Progress Progress
	Detail   string // why it failed, or the last that it printed
	URL      string // where a person can see it
	Answer   []byte
	ACUs     float64
	// Pulls are the addresses of pull requests that the session opened by itself.
	Pulls []string
}
