package ledger

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"hash/fnv"
	"iter"
	"strconv"
	"strings"
	"time"

	"token-optimizer/internal/optimizer/reason"
)

// These bounds keep the widest row inside one record.
const (
	maxWord  = 16
	maxHost  = 10
	maxCount = 99_999_999
)

// absent stands for an empty field.
const absent = "-"

// Row is a stored Entry.
type Row struct {
	Time time.Time
	Entry
}

func (r Row) encode() []byte {
	if !isWord(r.Kind) {
		r.Kind = "other"
	}
	count := func(n int) string { return strconv.Itoa(min(max(n, 0), maxCount)) }
	return encodeRecord(
		strconv.FormatInt(r.Time.Unix(), 10), r.event(),
		cmp.Or(string(r.Reason), absent), cmp.Or(r.Kind, absent), cmp.Or(r.Session, absent),
		count(r.Original), count(r.Delivered), count(r.NativeShown), count(r.DeliveredShown),
	)
}

// event spells the host after the event, as in "after:devin".
func (r Row) event() string {
	if r.Host == "" || !isWord(r.Host) || len(r.Host) > maxHost {
		return string(r.Event)
	}
	return string(r.Event) + ":" + r.Host
}

func isWord(s string) bool {
	return len(s) <= maxWord && strings.Trim(s, "abcdefghijklmnopqrstuvwxyz-_") == ""
}

func decodeRow(fields []string) (Row, bool) {
	if len(fields) != 9 {
		return Row{}, false
	}
	seconds, err := strconv.ParseInt(fields[0], 10, 64)
	if err != nil {
		return Row{}, false
	}
	text := func(field string) string { return strings.TrimPrefix(field, absent) }
	event, host, _ := strings.Cut(fields[1], ":")
	row := Row{Time: time.Unix(seconds, 0), Entry: Entry{
		Event: Event(event), Host: host, Reason: reason.Code(text(fields[2])), Kind: text(fields[3]), Session: text(fields[4]),
	}}
	for i, count := range []*int{&row.Original, &row.Delivered, &row.NativeShown, &row.DeliveredShown} {
		if *count, err = strconv.Atoi(fields[5+i]); err != nil || *count < 0 || *count > maxCount {
			return Row{}, false
		}
	}
	return row, true
}

const (
	formatVersion = "1"
	// recordSize divides every page and block size. A record therefore never
	// straddles two, which is where a kill or a full disk ends a write early.
	recordSize = 128
	bodySize   = recordSize - len(" 01234567\n")
)

// encodeRecord makes a line with the version, the fields, padding and a checksum.
func encodeRecord(fields ...string) []byte {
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
			switch fields := decodeRecord(line[fragment:]); {
			case len(fields) == 0 && fragment == 0 && !yield(nil):
				return
			case len(fields) > 0 && fields[0] == formatVersion && !yield(fields[1:]):
				return
			}
		}
	}
}

func decodeRecord(record []byte) []string {
	if len(record) != recordSize || string(record[bodySize+1:recordSize-1]) != checksum(record[:bodySize]) {
		return nil
	}
	return strings.Fields(string(record[:bodySize]))
}
