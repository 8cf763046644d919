package view

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"token-optimizer/internal/owner/prove"
)

// clearLine takes a terminal back to the start of an empty line.
const clearLine = "\r\x1b[K"

// Progress names the test command on w. On a terminal it then keeps one line up to date, which done clears.
func Progress(w io.Writer) (show func(prove.Progress), done func()) {
	file, ok := w.(*os.File)
	live := ok && term.IsTerminal(int(file.Fd()))
	named := false
	show = func(p prove.Progress) {
		if !named {
			named = true
			fmt.Fprintf(w, "Testing with: %s\n", printable(p.Command))
		}
		switch {
		case !live:
		case p.Total == 0:
			fmt.Fprint(w, clearLine, "baseline")
		default:
			fmt.Fprintf(w, "%s%d of %d trials, %d survived, about %s left",
				clearLine, p.Done, p.Total, p.Survived, rounded(p.Left))
		}
	}
	return show, func() {
		if live {
			fmt.Fprint(w, clearLine)
		}
	}
}
