// Package ledger records what became of each command, as numbers, reason codes
// and keyed hashes of session labels. It never holds a command, a path, output
// or a clear label.
//
// Writers take no lock, and each adds one whole row or nothing. The cost of a
// row does not depend on how many there are. docs/formats.md has the format.
package ledger

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"token-optimizer/internal/files/private"
	"token-optimizer/internal/optimizer/reason"
)

// The ledger keeps no more than this.
const (
	MaxDays = 30
	MaxRows = 100_000
)

const folder = "ledger"

// Event says which part of the program wrote a row.
type Event string

// The events.
const (
	Hook    Event = "hook"    // a command was or was not wrapped
	Run     Event = "run"     // output was delivered, folded or raw
	Recover Event = "recover" // an original was read back
	After   Event = "after"   // the after-hook saw a result, and replaced it or not
	Seen    Event = "seen"    // the after-hook saw how much of a recovery reached the model
)

// Entry is one thing that happened. Its numbers are estimates of tokens.
type Entry struct {
	Event  Event
	Reason reason.Code
	// Kind is fold's fixed word, such as search or tests, or empty. Anything
	// but a short lower-case word is stored as "other".
	Kind string
	// Host is set for After. It is a short lower-case word.
	Host string
	// Session is a clear label in Append, and its keyed hash in a Row.
	Session string
	// Original is what the command printed, and Delivered what we printed,
	// header included.
	Original, Delivered int
	// NativeShown and DeliveredShown are the same after the host's truncation.
	NativeShown, DeliveredShown int
}

// Append records e. An error means that this row is missing, and nothing worse.
func Append(stateDir string, e Entry) error { return appendAt(stateDir, e, time.Now()) }

func appendAt(stateDir string, e Entry, now time.Time) error {
	if !e.Event.known() || e.Reason != "" && !e.Reason.Known() {
		return fmt.Errorf("ledger: unknown event %q or reason %q", e.Event, e.Reason)
	}
	dir, err := private.MakeIn(stateDir, folder)
	if err != nil {
		return err
	}
	defer dir.Close()
	e.Session = hashLabel(dir, e.Session)
	file, err := openForRow(dir, now)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.Write(Row{Time: now, Entry: e}.encode())
	return err
}

func (e Event) known() bool { return slices.Contains([]Event{Hook, Run, Recover, After, Seen}, e) }

// CaptureLabel is the Session of a Recover or a Seen, by which the two are paired.
func CaptureLabel(id string) string { return "capture " + strings.TrimPrefix(id, "capture-") }
