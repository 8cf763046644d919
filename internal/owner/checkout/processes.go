package checkout

import (
	"bytes"
	"maps"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// family is the processes that one command started: those in its session, those with its mark in
// their environment, and their children. It reads /proc, and is empty on a system without one.
type family struct {
	mark    string
	session int
	known   map[int]bool // whether each process of the last scan is a member
}

// KillByEnv ends every process that has the NAME=value pair in its environment, and their children.
func KillByEnv(pair string) { (&family{mark: pair, session: -1}).kill() }

// scan finds the members, and returns their resident memory in bytes.
func (f *family) scan() (memory uint64) {
	const state, parent, session, resident = 0, 1, 3, 21 // fields of /proc/PID/stat, after the name
	now := map[int]bool{}
	var isMember func(name string) bool
	isMember = func(name string) bool {
		pid, err := strconv.Atoi(name)
		if member, seen := now[pid]; seen || err != nil {
			return member
		}
		now[pid] = false
		if member, seen := f.known[pid]; seen && !member {
			return false
		}
		stat, _ := os.ReadFile("/proc/" + name + "/stat") // it may have just ended
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) <= resident || fields[state] == "Z" {
			return false
		}
		if f.known[pid] || fields[session] == strconv.Itoa(f.session) || isMember(fields[parent]) || f.isMarked(name) {
			pages, _ := strconv.ParseUint(fields[resident], 10, 64)
			now[pid], memory = true, memory+pages*uint64(os.Getpagesize())
		}
		return now[pid]
	}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		isMember(entry.Name())
	}
	f.known = now
	return memory
}

func (f *family) isMarked(pid string) bool {
	env, _ := os.ReadFile("/proc/" + pid + "/environ") // another user's is not ours
	return strings.Contains("\x00"+string(env), "\x00"+f.mark+"\x00")
}

// kill ends the members, and looks again until none has started another.
func (f *family) kill() {
	killed := map[int]bool{}
	for found := true; found; {
		// A process that was starting may have shown no environment, so all the others are read again.
		maps.DeleteFunc(f.known, func(_ int, member bool) bool { return !member })
		f.scan()
		found = false
		for pid, member := range f.known {
			if member && !killed[pid] {
				_ = syscall.Kill(pid, syscall.SIGKILL) // it may have just ended
				killed[pid], found = true, true
			}
		}
	}
}
