package capture

import (
	"bytes"
	"errors"
	"os"
	"testing"
)

var sampleNote = Note{Kind: "tests", Original: 503, Delivered: 41}

func TestOutlineWithAndWithoutANote(t *testing.T) {
	s := newStore(t)
	packed, err := Pack(sample)
	must(t, err)
	for _, note := range []Note{sampleNote, {}} {
		id := NewID()
		must(t, s.Save(id, packed.Noted(note)))
		want := Outline{ExitCode: 3, Note: note}
		if got, err := s.Outline(id); got != want || err != nil {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
}

func TestNotedSampleOpensAndNoChangeToItsNotePasses(t *testing.T) {
	const id = "482913057716"
	data, err := os.ReadFile("testdata/v1/noted")
	must(t, err)
	if _, note, err := decodeHead(id, data); note != sampleNote || err != nil {
		t.Errorf("got %+v, %v", note, err)
	}
	if got, err := unpack(id, data); err != nil || !same(got, sample) {
		t.Errorf("it did not open: %v", err)
	}
	for i := sealSize; i < sealSize+noteSize; i++ {
		changed := bytes.Clone(data)
		changed[i] ^= 1
		if _, err := unpack(id, changed); !errors.Is(err, ErrDamaged) {
			t.Errorf("a change to byte %d: %v", i, err)
		}
	}
}
