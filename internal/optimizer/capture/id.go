package capture

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
)

// ID names a capture. It is all digits, which cost the fewest tokens, and its
// length tells the two kinds apart.
type ID string

const (
	automaticDigits = 12
	explicitDigits  = 15
)

// NewID draws the ID for an automatic capture.
func NewID() ID { return randomID(automaticDigits) }

func randomID(digits int) ID {
	low := uint64(1)
	for range digits - 1 {
		low *= 10
	}
	return ID(strconv.FormatUint(low+rand.Uint64N(9*low), 10))
}

// ParseID checks an ID's form, so that it is safe to use as a file name. It also
// accepts the name of an explicit capture's folder.
func ParseID(text string) (ID, error) {
	id := strings.TrimPrefix(text, folderPrefix)
	rightLength := len(id) == automaticDigits || len(id) == explicitDigits
	if !rightLength || strings.Trim(id, "0123456789") != "" {
		return "", fmt.Errorf("capture %.40q is unknown: an ID has %d or %d digits", text, automaticDigits, explicitDigits)
	}
	return ID(id), nil
}

// Automatic reports whether run or a hook made the capture, rather than prepare.
func (id ID) Automatic() bool { return len(id) == automaticDigits }
