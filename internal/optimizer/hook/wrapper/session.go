package wrapper

import (
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"github.com/zeebo/blake3"

	"token-optimizer/internal/files/private"
	"token-optimizer/internal/host"
	"token-optimizer/internal/host/devin"
)

// Session carries facts about one Devin session from each hook process to the
// next. Each is a small file, named by a digest, so that no command is stored
// and no lock is needed. Where they cannot be written, nothing is wrapped.
type Session struct{ StateDir, ID string }

// The kinds of note. Their names carry the version of their format.
const (
	ticketNote     = "t1-" // the hook made this rewrite of this call
	versionNote    = "v1-" // Devin's version
	skillNote      = "k1-" // a skill was started, and may have permissions of its own
	subagentNote   = "a1-" // a subagent was started, whose calls look like its parent's
	backgroundNote = "g1-" // it runs in the background, where Devin asks no hook for approval

	notesFolder = "tickets"
	sweptFile   = "swept"

	ticketLifetime = 10 * time.Minute
	noteLifetime   = 30 * 24 * time.Hour
)

// Label is the short name of a session in the wrapper's line and in the ledger.
func Label(session string) string { return digest(session)[:8] }

func digest(parts ...string) string {
	sum := blake3.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:])
}

// Observe notes what a payload says of the session.
func (s Session) Observe(payload gjson.Result) {
	switch event, tool := payload.Get("hook_event_name").Str, payload.Get("tool_name").Str; {
	case event == devin.SessionStart:
		s.take(s.note(versionNote), noteLifetime) // Devin may have been upgraded before a resume
	case tool == "skill", event == devin.UserPromptSubmit && invokesSkill(payload.Get("prompt").Str):
		_ = s.write(s.note(skillNote), "")
	case tool == "sidekick", tool == "run_subagent" && payload.Get("tool_input.is_background").Bool():
		_ = s.write(s.note(backgroundNote), "")
		fallthrough
	case tool == "run_subagent":
		_ = s.write(s.note(subagentNote), "")
	}
}

// invokesSkill errs toward yes: it takes any /word for the name of a skill.
func invokesSkill(prompt string) bool {
	return regexp.MustCompile(`^\s*/|\s/[^\s/]+(\s|$)|@skill`).MatchString(prompt)
}

// Version is Devin's version. It is asked for once in a session.
func (s Session) Version() host.Version {
	if known, ok := s.read(s.note(versionNote)); ok {
		return host.Version(known)
	}
	version := host.AskVersion(devinProgram())
	if s.ID != "" {
		_ = s.write(s.note(versionNote), string(version))
	}
	return version
}

// devinProgram is the devin on PATH. With none there, as with Devin Desktop's copy,
// it is the program that started this hook through a shell, which Linux can tell us.
func devinProgram() string {
	const name = "devin"
	if _, err := exec.LookPath(name); err == nil {
		return name
	}
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", os.Getppid()))
	_, rest, _ := strings.Cut(string(status), "\nPPid:\t")
	grandparent, _, _ := strings.Cut(rest, "\n")
	if program, _ := os.Readlink("/proc/" + grandparent + "/exe"); filepath.Base(program) == name {
		return program
	}
	return name
}

// Issue records that the hook rewrote a call to line.
func (s Session) Issue(call, line string) error {
	return s.write(s.note(ticketNote, call), digest(s.ID, call, line))
}

// Spend reports whether a call holds a live ticket for exactly this line. Any
// attempt uses the ticket up, and of several at once at most one succeeds.
func (s Session) Spend(call, line string) bool {
	held, _ := s.read(s.note(ticketNote, call))
	return s.take(s.note(ticketNote, call), ticketLifetime) && held == digest(s.ID, call, line)
}

func (s Session) note(kind string, about ...string) string {
	return kind + digest(append(about, s.ID)...)
}

func (s Session) has(kind string) bool {
	_, found := s.read(s.note(kind))
	return found
}

func (s Session) read(name string) (text string, found bool) {
	dir, err := private.OpenIn(s.StateDir, notesFolder)
	if err != nil {
		return "", false
	}
	defer dir.Close()
	data, err := dir.ReadFile(name, 1<<10)
	return string(data), err == nil
}

func (s Session) write(name, text string) error {
	dir, err := private.MakeIn(s.StateDir, notesFolder)
	if err != nil {
		return err
	}
	defer dir.Close()
	sweep(dir)
	return dir.Replace(name, []byte(text))
}

// take removes a note, and reports whether this process did so within the note's lifetime.
func (s Session) take(name string, lifetime time.Duration) bool {
	dir, err := private.OpenIn(s.StateDir, notesFolder)
	if err != nil {
		return false
	}
	defer dir.Close()
	live := youngerThan(dir, name, lifetime)
	return dir.Remove(name) == nil && live
}

// youngerThan counts distance either way, so that a clock set back neither
// voids a fresh file nor keeps an old one alive.
func youngerThan(dir *private.Dir, name string, age time.Duration) bool {
	info, err := dir.Stat(name)
	return err == nil && time.Since(info.Modified).Abs() <= age
}

// sweep now and then removes what has run out. Tickets go unspent wherever Devin asks no permission.
func sweep(dir *private.Dir) {
	if youngerThan(dir, sweptFile, ticketLifetime) || dir.Replace(sweptFile) != nil {
		return
	}
	names, _ := dir.Names()
	for _, name := range names {
		lifetime := noteLifetime
		if strings.HasPrefix(name, ticketNote) {
			lifetime = ticketLifetime
		}
		if !youngerThan(dir, name, lifetime) {
			_ = dir.Remove(name)
		}
	}
}
