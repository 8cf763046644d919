package cli

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"
)

// redraw is how long a run goes before it shows progress, and between updates.
const redraw = 200 * time.Millisecond

// progress keeps one line up to date on a terminal, and writes nothing elsewhere.
type progress struct {
	terminal io.Writer
	total    int
	last     time.Time
	shown    bool
}

func newProgress(w io.Writer, total int) *progress {
	p := &progress{total: total, last: time.Now()}
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		p.terminal = w
	}
	return p
}

func (p *progress) show(done int) {
	if p.terminal != nil && time.Since(p.last) >= redraw {
		fmt.Fprintf(p.terminal, "\raudited %d of %d sessions", done, p.total)
		p.last, p.shown = time.Now(), true
	}
}

func (p *progress) clear() {
	if p.shown {
		fmt.Fprint(p.terminal, "\r\x1b[K")
	}
}
