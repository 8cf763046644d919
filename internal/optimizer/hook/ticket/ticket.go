// Package ticket carries two facts between our short-lived processes: that the
// hook made a given rewrite, and that a rewrite has yet to start. Each is one
// small file, named by a digest, so that no command is stored and no lock is
// needed. Whatever goes wrong, the answer is "not approved".
package ticket

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io/fs"
	"strings"
	"time"

	"github.com/zeebo/blake3"

	"token-optimizer/internal/files/private"
)

const (
	// Lifetime is how long a ticket can be spent.
	Lifetime = 10 * time.Minute
	// pendingLifetime is how long a rewrite that never started is remembered.
	pendingLifetime = 24 * time.Hour

	folder        = "tickets"
	ticketPrefix  = "t1-"
	pendingPrefix = "p1-"
	sweptFile     = "swept"
)

// Call identifies one of Devin's tool calls.
type Call struct{ Session, ToolUse string }

func (c Call) file() string { return ticketPrefix + digest(c.Session, c.ToolUse) }

// Label is the short name of a session that the wrapper carries.
func Label(session string) string { return digest(session)[:8] }

func pendingFile(label string, argv []string) string {
	return pendingPrefix + digest(append([]string{label}, argv...)...)
}

func digest(parts ...string) string {
	var framed []byte
	for _, part := range parts {
		framed = append(binary.AppendUvarint(framed, uint64(len(part))), part...)
	}
	sum := blake3.Sum256(framed)
	return hex.EncodeToString(sum[:])
}

// Book is the tickets under one state folder.
type Book struct{ StateDir string }

// Issue records that call was rewritten to line, which has yet to start argv.
func (b Book) Issue(call Call, line string, argv []string) error {
	dir, err := private.MakeIn(b.StateDir, folder)
	if err != nil {
		return err
	}
	defer dir.Close()
	sweep(dir)
	if err := put(dir, call.file(), []byte(digest(call.file(), line))); err != nil {
		return err
	}
	return put(dir, pendingFile(Label(call.Session), argv))
}

// put writes in place where it can, which is quicker than a rename. Nobody
// reads a new file before the hook has answered.
func put(dir *private.Dir, name string, parts ...[]byte) error {
	err := dir.Create(name, parts...)
	if errors.Is(err, fs.ErrExist) {
		return dir.Replace(name, parts...)
	}
	return err
}

// Spend reports whether call holds a live ticket for exactly this line. Any
// attempt uses the ticket up, and of several at once at most one succeeds.
func (b Book) Spend(call Call, line string) bool {
	dir, err := private.OpenIn(b.StateDir, folder)
	if err != nil {
		return false
	}
	defer dir.Close()
	live := youngerThan(dir, call.file(), Lifetime)
	held, _ := dir.ReadFile(call.file(), 1<<10)
	return dir.Remove(call.file()) == nil && live && bytes.Equal(held, []byte(digest(call.file(), line)))
}

// Pending reports whether the session's last rewrite of argv never started.
func (b Book) Pending(session string, argv []string) bool {
	dir, err := private.OpenIn(b.StateDir, folder)
	if err != nil {
		return false
	}
	defer dir.Close()
	return youngerThan(dir, pendingFile(Label(session), argv), pendingLifetime)
}

// Started records that the wrapper with this label is running argv.
func (b Book) Started(label string, argv []string) {
	if dir, err := private.OpenIn(b.StateDir, folder); err == nil {
		defer dir.Close()
		_ = dir.Remove(pendingFile(label, argv))
	}
}

// youngerThan counts distance either way, so that a clock set back neither
// voids a fresh file nor keeps an old one alive.
func youngerThan(dir *private.Dir, name string, age time.Duration) bool {
	info, err := dir.Stat(name)
	return err == nil && time.Since(info.Modified).Abs() <= age
}

// sweep removes what has run out, once in each Lifetime. Tickets go unspent
// wherever Devin asks no permission.
func sweep(dir *private.Dir) {
	if youngerThan(dir, sweptFile, Lifetime) || dir.Replace(sweptFile) != nil {
		return
	}
	names, _ := dir.Names()
	for _, name := range names {
		age := Lifetime
		if strings.HasPrefix(name, pendingPrefix) {
			age = pendingLifetime
		}
		if info, err := dir.Stat(name); err == nil && time.Since(info.Modified).Abs() > age {
			_ = dir.Remove(name)
		}
	}
}
