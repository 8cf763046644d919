package wrapper

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/blake3"

	"token-optimizer/internal/files/private"
	"token-optimizer/internal/host"
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/optimizer/settings"
)

// Session carries facts about one Devin session from each hook process to the
// next. Each is a small file, named by a digest, so that no command is stored
// and no lock is needed. Where they cannot be written, nothing is wrapped.
type Session struct{ StateDir, ID string }

// The kinds of note. Their names carry the version of their format.
const (
	ticketNote  = "t1-" // the hook made this rewrite of this call
	versionNote = "v1-" // Devin's version
	startNote   = "s1-" // a skill or a subagent was started
	configNote  = "c1-" // a digest of the rules and hooks that Devin started with, or else ownConfig

	ownConfig = "--config"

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

// Note remembers that something has started in the session.
func (s Session) Note(start devin.Start) {
	// Devin may have been upgraded before a resume. With no version on record, the session
	// is new to us: it may be a fork, which keeps its parent's skills under another ID.
	if start == devin.Resume && !s.take(versionNote+digest(s.ID)) {
		start = devin.Skill
	}
	if start != "" && start != devin.Resume {
		_ = s.write(startNote+digest(s.ID, string(start)), "")
	}
}

// Begin records the rules and hooks as Devin starts. It keeps those for the whole
// session, whatever happens to the files, while we read the files at each call.
func Begin(env Env) {
	earlier, found := env.Session.config()
	var config string
	switch {
	case devin.HasOwnConfig():
		config = ownConfig
	case settings.Automatic(env.Dirs):
		// We cannot tell whether Devin has read the files again, so a second start must agree with the first.
		if config = configDigest(env); found && earlier != config {
			config = "changed"
		}
	case !found:
		return
	}
	_ = env.Session.write(configNote+digest(env.Session.ID), config)
}

// config returns what Begin recorded.
func (s Session) config() (string, bool) { return s.read(configNote + digest(s.ID)) }

func configDigest(env Env) string {
	folders := (&trial{Env: env}).configFolders()
	rules, err := devin.LoadRules(env.Dirs, folders...)
	return digest(fmt.Sprint(rules, err, devin.OtherHooks(env.Dirs, folders...)))
}

// knownConfig fails where the files that we read are not what Devin goes by.
func (t *trial) knownConfig() (reason.Code, string) {
	config, found := t.Session.config()
	if config == ownConfig {
		return reason.OtherConfig, ""
	}
	return failIf(found && config != configDigest(t.Env), reason.ConfigChanged, "")
}

// hasOwnConfig reports whether Devin goes by a file that we do not read.
func (s Session) hasOwnConfig() bool {
	config, _ := s.config()
	return config == ownConfig
}

// started reports whether any of these has started in the session.
func (s Session) started(starts ...devin.Start) bool {
	return slices.ContainsFunc(starts, func(start devin.Start) bool {
		_, found := s.read(startNote + digest(s.ID, string(start)))
		return found
	})
}

// Version is Devin's version. It is asked for once in a session.
func (s Session) Version() host.Version {
	if known, ok := s.read(versionNote + digest(s.ID)); ok {
		return host.Version(known)
	}
	version := devin.AskVersion()
	if s.ID != "" {
		_ = s.write(versionNote+digest(s.ID), string(version))
	}
	return version
}

// issue records that the hook rewrote a call to line.
func (s Session) issue(call, line string) error {
	return s.write(ticketNote+digest(s.ID, call), digest(s.ID, call, line))
}

// spend reports whether a call holds a live ticket for exactly this line. Any
// attempt uses the ticket up, and of several at once at most one succeeds.
func (s Session) spend(call, line string) bool {
	held, _ := s.read(ticketNote + digest(s.ID, call))
	return s.take(ticketNote+digest(s.ID, call)) && held == digest(s.ID, call, line)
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

// write also removes, now and then, what has run out. Tickets go unspent wherever Devin asks no permission.
func (s Session) write(name, text string) error {
	dir, err := private.MakeIn(s.StateDir, notesFolder)
	if err != nil {
		return err
	}
	defer dir.Close()
	if !live(dir, sweptFile) && dir.Replace(sweptFile) == nil {
		names, _ := dir.Names()
		for _, old := range slices.DeleteFunc(names, func(name string) bool { return live(dir, name) }) {
			_ = dir.Remove(old)
		}
	}
	return dir.Replace(name, []byte(text))
}

// take removes a note, and reports whether this process did so within the note's lifetime.
func (s Session) take(name string) bool {
	dir, err := private.OpenIn(s.StateDir, notesFolder)
	if err != nil {
		return false
	}
	defer dir.Close()
	wasLive := live(dir, name)
	return dir.Remove(name) == nil && wasLive
}

// live counts a note's age either way, so that a clock set back neither voids a fresh one nor keeps an old one.
func live(dir *private.Dir, name string) bool {
	lifetime := noteLifetime
	if name == sweptFile || strings.HasPrefix(name, ticketNote) {
		lifetime = ticketLifetime
	}
	info, err := dir.Stat(name)
	return err == nil && time.Since(info.Modified).Abs() <= lifetime
}
