package private

import (
	"io/fs"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"

	"token-optimizer/internal/files"
)

// ownerOnly describes a new file or folder that inherits nothing, and that the
// user alone may use.
func ownerOnly() (*windows.SecurityAttributes, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, err
	}
	sid := user.User.Sid.String()
	security, err := windows.SecurityDescriptorFromString("O:" + sid + "D:P(A;OICI;FA;;;" + sid + ")")
	attributes := &windows.SecurityAttributes{SecurityDescriptor: security}
	attributes.Length = uint32(unsafe.Sizeof(*attributes))
	return attributes, err
}

func (d *Dir) mkdir(name string) error {
	path, err := windows.UTF16PtrFromString(d.Path(name))
	if err != nil {
		return err
	}
	security, err := ownerOnly()
	if err != nil {
		return err
	}
	return windows.CreateDirectory(path, security)
}

// openNoFollow opens a reparse point as itself, for check to refuse. Names are
// reached by path, which is safe because an open folder cannot be renamed.
func (d *Dir) openNoFollow(name string, flag int, as use) (*os.File, error) {
	path, err := windows.UTF16PtrFromString(d.Path(name))
	if err != nil {
		return nil, d.fail("open", name, err)
	}
	var access uint32 = windows.GENERIC_READ
	switch {
	case flag&os.O_APPEND != 0:
		// Without the right to write elsewhere, each write lands whole at the end.
		access |= windows.FILE_GENERIC_WRITE &^ windows.FILE_WRITE_DATA
	case flag&(os.O_WRONLY|os.O_RDWR) != 0:
		access |= windows.GENERIC_WRITE
	}
	var share uint32 = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE
	if as != privateDir {
		share |= windows.FILE_SHARE_DELETE
	}
	var creation uint32 = windows.OPEN_EXISTING
	switch {
	case flag&os.O_EXCL != 0:
		creation = windows.CREATE_NEW
	case flag&os.O_CREATE != 0:
		creation = windows.OPEN_ALWAYS
	}
	security, err := ownerOnly()
	if err != nil {
		return nil, d.fail("open", name, err)
	}
	const flags = windows.FILE_FLAG_OPEN_REPARSE_POINT | windows.FILE_FLAG_BACKUP_SEMANTICS
	handle, err := windows.CreateFile(path, access, share, security, creation, flags, 0)
	if err != nil {
		return nil, d.fail("open", name, err)
	}
	return os.NewFile(uintptr(handle), d.Path(name)), nil
}

func check(file *os.File, as use) error {
	path, handle := file.Name(), windows.Handle(file.Fd())
	var info windows.ByHandleFileInformation
	if err := windows.GetFileInformationByHandle(handle, &info); err != nil {
		return &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	if what := wrongKind(info, as); what != "" {
		return refuse(path, what)
	}
	security, err := windows.GetSecurityInfo(handle, windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION|windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		return &fs.PathError{Op: "read the access list of", Path: path, Err: err}
	}
	if what := wrongAccess(security, as); what != "" {
		return refuse(path, what)
	}
	return nil
}

func wrongKind(info windows.ByHandleFileInformation, as use) string {
	isDir := info.FileAttributes&windows.FILE_ATTRIBUTE_DIRECTORY != 0
	switch {
	case info.FileAttributes&windows.FILE_ATTRIBUTE_REPARSE_POINT != 0:
		return "a link or another reparse point"
	case as == privateDir && !isDir:
		return "not a folder"
	case as != privateDir && isDir:
		return "not a regular file"
	case !isDir && info.NumberOfLinks > 1:
		return "a hard link"
	}
	return ""
}

func wrongAccess(security *windows.SECURITY_DESCRIPTOR, as use) string {
	if owner, _, _ := security.Owner(); owner == nil || !files.IsTrusted(owner) {
		return "owned by another user"
	}
	list, _, _ := security.DACL()
	if list == nil {
		return "open to other users (it has no access list)"
	}
	var harmless windows.ACCESS_MASK
	if as == ownFile {
		harmless = windows.FILE_GENERIC_READ | windows.FILE_GENERIC_EXECUTE
	}
	for i := range uint32(list.AceCount) {
		var entry *windows.ACCESS_ALLOWED_ACE
		if windows.GetAce(list, i, &entry) != nil {
			return "guarded by an access list that cannot be read"
		}
		if entry.Header.AceType == windows.ACCESS_DENIED_ACE_TYPE || entry.Mask&^harmless == 0 {
			continue
		}
		// An entry of any other type has its account elsewhere, and is not trusted.
		if entry.Header.AceType != windows.ACCESS_ALLOWED_ACE_TYPE || !files.IsTrusted((*windows.SID)(unsafe.Pointer(&entry.SidStart))) {
			return "open to other users (by its access list)"
		}
	}
	return ""
}

// Rename moves a file within d, over any other of the new name.
func (d *Dir) Rename(from, to string) error { return os.Rename(d.Path(from), d.Path(to)) }

// Remove deletes a file.
func (d *Dir) Remove(name string) error { return os.Remove(d.Path(name)) }

// Stat describes name itself, even if it is a link.
func (d *Dir) Stat(name string) (Info, error) {
	info, err := os.Lstat(d.Path(name))
	if err != nil {
		return Info{}, err
	}
	return Info{Size: info.Size(), Modified: info.ModTime()}, nil
}

// OpenToOthers reports whether the permissions of a file or folder would get it refused.
func OpenToOthers(path string, _ fs.FileInfo) bool {
	security, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION|windows.DACL_SECURITY_INFORMATION)
	return err == nil && wrongAccess(security, privateFile) != ""
}
