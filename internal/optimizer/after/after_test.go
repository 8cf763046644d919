package after

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/fold"
	"token-optimizer/internal/fold/foldtest"
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/optimizer/ledger"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/optimizer/settings"
)

func TestMain(m *testing.M) {
	foldtest.Seed(flag.CommandLine)
	os.Exit(m.Run())
}

// agent is one session of a host, which keeps what the engine makes of each result.
type agent struct {
	Engine
	session  string
	overflow string
	last     Outcome
}

func newAgent() *agent {
	return &agent{session: "s", Engine: Engine{Settings: settings.Default(), Program: "token-optimizer", Fold: fold.Fold, Notes: NewRAM()}}
}

func withRepeats() *agent {
	a := newAgent()
	a.Settings.FoldRepeats, a.Settings.FoldFailures = true, true
	return a
}

func quote(text string) string { return string(gjson.AppendJSONString(nil, text)) }

// call returns what the model reads.
func (a *agent) call(tool, input, output string) string {
	call, _ := devin.Host{}.Read(gjson.Parse(fmt.Sprintf(
		`{"hook_event_name":"PostToolUse","session_id":%q,"tool_name":%q,"tool_input":%s,"tool_response":{"output":%s,"overflow_path":%q}}`,
		a.session, tool, input, quote(output), a.overflow)))
	if a.last = a.Handle(call); a.last.Replaced() {
		return call.Text(a.last.View)
	}
	return output
}

func framed(output string, exit int) string {
	return fmt.Sprintf("Output from command in shell 3fa9c2:\n%s\n\nExit code: %d", output, exit)
}

func (a *agent) exec(line, text string) string {
	return a.call("exec", `{"command":`+quote(line)+`}`, text)
}

func (a *agent) run(line, output string) string { return a.exec(line, framed(output, 0)) }

func fileView(first int, content string) string {
	view := "<file-view path=\"/shop/a.go\">\n"
	for i, line := range strings.Split(strings.TrimSuffix(content, "\n"), "\n") {
		view += fmt.Sprintf("%3d|%s\n", first+i, line)
	}
	return view + "</file-view>"
}

func (a *agent) read(path string, first int, content string) string {
	return a.call("read", fmt.Sprintf(`{"file_path":%q,"offset":%d}`, path, first), fileView(first, content))
}

func (a *agent) wantRaw(t *testing.T, why reason.Code) {
	t.Helper()
	if a.last.Reason != why || a.last.View != "" {
		t.Errorf("want %q; got %q with the view %.300q", why, a.last.Reason, a.last.View)
	}
}

var (
	passing = foldtest.Repeat(80, "--- PASS: TestShelf%d (0.00s)") + "ok  \tshelf\t0.1s\n"
	source  = foldtest.Repeat(100, "\ttotal += weigh(pens[%d])")
)

func TestAReadKeepsTheFirstAndEveryTenthNumber(t *testing.T) {
	got := newAgent().read("/shop/a.go", 8, "a\r\n\n  c\n"+strings.Repeat("d\n", 11))
	want := "<file-view path=\"/shop/a.go\">\n8|a\r\n\n10|  c\n" + strings.Repeat("d\n", 9) + "20|d\nd\n</file-view>"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if !IsView(devin.ReadResult("read", gjson.Result{}, got)) || IsView(devin.ReadResult("read", gjson.Result{}, fileView(1, source))) {
		t.Error("a view and an original are not told apart")
	}
}

func TestALineThatCouldBeMisreadKeepsItsNumber(t *testing.T) {
	for _, line := range []string{"12|a row", "  7|x", "> 7|x", "[… 3 lines]", "… 3 lines"} {
		foldtest.Holds(t, newAgent().read("/shop/a.go", 1, source+line), "\n101|"+line+"\n")
	}
}

func TestReadsThatAreLeftAlone(t *testing.T) {
	a := newAgent()
	a.read("/tmp/devin-overflows-1000/ee6/content.txt", 1, source)
	a.wantRaw(t, reason.Overflow)
	a.call("read", "{}", a.read("/shop/a.go", 1, source))
	a.wantRaw(t, reason.UnknownFormat)
	a.read("/shop/a.go", 1, source+"</file-view>")
	a.wantRaw(t, reason.UnknownFormat)
	a.call("read", "{}", source)
	a.wantRaw(t, reason.UnknownFormat)
	a.read("/shop/a.log", 1, "[token-optimizer: 9 lines]\n"+source)
	a.wantRaw(t, reason.OwnHeader)
	a.overflow = "/tmp/devin-overflows-1000/ee6/content.txt"
	a.read("/shop/a.go", 1, source)
	a.wantRaw(t, reason.Overflow)
	a.overflow = ""
	a.Settings.LineNumbers = 1
	a.read("/shop/a.go", 1, source)
	a.wantRaw(t, reason.Exact)
}

func TestExcerptsKeepTheirWordsAndTheNumbersOfMatches(t *testing.T) {
	context := func(from int) (numbered string) {
		for n := from; n < from+6; n++ {
			numbered += fmt.Sprintf("  %d|near\n", n)
		}
		return numbered
	}
	got := newAgent().call("grep", "{}", "Found 1 match(es)\n-- 1 matches in a.go\n"+context(31)+"> 37|hit\n"+context(38))
	want := "Found 1 match(es)\n-- 1 matches in a.go\n31|near\n" + strings.Repeat("near\n", 5) + "> 37|hit\n38|near\nnear\n40|near\nnear\nnear\nnear\n"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestANumberStaysWhereLinesAreSkipped(t *testing.T) {
	rows := "> 10|hit\n" + foldtest.Repeat(8, "  1%d|near") + foldtest.Repeat(8, "  5%d|far")
	foldtest.Holds(t, newAgent().call("grep", "{}", "Found 2 match(es)\n"+rows), "\nnear\n51|far\nfar\n")
}

func TestEachMatchOfASearchWithNoContextKeepsItsNumber(t *testing.T) {
	got := newAgent().call("grep", "{}", "Found 9 match(es)\n-- 9 matches in a.go\n"+foldtest.Repeat(9, "  1%d|hit"))
	for n := 11; n <= 19; n++ {
		foldtest.Holds(t, got, fmt.Sprint(n, "|hit\n"))
	}
}

func TestPathsAreRegroupedWithNoHeader(t *testing.T) {
	const folder = "/home/ana/shop/internal/cart/"
	paths := foldtest.Repeat(3, folder+"item%d.go")
	names := strings.Join(strings.Fields(strings.ReplaceAll(paths, folder, "")), " ")
	a := newAgent()
	if got := a.call("glob", "{}", paths); got != folder+": "+names+"\n" {
		t.Errorf("a glob: got %q", got)
	}
	if got := a.run("grep -rn x .", foldtest.Repeat(3, folder+"a.go:%d1:x := 1")); !strings.HasPrefix(got, "Output from command in shell 3fa9c2:\n"+folder+"a.go\n") {
		t.Errorf("a small search: got %q", got)
	}
}

func TestAViewWithNoHeaderEndsAsItsOriginalDoesAndMustGain(t *testing.T) {
	a := newAgent()
	if got := a.call("glob", "{}", "/home/ana/shop/internal/cart/a\n/home/ana/shop/internal/cart/b\n/home/ana/shop/internal/cart/c"); got != "/home/ana/shop/internal/cart/: a b c" {
		t.Errorf("got %q", got)
	}
	a.call("glob", "{}", "a/b\na/c\n")
	a.wantRaw(t, reason.Small)
	a.call("glob", "{}", foldtest.Repeat(99, "a file called %d"))
	a.wantRaw(t, reason.LowGain)
}

func TestASharedStartIsSaidOnceButNotInAnError(t *testing.T) {
	packages := foldtest.Repeat(12, "ok  \texample.test/ferry/internal/deck%d\t(cached)")
	a := newAgent()
	if got := a.run("go test ./...", packages); strings.Count(got, "example.test/ferry/internal/") != 1 || strings.Contains(got, "recover") {
		t.Errorf("got %.300q", got)
	}
	got := a.run("go test -v ./...", passing+packages)
	foldtest.Holds(t, got, "passing tests", "…/deck7")
	if !IsView(devin.ReadResult("exec", gjson.Result{}, got)) {
		t.Error("a view with a header is not known as one")
	}
	a.Settings.FoldFailures = true
	const failure = "FAIL\texample.test/ferry/internal/hull\t0.1s\n"
	foldtest.Holds(t, a.exec("go test -v ./...", framed(passing+packages+failure, 1)), "…/deck7", failure)
}

func TestAPreviewWithNoFileIsOnlyRegrouped(t *testing.T) {
	rows := foldtest.Repeat(30, "internal/shop/cart/a.go:%d1:x")
	got := newAgent().run("grep -rn x .", rows+"… 900 lines omitted …\n"+rows)
	if strings.Count(got, "a.go") != 2 || !strings.Contains(got, "\n… 900 lines omitted …\n") || strings.Contains(got, "recover") {
		t.Errorf("got %q", got)
	}
}

func TestWhatIsNotEvenRegrouped(t *testing.T) {
	rows := foldtest.Repeat(9, "internal/shop/cart/a.go:%d1:x")
	for name, text := range map[string]string{
		"a failure":          framed(rows, 2),
		"a credential":       framed(rows+"internal/shop/cart/a.go:99:password=Zq8#kV2mW9xL\n", 0),
		"a numbered preview": framed("1|x\n"+rows+"… 900 lines omitted …\n", 0),
	} {
		if got := newAgent().exec("grep -rn x .", text); got != text {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestOnlyAStatusThatMayBeAnothersIsDoubted(t *testing.T) {
	const complaint = "main.go:1: error: no pens\n"
	a := newAgent()
	foldtest.Holds(t, a.run("go test -v", passing+complaint), "passing tests", complaint)
	if a.run("grep -rn error . | head -99", foldtest.Repeat(40, "internal/shop/cart/a.log:%d: error: no pens")); !a.last.Replaced() {
		t.Errorf("a search for errors: got %q", a.last.Reason)
	}
	a.Settings.FoldFailures = true
	packages := foldtest.Repeat(12, "ok  \texample.test/ferry/internal/deck%d\t(cached)")
	foldtest.Holds(t, a.run("go test -v | cat", passing+packages+complaint), "passing tests", complaint)
}

func TestARecoveryReportsWhatWasReadOfIt(t *testing.T) {
	a := newAgent()
	a.run("token-optimizer recover --lines 1-9 482913057716 | tail -1", "ok\n")
	if want := (ledger.Entry{Event: ledger.Seen, Session: ledger.CaptureLabel("482913057716"), DeliveredShown: 2}); a.last.Entry != want {
		t.Errorf("got %+v", a.last.Entry)
	}
	if a.run("token-optimizer recover 482913057716; token-optimizer run -- ls", "ok\n"); a.last.Event != "" {
		t.Errorf("another command's output was charged to it: %+v", a.last.Entry)
	}
}

func TestRowsOfASecondSearchStandUnderNoHeading(t *testing.T) {
	rows := foldtest.Repeat(3, "internal/shop/cart/a.go:1%d:x") + "7:x in b\n"
	if got := newAgent().run("grep -rn x internal; grep -n x b.go", rows); !strings.Contains(got, rows) {
		t.Errorf("got %q", got)
	}
}

func TestWhatALineIsForDecides(t *testing.T) {
	for line, want := range map[string]reason.Code{
		"cd x && timeout --signal KILL 60 go test -v 2>&1 | tail -99": reason.Folded,
		"go test -v; cat results.txt":                                 reason.Exact,
		"go test -v | grep PASS":                                      reason.LowGain,
		"go test -v 'unclosed":                                        reason.LowGain,
		"rtk go test -v":                                              reason.Compressor,
		"go test -v > /tmp/devin-overflows-1/x; go test":              reason.Overflow,
		"'/opt/my tools/token-optimizer' run -- go test":              "",
		"token-optimizer recover 482913057716 | cat":                  "",
		"go test -v | token-optimizer filter":                         "",
		"/opt/shorten run -- go test":                                 "",
	} {
		a := newAgent()
		a.Program = "/opt/shorten"
		if a.run(line, passing); a.last.Reason != want {
			t.Errorf("%q: got %q, want %q", line, a.last.Reason, want)
		}
	}
}

func TestRawCases(t *testing.T) {
	for text, want := range map[string]reason.Code{
		framed(passing, 1): reason.Failed,
		framed(passing+"main.go:1: error: no pens\n", 0): reason.Failed,
		framed(passing, -9):                                   reason.Signalled,
		framed(passing+"password=Zq8#kV2mW9xL\n", 0):          reason.Credential,
		framed(passing+"\x00", 0):                             reason.Binary,
		framed("[token-optimizer: 9 lines]\n"+passing, 0):     reason.OwnHeader,
		framed("ok\n", 0):                                     reason.Small,
		passing + "\nExit code: 0":                            reason.UnknownFormat,
		"Output from command in shell 3fa9c2:\n" + passing:    reason.Running,
		framed("ink\n… 9 lines omitted …\n"+prose("pen"), 0):  reason.Overflow,
		framed("[Changes since your last read]\n"+passing, 0): reason.Exact,
		framed(passing+"… 9 lines omitted …\nok", 0) + "\n\n`| tail -99` was parsed out (99 of 200 total lines shown).": reason.Overflow,
	} {
		a := newAgent()
		a.exec("go test -v | cat", text)
		a.wantRaw(t, want)
	}
}

func TestAPanicInFoldingLeavesTheOriginal(t *testing.T) {
	a := newAgent()
	a.Fold = func(fold.Input, fold.Options) fold.Result { panic("a bug") }
	a.run("go test -v", passing)
	a.wantRaw(t, reason.FoldPanic)
}

func TestAPollGoesByTheCommandThatItWaitsFor(t *testing.T) {
	for line, want := range map[string]reason.Code{
		"go test -v": reason.Folded, "sleep 20; cat a.log": reason.Exact, "go test -v | grep PASS": reason.LowGain,
		"token-optimizer run -- go test -v": "",
		"rtk go test -v":                    reason.Excluded, "grep -rh PASS logs": reason.LowGain,
	} {
		a := newAgent()
		a.exec(line, "Command running in background with ID: 7c01aa")
		a.exec("cat other.log", "Command running in background with ID: 90be12")
		const end = "\nNo more output to read. Shell 7c01aa exited with code 0."
		if got := a.call("get_output", `{"shell_id":"7c01aa"}`, passing+end); a.last.Reason != want || !strings.HasSuffix(got, end) {
			t.Errorf("%q: got %q and %.200q, want %q", line, a.last.Reason, got, want)
		}
	}
}

func TestAPollsStatusMayHideAFailure(t *testing.T) {
	a := newAgent()
	a.call("get_output", `{"shell_id":"7c01aa"}`, passing+"main.go:1: error: no pens\n\nShell 7c01aa exited with code 0.")
	a.wantRaw(t, reason.Failed)
}

func TestOnlyASoundOverflowFileIsRead(t *testing.T) {
	whole := foldtest.Repeat(900, "--- PASS: TestShelf%d (0.00s)")
	whole += "a note from the middle\n" + whole
	dir := t.TempDir()
	write := func(name, content string, mode os.FileMode) string {
		path := filepath.Join(dir, name)
		if err := cmp.Or(os.WriteFile(path, []byte(content), 0o600), os.Chmod(path, mode)); err != nil {
			t.Fatal(err)
		}
		return path
	}
	sound := write("sound", whole, 0o644)
	if err := cmp.Or(os.Symlink(sound, dir+"/link"), os.Link(write("twin", whole, 0o600), dir+"/hard"), exec.Command("mkfifo", dir+"/fifo").Run()); err != nil {
		t.Fatal(err)
	}
	text := framed(whole[:3000]+"\n[cut]\n"+whole[len(whole)-3000:], 0) + "\n<truncation_notice>\nFull output written to: " + sound + "\n</truncation_notice>"
	a := newAgent()
	for _, a.overflow = range []string{
		"", dir, dir + "/missing", dir + "/link", dir + "/hard", dir + "/fifo", "sound", write("open", whole, 0o666),
		write("other", source, 0o600), write("short", whole[:5000], 0o600), write("same end", source+whole, 0o600),
		write("huge", whole+strings.Repeat("x", 8<<20), 0o600),
	} {
		got := a.exec("go test -v", text)
		foldtest.Holds(t, got, "\n[cut]\n", "<truncation_notice>")
		foldtest.Lacks(t, got, "middle", "recover")
	}
	// A preview may lack the CRs that the file has.
	for _, a.overflow = range []string{sound, write("crlf", strings.ReplaceAll(whole, "\n", "\r\n"), 0o600)} {
		if got := a.exec("go test -v", text); !strings.Contains(got, "a note from the middle") {
			t.Errorf("%s: got %.300q", a.overflow, got)
		}
	}
	a.overflow = write("failed", strings.Replace(whole, "a note from the middle", "main.go:1: error: no pens", 1), 0o600)
	a.exec("go test -v | cat", text)
	a.wantRaw(t, reason.Failed)
	a.overflow = sound
	asked := whole[:strings.Index(whole, "--- PASS: TestShelf99 ")]
	for _, note := range []string{"", "\n\n`| head -99` was parsed out (99 of 1801 total lines shown)."} {
		got := a.exec("go test -v | head -99", framed(asked, 0)+note+"\n<truncation_notice>\n</truncation_notice>")
		if strings.Contains(got, "middle") || !strings.Contains(got, note) {
			t.Errorf("after a head: got %q", got)
		}
		if note != "" && !a.last.Replaced() {
			t.Errorf("all that a head asked for is there, yet it is left as %q", a.last.Reason)
		}
	}
}

func FuzzResult(f *testing.F) {
	f.Add("exec", "go test -v | cat", framed(passing, 0))
	f.Add("read", "", fileView(1, source))
	f.Add("glob", "", "a/b/c\na/b/d\n")
	f.Fuzz(func(t *testing.T, tool, line, text string) {
		a := withRepeats()
		for _, turn := range []string{"", " "} {
			a.call(tool, `{"command":`+quote(line+turn)+`}`, text)
			if grew := a.last.Replaced() && a.last.DeliveredShown >= a.last.NativeShown; grew || a.last.Reason == reason.FoldPanic {
				t.Errorf("got %+v", a.last)
			}
		}
	})
}
