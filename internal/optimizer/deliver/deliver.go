// Package deliver decides what the model reads of a finished command: the raw
// output, or a header and folded text. It saves before it folds, so a line is
// left out only once it can be recovered, and any doubt means raw.
package deliver

import (
	"bytes"
	"cmp"
	"slices"
	"sync"

	"token-optimizer/internal/fold"
	"token-optimizer/internal/fold/view"
	"token-optimizer/internal/optimizer/capture"
	"token-optimizer/internal/optimizer/ledger"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/secret"
	"token-optimizer/internal/tokens"
)

const (
	// MinSize is the smallest output that is worth a header.
	MinSize = 1 << 10
	// leastTokens is the smallest gain that is worth a view.
	leastTokens = 10
	// packAheadSize is the size from which compressing takes long enough to start before it is known to be needed.
	packAheadSize = 32 << 10
)

// Enough is the one rule for whether a view saves enough tokens to be shown. A smaller gain could be an
// error of the estimate. More is asked where the view hides what the model would otherwise have read.
func Enough(before, after int, hides bool) bool {
	const leastPercent, leastPercentToHide = 3, 10
	percent := leastPercent
	if hides {
		percent = leastPercentToHide
	}
	return before-after >= max(leastTokens, before*percent/100)
}

// Folder is fold.Fold, or a function that first loads what that needs.
type Folder func(fold.Input, fold.Options) fold.Result

// Request is one finished command.
type Request struct {
	fold.Input
	Options fold.Options
	// Fold shortens the output. It is called only for output that may be folded.
	Fold Folder
	// Native is set by the after-hook, to the tokens that the model reads unless this is folded.
	// A view must then be short enough to be shown whole, and needs no header if it loses nothing.
	Native int
	// ID is the capture that the header names, and Program how it spells our binary.
	ID      capture.ID
	Program string
	// Store receives the original. It is nil where that is sealed already.
	Store *capture.Store
	// CanRecover reports whether the model may run `recover`. If it is nil, the model may.
	CanRecover func() bool
}

// Delivery is the decision. Unless Folded, the caller prints the original.
type Delivery struct {
	// Stdout starts with the header, if there is one.
	Stdout, Stderr []byte
	// Plan is what Stdout was printed from, if it was changed.
	Plan *view.Plan
	// Entry holds the reason and the estimates, for the ledger.
	ledger.Entry
}

// Folded reports whether Stdout and Stderr replace the original.
func (d Delivery) Folded() bool { return d.Reason == reason.Folded }

// Decide folds and saves the output, or says why it stays raw.
func Decide(r Request) (d Delivery) {
	original, shown := r.Native, r.Native
	if r.Native == 0 || !r.Options.Truncation.Whole(r.Stdout) {
		original, shown = estimate(r.Options.Truncation, r.Stdout, r.Stderr)
	}
	shown = cmp.Or(r.Native, shown)
	raw := Delivery{Entry: ledger.Entry{Event: ledger.Run, Original: original, Delivered: original, NativeShown: shown, DeliveredShown: shown}}
	defer func() {
		if recover() != nil {
			d.Reason = reason.FoldPanic
		}
		if !d.Folded() {
			raw.Reason, raw.Kind = d.Reason, d.Kind
			d = raw
		}
	}()
	if d.Reason = r.mustStayRaw(); d.Reason != "" {
		return d
	}
	pack := r.startPacking()
	d, needsOriginal := r.best(raw)
	if d.Folded() || r.Native == 0 {
		d.Reason = cmp.Or(r.holdsCredential(), d.Reason)
	}
	if d.Folded() && needsOriginal && r.Store != nil {
		note := capture.Note{Kind: d.Kind, Original: d.Original, Delivered: d.Delivered}
		if packed, err := pack(); err != nil || r.Store.Save(r.ID, packed.Noted(note)) != nil {
			d.Reason = reason.NoStore
		}
	}
	return d
}

func (r Request) isSmall() bool { return len(r.Stdout)+len(r.Stderr) < MinSize }

func (r Request) mustStayRaw() reason.Code {
	streams := [][]byte{r.Stdout, r.Stderr}
	switch {
	case r.isSmall() && r.Native <= leastTokens:
		return reason.Small
	case !r.Options.FoldFailures && r.Failed():
		return reason.Failed
	case len(r.Stdout) == 0 && len(r.Stderr) > 0 && !r.Options.FoldFailures:
		return reason.StderrOnly
	case slices.ContainsFunc(streams, isBinary):
		return reason.Binary
	case slices.ContainsFunc(streams, HoldsHeader):
		return reason.OwnHeader
	}
	return ""
}

func (r Request) holdsCredential() reason.Code {
	if secret.Contains(r.Stdout) || secret.Contains(r.Stderr) {
		return reason.Credential
	}
	return ""
}

// best returns the view that costs the least. One that leaves lines out has to beat one that needs no header.
func (r Request) best(raw Delivery) (d Delivery, hasHeader bool) {
	r.Options.Lossless = r.Options.Lossless || r.isSmall() && r.Options.Repeats == nil
	d, hasHeader = r.attempt(raw)
	if !hasHeader || r.Native == 0 {
		return d, hasHeader
	}
	if d.Folded() && r.CanRecover != nil && !r.CanRecover() {
		d.Reason = reason.NoRecover
	}
	if !r.Options.Truncation.Whole(r.Stdout) {
		return d, true
	}
	r.Options.Lossless = true
	if bare, _ := r.attempt(raw); bare.Folded() && (!d.Folded() || !Enough(bare.Delivered, d.Delivered, true)) {
		return bare, false
	}
	return d, true
}

// attempt folds the output once, and judges the gain.
func (r Request) attempt(d Delivery) (_ Delivery, hasHeader bool) {
	folded := r.Fold(r.Input, r.Options)
	d.Kind, d.Plan, d.Stdout, d.Stderr, d.Reason = folded.Kind, folded.Plan, folded.Stdout, folded.Stderr, reason.LowGain
	switch {
	case folded.Err != nil:
		d.Reason = reason.Refused
	case r.isSmall():
		d.Reason = reason.Small
	case !r.Options.FoldFailures && len(r.Stderr) > len(r.Stdout):
		d.Reason = reason.StderrOnly
	}
	if !folded.Changed {
		return d, false
	}
	if hasHeader = folded.Loss == view.Lossy || r.Native == 0; hasHeader {
		d.Stdout = slices.Concat(r.header(folded), folded.Stdout)
	}
	if len(d.Stderr) > 0 && !bytes.HasSuffix(d.Stdout, []byte("\n")) {
		d.Stdout = append(d.Stdout, '\n')
	}
	d.Delivered, d.DeliveredShown = estimate(r.Options.Truncation, d.Stdout, d.Stderr)
	hides := hasHeader && r.Options.Truncation.Whole(r.Stdout, r.Stderr)
	if Enough(d.NativeShown, d.DeliveredShown, hides) && (r.Native == 0 || r.Options.Truncation.Whole(d.Stdout)) {
		d.Reason = reason.Folded
	}
	return d, hasHeader
}

// startPacking compresses the original, in memory, while folding runs. With two
// large streams there is no room for both at once, and it waits to be called.
func (r Request) startPacking() func() (capture.Packed, error) {
	pack := sync.OnceValues(func() (capture.Packed, error) {
		return capture.Pack(capture.Capture{ExitCode: r.ExitCode, Stdout: r.Stdout, Stderr: r.Stderr})
	})
	if size := len(r.Stdout) + len(r.Stderr); r.Store != nil && !r.Options.Lossless && packAheadSize <= size && size <= capture.MaxStream {
		go func() {
			// A panic comes again from the second call, where it is handled.
			defer func() { _ = recover() }()
			_, _ = pack()
		}()
	}
	return pack
}

// estimate counts the tokens of both streams, whole and as Devin would show them.
func estimate(c tokens.Truncation, stdout, stderr []byte) (whole, shown int) {
	whole = tokens.Estimate(stdout) + tokens.Estimate(stderr)
	if c.Whole(stdout, stderr) {
		return whole, whole
	}
	return whole, c.Tokens(stdout, stderr)
}
