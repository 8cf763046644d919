package deliver

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tiktoken-go/tokenizer"

	"token-optimizer/internal/fold"
	"token-optimizer/internal/fold/view"
	"token-optimizer/internal/optimizer/capture"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/tokens"
)

var thousandLines = bytes.Repeat([]byte("one line\n"), 1000)

func request(t *testing.T, folder Folder) Request {
	store := capture.NewStore(filepath.Join(t.TempDir(), "state"))
	return Request{
		Input: fold.Input{Stdout: thousandLines}, Options: fold.Options{Truncation: tokens.DefaultTruncation()}, Fold: folder,
		ID: "482913057716", Program: "~/.local/bin/token-optimizer", Store: &store,
	}
}

func keep(lines int) Folder {
	return func(in fold.Input, _ fold.Options) fold.Result {
		return fold.Result{Stdout: in.Stdout[:lines*len("one line\n")], Changed: true, Loss: view.Lossy}
	}
}

func TestHeaderKeepsItsFormAndBudget(t *testing.T) {
	header, _, _ := strings.Cut(string(Decide(request(t, keep(37))).Stdout), "\n")
	if header != "[token-optimizer: 1000 lines folded to 37; original: ~/.local/bin/token-optimizer recover 482913057716]" {
		t.Errorf("got %s", header)
	}
	codec, err := tokenizer.Get(tokenizer.O200kBase)
	if err != nil {
		t.Fatal(err)
	}
	if count, err := codec.Count(header); err != nil || count > 50 {
		t.Errorf("%d tokens, %v", count, err)
	}
}

func TestOriginalIsStoredOnlyWhenFolded(t *testing.T) {
	for want, folder := range map[reason.Code]Folder{
		reason.Folded:  keep(880),
		reason.LowGain: keep(898), // over 10% without the header
		reason.Refused: func(in fold.Input, _ fold.Options) fold.Result {
			return fold.Result{Stdout: in.Stdout, Err: view.ErrRefused}
		},
		reason.FoldPanic: func(fold.Input, fold.Options) fold.Result { panic("a bug") },
	} {
		r := request(t, folder)
		d := Decide(r)
		stored, _ := r.Store.Open(r.ID)
		if d.Reason != want || bytes.Equal(stored.Stdout, thousandLines) != d.Folded() || (d.Delivered < d.Original) != d.Folded() {
			t.Errorf("want %s; got %+v with %d bytes stored", want, d.Entry, len(stored.Stdout))
		}
	}
}

func TestAHeaderNeverSaysThatOutputGrew(t *testing.T) {
	r := request(t, func(fold.Input, fold.Options) fold.Result {
		return fold.Result{Stdout: bytes.Repeat([]byte("a\n"), 1003), Changed: true}
	})
	if got := string(Decide(r).Stdout); !strings.HasPrefix(got, "[token-optimizer: shortened in the next 1003 lines; original: ") {
		t.Errorf("got %.80q", got)
	}
}

func TestIsBinary(t *testing.T) {
	for text, want := range map[string]bool{
		"tab\t cr\r\n한": false,
		"\x1b[1;31mred\x1b[0m\x1b(B\x1b[?25l\x1b[2K":    false,
		"\x1b]8;;https://example.test\ax\x1b]8;;\x1b\\": false,
		"\x00": true, "\a": true, "\x7f": true, "\xe9": true, "\x1b": true, "\x1b[1": true, "\x1bc": true, "\x1b]52;c;eA==\a": true,
	} {
		for pad := range 10 { // at each place in a word
			if got := isBinary([]byte(strings.Repeat("x", pad) + text + strings.Repeat("\n", pad))); got != want {
				t.Errorf("%q after %d bytes: got %v", text, pad, got)
			}
		}
	}
}
