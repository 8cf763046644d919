package capture

import (
	"fmt"
	"os"

	"golang.org/x/sys/windows"
)

// identity tells a file from one put in its place, by its number, which NTFS does not use again.
func identity(file *os.File) string {
	var info windows.ByHandleFileInformation
	_ = windows.GetFileInformationByHandle(windows.Handle(file.Fd()), &info)
	return fmt.Sprintf("%d.%d", info.FileIndexHigh, info.FileIndexLow)
}
