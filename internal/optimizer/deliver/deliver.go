// Package deliver decides what the model reads of a finished command: the raw
// output, or a header and folded text. It saves before it cuts, so a line is
// left out only once it can be recovered, and any doubt means raw.
package deliver

import (
	"bytes"
	"slices"
	"sync"

	"token-optimizer/internal/fold"
	"token-optimizer/internal/host/cut"
	"token-optimizer/internal/optimizer/capture"
	"token-optimizer/internal/optimizer/ledger"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/secret"
	"token-optimizer/internal/tokens"
)

const (
	// MinSize is the smallest output that is worth a header.
	MinSize = 1 << 10
	// minGainPercent is the least that folding must save, header included.
	minGainPercent = 10
	// rivalMarginPercent allows for the error of the estimate, against Rival.
	rivalMarginPercent = 4
	// repeatsMargin is in tokens. Where lines only go, the estimate errs alike on what is left.
	repeatsMargin = 25
	// packAheadSize is the size from which compressing takes long enough to start before it is known to be needed.
	packAheadSize = 32 << 10
)

// Folder is fold.Fold, or a function that first loads what that needs.
type Folder func(fold.Input, fold.Options) fold.Result

// Request is one finished command.
type Request struct {
	fold.Input
	Options fold.Options
	// Fold shortens the output. It is called only for output that may be folded.
	Fold Folder
	// Rival, if above 0, is the tokens that the model reads unless this is folded.
	// The folded text must then cost less, and be shown whole.
	Rival int
	// Repeats is set where lines are left out that the model has already. That
	// risks less, so it is enough to beat Rival, whatever the size.
	Repeats bool
	// ID is the capture that the header names, and Program how it spells our binary.
	ID      capture.ID
	Program string
	// Store receives the original. It is nil where that is sealed already.
	Store *capture.Store
}

// Delivery is the decision. Unless Folded, the caller prints the original.
type Delivery struct {
	// Stdout starts with the header.
	Stdout, Stderr []byte
	// Entry holds the reason and the estimates, for the ledger.
	ledger.Entry
}

// Folded reports whether Stdout and Stderr replace the original.
func (d Delivery) Folded() bool { return d.Reason == reason.Folded }

// Decide folds and saves the output, or says why it stays raw.
func Decide(r Request) Delivery {
	original, shown := estimate(r.Options.Cut, r.Stdout, r.Stderr)
	raw := Delivery{Entry: ledger.Entry{
		Event: ledger.Run, Original: original, Delivered: original, NativeShown: shown, DeliveredShown: shown,
	}}
	if raw.Reason = r.mustStayRaw(); raw.Reason != "" {
		return raw
	}
	d := r.foldAndSave(raw)
	if !d.Folded() {
		raw.Reason, raw.Kind = d.Reason, d.Kind
		return raw
	}
	return d
}

func (r Request) mustStayRaw() reason.Code {
	switch {
	case len(r.Stdout)+len(r.Stderr) < MinSize && !r.Repeats:
		return reason.Small
	case r.ExitCode != 0 && !r.Options.FoldFailures:
		return reason.Failed
	case len(r.Stdout) == 0 && !r.Options.FoldFailures:
		return reason.StderrOnly
	}
	return Sensitive(r.Stdout, r.Stderr)
}

// Sensitive says why output stays raw whatever folding would gain, if it does.
func Sensitive(streams ...[]byte) reason.Code {
	switch {
	case slices.ContainsFunc(streams, isBinary):
		return reason.Binary
	case slices.ContainsFunc(streams, HoldsHeader):
		return reason.OwnHeader
	case slices.ContainsFunc(streams, secret.Contains):
		return reason.Credential
	}
	return ""
}

func (r Request) foldAndSave(d Delivery) (result Delivery) {
	defer func() {
		if recover() != nil {
			result = Delivery{Entry: ledger.Entry{Reason: reason.FoldPanic}}
		}
	}()
	pack := r.startPacking()
	folded := r.Fold(r.Input, r.Options)
	d.Kind = folded.Kind
	d.Stdout = slices.Concat(r.header(folded), folded.Stdout)
	d.Stderr = folded.Stderr
	if len(d.Stderr) > 0 && !bytes.HasSuffix(d.Stdout, []byte("\n")) {
		d.Stdout = append(d.Stdout, '\n')
	}
	d.Delivered, d.DeliveredShown = estimate(r.Options.Cut, d.Stdout, d.Stderr)
	d.Reason = r.judge(d)
	if d.Folded() && r.Store != nil {
		note := capture.Note{Kind: d.Kind, Original: d.Original, Delivered: d.Delivered}
		if packed, err := pack(); err != nil || r.Store.Save(r.ID, packed.Noted(note)) != nil {
			d.Reason = reason.NoStore
		}
	}
	return d
}

// judge says whether a folded result saves enough to be worth its header.
func (r Request) judge(d Delivery) reason.Code {
	shorter := len(d.Stdout)+len(d.Stderr) < len(r.Stdout)+len(r.Stderr)
	switch {
	case r.Rival > 0 && !r.beatsRival(d):
	case r.Repeats, shorter && d.Delivered*100 <= d.Original*(100-minGainPercent):
		return reason.Folded
	case !r.Options.FoldFailures && len(r.Stderr) > len(r.Stdout):
		return reason.StderrOnly
	}
	return reason.LowGain
}

func (r Request) beatsRival(d Delivery) bool {
	margin := r.Rival * rivalMarginPercent / 100
	if r.Repeats && r.Options.Cut.Whole(r.Stdout) {
		margin = min(margin, repeatsMargin)
	}
	return d.Delivered < r.Rival-margin && r.Options.Cut.Whole(d.Stdout, d.Stderr)
}

// startPacking compresses the original, in memory, while folding runs. With two
// large streams there is no room for both at once, and it waits to be called.
func (r Request) startPacking() func() (capture.Packed, error) {
	pack := sync.OnceValues(func() (capture.Packed, error) {
		return capture.Pack(capture.Capture{ExitCode: r.ExitCode, Stdout: r.Stdout, Stderr: r.Stderr})
	})
	if size := len(r.Stdout) + len(r.Stderr); r.Store != nil && packAheadSize <= size && size <= capture.MaxStream {
		go func() {
			// A panic comes again from the second call, where it is handled.
			defer func() { _ = recover() }()
			_, _ = pack()
		}()
	}
	return pack
}

// estimate counts the tokens of both streams, whole and as Devin would show them.
func estimate(c cut.Cut, stdout, stderr []byte) (whole, shown int) {
	whole = tokens.Estimate(stdout) + tokens.Estimate(stderr)
	if c.Whole(stdout, stderr) {
		return whole, whole
	}
	return whole, c.Tokens(stdout, stderr)
}
