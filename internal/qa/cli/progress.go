package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

// redraw is how long a run goes before it shows progress, and between updates.
const redraw = 200 * time.Millisecond

// progress keeps a bar up to date on a terminal, and writes nothing elsewhere.
type progress struct {
	terminal    io.Writer
	verb        string
	done, total int
	last        time.Time
	shown       int // the length of the line
}

func newProgress(w io.Writer, verb string, sessions, limit int) *progress {
	p := &progress{verb: verb, total: min(sessions, cmp.Or(limit, sessions)), last: time.Now()}
	if _, ok := terminalWidth(w); ok {
		p.terminal = w
	}
	return p
}

// terminalWidth returns the columns of w, and whether it is a terminal.
func terminalWidth(w io.Writer) (int, bool) {
	f, ok := w.(*os.File)
	if !ok {
		return 0, false
	}
	width, _, err := term.GetSize(int(f.Fd()))
	return width, err == nil
}

// next notes that a session is done.
func (p *progress) next() {
	p.done = min(p.done+1, p.total)
	p.within(0, 1)
}

// within notes how far the present session has come.
func (p *progress) within(done, total int) {
	const width = 30
	if p.terminal != nil && time.Since(p.last) >= redraw {
		full := min(width, width*(p.done*total+done)/(p.total*total))
		p.shown, _ = fmt.Fprintf(p.terminal, "\r%s [%s%s] %d of %d sessions",
			p.verb, strings.Repeat("#", full), strings.Repeat("-", width-full), p.done, p.total)
		p.last = time.Now()
	}
}

// clear uses no escape code, which Windows' older console would print.
func (p *progress) clear() {
	if p.shown > 0 {
		fmt.Fprintf(p.terminal, "\r%*s\r", p.shown, "")
	}
}
