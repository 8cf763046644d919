// Package repeats leaves out of a result the lines that the model already has.
//
// It remembers, as keyed hashes, the latest text that the model saw or wrote of
// each source, which is one file or one command. A marker only ever stands for
// lines of that text. The package errs toward forgetting: a forgotten line costs
// its tokens again, while one that is wrongly remembered is lost. So a source that
// a call touches in a way that cannot be followed is forgotten.
//
// The memory is a journal with a record for each thing seen or written, which is
// replayed for the sources of each call. Calls that run at once need no lock.
package repeats

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/zeebo/blake3"

	"token-optimizer/internal/fold/view"
	"token-optimizer/internal/host"
)

// Tracker follows one call. It first marks the repeats in the result, and then records what the model got.
type Tracker struct {
	call   host.Call
	hasher *blake3.Hasher
	base   hash // for fingerprints
	// journal is read only if it is needed.
	journal func() []record
	err     error
	// changes is what the call did to files. It comes before what the call shows.
	changes []record
	// parts is the lines of files that the result shows, as lines of body.
	parts []part
	body  *view.Source
	// command is set where the result is the output of a command, and no file's text.
	command source
}

// Track starts on a call. key has 32 bytes, and read returns up to MaxJournal bytes from the end of the session's journal.
func Track(call host.Call, key []byte, read func() ([]byte, error)) (*Tracker, error) {
	hasher, err := blake3.NewKeyed(key)
	if err != nil {
		return nil, err
	}
	t := &Tracker{call: call, hasher: hasher, body: view.Exact("")}
	t.base = t.hash("\nbase") | 3
	t.journal = sync.OnceValue(func() []record {
		end, err := read()
		records, damage := decode(end)
		t.err = cmp.Or(err, damage)
		return t.confirmed(records)
	})
	for _, c := range call.Changes {
		t.change(c)
	}
	if call.Tool == host.Shell {
		t.trackCommand()
	} else if call.Path != "" {
		t.trackNumbered()
	}
	return t, nil
}

func (t *Tracker) hash(text string) hash {
	var digest [32]byte
	t.hasher.Reset()
	_, _ = t.hasher.WriteString(text)
	return hash(order.Uint64(t.hasher.Sum(digest[:0]))) &^ flags
}

func (t *Tracker) hashAll(lines []string, flag hash) []hash {
	hashed := make([]hash, len(lines))
	for i, line := range lines {
		hashed[i] = t.hash(line) | flag
	}
	return hashed
}

// callHash stands for a call's ID in its upper half, and for the ID with the result in the lower.
func (t *Tracker) callHash(id string, sum uint32) hash {
	return t.hash(id)<<32 | t.hash(id+"\x00"+strconv.FormatUint(uint64(sum), 16))>>32
}

// idleMinutes is the pause after which a model's server may clear old results, which no host can see.
const idleMinutes = 30

func minute() int { return int(time.Now().Unix() / 60) }

// confirmed voids each record that a host which shows us the context does not
// vouch for. Its source is then forgotten, since the model may still recall a later version than those that remain.
func (t *Tracker) confirmed(records []record) []record {
	if t.call.Context == nil {
		return records
	}
	kept, recorded := map[hash]bool{}, map[hash]bool{}
	for _, r := range records {
		recorded[r.call>>32] = true
	}
	for _, k := range slices.Backward(t.call.Context) {
		call := t.callHash(k.ID, k.Sum)
		if !recorded[call>>32] {
			break // we missed this call, and it may have shown a later version of anything
		}
		kept[call] = true
	}
	next := minute()
	for i, r := range slices.Backward(records) {
		if next-r.minute > idleMinutes {
			return records[i+1:]
		}
		if next = r.minute; !kept[r.call] && r.kind != allForgotten {
			records[i].kind = forgotten
		}
	}
	return records
}

// recall replays what is known of a source, up to and with this call's changes.
func (t *Tracker) recall(s source) (m memory) {
	for _, r := range slices.Concat(t.journal(), t.changes) {
		if m.sinceMarked++; r.kind == allForgotten && s != t.command {
			m = memory{}
		} else if r.mayBe(s) {
			m.apply(r)
		} else if s == t.command && r.kind == edited {
			m.unmark()
		}
	}
	return m
}

func (t *Tracker) forget(path string) { t.change(host.Change{Path: path}) }

func (t *Tracker) change(c host.Change) {
	r := record{source: t.file(c.Path)}
	updated := t.hashAll(view.Exact(c.New).Lines, own)
	switch old := view.Exact(c.Old).Lines; {
	case len(old) > 0:
		longest := slices.MaxFunc(old, func(a, b string) int { return len(strings.TrimSpace(a)) - len(strings.TrimSpace(b)) })
		piece := strings.TrimSpace(longest)
		place := hash(len(piece))<<32 | hash(slices.Index(old, longest))
		r.kind, r.at = edited, len(old)
		r.lines = pack(slices.Concat([]hash{fingerprint(piece, t.base), place}, t.hashAll(old, 0), updated)...)
	case c.New != "":
		t.changes = append(t.changes, r)
		r.kind, r.lines = seenToEnd, pack(updated...)
	}
	t.changes = append(t.changes, r)
}

// Close returns what to append to the journal in one write. shown is the plan of the view
// that the model gets, or nil for the result as it came, and text and tokens are all that it reads.
// After an error the journal must be removed, since it would lack this call.
func (t *Tracker) Close(shown *view.Plan, text string, tokens int) ([]byte, error) {
	records := t.changes
	if t.command != (source{}) {
		t.parts = []part{t.output(shown)}
	}
	for _, p := range t.parts {
		records = append(records, p.record(shown, len(t.call.Changes) > 0))
	}
	if len(records) == 0 {
		records = []record{{}}
	}
	records[len(records)-1].tokens = tokens
	var call hash
	if t.call.Context != nil {
		call = t.callHash(t.call.ID, host.Checksum(text))
	}
	var out []byte
	for _, r := range records {
		if r.call, r.minute = call, minute(); len(r.lines) > MaxJournal/2 || r.at > maxLine {
			r.kind, r.lines = forgotten, nil
		}
		out = r.appendTo(out)
	}
	return out, t.err
}
