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
	terminal    io.Writer
	verb        string
	done, total int
	last        time.Time
	shown       bool
}

func newProgress(w io.Writer, verb string) *progress {
	p := &progress{verb: verb, total: 1, last: time.Now()}
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		p.terminal = w
	}
	return p
}

// session notes how many sessions are done.
func (p *progress) session(done, total int) {
	p.done, p.total = done, total
	p.show("")
}

// call notes how far the present session has come.
func (p *progress) call(done, total int) {
	p.show(fmt.Sprintf(", and %d of %d calls of the next", done, total))
}

func (p *progress) show(detail string) {
	if p.terminal != nil && time.Since(p.last) >= redraw {
		fmt.Fprintf(p.terminal, "\r%s %d of %d sessions%s\x1b[K", p.verb, p.done, p.total, detail)
		p.last, p.shown = time.Now(), true
	}
}

func (p *progress) clear() {
	if p.shown {
		fmt.Fprint(p.terminal, "\r\x1b[K")
	}
}
