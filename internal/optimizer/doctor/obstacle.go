package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"token-optimizer/internal/files"
	"token-optimizer/internal/files/jsonc"
	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/files/private"
	"token-optimizer/internal/optimizer/install"
	"token-optimizer/internal/optimizer/install/wiring"
)

// HookObstacle looks for what would keep the hook from being asked, or from leaving its ticket.
func HookObstacle(dirs paths.Dirs) error {
	config, err := files.Read(dirs.DevinConfig(), jsonc.MaxSize)
	if err != nil {
		return err
	}
	for _, entry := range install.DevinSetup(dirs).Wrapper {
		if standing, err := wiring.Inspect(string(config), entry); err != nil || !standing.Fires {
			return fmt.Errorf("%s has no working %s hook of ours", dirs.DevinConfig(), entry.Event)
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
