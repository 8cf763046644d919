package doctor

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/host"
)

// checkPlugin says what our JavaScript adds in a host, or why the host will not load it.
func (e *exam) checkPlugin(h *Host, config gjson.Result) {
	s, p := h.setup, h.setup.Plugin
	lost := ", so these are not folded: " + p.Folds
	switch {
	case p.Switch != "" && config.Get(p.Switch).Type == gjson.False:
		key := strings.ReplaceAll(p.Switch, `\`, "")
		e.warn(h.Name, fmt.Sprintf("%s in %s turns our %s off%s", key, e.short(s.Config), p.Kind, lost), "remove that key")
	case h.Version != nil && h.Version.Before(p.Since):
		e.warn(h.Name, fmt.Sprintf("%s %s loads no %s%s", s.Title, *h.Version, p.Kind, lost),
			fmt.Sprintf("upgrade %s to %s or later", s.Title, p.Since))
	default:
		e.ok(h.Name, "our %s also folds %s", p.Kind, p.Folds)
	}
}

// checkOwnFiles looks at the files that we write whole. A config that is one of them is checked with the hooks.
func (e *exam) checkOwnFiles(s host.Setup) {
	for _, own := range s.Files {
		if own.Path != s.Config {
			e.checkOwnFile("plugin", own.Path, s)
		}
	}
}

// probePlugin hands the binary a file read, as our JavaScript would.
func (e *exam) probePlugin(h *Host, s *scratch) error {
	p := h.setup.Plugin
	read := needles("%d" + p.Separator + "needle %d\n")
	reply := s.run(h.setup.After[0].Command(), fmt.Sprintf(p.Sample, escaped(read))).stdout
	view := gjson.Get(reply, p.ReplyPath).Str
	if strings.Count(view, "needle") != needleCount || strings.Count(view, p.Separator) > needleCount/2 {
		h.Probe.Passed = false
		return fmt.Errorf("a read from our %s for %s did not come back with all its lines and fewer numbers", p.Kind, h.setup.Title)
	}
	e.ok("probe", "a read from our %s for %s kept all its lines, and lost most of their numbers", p.Kind, h.setup.Title)
	return nil
}
