package fold

import (
	"bytes"
	"runtime"
	"strings"
	"testing"
	"time"

	"token-optimizer/internal/fold/foldtest"
)

// sized returns about size bytes of a sample.
func sized(s foldtest.Sample, size int) Input {
	var out bytes.Buffer
	_ = s.Write(&out, size) // a buffer takes all
	return Input{Argv: strings.Fields(s.Command), ExitCode: s.Exit, Stdout: out.Bytes()}
}

// BenchmarkFold folds 8 MB of each sample. x-for-10x is the time for that over
// the time for a tenth of it, from the same run; linear is 10.
func BenchmarkFold(b *testing.B) {
	const size = 8_000_000
	for _, s := range foldtest.Samples() {
		b.Run(s.Name, func(b *testing.B) {
			small, large := sized(s, size/10), sized(s, size)
			var fastestSmall, fastestLarge time.Duration
			for b.Loop() {
				fastestLarge = faster(fastestLarge, large)
				b.StopTimer()
				fastestSmall = faster(fastestSmall, small)
				b.StartTimer()
			}
			b.ReportMetric(float64(fastestLarge.Microseconds())/1000, "best-ms")
			b.ReportMetric(float64(fastestLarge)/float64(fastestSmall), "x-for-10x")
		})
	}
}

func faster(best time.Duration, in Input) time.Duration {
	start := time.Now()
	runtime.KeepAlive(Fold(in, Options{FoldFailures: true}))
	if took := time.Since(start); best == 0 || took < best {
		return took
	}
	return best
}

// BenchmarkFold100KB is the size that most large outputs have.
func BenchmarkFold100KB(b *testing.B) {
	for _, s := range foldtest.Samples() {
		b.Run(s.Name, func(b *testing.B) {
			in := sized(s, 100_000)
			var fastest time.Duration
			for b.Loop() {
				fastest = faster(fastest, in)
			}
			b.ReportMetric(float64(fastest.Microseconds())/1000, "best-ms")
		})
	}
}
