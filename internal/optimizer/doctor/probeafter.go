package doctor

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/optimizer/install/jsonedit"
)

// AfterProbe is how one result fared in the after-hook.
type AfterProbe struct {
	RawBytes         int  `json:"raw_bytes"`
	DeliveredBytes   int  `json:"delivered_bytes"`
	RecoveredExactly bool `json:"recovered_exactly"`
	Passed           bool `json:"passed"`
}

// probeAfter hands the hook the result of a pipeline, as the host would.
func (e *exam) probeAfter(h *Host, s *stage) error {
	const pipeline = probeSearch + " | cat"
	p := &AfterProbe{}
	h.Probe = p
	command, err := commandOf(h, h.setup.After[0])
	if err != nil {
		return err
	}
	raw := strings.TrimSuffix(s.exec(pipeline).stdout, "\n")
	payload := fmt.Sprintf(h.setup.Sample, escaped(pipeline), escaped(raw))
	view := gjson.Get(s.shell("/bin/sh", command, payload).stdout, h.setup.ReplyPath).Str
	p.RawBytes, p.DeliveredBytes = len(raw), len(view)
	recovery, folded := recoveryIn(view)
	if !folded || len(view) >= len(raw) {
		return fmt.Errorf("the after-hook did not fold a search for %s", h.setup.Title)
	}
	// A host's frame may or may not hold the last line's end.
	if p.RecoveredExactly = strings.TrimSuffix(s.exec(recovery).stdout, "\n") == raw; !p.RecoveredExactly {
		return fmt.Errorf("the recover command did not return the original for %s", h.setup.Title)
	}
	p.Passed = true
	e.ok("probe", "in a scratch state, %s folded a search for %s from %d bytes to %d, and it came back exactly",
		h.whose("after-hook"), h.setup.Title, p.RawBytes, p.DeliveredBytes)
	return nil
}

// escaped is the inside of a JSON string.
func escaped(text string) string {
	quoted := jsonedit.Quote(text)
	return quoted[1 : len(quoted)-1]
}
