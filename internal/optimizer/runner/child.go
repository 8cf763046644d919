//go:build unix

package runner

import (
	"errors"
	"os"
	"os/signal"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// signalBase plus a signal's number is the status that a shell reports for it.
	signalBase = 128
	// forwardDelay lets a signal sent to the whole group, as Devin's are, do its
	// work. We cannot tell it from one sent to us alone, and a second signal
	// aborts many a clean-up, so we wait as long as Devin does before it kills.
	forwardDelay = 5 * time.Second
	// lastWords is how long we may go on writing once signalled and childless.
	lastWords = 2 * time.Second
)

// child is the running command. Its exit, and each signal that we receive,
// puts a byte in the wake pipe so that the pump's poll returns.
type child struct {
	pid                 int
	wakeRead, wakeWrite int
	signalled           atomic.Bool
	done                chan struct{}
	status              syscall.WaitStatus // set before done closes
}

func startChild(argv []string, fds []uintptr) (*child, error) {
	c := &child{done: make(chan struct{})}
	var err error
	if c.wakeRead, c.wakeWrite, err = pipe(); err != nil {
		return nil, err
	}
	// Listen first: a signal must not catch us with a child and no handler.
	signals := make(chan os.Signal, 8)
	for _, sig := range relayed() {
		// One that is ignored, as under nohup, stays ignored in the child too.
		if !signal.Ignored(sig) {
			signal.Notify(signals, sig)
		}
	}
	if c.pid, err = start(argv, fds); err != nil {
		return nil, err
	}
	go c.wait()
	go func() {
		for received := range signals {
			c.signalled.Store(true)
			c.wake()
			sig, _ := received.(syscall.Signal)
			go c.forward(sig)
		}
	}()
	return c, nil
}

// relayed are the signals that are meant for the child. Those of a crash reach
// us here only when a process sent them; unheard, they would make Go dump its
// stacks and exit 2.
func relayed() []syscall.Signal {
	return []syscall.Signal{
		syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGALRM,
		syscall.SIGABRT, syscall.SIGSEGV, syscall.SIGBUS, syscall.SIGFPE, syscall.SIGILL, syscall.SIGTRAP, syscall.SIGSYS,
		ownCrashSignal,
	}
}

func (c *child) wait() {
	for {
		if _, err := syscall.Wait4(c.pid, &c.status, 0, nil); !errors.Is(err, syscall.EINTR) {
			break
		}
	}
	close(c.done)
	c.wake()
}

func (c *child) forward(sig syscall.Signal) {
	select {
	case <-time.After(forwardDelay):
		_ = syscall.Kill(c.pid, sig)
		if <-c.done; !c.status.Signaled() {
			return // it survived the signal, and its last output is still due
		}
	case <-c.done:
	}
	// Still here after this, we are stuck on a reader that does not read.
	time.Sleep(lastWords)
	os.Exit(die(sig))
}

func (c *child) wake() { _, _ = unix.Write(c.wakeWrite, []byte{0}) }

func (c *child) exited() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

// die ends this process by a signal. Go answers some signals with a stack dump
// and status 2, so a shell takes our place and does it, leaving no core file.
// It returns, with a shell's status for the signal, only if there is no shell.
func die(sig syscall.Signal) int {
	status := signalBase + int(sig)
	script := "ulimit -c 0; kill -" + strconv.Itoa(int(sig)) + " $$; exit " + strconv.Itoa(status)
	_ = syscall.Exec(shellPath, []string{"sh", "-c", script}, nil)
	return status
}
