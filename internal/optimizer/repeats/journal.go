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
type kind uint8

const (
	forgotten kind = iota // nothing is known of it any more
	seen                  // lines replace those from the index at
	seenToEnd             // the same, and no line follows them
	edited                // the first at of lines were replaced by the others
	written               // lines are all of it
)

// record is what one call showed of one source, or did to it.
type record struct {
	kind   kind
	source source
	at     int
	lines  hashes
	// call stands for the call's ID and the text that the model got of it.
	call hash
	// tokens is what the call added to the context. Only its last record counts them.
	tokens int
	// minute is when the call ended, since 1970.
	minute int
}

// source is a file or a command.
type source struct {
	id hash
	// endings has each relative path that could name the file: c.go, b/c.go and a/b/c.go for /a/b/c.go.
	endings hashes
}

// hashes is a list as a journal holds it. Most are only passed over, so they are not decoded ahead.
type hashes []byte

const hashSize = 8

func pack(list ...hash) hashes {
	packed := make(hashes, 0, len(list)*hashSize)
	for _, h := range list {
		packed = order.AppendUint64(packed, uint64(h))
	}
	return packed
}

func (h hashes) unpack() []hash {
	list := make([]hash, len(h)/hashSize)
	for i := range list {
		list[i] = hash(order.Uint64(h[i*hashSize:]))
	}
	return list
}

func (h hashes) has(wanted hash) bool {
	for ; len(h) > 0; h = h[hashSize:] {
		if hash(order.Uint64(h)) == wanted {
			return true
		}
	}
	return false
}

var order = binary.BigEndian

// A record is its endings, its lines and then a trailer, so that a journal is read from its end.
const (
	version     = "SHN2"
	trailerSize = 2*hashSize + 5*4 + 1 + len(version) + crc32.Size
)

func (r record) appendTo(journal []byte) []byte {
	out := slices.Concat(r.source.endings, r.lines, pack(r.source.id, r.call))
	for _, number := range []int{len(r.source.endings), len(r.lines), r.at, r.tokens, r.minute} {
		out = order.AppendUint32(out, uint32(number))
	}
	out = append(append(out, byte(r.kind)), version...)
	return order.AppendUint32(append(journal, out...), crc32.ChecksumIEEE(out))
}

// lastRecord decodes the record that ends data. Its size is 0 if data is too short for it.
func lastRecord(data []byte) (r record, size int, err error) {
	if len(data) < trailerSize {
		return r, 0, nil
	}
	trailer := data[len(data)-trailerSize:]
	number := func(i int) int { return int(order.Uint32(trailer[2*hashSize+4*i:])) }
	body, sum := data[:len(data)-crc32.Size], order.Uint32(data[len(data)-crc32.Size:])
	if string(body[len(body)-len(version):]) != version {
		return r, 0, ErrDamaged
	}
	if size = number(0) + number(1) + trailerSize; size > len(data) {
		return r, 0, nil
	}
	if body = body[len(data)-size:]; crc32.ChecksumIEEE(body) != sum {
		return r, 0, ErrDamaged
	}
	return record{
		kind:   kind(body[len(body)-len(version)-1]),
		source: source{id: hash(order.Uint64(trailer)), endings: body[:number(0)]},
		call:   hash(order.Uint64(trailer[hashSize:])),
		lines:  body[number(0):][:number(1)], at: number(2), tokens: number(3), minute: number(4),
	}, size, nil
}

// decode returns the records within the window, oldest first, from up to MaxJournal bytes of a journal's end.
func decode(end []byte) ([]record, error) {
	var records []record
	whole := len(end) < MaxJournal
	for age := 0; len(end) > 0; {
		r, size, err := lastRecord(end)
		if err != nil || size == 0 && whole {
			return nil, ErrDamaged
		}
		if age += r.tokens; size == 0 || age > Window {
			break
		}
		records, end = append(records, r), end[:len(end)-size]
	}
	slices.Reverse(records)
	return records, nil
}
