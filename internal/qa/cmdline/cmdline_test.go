package cmdline

import (
	"errors"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"token-optimizer/internal/session/event"
)

func TestTellsWhatACommandDoes(t *testing.T) {
	for role, commands := range map[Role][]string{
		Test: {
			"npx --yes vitest run", "pnpm -C web test", "yarn jest", "poetry run pytest -q", "python3.12 -m unittest", "node --test",
			"python manage.py test", "bash scripts/run-tests.sh", "cargo +nightly nextest run", "make -j 4 clean test", "nice -n 5 go test ./...",
		},
		Lint:         {"golangci-lint run", "npm run lint", "make lint", "cargo clippy -- -D warnings", "tox -e lint"},
		Types:        {"npx tsc --noEmit", "npm run type-check"},
		Build:        {"make", "npm run build", "cmake --build out", "mvn -DskipTests package", "./gradlew build -x test"},
		Test | Build: {"./mvnw -q verify"},
		Push:         {"git -C app -c a=b push -u origin x", "git push --force-with-lease"},
		0: {
			"echo pytest", "which pytest", "pytest --version", "grep -r test .", "go test -c", "go test -list .", "cargo test --no-run",
			"make -n test", "npm install jest", "git push -n", "git push origin :old", "git push --delete origin old",
			"docker run -d app pytest", "bash -n run_tests.sh", "./setup_test_db.sh", "go install example.com/x@latest", "gh pr create --web",
		},
	} {
		for _, command := range commands {
			if got := Parse(command)[0].Does; got != role {
				t.Errorf("%s: roles %b, want %b", command, got, role)
			}
		}
	}
}

// TestAgreesWithBash runs random lines whose programs report their own exit
// codes. Whatever Analyze infers from the line's status must be true.
func TestAgreesWithBash(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("needs bash")
	}
	lines := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"", "", "set -e; ", "set -o pipefail; "}).Draw(t, "options") + randomLine(t, 3, new(0))
	})
	for seed := range 300 {
		line := lines.Example(seed)
		cmd := exec.CommandContext(t.Context(), "bash", "-c", `job() { echo "<$1>" >&2; return $2; }; `+line)
		var trace strings.Builder
		cmd.Stderr = &trace
		status := event.OK
		if err := cmd.Run(); errors.As(err, new(*exec.ExitError)) {
			status = event.Failed
		} else if err != nil {
			t.Fatal(err)
		}
		for _, s := range Analyze(event.Event{Text: line, Outcome: status}) {
			if s.Args[0] != "job" || s.Outcome == event.Unknown {
				continue
			}
			want := event.NotRun
			if strings.Contains(trace.String(), "<"+s.Args[1]+">") {
				want = map[string]event.Outcome{"0": event.OK, "1": event.Failed}[s.Args[2]]
			}
			if s.Outcome != want {
				t.Errorf("%s: inferred %v for %s, but it was %v", line, s.Outcome, s, want)
			}
		}
	}
}

func randomLine(t *rapid.T, depth int, jobs *int) string {
	forms := []string{"job", "job", "true", "@ && @", "@ && @", "@ || @", "{ @; @; }", "( @ )", "{ @; } | { @; }", "{ ! { @; }; }", "{ @ || exit 1; }", "{ @ && exit 0; }"}
	if depth == 0 {
		forms = forms[:3]
	}
	form := rapid.SampledFrom(forms).Draw(t, "form")
	if depth == 3 {
		form = rapid.SampledFrom([]string{"@; @", "@ && @", "@ || @", "@; @; @"}).Draw(t, "top")
	}
	if form == "job" {
		*jobs++
		return "job " + strconv.Itoa(*jobs) + " " + strconv.Itoa(rapid.IntRange(0, 1).Draw(t, "exit"))
	}
	for strings.Contains(form, "@") {
		form = strings.Replace(form, "@", randomLine(t, depth-1, jobs), 1)
	}
	return form
}

func FuzzNoSuccessWithoutAStatus(f *testing.F) {
	for _, seed := range []string{"cd a && pytest -k x | tail; git push origin ''", "set -e ''; bash -c 'make test' > x", "docker compose run a npm", "sed -i"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, command string) {
		Analyze(event.Event{Text: command, Outcome: event.Failed, Output: "x"})
		for _, s := range Parse(command) {
			if s.Outcome == event.OK {
				t.Errorf("%q succeeded without running", s)
			}
		}
	})
}
