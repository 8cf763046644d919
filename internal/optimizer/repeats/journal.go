package repeats

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"
)

const (
	// Window is how many tokens of later calls a line is remembered for.
	Window = 150_000
	// MaxJournal is how much of a journal's end is worth reading.
	MaxJournal = 256 << 10
)

// ErrDamaged means that a journal holds something other than whole records.
var ErrDamaged = errors.New("the journal of seen lines is damaged")

// kind is what a record says of its source.
type kind uint32

const (
	forgotten    kind = iota // nothing is known of it any more
	seen                     // lines replace those from the index at
	seenToEnd                // the same, and no line follows them
	edited                   // lines are a fingerprint, the at lines that an edit replaced, and those that it wrote
	allForgotten             // nothing is known of any file any more
)

// record is what one call showed of one source, or did to it.
type record struct {
	kind kind
	source
	at int
	// lines is a list of hashes. Most records are only passed over, so it is not decoded ahead.
	lines []byte
	// call stands for the call's ID and the text that the model got of it.
	call hash
	// tokens is what the call added to the context. Only its last record counts them.
	tokens int
	// minute is when the call ended, since 1970.
	minute int
}

const hashSize = 8

var order = binary.BigEndian

func pack(list ...hash) []byte {
	packed := make([]byte, 0, len(list)*hashSize)
	for _, h := range list {
		packed = order.AppendUint64(packed, uint64(h))
	}
	return packed
}

func unpack(packed []byte) []hash {
	list := make([]hash, len(packed)/hashSize)
	for i := range list {
		list[i] = hash(order.Uint64(packed[i*hashSize:]))
	}
	return list
}

// A record is its lines and then a trailer, so that a journal is read from its end. The
// trailer has four hashes, six numbers of which the last is the version, and a checksum.
const (
	version     = 2
	trailerSize = 4*hashSize + 6*4 + crc32.Size
)

func (r record) appendTo(journal []byte) []byte {
	out := slices.Concat(r.lines, pack(r.name, r.path, r.folders, r.call))
	for _, number := range []int{len(r.lines), int(r.kind), r.at, r.tokens, r.minute, version} {
		out = order.AppendUint32(out, uint32(number))
	}
	return order.AppendUint32(append(journal, out...), crc32.ChecksumIEEE(out))
}

// decode returns the records within the window, oldest first, from up to MaxJournal bytes of a journal's end.
func decode(end []byte) ([]record, error) {
	var records []record
	whole := len(end) < MaxJournal
	for age := 0; age <= Window && (len(end) >= trailerSize || whole && len(end) > 0); {
		if len(end) < trailerSize {
			return nil, ErrDamaged
		}
		trailer := end[len(end)-trailerSize:]
		id := func(i int) hash { return hash(order.Uint64(trailer[i*hashSize:])) }
		number := func(i int) int { return int(order.Uint32(trailer[4*hashSize+4*i:])) }
		start := len(end) - trailerSize - number(0)
		if start < 0 && !whole && number(5) == version {
			break
		}
		if start < 0 || number(5) != version || crc32.ChecksumIEEE(end[start:len(end)-crc32.Size]) != uint32(number(6)) {
			return nil, ErrDamaged
		}
		if age += number(3); age <= Window {
			records = append(records, record{
				source: source{id(0), id(1), id(2)}, call: id(3), lines: end[start:][:number(0)],
				kind: kind(number(1)), at: number(2), tokens: number(3), minute: number(4),
			})
		}
		end = end[:start]
	}
	slices.Reverse(records)
	return records, nil
}
