package hosttest

import (
	"bytes"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// insideVariable tells a test binary that it was started again by Isolated.
const insideVariable = Variable + "_ISOLATED"

// Isolated runs the body of a test in a second copy of the test binary, whose
// network has only loopback. Servers that the body starts share that network.
// Where the system gives us no namespace, the body runs here.
func Isolated(t *testing.T, body func(t *testing.T)) {
	t.Helper()
	Require(t)
	if os.Getenv(insideVariable) != "" {
		if err := raiseLoopback(); err != nil {
			t.Fatalf("loopback is down in the namespace: %v", err)
		}
		body(t)
		return
	}
	var out bytes.Buffer
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run="+pattern)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), insideVariable+"=1"), &out, &out
	cmd.SysProcAttr = ownNetwork()
	if err := cmd.Start(); err != nil {
		t.Logf("running without a network namespace: %v", err)
		body(t)
		return
	}
	err := cmd.Wait()
	t.Log("\n" + out.String())
	switch {
	case err != nil:
		t.Fatal(err)
	case !strings.Contains(out.String(), "--- PASS: "+t.Name()+" "):
		t.Skip("skipped in the namespace")
	}
}

// ownNetwork needs a user namespace too, for anyone but root.
func ownNetwork() *syscall.SysProcAttr {
	attr := &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNET}
	if uid, gid := os.Geteuid(), os.Getegid(); uid != 0 {
		attr.Cloneflags |= unix.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
		attr.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN}
	}
	return attr
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
