// Package shown remembers which lines a model has been shown, as keyed hashes,
// and finds runs of them in a new result. It errs toward forgetting: a line that
// is forgotten costs its tokens again, while one that is wrongly remembered is lost.
package shown

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/zeebo/blake3"
)

// Window is how many tokens of later results a line is remembered for. A host
// may drop old results from the context without telling us.
const Window = 60_000

// Line is a line that the model has, in the order of the result that held it.
type Line struct {
	Hash uint64
	// Age is the tokens since its text was last shown. In a Record it is above 0
	// only for a line that stood behind a mark.
	Age uint32
}

// Record is one result, as it is appended to a session's journal.
type Record struct {
	Call, Prompt uint64 // hashes of the tool call and of the user's turn
	Tokens       uint32
	Lines        []Line
}

// A record is its lines and then a trailer, so that a journal is read from its end.
const (
	version     = "SHN1"
	lineSize    = 8 + 4
	digestSize  = 8
	trailerSize = len(version) + 4 + 4 + 8 + 8 + digestSize
	// MaxRecall is how much of a journal's end is worth reading.
	MaxRecall = 128 << 10
)

// ErrDamaged means that a journal holds something other than whole records.
var ErrDamaged = errors.New("the journal of shown lines is damaged")

// Encode returns the bytes to append to a journal in one write.
func (r Record) Encode() []byte {
	if len(r.Lines)*lineSize > MaxRecall {
		r.Lines = nil
	}
	out := make([]byte, 0, len(r.Lines)*lineSize+trailerSize)
	for _, line := range r.Lines {
		out = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(out, line.Hash), line.Age)
	}
	out = binary.BigEndian.AppendUint32(append(out, version...), uint32(len(r.Lines)))
	out = binary.BigEndian.AppendUint32(out, r.Tokens)
	out = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(out, r.Call), r.Prompt)
	digest := blake3.Sum256(out)
	return append(out, digest[:digestSize]...)
}

// stored is lines as a journal holds them. Most are only passed over, so they are not decoded ahead.
type stored struct {
	data []byte
	age  uint32 // of the record, on top of each line's own
}

func (s stored) len() int { return len(s.data) / lineSize }

func (s stored) hash(i int) uint64 { return binary.BigEndian.Uint64(s.data[i*lineSize:]) }

func (s stored) at(i int) Line {
	return Line{Hash: s.hash(i), Age: s.age + binary.BigEndian.Uint32(s.data[i*lineSize+8:])}
}

func (s stored) from(i int) stored { return stored{s.data[i*lineSize:], s.age} }

// lastRecord checks the record that ends data, and decodes all but its lines.
// Its size is 0 if data is too short for it.
func lastRecord(data []byte) (r Record, size int, err error) {
	if len(data) < trailerSize {
		return r, 0, nil
	}
	fields, ok := bytes.CutPrefix(data[len(data)-trailerSize:], []byte(version))
	count := int(binary.BigEndian.Uint32(fields))
	if size = count*lineSize + trailerSize; !ok || count*lineSize > MaxRecall {
		return r, 0, ErrDamaged
	}
	if size > len(data) {
		return r, 0, nil
	}
	data = data[len(data)-size:]
	if digest := blake3.Sum256(data[:size-digestSize]); !bytes.Equal(digest[:digestSize], data[size-digestSize:]) {
		return r, 0, ErrDamaged
	}
	r.Tokens, r.Call, r.Prompt = binary.BigEndian.Uint32(fields[4:]), binary.BigEndian.Uint64(fields[8:]), binary.BigEndian.Uint64(fields[16:])
	return r, size, nil
}

// Memory is what a model still has of earlier results.
type Memory struct {
	calls   []uint64 // of each result
	results []stored // the newest first
}

// Recall reads up to MaxRecall bytes from the end of a journal, back to the
// edge of the window or the start of the turn named prompt.
func Recall(end []byte, prompt uint64) (Memory, error) {
	var m Memory
	whole, age := len(end) < MaxRecall, 0
	for len(end) > 0 {
		r, size, err := lastRecord(end)
		if err != nil || size == 0 && whole {
			return Memory{}, ErrDamaged
		}
		if size == 0 || r.Prompt != prompt {
			break
		}
		if age += int(r.Tokens); age > Window {
			break
		}
		m.calls = append(m.calls, r.Call)
		m.results = append(m.results, stored{data: end[len(end)-size : len(end)-trailerSize], age: uint32(age)})
		end = end[:len(end)-size]
	}
	return m, nil
}

// batch is how many calls a model may make at once, and so make again at once.
const batch = 4

// Retries reports whether a call is the one just made, or one that got marks a
// moment ago. Then the model may not have found the text that a mark pointed to.
func (m Memory) Retries(call uint64) bool {
	at := slices.Index(m.calls[:min(batch, len(m.calls))], call)
	if at <= 0 {
		return at == 0
	}
	result := m.results[at]
	for i := range result.len() {
		if result.at(i).Age > result.age {
			return true
		}
	}
	return false
}
