package ledger

import (
	"cmp"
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
	return frame(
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
