package capture

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/zeebo/blake3"
)

const (
	sealMagic   = "TOSEAL"
	sealVersion = 1
	digestSize  = 32
	// sealSize is magic, version, exit status, two streams, and the seal's own digest.
	sealSize = len(sealMagic) + 1 + 1 + 2*(4+digestSize) + digestSize
)

// seal vouches for a capture. docs/formats.md gives its layout.
type seal struct {
	exitCode       uint8
	stdout, stderr fingerprint
}

type fingerprint struct {
	size   uint32
	digest [digestSize]byte
}

func fingerprintOf(data []byte) fingerprint {
	return fingerprint{size: uint32(len(data)), digest: blake3.Sum256(data)}
}

func sealOf(c Capture) seal {
	// A status on Windows can pass 255, and must not wrap round to success.
	return seal{exitCode: uint8(min(uint(c.ExitCode), 255)), stdout: fingerprintOf(c.Stdout), stderr: fingerprintOf(c.Stderr)}
}

// encode ends the seal with a digest that also covers the ID, so that one
// capture cannot stand in for another.
func (s seal) encode(id ID) []byte {
	out := append([]byte(sealMagic), sealVersion, s.exitCode)
	for _, f := range []fingerprint{s.stdout, s.stderr} {
		out = append(binary.BigEndian.AppendUint32(out, f.size), f.digest[:]...)
	}
	digest := blake3.Sum256(append([]byte(id), out...))
	return append(out, digest[:]...)
}

func decodeSeal(id ID, data []byte) (seal, error) {
	body, ok := bytes.CutPrefix(data, []byte(sealMagic))
	if !ok || len(data) != sealSize {
		return seal{}, damaged("its seal is missing or cut short")
	}
	if body[0] != sealVersion {
		return seal{}, damaged(fmt.Sprintf("its seal has format version %d, and this build reads %d", body[0], sealVersion))
	}
	s := seal{exitCode: body[1]}
	body = body[2:]
	for _, f := range []*fingerprint{&s.stdout, &s.stderr} {
		f.size = binary.BigEndian.Uint32(body)
		body = body[4+copy(f.digest[:], body[4:]):]
	}
	switch {
	case !bytes.Equal(s.encode(id), data):
		return seal{}, damaged("its seal was changed")
	case s.stdout.size > MaxStream || s.stderr.size > MaxStream:
		return seal{}, damaged("its seal names more than 8 MiB")
	}
	return s, nil
}

// verify returns the capture only if the streams are those that were sealed.
func (s seal) verify(stdout, stderr []byte) (Capture, error) {
	c := Capture{ExitCode: int(s.exitCode), Stdout: stdout, Stderr: stderr}
	if sealOf(c) != s {
		return Capture{}, errChanged
	}
	return c, nil
}

var errChanged = damaged("its content does not match its seal")
