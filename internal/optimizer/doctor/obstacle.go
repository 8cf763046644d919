package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/files/private"
	"token-optimizer/internal/host"
	"token-optimizer/internal/optimizer/install"
)

// WrapperObstacle looks for what would keep the wrapper's hooks from being asked, or from leaving a ticket.
func WrapperObstacle(dirs paths.Dirs) error {
	devin := install.DevinSetup(dirs)
	return obstacleTo(dirs, devin, devin.Wrapper)
}

// AfterHookHosts names each host in which the after-hook is on and wired, and
// says what stops it in another. It starts no host, so it knows no version.
func AfterHookHosts(dirs paths.Dirs) (working []string, obstacle error) {
	record, _, err := install.LoadRecord(dirs)
	if err != nil {
		return nil, err
	}
	for _, s := range record.Installed(dirs) {
		if !record.Mode(s.Name).FoldsAfter() {
			continue
		}
		switch err := obstacleTo(dirs, s, s.After[:1]); {
		case err != nil:
			obstacle = err
		case s.Since != "":
			working = append(working, fmt.Sprintf("%s %s or later", s.Title, s.Since))
		default:
			working = append(working, s.Title)
		}
	}
	return working, obstacle
}

func obstacleTo(dirs paths.Dirs, s host.Setup, entries []host.Entry) error {
	for _, entry := range entries {
		standing, err := install.Inspect(s, entry)
		if err != nil {
			return err
		}
		if !standing.Fires {
			return fmt.Errorf("%s has no working %s hook of ours", s.Config, entry.Event)
		}
	}
	if _, err := os.Stat(dirs.Binary()); err != nil {
		return err
	}
	state, err := private.Open(dirs.State())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return state.Close()
}
