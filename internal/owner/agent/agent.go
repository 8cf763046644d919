// Package agent runs a builder, a reviewer or a tester, as a local command or as a
// session of Devin's cloud. A job is started once, however often it is asked for.
package agent

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"text/template"
	"time"

	"github.com/gofrs/flock"

	"token-optimizer/internal/files"
	"token-optimizer/internal/owner/checkout"
	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/settings"
)

// Agent runs jobs. Every method may be called again after a crash, by another process.
type Agent interface {
	// Find returns the ID of the session that has the tag, or "".
	Find(ctx context.Context, tag string) (string, error)
	// Start begins a job whose tag Find does not know, and returns its session's ID.
	Start(ctx context.Context, job Job) (string, error)
	Poll(ctx context.Context, id string) (Status, error)
	// Stop ends a session for good.
	Stop(ctx context.Context, id string) error
	// Archive puts away a session that has ended.
	Archive(ctx context.Context, id string) error
}

// Job is one piece of work for a fresh agent.
type Job struct {
	Tag   string // unique to the job
	Title string
	// Packet is all that the agent is told. The first file holds its instructions.
	Packet []File
	// Schema describes the answer.
	Schema json.RawMessage
	// Cap is the most ACUs that a cloud session may use.
	Cap int
	// Checkout fills the folder in which a local agent works.
	Checkout func(dir string) error
}

// File is one file of a packet. It need not be text.
type File struct{ Name, Text string }

// Progress is how far a session has come.
type Progress string

// A session that is Finished may still have left no answer. The last two need a person.
const (
	Running   Progress = "running"
	Finished  Progress = "finished"
	Failed    Progress = "failed"
	Waiting   Progress = "waiting for approval"
	Suspended Progress = "suspended for a limit or a bill"
)

// Status is what is known of a session.
type Status struct {
	Progress Progress
	Detail   string // why it failed, or the last that it printed
	URL      string // where a person can see it
	Answer   []byte
	ACUs     float64
	// Pulls are the addresses of pull requests that the session opened by itself.
	Pulls []string
}

// PlaybookPrompt is the text that says how the team works.
const PlaybookPrompt = "playbook.md"

//go:embed prompts
var texts embed.FS

var prompts = template.Must(template.New("").Funcs(template.FuncMap{"lines": strings.Lines, "quote": Quote}).ParseFS(texts, "prompts/*"))

// Prompt returns one of our own texts, filled in with data.
func Prompt(name string, data any) string { return Fill(prompts, name, data) }

// Fill runs one of the program's own templates.
func Fill(templates *template.Template, name string, data any) string {
	var b strings.Builder
	if err := templates.ExecuteTemplate(&b, name, data); err != nil {
		panic(err)
	}
	return b.String()
}

// LoadPrompt returns a text as the team has it at a commit, or else ours.
func LoadPrompt(ctx context.Context, repo git.Repo, commit, name string) (string, error) {
	text, err := repo.File(ctx, commit, ".devin/owner/"+name)
	if errors.Is(err, fs.ErrNotExist) {
		return Prompt(name, nil), nil
	}
	return strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff")) + "\n", err
}

// NewJob returns a job whose packet holds the role's instructions, and then the files.
// A team may replace the instructions, but not the form of the answer, which our code reads.
func NewJob(ctx context.Context, repo git.Repo, commit string, role settings.Role, files ...File) (Job, error) {
	text, err := LoadPrompt(ctx, repo, commit, string(role)+".md")
	instructions := File{Name: "brief.md", Text: text + Prompt(string(role)+"-answer.md", nil)}
	return Job{Packet: append([]File{instructions}, files...), Schema: []byte(Prompt(string(role)+"-schema.json", nil))}, err
}

// Quote keeps a text from passing for the lines around it.
func Quote(text string) string {
	return "> " + strings.NewReplacer("\r", "", "\n", "\n> ").Replace(strings.TrimSpace(text))
}

// Command is a local program as an agent. It runs apart from the process that
// started it, and keeps its whole state in a folder, so a later process can
// take over.
type Command struct {
	Line string   // a shell line
	Dir  string   // holds a folder for each session
	Env  []string // the program's environment, which must hold no token, and nothing that ties git to a repository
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
const supervisor = `echo $$ >"$1/pid"; sh -c "$2" <"$3" >"$1/log" 2>&1 3>&-; echo $? >"$1/exit"; kill -s KILL 0`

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
	id, packet := job.Tag, c.path(job.Tag, packetDir)
	err := cmp.Or(os.RemoveAll(c.path(id, "")), os.MkdirAll(packet, 0o700), job.Checkout(c.Copy(id)))
	for _, file := range job.Packet {
		err = cmp.Or(err, os.WriteFile(filepath.Join(packet, file.Name), []byte(file.Text), 0o600))
	}
	alive, failed := os.Create(c.path(id, aliveFile))
	// The supervisor inherits this descriptor, and the lock with it.
	if err := cmp.Or(err, failed, syscall.Flock(int(alive.Fd()), syscall.LOCK_EX)); err != nil {
		alive.Close()
		return "", err
	}
	defer alive.Close()
	cmd := exec.Command("sh", "-c", supervisor, "sh", c.path(id, ""), c.Line, filepath.Join(packet, job.Packet[0].Name))
	cmd.Dir, cmd.ExtraFiles, cmd.SysProcAttr = c.Copy(id), []*os.File{alive}, &syscall.SysProcAttr{Setsid: true}
	cmd.Env = slices.Concat(c.Env, []string{
		"OWNER_PACKET=" + packet, "OWNER_ANSWER=" + c.path(id, answerFile), "PWD=" + cmd.Dir,
		// Neither gh nor git may fall back on the user's stored login.
		"GH_CONFIG_DIR=" + c.path(id, "gh"), "GIT_CONFIG_PARAMETERS='credential.helper='", "SSH_AUTH_SOCK=",
	})
	if err := cmd.Start(); err != nil {
		return "", err
	}
	go func() { _ = cmd.Wait() }() // the status is in the exit file
	return id, nil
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
	n := -1
	_, _ = fmt.Sscan(string(text), &n)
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
	file, _ := os.Open(c.path(id, logFile)) // a missing log reads as empty
	defer file.Close()
	_, short := file.Seek(-logTailBytes, io.SeekEnd)
	tail, _ := io.ReadAll(file)
	if short == nil {
		_, tail, _ = bytes.Cut(tail, []byte("\n"))
	}
	return strings.TrimSuffix(fmt.Sprintf("; it last printed %q", bytes.TrimSpace(tail)), `; it last printed ""`)
}

// Stop implements Agent. While the lock is held, the recorded process is still ours.
func (c Command) Stop(ctx context.Context, id string) error {
	for ; c.alive(id) && ctx.Err() == nil; time.Sleep(pollPause) {
		if pid := c.number(id, pidFile); pid > 1 {
			_ = syscall.Kill(-pid, syscall.SIGKILL) // it may have just ended
		}
	}
	c.killOrphans(id)
	return ctx.Err()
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
	for err == nil && c.alive(id) && ctx.Err() == nil {
		time.Sleep(pollPause)
	}
	if err = cmp.Or(err, context.Cause(ctx), c.Stop(context.WithoutCancel(ctx), job.Tag)); err != nil {
		return Status{}, err
	}
	return c.Poll(ctx, id)
}
