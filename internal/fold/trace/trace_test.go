package trace

import (
	"strings"
	"testing"

	"token-optimizer/internal/fold/foldtest"
)

const goroutine = "goroutine %[1]d [chan receive]:\nshelf.work(0xc0000%[1]d)\n\t/app/shelf.go:20 +0x79\n"

// Each case is what stays before, the library frames that go, and what stays after.
var traces = map[string][3]string{
	"python": {
		"Traceback (most recent call last):\n",
		strings.Repeat("  File \"/venv/lib/python3.12/site-packages/web/app.py\", line 9, in call\n    return view()\n           ^^^^^^\n", 2),
		"  File \"/app/shelf.py\", line 8, in view\n    load(x)\n  File \"/usr/lib/python3.12/json/decoder.py\", line 3, in load\n    raise Bad\nBad: x\n",
	},
	"node": {
		"Error: ENOENT\n    at Object.openSync (node:fs:573:18)\n    at load (/app/shelf.js:3:9)\n",
		foldtest.Repeat(3, "    at Module._load (node:internal/modules/cjs/loader:%d:14)"), "",
	},
	"jvm": {
		"java.lang.NumberFormatException: x\n\tat java.base/java.lang.Integer.fail(Integer.java:1)\n",
		foldtest.Repeat(2, "\tat java.base/java.lang.Integer.digits(Integer.java:%d)"),
		"\tat java.base/java.lang.Integer.parseInt(Integer.java:9)\n\tat shelf.Size.of(Size.java:4)\nCaused by: y\n",
	},
	"jvm with a class loader": {
		"    at app//shelf.SizeTest.grows(SizeTest.java:9)\n", foldtest.Repeat(2, "    at app//org.junit.runners.Runner.run(Runner.java:%d)"), "",
	},
	"go": {
		"goroutine 7 [running]:\nshelf.TestPut(0xc0)\n\t/app/shelf_test.go:12 +0x12c\n",
		"testing.tRunner(0xc0)\n\t/usr/local/go/src/testing/testing.go:2036 +0xea\n", "FAIL\n",
	},
	"rust": {
		"stack backtrace:\n", "   0: core::panicking::panic_fmt\n             at /rustc/59807616/library/core/src/panicking.rs:80:14\n",
		"   1: shelf::put\n             at ./src/lib.rs:47:8\n",
	},
	"ruby": {
		"shelf.rb:3:in `put': no room (RuntimeError)\n\tfrom shelf.rb:9:in `fill'\n",
		foldtest.Repeat(2, "\tfrom /usr/lib/ruby/gems/rake/task.rb:%d:in `each'"), "",
	},
}

func TestLibraryFramesAreCounted(t *testing.T) {
	for name, c := range traces {
		t.Run(name, func(t *testing.T) {
			mark := foldtest.Lines(c[1])
			foldtest.Want(t, Fold, c[0]+c[1]+c[2], c[0]+"[… "+string(rune('0'+len(mark)))+" lines: library frames]\n"+c[2])
		})
	}
}

func TestGoroutinesWithOneStackAreCounted(t *testing.T) {
	other := "goroutine 9 [chan receive]:\nshelf.work(0xc0)\n\t/app/shelf.go:21 +0x79\n"
	foldtest.Want(t, Fold, foldtest.Repeat(4, goroutine)+other,
		strings.TrimSuffix(foldtest.Repeat(1, goroutine), "\n")+"[… 12 lines: 3 more goroutines with this stack]\n\n"+other)
}

func FuzzFold(f *testing.F) {
	seeds := []string{foldtest.Repeat(3, goroutine)}
	for _, c := range traces {
		seeds = append(seeds, c[0]+c[1]+c[2])
	}
	foldtest.Fuzz(f, Fold, seeds...)
}
