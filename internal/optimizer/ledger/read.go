package ledger

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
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

// LastHook returns when the hook last fired, if the ledger still knows.
func LastHook(stateDir string) (time.Time, bool) {
	c, _ := Read(stateDir, time.Now())
	for _, row := range slices.Backward(c.Rows) {
		if row.Event == Hook || row.Event == After {
			return row.Time, true
		}
	}
	return time.Time{}, false
}

// Problem is something wrong with the ledger, and what to do about it.
type Problem struct {
	What, Fix string
	// Lasting is false where later rows are still recorded in full.
	Lasting bool
}

// Check looks for damaged rows, a bad key and unsafe files. It writes nothing.
func Check(stateDir string) []Problem {
	const refusedFix = "remove it, or make it yours alone with chmod go-rwx"
	dir, err := private.OpenIn(stateDir, folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return []Problem{{What: "the ledger cannot be opened: " + err.Error(), Fix: refusedFix, Lasting: true}}
	}
	defer dir.Close()
	var problems []Problem
	switch err := checkKey(dir); {
	case errors.Is(err, errNoKey):
		problems = append(problems, Problem{What: dir.Path(keyName) + " " + err.Error(), Fix: "nothing to do: the next command makes a new one"})
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		problems = append(problems, Problem{What: "sessions cannot be told apart: " + err.Error(), Fix: "remove it; the next command makes a new key", Lasting: true})
	}
	c, err := Read(stateDir, time.Now())
	if err != nil {
		c.Refused = append(c.Refused, err)
	}
	for _, err := range c.Refused {
		problems = append(problems, Problem{What: "a part of the ledger is not counted: " + err.Error(), Fix: refusedFix})
	}
	if c.Damaged > 0 {
		problems = append(problems, Problem{
			What: fmt.Sprintf("damaged rows in the ledger are not counted: %d", c.Damaged),
			Fix:  fmt.Sprintf("they expire within %d days; to start afresh, remove %s", MaxDays, dir.Path("")),
		})
	}
	return problems
}

func checkKey(dir *private.Dir) error {
	file, err := dir.OpenFile(keyName, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = readKey(file)
	return err
}
