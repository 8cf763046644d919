package capture

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// identity tells a file from one put in its place, by its number and birth time.
func identity(file *os.File) string {
	var st unix.Stat_t
	_ = unix.Fstat(int(file.Fd()), &st)
	return fmt.Sprintf("%d %d.%d", st.Ino, st.Btim.Sec, st.Btim.Nsec)
}
