package private

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/windows"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// scratch does without t.TempDir, whose clean-up fails under Wine.
func scratch(t *testing.T) *Dir {
	t.Helper()
	parent, err := os.MkdirTemp("", "private")
	must(t, err)
	dir, err := MakeIn(filepath.Join(parent, "a b", "state"), "sub")
	must(t, err)
	t.Cleanup(func() {
		dir.Close()
		_ = os.RemoveAll(parent)
	})
	return dir
}

func TestFilesAreWrittenAppendedAndListed(t *testing.T) {
	dir := scratch(t)
	must(t, dir.Replace("f", []byte("old")))
	must(t, dir.Replace("f", []byte("one ")))
	file, err := dir.OpenFile("f", os.O_WRONLY|os.O_APPEND)
	must(t, err)
	_, err = file.WriteString("two")
	must(t, errors.Join(err, file.Close()))
	if data, err := dir.ReadFile("f", 7); err != nil || string(data) != "one two" {
		t.Errorf("read %q, %v", data, err)
	}
	for range 2 {
		if names, err := dir.Names(); err != nil || !slices.Equal(names, []string{"f"}) {
			t.Errorf("listed %q, %v", names, err)
		}
	}
	if err := dir.Create("f"); !errors.Is(err, os.ErrExist) {
		t.Errorf("a name that is taken: %v", err)
	}
}

func TestAFileThatOthersMayReadIsRefused(t *testing.T) {
	dir := scratch(t)
	must(t, dir.Create("f"))
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	must(t, err)
	security, err := windows.SecurityDescriptorFromString("D:P(A;;FA;;;" + user.User.Sid.String() + ")(A;;FR;;;WD)")
	must(t, err)
	list, _, _ := security.DACL()
	must(t, windows.SetNamedSecurityInfo(dir.Path("f"), windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION, nil, nil, list, nil))
	if _, err := dir.ReadFile("f", 1); !errors.Is(err, ErrUnsafe) {
		t.Errorf("as a private file: %v", err)
	}
	if _, err := ReadOwn(dir.Path("f"), 1); err != nil {
		t.Errorf("as another program's file: %v", err)
	}
}

func TestAccessLists(t *testing.T) {
	for _, c := range []struct {
		sddl string
		as   use
		want string
	}{
		{"O:BAD:P(A;;FA;;;SY)(A;;FA;;;BA)", privateFile, ""},
		{"O:BAD:P(D;;FA;;;BG)(A;;FA;;;BA)", privateFile, ""},
		{"O:BGD:P(A;;FA;;;SY)", privateFile, "owned by another user"},
		{"O:BA", privateFile, "open to other users"},
		{"O:BAD:P(A;;FR;;;BU)", privateDir, "open to other users"},
		{"O:BAD:P(A;;FR;;;BU)", ownFile, ""},
		{"O:BAD:P(A;;FW;;;BU)", ownFile, "open to other users"},
	} {
		security, err := windows.SecurityDescriptorFromString(c.sddl)
		must(t, err)
		if got, _, _ := strings.Cut(wrongAccess(security, c.as), " ("); got != c.want {
			t.Errorf("%s: %q, want %q", c.sddl, got, c.want)
		}
	}
}

// Wine makes no reparse points, so this gives the check what Windows says of one.
func TestReparsePointsAndHardLinksAreRefused(t *testing.T) {
	junction := windows.ByHandleFileInformation{FileAttributes: windows.FILE_ATTRIBUTE_REPARSE_POINT | windows.FILE_ATTRIBUTE_DIRECTORY}
	symlink := windows.ByHandleFileInformation{FileAttributes: windows.FILE_ATTRIBUTE_REPARSE_POINT}
	if wrongKind(junction, privateDir) == "" || wrongKind(symlink, privateFile) == "" {
		t.Error("a reparse point was accepted")
	}
	dir := scratch(t)
	must(t, dir.Create("f"))
	must(t, os.Link(dir.Path("f"), dir.Path("twin")))
	if _, err := dir.ReadFile("twin", 1); !errors.Is(err, ErrUnsafe) {
		t.Errorf("a hard link: %v", err)
	}
}
