package files

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"golang.org/x/sys/windows"
)

func openNoWait(path string) (*os.File, error) { return os.Open(path) }

// rename can also replace a program that is running, which Windows lets us
// move aside but not overwrite. The old one is then among the Leftovers.
func rename(from, to string) error {
	err := os.Rename(from, to)
	aside := from + ".old"
	if err == nil || !Executable(to) || os.Rename(to, aside) != nil {
		return err
	}
	if err = os.Rename(from, to); err != nil {
		_ = os.Rename(aside, to)
	}
	return err
}

// dirLock uses a file that stands for the folder, since Windows locks no folders.
func dirLock(path string) *flock.Flock {
	name := sha256.Sum256([]byte(strings.ToLower(path)))
	return flock.New(filepath.Join(os.TempDir(), fmt.Sprintf("token-optimizer-%x.lock", name[:8])))
}

// copyOwner gives the new file the access list of the old one, which is what
// says who may use a file on Windows.
func copyOwner(path string, to *os.File) {
	security, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		return
	}
	// A list that is only inherited comes from the folder, as the new file's does.
	if control, _, _ := security.Control(); control&windows.SE_DACL_PROTECTED != 0 {
		list, _, _ := security.DACL()
		const what = windows.DACL_SECURITY_INFORMATION | windows.PROTECTED_DACL_SECURITY_INFORMATION
		_ = windows.SetNamedSecurityInfo(to.Name(), windows.SE_FILE_OBJECT, what, nil, nil, list, nil)
	}
}

// IsTrusted reports whether an account is the user, the system or the
// administrators, who can reach any file as root can on Unix.
func IsTrusted(account *windows.SID) bool {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	return err == nil && account.Equals(user.User.Sid) ||
		account.IsWellKnown(windows.WinLocalSystemSid) || account.IsWellKnown(windows.WinBuiltinAdministratorsSid)
}

// OwnedByOther reports whether path exists and belongs to another user.
func OwnedByOther(path string) bool {
	security, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		return false
	}
	owner, _, _ := security.Owner()
	return owner != nil && !IsTrusted(owner)
}

// HardLinked reports whether the file at path has more than one name.
func HardLinked(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var info windows.ByHandleFileInformation
	return windows.GetFileInformationByHandle(windows.Handle(file.Fd()), &info) == nil && info.NumberOfLinks > 1
}

// CheckWritable says why the file or folder at path cannot be written, if so.
// It knows only the read-only attribute; an access list shows when we write.
func CheckWritable(path string) error {
	info, err := os.Stat(path)
	if err == nil && !info.IsDir() && info.Mode().Perm()&0o200 == 0 {
		return fs.ErrPermission
	}
	return err
}

// Executable reports whether path is a program that we may run.
func Executable(path string) bool {
	_, err := os.Stat(path)
	return err == nil && strings.EqualFold(filepath.Ext(path), ".exe")
}

// DiskFull reports whether the disk that holds dir has no room for our files.
func DiskFull(dir string) bool {
	var free uint64
	name, err := windows.UTF16PtrFromString(dir)
	return err == nil && windows.GetDiskFreeSpaceEx(name, &free, nil, nil) == nil && free == 0
}
