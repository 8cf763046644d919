package ledger

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"token-optimizer/internal/files/private"
)

const (
	segmentSuffix = ".rows"
	segmentRows   = 2_500
	// closedRows leaves room under MaxRows for the open segment, and for the
	// writers that found space in it at the same moment.
	closedRows = MaxRows - 2*segmentRows
	// maxSegmentSize is more than any segment that we wrote.
	maxSegmentSize = 1 << 20
)

// segment numbers a file of one day's rows. Only the highest is written to.
// Files are never renamed or rewritten, so no writer's row can be left behind,
// and their order owes nothing to the clock.
type segment uint64

func (s segment) name() string { return fmt.Sprintf("%08d%s", uint64(s), segmentSuffix) }

// segments lists the ledger's files, oldest first.
func segments(dir *private.Dir) ([]segment, error) {
	names, err := dir.Names()
	var all []segment
	for _, name := range names {
		if digits, ok := strings.CutSuffix(name, segmentSuffix); ok {
			if n, err := strconv.ParseUint(digits, 10, 63); err == nil {
				all = append(all, segment(n))
			}
		}
	}
	slices.Sort(all)
	return all, err
}

// openForRow opens the newest segment, or starts the next if that one is full,
// of another day, or damaged. Writers that race all arrive at the same name.
func openForRow(dir *private.Dir, now time.Time) (*os.File, error) {
	all, err := segments(dir)
	if err != nil {
		return nil, err
	}
	next := segment(1)
	if len(all) > 0 {
		newest := all[len(all)-1]
		if file, size := reopen(dir, newest, now); file != nil {
			if size == 0 {
				// Whoever started it may have been killed before pruning.
				prune(dir, all[:len(all)-1], now)
			}
			return file, nil
		}
		next = newest + 1
	}
	// Create first: were the folder ever empty, a name could be used twice.
	file, err := dir.OpenFile(next.name(), os.O_WRONLY|os.O_APPEND|os.O_CREATE)
	if err == nil {
		prune(dir, all, now)
	}
	return file, err
}

// reopen returns a segment and its size, or nil if it takes no more rows.
func reopen(dir *private.Dir, s segment, now time.Time) (*os.File, int64) {
	file, err := dir.OpenFile(s.name(), os.O_WRONLY|os.O_APPEND)
	if err != nil {
		return nil, 0
	}
	if info, err := file.Stat(); err == nil {
		size := info.Size()
		hasRoom := size < segmentRows*recordSize && size%recordSize == 0
		if size == 0 || hasRoom && day(info.ModTime()) == day(now) {
			return file, size
		}
	}
	file.Close()
	return nil, 0
}

// prune removes the closed segments that are too old or too many.
func prune(dir *private.Dir, all []segment, now time.Time) {
	var rows int64
	var behindExpired bool
	for _, s := range slices.Backward(all) {
		info, err := dir.Stat(s.name())
		if err != nil {
			continue
		}
		old := expired(info.Modified, now)
		// A date in the future says nothing, but the file is at least as old
		// as those that were started after it.
		old = old || behindExpired && day(info.Modified) > day(now)
		behindExpired = behindExpired || old
		if !old && info.Size <= maxSegmentSize {
			if rows += info.Size / recordSize; rows <= closedRows {
				continue
			}
		}
		_ = dir.Remove(s.name())
	}
}

func day(t time.Time) int64 { return t.Unix() / (24 * 60 * 60) }

func expired(t, now time.Time) bool { return day(now)-day(t) >= MaxDays }
