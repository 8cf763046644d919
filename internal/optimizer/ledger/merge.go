package ledger

import (
	"slices"
	"time"
)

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
