package ledger

import (
	"bytes"
	"encoding/hex"
	"hash/fnv"
	"iter"
	"strings"
)

const (
	formatVersion = "1"
	// recordSize divides every page and block size. A record therefore never
	// straddles two, which is where a kill or a full disk cuts a write short.
	recordSize = 128
	bodySize   = recordSize - len(" 01234567\n")
)

// frame makes a record: a line with the version, the fields, padding and a checksum.
func frame(fields ...string) []byte {
	record := bytes.Repeat([]byte{' '}, recordSize)
	copy(record[:bodySize], formatVersion+" "+strings.Join(fields, " "))
	copy(record[bodySize+1:], checksum(record[:bodySize]))
	record[recordSize-1] = '\n'
	return record
}

func checksum(body []byte) string {
	sum := fnv.New32a()
	sum.Write(body)
	return hex.EncodeToString(sum.Sum(nil))
}

// records yields the fields of each line, or nil for a damaged one. Sound
// records of another version are passed over.
func records(data []byte) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for line := range bytes.Lines(data) {
			// A record may follow a fragment that lost its line end.
			fragment := max(0, len(line)-recordSize)
			if fragment > 0 && !yield(nil) {
				return
			}
			fields := unframe(line[fragment:])
			switch {
			case len(fields) == 0:
				if fragment == 0 && !yield(nil) {
					return
				}
			case fields[0] == formatVersion:
				if !yield(fields[1:]) {
					return
				}
			}
		}
	}
}

func unframe(record []byte) []string {
	if len(record) != recordSize || string(record[bodySize+1:recordSize-1]) != checksum(record[:bodySize]) {
		return nil
	}
	return strings.Fields(string(record[:bodySize]))
}
