package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"token-optimizer/internal/optimizer/devintest"
)

// parityMachine has a project with secrets, and links that lead to them and out.
func parityMachine(t *testing.T) *machine {
	t.Helper()
	m := newMachine(t)
	m.Install(rules{})
	for _, file := range []string{"src/a.go", "secrets/key.txt", ".env"} {
		m.Write(file, "x\n")
	}
	must(t, os.Symlink(m.Write(filepath.Join(m.Home, "notes"), "x\n"), filepath.Join(m.Project, "out")))
	must(t, os.Symlink(".env", filepath.Join(m.Project, "alias")))
	return m
}

// parseRules reads "allow Exec(go); project deny Exec(rm)" into the two levels.
func parseRules(text string) (user, project rules) {
	for rule := range strings.SplitSeq(text, "; ") {
		level := &user
		if rest, ok := strings.CutPrefix(rule, "project "); ok {
			level, rule = &project, rest
		}
		switch list, body, _ := strings.Cut(rule, " "); list {
		case "allow":
			level.Allow = append(level.Allow, body)
		case "ask":
			level.Ask = append(level.Ask, body)
		case "deny":
			level.Deny = append(level.Deny, body)
		}
	}
	return user, project
}

type failer interface {
	Errorf(format string, args ...any)
}

// judgeBothWays checks parity for one call, and returns its result with hooks.
func judgeBothWays(t failer, m *machine, ruleText string, in input) devintest.Result {
	user, project := parseRules(ruleText)
	m.SetRules(m.ConfigPath(), user)
	m.SetRules(filepath.Join(m.Project, ".devin", "config.json"), project)
	plain := m.NewSession()
	plain.NoHooks = true
	native, hooked := plain.Judge(in), m.NewSession().Judge(in)
	if hooked.Outcome != native.Outcome {
		t.Errorf("[%s] %q %s natively, but %s with hooks, as %q", ruleText, in.Command, native.Outcome, hooked.Outcome, hooked.Input.Command)
	}
	if hooked.Outcome != devintest.Runs && hooked.Input.Command != in.Command {
		t.Errorf("[%s] %q %s as %q", ruleText, in.Command, hooked.Outcome, hooked.Input.Command)
	}
	return hooked
}

func TestPermissionParity(t *testing.T) {
	m := parityMachine(t)
	const folds, runs, prompts, denied = "folds", "runs", "prompts", "is denied"
	for _, c := range []struct{ rules, command, want string }{
		{"allow Exec(go test)", "go test ./...", folds},
		{"allow Exec(go test)", "go test ./... 2>&1", folds},
		{"allow Exec(go test)", "  go \t test  -run 'A|B' ./src", folds},
		{"allow Exec(go test)", "go testing", prompts},
		{"allow Exec(go test)", "go build ./...", prompts},
		{"allow Exec(go test)", "go", prompts},
		{"allow Exec(go test)", `"go" test`, runs},
		{"allow Exec(go)", "gofmt -l .", prompts},
		{"allow Exec(go)", "./go test", prompts},
		{"allow Exec(git log)", "git log -5", folds},
		{"allow Exec(git log)", "git -C src log", prompts},
		{"allow Exec(git *)", "git log", prompts},
		{"allow Exec(scripts)", "scripts/check", prompts},
		{"allow Exec(./check.sh)", "./check.sh", folds},
		{"allow Exec(*)", "make all", folds},
		{"allow exec", "make all", folds},
		{"allow read", "make all", prompts},
		{"", "docker ps -a", prompts},
		{"", "git status", runs},
		{"", "ls src", runs},
		{"allow Exec(git status)", "git status", folds},
		{"allow Exec(git status)", "git status --porcelain", runs},
		{"allow Exec(git status)", "git status -sb", runs},
		{"project allow Exec(make)", "make all", runs},

		{"deny Exec(git push)", "git push -f", denied},
		{"allow Exec(git); deny Exec(git push)", "git push -f", denied},
		{"allow Exec(git); deny Exec(git push)", "git log", runs},
		{"allow Exec(git); ask Exec(git push)", "git push", prompts},
		{"allow Exec(git); ask Exec(git push)", "git log", runs},
		{"allow Exec(git log); ask Exec(git)", "git log", runs},
		{"allow Exec(git log); ask exec", "git log", runs},
		{"allow Exec(git log); deny exec", "git log", denied},
		{"allow Exec(git log); deny Exec(*)", "git log", denied},
		{"allow Exec(*); deny Exec(rm)", "rm x", denied},
		{"allow Exec(*); deny Exec(rm)", "/bin/rm x", runs},
		{"allow Exec(*); deny Exec(rm)", "uv run rm x", runs},
		{"allow Exec(*); deny Exec(rm)", "npx -c 'rm x'", runs},
		{"allow Exec(*); deny Exec(rm)", "grep -rn form src", folds},
		{"allow Exec(make); project deny Exec(make deploy)", "make deploy", denied},
		{"allow Exec(make); project ask Exec(make deploy)", "make deploy", prompts},
		{"allow Exec(make); project deny Exec(rm)", "make", folds},
		{"allow Exec(make); deny Exec(token-optimizer)", "make", runs},
		{"allow Exec(make); ask Exec(" + m.Home + "/.local/bin/token-optimizer run)", "make", runs},
		{"allow Exec(make); deny Fetch(domain:example.test); deny mcp__db__*", "make", folds},

		{"allow Exec(git status)", "git status && touch m", prompts},
		{"allow Exec(git status)", "git status\ntouch m", prompts},
		{"allow Exec(git status)", "git status; touch m", prompts},
		{"allow Exec(git status)", "git status & touch m", prompts},
		{"allow Exec(git status)", "git status || touch m", prompts},
		{"allow Exec(git status)", "git status | tee m", prompts},
		{"allow Exec(git status)", "git status $(touch m)", prompts},
		{"allow Exec(git status)", "git status \"`touch m`\"", prompts},
		{"allow Exec(git status)", "git status <(touch m)", prompts},
		{"allow Exec(git status)", "git status > m", prompts},
		{"allow Exec(git status)", "git status 2>&1 >m", prompts},
		{"allow Exec(git status)", "git status 2>/dev/null", runs},
		{"allow Exec(git status)", "git status # ; touch m", runs},
		{"allow Exec(git status)", "git status '; touch m'", folds},
		{"allow Exec(git status)", "(git status)", runs},
		{"allow Exec(git status)", "git status 'open", prompts},
		{"allow Exec(git status); deny Exec(rm)", "git status && rm x", denied},
		{"allow Exec(make)", "CC=evil make", prompts},
		{"allow Exec(grep)", "grep x *.go", runs},
		{"allow Exec(grep)", `grep "$X" src`, runs},
		{"allow Exec(grep)", `grep -E 'a|(b)$' src`, folds},
		{"allow Exec(cd)", "cd src", runs},
		{"allow Exec(*)", "bash -c make", runs},
		{"allow Exec(*)", "sudo make", runs},
		{"allow Exec(*)", "rtk git log", runs},

		{"allow Exec(cat)", "cat src/a.go", folds},
		{"allow Exec(cat)", "cat " + m.Project + "/src/a.go", folds},
		{"allow Exec(cat)", "cat /etc/hosts", prompts},
		{"allow Exec(cat)", "cat ../home/notes", prompts},
		{"allow Exec(cat)", "cat out", prompts},
		{"allow Exec(grep)", "grep --file=/etc/hosts src", prompts},
		{"allow Exec(cat); deny Read(**/.env*)", "cat .env", denied},
		{"allow Exec(cat); deny Read(**/.env*)", "cat src/../.env", denied},
		{"allow Exec(cat); deny Read(**/.env*)", "cat alias", denied},
		{"allow Exec(cat); deny Read(**/.env*)", "cat src/a.go", folds},
		{"allow Exec(cat); project ask Read(secrets/**)", "cat secrets/key.txt", prompts},
		{"allow Exec(cat); deny Read(secrets/**)", "cat key.txt", runs},
		{"allow Exec(tee); deny Write(src/*.go)", "tee src/a.go", denied},
	} {
		result := judgeBothWays(t, m, c.rules, input{Command: c.command})
		got := result.Outcome.String()
		if wrapped(result.Input) {
			got = folds
		}
		if got != c.want {
			t.Errorf("[%s] %q %s; want: %s", c.rules, c.command, got, c.want)
		}
	}
}

func generatedLine(t *rapid.T) string {
	words := []string{rapid.SampledFrom([]string{"show", "git log", "git push", "go test", "cat", "rm", "ls", "make"}).Draw(t, "program")}
	plain := []string{
		"-v", "src", "src/a.go", "./...", "'a b'", `"a|b"`, "''", `a\ b`, `"it's"`, `'$HOME'`, `"\$x\\"`, "é", "--x=y", "--", "!", "a]", `"a$"`, `\*`,
	}
	risky := []string{
		".env", "alias", "out", "secrets/key.txt", "key.txt", "..", "/etc/hosts", "--f=../x", "rm", "*", "~", "$X", "$(rm x)", "{a,b}", "#", "2>&1",
		"> m", "| cat", "&& rm x", "; ls", "\nls", `\`, "'",
	}
	for range rapid.IntRange(0, 4).Draw(t, "words") {
		pool := plain
		if rapid.IntRange(0, 3).Draw(t, "risk") == 3 {
			pool = risky
		}
		words = append(words, rapid.SampledFrom(pool).Draw(t, "word"))
	}
	return strings.Join(words, " ")
}

func TestPermissionParityOnGeneratedLines(t *testing.T) {
	m := parityMachine(t)
	allows := rapid.SampledFrom([]string{"allow Exec(*)", "allow exec", "allow Exec(git)", "allow Exec(git log)", "allow Exec(show)", "allow Exec(cat)", "project allow exec"})
	limits := rapid.SampledFrom([]string{
		"deny Exec(rm)", "ask Exec(git push)", "project deny Exec(go)", "ask exec", "deny Read(**/.env*)", "project ask Read(secrets/**)", "deny Write(src/**)",
	})
	seen := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		ruleText := strings.Join(append(rapid.SliceOfN(allows, 1, 3).Draw(t, "allows"), rapid.SliceOfN(limits, 0, 2).Draw(t, "limits")...), "; ")
		for range 3 {
			workdir := rapid.SampledFrom([]string{"", m.Project, m.Project + "/src", m.Project + "/secrets", m.Home}).Draw(t, "workdir")
			result := judgeBothWays(t, m, ruleText, input{Command: generatedLine(t), Workdir: workdir})
			seen[result.Outcome.String()]++
			if wrapped(result.Input) {
				seen["folds"]++
			}
		}
	})
	for _, outcome := range []string{"folds", "runs", "prompts", "is denied"} {
		if seen[outcome] < 10 && !testing.Short() { // rapid then draws a fifth as many
			t.Errorf("the generator seldom reaches %q: %v", outcome, seen)
		}
	}
}

func TestBashSeesTheSameArgumentsAfterTheRewrite(t *testing.T) {
	m := newMachine(t)
	m.Install(allow("show"))
	m.Stub("show", `printf '<%s>\n' "$@"`)
	rewrites := 0
	rapid.Check(t, func(t *rapid.T) {
		_, args, _ := strings.Cut(generatedLine(t), " ")
		in := input{Command: "show " + args}
		rewritten := m.NewSession().Judge(in).Input
		if !wrapped(rewritten) {
			return
		}
		rewrites++
		if before, after := m.Bash(in.Command), m.Bash(rewritten.Command); before != after {
			t.Errorf("%q gave %+v, but %+v once wrapped", in.Command, before, after)
		}
	})
	if rewrites < 30 && !testing.Short() {
		t.Errorf("only %d lines were rewritten", rewrites)
	}
}
