package capture

import (
	"bytes"
	"encoding/binary"

	"github.com/zeebo/blake3"
)

// Note says what folding made of a capture, so that a listing can tell captures
// apart. The zero Note is that of a capture which has none.
type Note struct {
	// Kind is the kind of output, such as "tests". It is never text of the command's.
	Kind string
	// Original and Delivered are estimates in tokens.
	Original, Delivered int
}

// A note stands between the seal and the streams as a frame that zstd skips, so
// a build that knows nothing of notes opens the capture all the same.
const (
	noteMagic      = "\x50\x2a\x4d\x18"
	noteVersion    = 1
	noteKindSize   = 15
	noteDigestSize = 8
	// noteBodySize is version, two estimates, kind and digest.
	noteBodySize = 1 + 4 + 4 + noteKindSize + noteDigestSize
	noteSize     = len(noteMagic) + 4 + noteBodySize
)

// Noted returns the capture with a note.
func (p Packed) Noted(n Note) Packed {
	p.note = n
	return p
}

func (n Note) encode(id ID) []byte {
	if n == (Note{}) {
		return nil
	}
	var kind [noteKindSize]byte
	copy(kind[:], n.Kind)
	out := append(binary.LittleEndian.AppendUint32([]byte(noteMagic), noteBodySize), noteVersion)
	out = binary.BigEndian.AppendUint32(out, uint32(n.Original))
	out = binary.BigEndian.AppendUint32(out, uint32(n.Delivered))
	out = append(out, kind[:]...)
	digest := blake3.Sum256(append([]byte(id), out...))
	return append(out, digest[:noteDigestSize]...)
}

// decodeNote reads the note, if there is one, from what follows a seal.
func decodeNote(id ID, data []byte) (Note, error) {
	// Frames are skipped whatever the low four bits of their first byte.
	if len(data) < noteSize || string(data[1:len(noteMagic)]) != noteMagic[1:] {
		return Note{}, nil
	}
	fields := data[noteSize-noteBodySize+1 : noteSize-noteDigestSize]
	n := Note{
		Original:  int(binary.BigEndian.Uint32(fields)),
		Delivered: int(binary.BigEndian.Uint32(fields[4:])),
		Kind:      string(bytes.TrimRight(fields[8:], "\x00")),
	}
	if !bytes.Equal(n.encode(id), data[:noteSize]) {
		return Note{}, damaged("its note was changed")
	}
	return n, nil
}
