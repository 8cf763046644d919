package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"token-optimizer/internal/files"
	"token-optimizer/internal/qa/report"
	"token-optimizer/internal/session"
)

// output holds the flags that choose how an audit is printed.
type output struct{ json, markdown, details bool }

func (o *output) flags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.json, "json", false, "print JSON")
	cmd.Flags().BoolVar(&o.markdown, "markdown", false, "print a summary to paste in a pull request")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
}

func (o output) print(w io.Writer, a report.Audit) error {
	switch {
	case o.json:
		return report.JSON(w, a)
	case o.markdown:
		return report.Write(w, "audit.md", a)
	case o.details || len(a.Sessions) == 1:
		return report.Write(w, "audit.txt", a)
	}
	width, _ := terminalWidth(w)
	return report.Table(w, a, width)
}

func writeReport(stdout io.Writer, path string, a report.Audit) error {
	if err := writeFile(path, a.Sources, func(w io.Writer) error { return report.Write(w, "audit.html", a) }); err != nil {
		return err
	}
	_, err := fmt.Fprintf(stdout, "wrote %s: %s\n", path, a.Totals())
	return err
}

// writeFile replaces path whole, or leaves it as it was. A new file is its
// owner's alone, since it quotes sessions. It refuses to replace a record.
func writeFile(path string, inputs []string, write func(io.Writer) error) error {
	var text bytes.Buffer
	if err := write(&text); err != nil {
		return err
	}
	old, err := os.Stat(path)
	switch {
	case err != nil:
		return files.Replace(path, text.Bytes(), 0o600)
	case !old.Mode().IsRegular(): // a device or pipe, such as /dev/stdout
		return os.WriteFile(path, text.Bytes(), 0o600)
	case isRecord(path, old, inputs):
		return fmt.Errorf("%s holds the record of a session; choose another --out", path)
	}
	return files.Replace(path, text.Bytes(), old.Mode().Perm())
}

// isRecord reports whether a file is an input, a part of a store, or a transcript.
func isRecord(path string, file os.FileInfo, inputs []string) bool {
	target, _ := filepath.EvalSymlinks(path) // it fails only if the file has just gone
	path = cmp.Or(target, path)
	isInput := slices.ContainsFunc(inputs, func(input string) bool {
		return slices.ContainsFunc([]string{"", "-wal", "-shm"}, func(suffix string) bool {
			in, err := os.Stat(input + suffix)
			return err == nil && os.SameFile(in, file)
		})
	})
	if isInput || filepath.Base(path) == "meta.json" || slices.Contains([]string{".jsonl", ".db", ".db-wal", ".db-shm"}, filepath.Ext(path)) {
		return true
	}
	_, err := session.Read(path, "", "")
	return err == nil
}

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
	if _, isTerminal := terminalWidth(w); !isTerminal {
		w = io.Discard
	}
	return &progress{terminal: w, verb: verb, total: min(sessions, cmp.Or(limit, sessions)), last: time.Now()}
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
	if time.Since(p.last) >= redraw {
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
