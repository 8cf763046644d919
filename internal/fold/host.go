package fold

import (
	"math"
	"strings"

	"token-optimizer/internal/fold/fit"
	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/host/cut"
)

// header is the budget left for the line that the caller puts first.
var header = fit.Budget{Width: 200, Tokens: 45}

const (
	mostlyCutFrom = 2  // past so many times what the cut keeps, the cut shows too little to be matched
	spareShare    = 20 // one token in so many is held back
)

// host is what the host's cut would do to one command's output.
type host struct {
	cut            cut.Cut
	stdout, stderr string
	whole          bool // the host would show the original whole
	mostlyCut      bool // the cut would hide most of the original
	tokens         int  // of what the host would show of it
}

func newHost(in Input, c cut.Cut) host {
	h := host{cut: c, stdout: asString(in.Stdout), stderr: asString(in.Stderr)}
	size := len(h.stdout) + len(h.stderr)
	h.whole = c.Whole(in.Stdout, in.Stderr)
	h.mostlyCut = !h.whole && size/mostlyCutFrom > c.Kept()
	h.tokens = c.Tokens(in.Stdout, in.Stderr)
	return h
}

// gains reports whether the result, with its header, costs fewer tokens than the original.
func (h host) gains(r Result) bool {
	return h.cut.Tokens(r.Stdout, r.Stderr)+header.Tokens < h.tokens
}

// spare is the tokens that are held back for the error of the estimate.
func (h host) spare() int { return h.tokens / spareShare }

// budget is what both streams may take together.
func (h host) budget() fit.Budget {
	return fit.Budget{Width: max(h.cut.Limit-header.Width, 0), Tokens: max(h.tokens-h.spare()-header.Tokens, 0)}
}

// seen returns which lines of a stream the host's own cut would show.
func (h host) seen(stderr bool) fit.Seen {
	stream, head, tail := h.stdout, h.cut.Head, h.cut.Tail-text.Width(h.stderr)
	if stderr {
		stream, head, tail = h.stderr, h.cut.Head-text.Width(h.stdout), h.cut.Tail
	}
	seen := fit.Seen{Tail: math.MaxInt32, Texts: map[string]bool{}, Spare: h.spare()}
	if head > 0 {
		seen.Head = int32(strings.Count(text.Prefix(stream, head), "\n")) + 1
	}
	if tail > 0 {
		seen.Tail = int32(strings.Count(stream[:len(stream)-len(text.Suffix(stream, tail))], "\n")) + 1
	}
	for line := range text.NewScanner(text.Suffix(stream, tail), stderr).All() {
		seen.Texts[line.Text] = true
	}
	return seen
}

// share makes both streams fit. The one that needs less gets what it needs, up to half.
func (h host) share(stdout, stderr *draft) {
	if h.whole {
		return
	}
	budget := h.budget()
	half := budget.Percent(text.Half)
	first, second := stdout, stderr
	if stderr.size() < stdout.size() {
		first, second = second, first
	}
	for _, turn := range [][2]*draft{{first, second}, {second, first}} {
		own, other := turn[0], turn[1]
		left := budget.Less(other.cost(budget))
		own.fitInto(fit.Budget{Width: max(left.Width, half.Width), Tokens: max(left.Tokens, half.Tokens)})
	}
}
