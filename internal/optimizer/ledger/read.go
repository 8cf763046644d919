package ledger

import (
	"errors"
	"io/fs"
	"slices"
	"time"

	"token-optimizer/internal/files/private"
)

// Contents is what the ledger holds.
type Contents struct {
	// Rows are in the order of writing, whatever the clock did.
	Rows []Row
	// Damaged counts the lines that were skipped.
	Damaged int
	// Refused has one error for each file that was skipped whole.
	Refused []error
}

// Read returns the rows that are within the limits at the time now. It writes
// nothing, and a ledger that does not exist is an empty one.
func Read(stateDir string, now time.Time) (Contents, error) {
	dir, err := private.OpenIn(stateDir, folder)
	if errors.Is(err, fs.ErrNotExist) {
		return Contents{}, nil
	}
	if err != nil {
		return Contents{}, err
	}
	defer dir.Close()
	all, err := segments(dir)
	if err != nil {
		return Contents{}, err
	}
	var c Contents
	for _, s := range all {
		data, err := dir.ReadFile(s.name(), maxSegmentSize)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			c.Refused = append(c.Refused, err)
		}
		for fields := range records(data) {
			if row, ok := decodeRow(fields); !ok {
				c.Damaged++
			} else if !expired(row.Time, now) {
				c.Rows = append(c.Rows, row)
			}
		}
	}
	c.Rows = c.Rows[max(0, len(c.Rows)-MaxRows):]
	return c, nil
}

// ReadAll is Read for several state folders. Only the first must be readable:
// a fault in another counts as a refused file.
func ReadAll(stateDirs []string, now time.Time) (Contents, error) {
	all, err := Read(stateDirs[0], now)
	for _, dir := range stateDirs[1:] {
		more, err := Read(dir, now)
		if err != nil {
			more.Refused = []error{err}
		}
		if all.Rows = append(all.Rows, more.Rows...); len(more.Rows) > 0 {
			// A hook's row may correct the one that a command wrote just before, in another folder.
			slices.SortStableFunc(all.Rows, func(a, b Row) int { return a.Time.Compare(b.Time) })
		}
		all.Refused = append(all.Refused, more.Refused...)
		all.Damaged += more.Damaged
	}
	return all, err
}
