package capture

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// identity tells a file from one put in its place. A new file often gets the
// number of the one just removed, so the birth time counts too, where it is kept.
func identity(file *os.File) string {
	var st unix.Statx_t
	if unix.Statx(int(file.Fd()), "", unix.AT_EMPTY_PATH, unix.STATX_INO|unix.STATX_BTIME, &st) == nil {
		return fmt.Sprintf("%d %d.%d", st.Ino, st.Btime.Sec, st.Btime.Nsec)
	}
	var plain unix.Stat_t
	_ = unix.Fstat(int(file.Fd()), &plain)
	return fmt.Sprintf("%d 0.0", plain.Ino)
}
