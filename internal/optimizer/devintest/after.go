package devintest

import (
	"fmt"
	"path/filepath"
)

// Response is a tool's result, as the PostToolUse hooks see it.
type Response struct {
	Output   string `json:"output"`
	Overflow string `json:"overflow_path,omitempty"`
}

// shownWhole is the stand-in's limit, in bytes.
const shownWhole = 20_000

// Read runs a command as Exec does, and returns what the model reads: the result
// in Devin's frame, cut if it is long, after the PostToolUse hooks.
func (d *Devin) Read(in Input) string {
	d.T.Helper()
	result := d.Exec(in)
	if result.Outcome != Runs {
		d.T.Fatalf("%q did not run: %v", in.Command, result.Outcome)
	}
	call := d.NewCall(result.Input)
	body, notice := result.Output, ""
	if len(body) > shownWhole {
		call.Response.Overflow = d.Write(filepath.Join(d.Home, "devin-overflows-1000", call.ToolUseID, "content.txt"), body)
		body = body[:shownWhole/2] + "\n… 99 lines omitted …\n" + body[len(body)-shownWhole/2:]
		notice = "\n<truncation_notice>\nFull output written to: " + call.Response.Overflow + "\n</truncation_notice>"
	}
	call.Response.Output = fmt.Sprintf("Output from command in shell 3fa9c2:\n%s\n\nExit code: %d%s", body, result.Status, notice)
	return d.PostToolUse(call)
}

// PostToolUse calls the hooks, and returns the result with any replacement.
func (d *Devin) PostToolUse(call Call) string {
	d.T.Helper()
	call.Event = "PostToolUse"
	for _, answer := range d.fire(d.readConfig(d.ConfigPath()).Hooks.PostToolUse, call) {
		call.Response.Output = answer.Specific.UpdatedOutput
	}
	return call.Response.Output
}

// Compact tells the hooks that the context was compacted.
func (d *Devin) Compact() {
	d.T.Helper()
	d.fire(d.readConfig(d.ConfigPath()).Hooks.PostCompaction, Call{Event: "PostCompaction", SessionID: d.Session})
}
