package capture

import (
	"bytes"
	"errors"
	"io/fs"

	"github.com/klauspost/compress/zstd"

	"token-optimizer/internal/files/private"
)

const (
	automaticDir = "captures"
	// window is small because the encoder's memory follows it, and command
	// output repeats itself at short range.
	window = 128 << 10
	// maxFile allows for two full streams that do not compress.
	maxFile = 2*MaxStream + 1<<20
)

// Packed is a capture that is compressed and sealed, but only in memory.
type Packed struct {
	seal   seal
	note   Note
	frames []byte
}

// Pack does the slow part of saving, which needs no disk.
func Pack(c Capture) (Packed, error) {
	if len(c.Stdout) > MaxStream || len(c.Stderr) > MaxStream {
		return Packed{}, errors.New("a stream is larger than 8 MiB")
	}
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
		zstd.WithWindowSize(window), zstd.WithEncoderCRC(false), zstd.WithLowerEncoderMem(true), zstd.WithZeroFrames(false))
	if err != nil {
		return Packed{}, err
	}
	// Room for the worst case costs nothing until it is written; growing would copy.
	frames := make([]byte, 0, encoder.MaxEncodedSize(len(c.Stdout))+encoder.MaxEncodedSize(len(c.Stderr)))
	frames = encoder.EncodeAll(c.Stderr, encoder.EncodeAll(c.Stdout, frames))
	return Packed{seal: sealOf(c), frames: frames}, nil
}

// Save stores a capture under id, whole or not at all, then applies retention.
func (s Store) Save(id ID, p Packed) error {
	dir, err := private.MakeIn(s.root, automaticDir)
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := dir.Replace(string(id), p.seal.encode(id), p.note.encode(id), p.frames); err != nil {
		return err
	}
	s.pruneIfDue(dir, id, len(p.frames))
	return nil
}

func (s Store) openAutomatic(id ID) (Capture, error) {
	dir, err := private.OpenIn(s.root, automaticDir)
	if errors.Is(err, fs.ErrNotExist) {
		return Capture{}, ErrUnknown
	}
	if err != nil {
		return Capture{}, err
	}
	defer dir.Close()
	if info, err := dir.Stat(string(id)); err == nil && s.tooOld(info) {
		return Capture{}, ErrExpired
	}
	data, err := dir.ReadFile(string(id), maxFile)
	switch {
	case errors.Is(err, fs.ErrNotExist) && hasExpired(dir, id):
		return Capture{}, ErrExpired
	case errors.Is(err, fs.ErrNotExist):
		return Capture{}, ErrUnknown
	case err != nil:
		return Capture{}, err
	}
	return unpack(id, data)
}

// decodeHead reads what stands before the streams.
func decodeHead(id ID, data []byte) (seal, Note, error) {
	s, err := decodeSeal(id, data[:min(sealSize, len(data))])
	if err != nil {
		return seal{}, Note{}, err
	}
	n, err := decodeNote(id, data[sealSize:])
	return s, n, err
}

func unpack(id ID, data []byte) (Capture, error) {
	s, _, err := decodeHead(id, data)
	if err != nil {
		return Capture{}, err
	}
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxMemory(maxFile))
	if err != nil {
		return Capture{}, err
	}
	defer decoder.Close()
	size := int(s.stdout.size + s.stderr.size)
	both, err := decoder.DecodeAll(data[sealSize:], make([]byte, 0, size+bytes.MinRead))
	if err != nil || len(both) != size {
		return Capture{}, errChanged
	}
	return s.verify(both[:s.stdout.size], both[s.stdout.size:])
}
