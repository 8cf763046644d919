// Package host describes the agent programs that we run in. Each host has one adapter,
// which reads its hook payloads, words our replies and describes its install.
// An adapter makes no decision about a result.
//
// # Adding a host
//
// It takes one new file in internal/host/hosts, with a type that implements [Host], and
// that type's name in the list in hosts.All. The hook, the flags of install and uninstall,
// doctor and the summary then know it. Start from hosts/example_test.go, which is a whole
// adapter for a made-up host.
//
//   - Read must refuse the payloads of every other host. For a command, set Tool, Input, Body,
//     Exited and Exit, and put the host's own words around the output in Head and Foot.
//   - If the host truncates long output, set Preview, so that a view never costs more.
//   - Set ToolName, and [Setup].Replacers, so that a view never undoes what another hook took out of a result.
//   - Leave TracksContext unset, and so repeats off, unless the host shows the model's context
//     or reports each way in which a result can leave it.
//   - If the host keeps hooks under "hooks" in a JSON file, as Claude Code does, name that file
//     in [Setup].Config and the installer edits it. For any other format, write a whole file in Files.
//
// Then run these. The first checks every adapter in the list, and the second adds the flag to the expected help.
//
//	go test ./internal/host/hosts
//	go test ./internal/optimizer/cli -update
//
// To try it, run `bash install.sh --NAME --after` and `token-optimizer doctor --probe` with a scratch HOME.
//
// For a real program, read its permission hook as a [PermissionRequest], so that recover needs no prompt,
// and name it in the help in optimizer/cli/cli.go and install.sh.
// Then add it to hosttest and test/hosts, pin its version in .ci/run,
// and say in docs/hosts.md what was tried.
package host

import (
	"unicode/utf16"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/files/paths"
)

// Host is the adapter for one agent.
type Host interface {
	// Name is the host's word in flags, the install record and the ledger: at most ten lower-case letters.
	Name() string
	// Read takes a hook payload apart. It reports false for one that is another
	// host's, or of no use to the after-hook.
	Read(payload gjson.Result) (Call, bool)
	// Reply is the hook's answer that makes the model read view in place of the call's Body.
	Reply(call Call, view string) []byte
	// Setup describes an install. getenv is for a variable that moves the host's config.
	Setup(dirs paths.Dirs, getenv func(string) string) Setup
}

// Event is why a hook was called.
type Event uint8

// The events.
const (
	// Finished: a tool gave its result.
	Finished Event = iota
	// ContextCleared: the model's context was emptied or compacted.
	ContextCleared
	// SubagentStarted: from now on another model may make calls under this session's name.
	SubagentStarted
	// PermissionRequest: the host is about to decide whether the command in Input may run. A Reply approves it.
	PermissionRequest
)

// Call is one hook call.
type Call struct {
	Event Event
	// Session and Agent name the model's context. Agent is empty for the main one.
	Session, Agent string
	// ID is the host's name for this tool call.
	ID string
	// ToolName is the tool as the matchers of hooks name it.
	ToolName string
	// AfterOthers is set where every other hook has had the result already, so a view overrides none of them.
	AfterOthers bool
	// Dir is the folder that relative paths start from, if the host says.
	Dir string
	// TracksContext is set where we can know what the model has seen, and so may fold
	// repeats: the host fills in Context, or reports each ContextCleared and SubagentStarted.
	TracksContext bool
	// Context lists the earlier calls that the model still has, where the host can
	// see that, oldest first. Unless it is nil, nothing from any other call counts as seen.
	// It lists only calls that we are told of, so one that we missed voids those before it.
	Context []ContextEntry
	// Changes is what the call did to files.
	Changes []Change
	// Response is the tool's own object, for an adapter whose Reply must give it back.
	Response gjson.Result
	Result
}

// ContextEntry is an earlier call whose input and result are in the model's context.
type ContextEntry struct {
	ID string
	// Sum is the Checksum of the result as it now stands there. The call counts
	// only if that is the text we gave: Head, then the view or Body, then Foot.
	Sum uint32
}

// Checksum is the 32-bit FNV-1a hash of a text's UTF-16 code units, less those up
// to the space, since hosts trim results. A plugin can compute it in three lines.
func Checksum(text string) uint32 {
	sum := uint32(2166136261)
	var units [2]uint16
	for _, r := range text {
		for _, unit := range utf16.AppendRune(units[:0], r) {
			if unit > ' ' {
				sum = (sum ^ uint32(unit)) * 16777619
			}
		}
	}
	return sum
}

// Change is a write or an edit by the agent. With only a Path, it says that the
// call failed, or that the adapter cannot tell what it did.
type Change struct {
	Path string
	// New took the place of Old. Where Old is empty, New is the whole file.
	Old, New string
}

// Tool is the kind of a result.
type Tool uint8

// The tools. Numbered lines are in the form " 12|text", "12<TAB>text" or "12: text".
const (
	Unknown Tool = iota // a tool, or a format of result, that the adapter does not know
	Shell               // a command's output, both streams as one
	Poll                // later output of a command that went to the background
	File                // numbered lines of one file
	Excerpt             // numbered lines among the host's own words, as from a search or an edit
	Paths               // one path a line
	Matches             // lines of a search, as grep prints them
	JSON                // the text blocks of an MCP tool's result, with BlockSeparator between them
)

// BlockSeparator is the record separator, which no JSON text can hold.
const BlockSeparator = "\x1e"

// Result is what a tool returned. Left alone, the model reads Head, Body and Foot.
// Head and Foot are the host's own words, and are never changed.
type Result struct {
	Tool             Tool
	Head, Body, Foot string
	// Input is the command line, or for other tools whatever tells one call from another.
	Input string
	// Path is the file that a File, or the Excerpt of an edit, shows.
	Path string
	// Ranged is set where a read asked for certain lines. Their numbers are in Body,
	// and Limit is the most that it asked for, if it said.
	Ranged bool
	Limit  int
	// Shell names the shell that ran the command, where it can be polled.
	Shell string
	// Exited is set once the command has ended with the status Exit.
	Exited bool
	Exit   int
	// Trimmed is set where the host applied a head or tail for the model. Body is
	// then all that was asked for.
	Trimmed bool
	// Stripped is set where the host drops blank lines from the start of a command's output.
	Stripped bool
	// Preview is set where the host truncated the output: it is what the host kept,
	// without any line numbers. A view is measured against it.
	Preview string
	// Overflow is the file with all of the output, where the host names one in a field of its own.
	Overflow string
	// Exact is set where Body is a patch that the host made, and must stay as it is.
	Exact bool
	// ReadsOverflow is set where the call reads such a file, and so asks for the raw text, or gives only a notice of one.
	ReadsOverflow bool
}

// Text is the result with view in place of its Body.
func (r Result) Text(view string) string { return r.Head + view + r.Foot }
