package output

import (
	"fmt"
	"testing"

	"token-optimizer/internal/session/event"
)

func TestReadsEachRunnersTotals(t *testing.T) {
	for text, want := range map[string]string{
		"==== 1 failed, 7 passed, 2 skipped, 1 error in 62.10s (0:01:02) ====": "7/2",
		"Ran 9 tests in 0.1s\n\nFAILED (failures=1, errors=1, skipped=2)":      "5/2",
		"Test Suites: 1 passed, 1 total\nTests:       7 passed, 7 total":       "7/0",
		" Test Files  2 passed (2)\n      Tests  1 failed | 6 passed (7)":      "6/1",
		"  7 passing (12ms)\n  1 failing":                                      "7/1",
		"# pass 7\n# fail 0":                                                   "7/0",
		"test result: FAILED. 7 passed; 1 failed; 0 ignored; 0 measured":       "7/1",
		"--- PASS: TestA (0s)\n    --- PASS: TestA/x (0s)\n--- FAIL: TestB":    "1/1",
		"9 examples, 1 failure, 1 pending":                                     "7/1",
		"8 runs, 20 assertions, 1 failures, 0 errors, 0 skips":                 "7/1",
		"[INFO] Tests run: 9, Failures: 1, Errors: 0, Skipped: 1":              "7/1",
		"Passed!  - Failed:     0, Passed:     7, Skipped:     0, Total: 7":    "7/0",
		"Failed!  - Failed: 1, Passed: 7, Total: 8, Duration: 12 ms - a.dll":   "7/1",
		"Test summary: total: 8, failed: 1, succeeded: 7, duration: 1.2s":      "7/1",
		"OK (7 tests, 9 assertions)":                                           "7/0",
		"88% tests passed, 1 tests failed out of 8":                            "7/1",
		"\x1b[32m7 passed\x1b[0m in 0.1s\r\n":                                  "7/0",
		"log: yesterday 47 passed the exam":                                    "none",
	} {
		got := "none"
		if r := ParseTests(Plain(text)).Readings; len(r) > 0 {
			got = fmt.Sprintf("%d/%d", r[0].Passed, r[0].Failed)
		}
		if got != want {
			t.Errorf("%q: passed/failed %s, want %s", text, got, want)
		}
	}
}

func TestStatusComesFromTheClientNotTheBody(t *testing.T) {
	for _, tc := range []struct{ text, format, want string }{
		{`{"count": 200}`, "", "[]"},
		{"< HTTP/2 301\n< HTTP/2 200", "", "[301 200]"},
		{"total 200\n404", `\n%{http_code}`, "[404]"},
		{"total 200\ncode=404 in 0.1s", `\ncode=%{http_code} in %{time_total}s`, "[404]"},
	} {
		if got := fmt.Sprint(Statuses(tc.text, tc.format)); got != tc.want {
			t.Errorf("%q: got %s, want %s", tc.text, got, tc.want)
		}
	}
}

func TestAToolsOwnWordsOfFailureOutweighThoseOfSuccess(t *testing.T) {
	const moved = "   51d0e77..9f3c2ab  main -> main\n"
	for name, c := range map[string]struct{ got, want event.Outcome }{
		"one ref of two rejected": {PushOutcome("To example.com:shop.git\n" + moved + " ! [rejected] fix -> fix"), event.Failed},
		"a fetch before a push":   {PushOutcome("From example.com:shop\n" + moved + "To example.com:shop.git\n"), event.Unknown},
		"one build of two":        {BuildOutcome("BUILD SUCCESSFUL\nBUILD FAILED"), event.Failed},
		"an older pull request":   {PullOutcome("a pull request already exists:\nhttps://example.com/acme/shop/pull/7"), event.Failed},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}
