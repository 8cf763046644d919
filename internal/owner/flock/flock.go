// Package flock locks files between processes. A lock ends when its file is
// closed, which the system does for a process that dies.
package flock

import (
	"errors"
	"os"
	"syscall"
)

// ErrHeld says that someone else has the lock.
var ErrHeld = errors.New("the lock is held")

// Wait takes the lock, as soon as it is free.
func Wait(path string) (*os.File, error) { return lock(path, syscall.LOCK_EX) }

// Try takes the lock, or returns ErrHeld.
func Try(path string) (*os.File, error) { return lock(path, syscall.LOCK_EX|syscall.LOCK_NB) }

// Held reports whether someone has the lock. Two who ask do not see each other.
func Held(path string) bool {
	file, err := lock(path, syscall.LOCK_SH|syscall.LOCK_NB)
	if err == nil {
		file.Close()
	}
	return errors.Is(err, ErrHeld)
}

func lock(path string, how int) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err = syscall.Flock(int(file.Fd()), how); err == nil {
		return file, nil
	}
	file.Close()
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, ErrHeld
	}
	return nil, &os.PathError{Op: "lock", Path: path, Err: err}
}
