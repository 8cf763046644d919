// Package hosts lists the hosts that we run in.
package hosts

import (
	"token-optimizer/internal/host"
	"token-optimizer/internal/host/devin"
)

// All returns every host's adapter, Devin's first.
func All() []host.Host { return []host.Host{devin.Host{}, Claude{}, Copilot{}} }
