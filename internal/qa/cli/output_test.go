package cli

import (
	"strings"
	"testing"
	"time"
)

func TestProgressIsDrawnOnlyOnATerminal(t *testing.T) {
	var out strings.Builder
	run := func(p *progress) string {
		out.Reset()
		p.last = time.Time{} // as after a slow session
		p.next()
		p.clear()
		return out.String()
	}
	if got := run(newProgress(&out, "auditing", 9, 2)); got != "" {
		t.Errorf("a pipe got %q", got)
	}
	p := newProgress(&out, "auditing", 9, 2)
	p.terminal = &out
	const bar = "\rauditing [###############---------------] 1 of 2 sessions"
	if got, want := run(p), bar+"\r"+strings.Repeat(" ", len(bar))+"\r"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
