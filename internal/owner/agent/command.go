package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"token-optimizer/internal/files"
	"token-optimizer/internal/owner/checkout"
	"token-optimizer/internal/owner/git"
)

// Command is a local program as an agent. It runs apart from the process that
// started it, and keeps its whole state in a folder, so a later process can
// take over.
type Command struct {
	Line string   // a shell line
	Dir  string   // holds a folder for each session
	Env  []string // the program's environment, which must hold no token
}

// The files in a session's folder.
const (
	packetDir  = "packet"
	copyDir    = "copy"
	answerFile = "answer.json"
	logFile    = "log"
	pidFile    = "pid"
	exitFile   = "exit"
	aliveFile  = "alive" // locked for as long as the supervisor lives
)

const (
	maxAnswerBytes = 1 << 20
	logTailBytes   = 600
	pollPause      = 20 * time.Millisecond
)

// supervisor runs the line $2 for the session in $1, on the input $3, records its status, and
// ends whatever it left behind. It alone keeps descriptor 3, the lock.
const supervisor = `echo $$ >"$1/pid"; sh -c "$2" <"$3" 3>&-; echo $? >"$1/exit"; kill -s KILL 0`

// Copy returns the folder in which a session works.
func (c Command) Copy(id string) string { return c.path(id, copyDir) }

func (c Command) path(id, name string) string { return filepath.Join(c.Dir, filepath.Base(id), name) }

// Find implements Agent.
func (c Command) Find(_ context.Context, tag string) (string, error) {
	if c.alive(tag) || c.number(tag, pidFile) > 0 {
		return tag, nil
	}
	return "", nil
}

// Start implements Agent. The program also gets its instructions on standard input.
func (c Command) Start(_ context.Context, job Job) (string, error) {
	id := job.Tag
	if err := c.prepare(job); err != nil {
		return "", err
	}
	alive, err := os.Create(c.path(id, aliveFile))
	if err != nil {
		return "", err
	}
	defer alive.Close()
	// The supervisor inherits this descriptor, and the lock with it.
	if err := syscall.Flock(int(alive.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}
	log, err := os.Create(c.path(id, logFile))
	if err != nil {
		return "", err
	}
	defer log.Close()

	cmd := exec.Command("sh", "-c", supervisor, "sh", c.path(id, ""), c.Line, filepath.Join(c.path(id, packetDir), job.Packet[0].Name))
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.Copy(id), log, log
	cmd.ExtraFiles = []*os.File{alive}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Env = slices.Concat(git.Unbound(c.Env), []string{
		"OWNER_PACKET=" + c.path(id, packetDir), "OWNER_ANSWER=" + c.path(id, answerFile), "PWD=" + cmd.Dir,
		// Neither gh nor git may fall back on the user's stored login.
		"GH_CONFIG_DIR=" + c.path(id, "gh"), "GIT_CONFIG_PARAMETERS='credential.helper='", "SSH_AUTH_SOCK=",
	})
	if err := cmd.Start(); err != nil {
		return "", err
	}
	go func() { _ = cmd.Wait() }() // the status is in the exit file
	return id, nil
}

func (c Command) prepare(job Job) error {
	if err := os.RemoveAll(c.path(job.Tag, "")); err != nil {
		return err
	}
	packet := c.path(job.Tag, packetDir)
	if err := os.MkdirAll(packet, 0o700); err != nil {
		return err
	}
	for _, file := range job.Packet {
		if err := os.WriteFile(filepath.Join(packet, file.Name), []byte(file.Text), 0o600); err != nil {
			return err
		}
	}
	return job.Checkout(c.Copy(job.Tag))
}

func (c Command) alive(id string) bool {
	lock := flock.New(c.path(id, aliveFile))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// number returns what one of the supervisor's files holds, or -1.
func (c Command) number(id, name string) int {
	text, _ := os.ReadFile(c.path(id, name))
	n, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		return -1
	}
	return n
}

// Poll implements Agent.
func (c Command) Poll(_ context.Context, id string) (Status, error) {
	if c.alive(id) {
		return Status{Progress: Running}, nil
	}
	switch exit := c.number(id, exitFile); {
	case exit < 0:
		return Status{Progress: Failed, Detail: "it was killed, or its folder is gone"}, nil
	case exit > 0:
		return Status{Progress: Failed, Detail: fmt.Sprintf("it exited with status %d%s", exit, c.logTail(id))}, nil
	}
	answer, err := files.Read(c.path(id, answerFile), maxAnswerBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return Status{Progress: Failed, Detail: "it wrote no answer to $OWNER_ANSWER" + c.logTail(id)}, nil
	}
	if err != nil {
		return Status{Progress: Failed, Detail: "its answer cannot be read: " + err.Error()}, nil //nolint:nilerr // its fault
	}
	return Status{Progress: Finished, Answer: answer}, nil
}

// logTail quotes the whole lines that end the log: half a line may be half a credential.
func (c Command) logTail(id string) string {
	file, err := os.Open(c.path(id, logFile))
	if err != nil {
		return ""
	}
	defer file.Close()
	_, short := file.Seek(-logTailBytes, io.SeekEnd)
	tail, _ := io.ReadAll(file)
	text := string(tail)
	if short == nil {
		_, text, _ = strings.Cut(text, "\n")
	}
	if text = strings.TrimSpace(text); text == "" {
		return ""
	}
	return fmt.Sprintf("; it last printed %q", text)
}

// Stop implements Agent. While the lock is held, the recorded process is still ours.
func (c Command) Stop(ctx context.Context, id string) error {
	for c.alive(id) {
		if pid := c.number(id, pidFile); pid > 1 {
			_ = syscall.Kill(-pid, syscall.SIGKILL) // it may have just ended
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollPause):
		}
	}
	c.killOrphans(id)
	return nil
}

// killOrphans ends what a session started in a process group of its own.
func (c Command) killOrphans(id string) { checkout.KillByEnv("OWNER_ANSWER=" + c.path(id, answerFile)) }

// Archive implements Agent. The packet, the answer and the log are kept.
func (c Command) Archive(_ context.Context, id string) error {
	c.killOrphans(id)
	return os.RemoveAll(c.Copy(id))
}

// Run does a job from start to end, and stops the program if ctx ends first.
func (c Command) Run(ctx context.Context, job Job) (Status, error) {
	id, err := c.Start(ctx, job)
	if err != nil {
		return Status{}, err
	}
	for c.alive(id) {
		select {
		case <-ctx.Done():
			return Status{}, errors.Join(context.Cause(ctx), c.Stop(context.WithoutCancel(ctx), id))
		case <-time.After(pollPause):
		}
	}
	return c.Poll(ctx, id)
}
