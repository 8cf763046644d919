package ledger

import "time"

// ReadAll is Read for several state folders. Only the first must be readable:
// a fault in another counts as a refused file.
func ReadAll(stateDirs []string, now time.Time) (Contents, error) {
	all, err := Read(stateDirs[0], now)
	for _, dir := range stateDirs[1:] {
		more, err := Read(dir, now)
		if err != nil {
			more.Refused = []error{err}
		}
		all.Rows = append(all.Rows, more.Rows...)
		all.Refused = append(all.Refused, more.Refused...)
		all.Damaged += more.Damaged
	}
	return all, err
}
