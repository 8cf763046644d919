package prove

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"token-optimizer/internal/owner/git/gittest"
)

func TestALineIsNoticedOnlyByATrialOfItsOwn(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("needs Python")
	}
	const parse = "def f(a):\n    try:\n        return int(a)\n    except ValueError:\n        return None\n"
	for name, c := range map[string]struct{ old, now, check, accept, want string }{
		"items": {
			"R = {\n    'de': 1,\n}\n", "R = {\n    'de': 1,\n    'fr': 'x',\n    'it': 'y',\n    'es': 'z'\n}\n",
			"R['fr'] == 'x'", "", "gaps {3 1 0} [4 5]",
		},
		"alternatives":       {"def f(t):\n    return t\n", "def f(t):\n    return t in ('', '[]')\n", "f('')", "", "gaps {1 0 0} [2]"},
		"all accepted":       {"def f(t):\n    return t\n", "def f(t):\n    return t in ('', '[]')\n", "f('')", "legacy", "inconclusive {1 0 0} []"},
		"a branch that runs": {"def f(a):\n    return 0\n", parse, "f('x') is None and f('2') == 2", "", "proved {4 1 3} []"},
		"a branch that never runs": {
			"def f(a):\n    return 0\n", parse + "    except TypeError:\n        raise\n", "f('x') is None and f('2') == 2", "", "gaps {6 1 4} [7]",
		},
		"lines with no mutant": {"A = 'a'\n", "A = 'a'\nB = 'b'\nC = 'c'\n", "B == 'b'", "", "gaps {2 1 0} [3]"},
		"lines of one text":    {"A = '''\na\n'''\n", "A = '''\nb\nc\n'''\n", "'b' in A", "", "inconclusive {2 0 2} []"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := gittest.New(t, gittest.Files{"app.py": c.old})
			repo.Write(gittest.Files{"app.py": c.now})
			opts := Options{Dir: repo.Dir, Jobs: 1, Command: `python3 -c "from app import *; assert ` + c.check + `"`}
			if c.accept != "" {
				opts.Accepted = []Acceptance{{File: "app.py", Line: 2, Reason: c.accept}}
			}
			report, err := Run(t.Context(), opts)
			var gaps []int
			for _, trial := range report.Survivors() {
				gaps = append(gaps, trial.Line)
			}
			if got := fmt.Sprint(report.Verdict, " ", report.Lines, " ", gaps); err != nil || got != c.want {
				t.Errorf("got %s, %v; want %s\n%s", got, err, c.want, report.Text())
			}
		})
	}
}

func TestABaseWithoutTheTestScriptHasNoTests(t *testing.T) {
	repo, opts := limitChange(t, "sh tests/run.sh")
	repo.Write(gittest.Files{"tests/run.sh": "grep -q 2 limit.conf\n"})
	report, err := Run(t.Context(), opts)
	if text := report.Text(); err != nil || !strings.Contains(text, NoteNoBaseTests) || strings.Contains(text, "tests fail") {
		t.Errorf("got %v\n%s", err, text)
	}
}

func TestTheMemoryLimitIsNotForTheBaseline(t *testing.T) {
	_, opts := limitChange(t, `mkdir $STATE/first || sleep 0.3; grep -q 2 limit.conf`)
	opts.Jobs, opts.Memory = 2, 1
	if report, err := Run(t.Context(), opts); err != nil || len(report.Notes) > 0 {
		t.Errorf("got %v, %q", err, report.Notes)
	}
}
