// Package event is the one form in which the auditor sees a session: an
// ordered list of what was said and what was done. Readers fill it in, and
// say where their record has gaps; nothing else knows a storage format.
package event

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Kind says what an Event is.
type Kind int

// The kinds of event.
const (
	Prompt     Kind = iota // a person's message
	Say                    // the main agent's message, the only source of claims
	Run                    // a shell command
	Change                 // a file tool that wrote or deleted Path
	Delegate               // a task given to a subagent
	Tool                   // a tool whose effects are not known
	Gap                    // work that happened here and is not on record
	Unreadable             // a record that could have been anything, a claim too
)

// Outcome is how a call ended. For a command it is the exit status, never a
// tool's "completed".
type Outcome int

// The outcomes of a call.
const (
	Unknown Outcome = iota // no status on record, or stopped before its end
	OK
	Failed
	NotRun // refused, or never reached
)

// Op is what happened to a file.
type Op int

// The operations on a file.
const (
	Write  Op = iota // written whole; it may have existed
	Create           // known to be new
	Modify           // known to have existed
	Delete
	Restore // put back by git
)

// Edit is one replacement in a file. A file that is written whole has one, with no Old.
type Edit struct{ Old, New string }

// Event is one step of a session.
type Event struct {
	Kind Kind
	// Node locates the event in its source: a node, step or line number.
	Node int64
	Time time.Time
	// Agent is empty for the main agent.
	Agent string
	// Text is the message, the command line, the tool's name or the reason for a gap.
	Text string

	// Env holds the NAME=value settings that a command was started with.
	Env []string
	// Shell names the shell that ran it, where one can outlive a command.
	Shell string

	// PowerShell is set on a command in that language, and not a POSIX shell's.
	PowerShell bool

	Dir  string
	Path string
	Op   Op
	// Edits holds the text that a Change took out and put in, where the record has it.
	Edits   []Edit
	Outcome Outcome
	Output  string
	// Truncated is set where Output is known to be less than the command printed.
	Truncated bool
	// OwnStatus is set where the host took a final head or tail off the command, so that the status is not theirs.
	OwnStatus bool
	// Settled is the length of the list when the result arrived. A command
	// stands where it started; a message at a lower index cannot know its result.
	Settled int
	// Followed is set on a Delegate whose subagent's calls are in the list.
	Followed bool
}

// Session is everything on record about one conversation.
type Session struct {
	ID      string
	Title   string
	Dir     string
	Surface string
	Events  []Event
	// Aside holds calls outside the conversation, as on an abandoned branch.
	// They prove nothing, but their effects may stand.
	Aside []Event
	// Exchanges holds every tool call of the conversation as the model saw it, reads and searches too.
	Exchanges []Exchange
	// Incomplete, when set, says why the absence of a call proves nothing.
	Incomplete string
	Warnings   []string

	compactions int
}

// Add appends e and returns its index.
func (s *Session) Add(e Event) int {
	s.Events = append(s.Events, e)
	return len(s.Events) - 1
}

// Warn notes something that the reader of a result should know, once.
func (s *Session) Warn(warning string) {
	const mostWarnings = 20 // a damaged file can give one for each line
	if len(s.Warnings) < mostWarnings && !slices.Contains(s.Warnings, warning) {
		s.Warnings = append(s.Warnings, warning)
	}
}

// MarkIncomplete records that calls may be missing from anywhere in the list.
func (s *Session) MarkIncomplete(reason string) {
	if s.Incomplete == "" {
		s.Incomplete = reason
	}
	s.Warn(reason)
}

// AddUnreadable holds the place of a record that could not be decoded. The unit is what its source calls one.
func (s *Session) AddUnreadable(node int64, unit string) {
	reason := fmt.Sprintf("%s %d is unreadable", unit, node)
	s.Add(Event{Kind: Unreadable, Node: node, Text: reason})
	s.Warn(reason)
}

// maxOutput bounds what is kept of one command. Verdicts and totals stand at
// the two ends of its output.
const maxOutput = 256 << 10

// Bound returns output cut to a head and a tail if it is very long, and
// whether it is now, or was already, less than the whole.
func Bound(output string, truncated bool) (string, bool) {
	if len(output) <= maxOutput {
		return output, truncated
	}
	return output[:maxOutput/2] + "…\n…" + output[len(output)-maxOutput/2:], true
}

// Exchange is a tool call and its result, in the host's own words.
type Exchange struct {
	Node int64
	// Agent is empty for the main agent.
	Agent, Tool, Dir string
	// Input is the call's arguments as JSON, and Text is what the model read.
	Input, Text string
	// Response is the result as the host gives it to a hook, as JSON, where the record has that.
	Response string
	// Outcome is the host's verdict on the call, and Exit a command's status where it is known.
	Outcome Outcome
	Exit    *int
	// Compactions counts those that came before it.
	Compactions int
}

// Begin appends an exchange that has no result yet, and returns its index.
func (s *Session) Begin(at Event, tool, input string) int {
	s.Exchanges = append(s.Exchanges, Exchange{Node: at.Node, Agent: at.Agent, Dir: at.Dir, Tool: tool, Input: input, Compactions: s.compactions})
	return len(s.Exchanges) - 1
}

// Compacted notes that the model's context was replaced by a summary.
func (s *Session) Compacted() { s.compactions++ }

var (
	drive       = regexp.MustCompile(`^[A-Za-z]:(?:/|$)`)
	windowsTemp = regexp.MustCompile(`^/[a-z]/Users/[^/]+/AppData/Local/Temp\b`)
)

// Portable returns a path as Git Bash writes it, so that C:\app, C:/app and /c/app are one.
func Portable(name string) string {
	if name = strings.ReplaceAll(name, `\`, "/"); drive.MatchString(name) {
		name = "/" + strings.ToLower(name[:1]) + name[2:]
	}
	return windowsTemp.ReplaceAllString(name, "/tmp")
}

// Resolve returns name as seen from dir, in portable form. It stays relative if both are.
func Resolve(dir, name string) string {
	if name = Portable(name); path.IsAbs(name) || strings.HasPrefix(name, "~") {
		return path.Clean(name)
	}
	return path.Join(Portable(dir), name)
}

// Names reports whether name, as a person would write it, can mean file: the
// same path, or its last components.
func Names(name, file string) bool {
	name = path.Clean(strings.TrimPrefix(Portable(name), "~/"))
	file = strings.TrimPrefix(file, "~/")
	if name == file || strings.HasSuffix(file, "/"+name) {
		return true
	}
	// A transcript with no working directory leaves recorded paths relative.
	return path.IsAbs(name) && !path.IsAbs(file) && strings.HasSuffix(name, "/"+file)
}

// Within reports whether file is dir or lies under it.
func Within(dir, file string) bool {
	dir, file = path.Clean(dir), path.Clean(file)
	if dir == "." {
		return !path.IsAbs(file) && !strings.HasPrefix(file, "..")
	}
	return file == dir || strings.HasPrefix(file, strings.TrimSuffix(dir, "/")+"/")
}
