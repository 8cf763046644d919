package hosts_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const (
	binary = "~/.local/bin/token-optimizer"
	// recovered is a line that only the original has.
	recovered = "--- PASS: TestTotal77 "
)

// allowGo is the flags with which the model may run ./go and nothing else.
func (a agent) allowGo() []string {
	if a.name == claude {
		return []string{"--permission-mode=default", "--allowedTools=Bash(./go *)"}
	}
	return []string{"--allow-tool=shell(./go:*)"}
}

// OpenCode asks nothing by default, so its recover is tested with the other commands.
func TestRecoverNeedsNoRuleAndNothingElseIsApproved(t *testing.T) {
	on(t, func(t *testing.T, a agent) {
		got := a.play(a.allowGo(), a.Shell("./go test -v short.log"), a.recoverLast(""), a.recoverLast(" --grep Total77"),
			a.recoverLast("; touch made"), a.recoverLast(" >made"), a.Shell(binary+" run -- touch made"))
		a.wantRaw(got[1], "short.log")
		wantIn(t, got[2], recovered)
		if _, err := os.Stat(filepath.Join(a.Dir, "made")); err == nil {
			t.Errorf("more than a recover was approved: %.300q", got[3:])
		}
	}, claude, copilot)
}

func TestARuleAgainstOurBinaryWinsAndNothingIsLeftOut(t *testing.T) {
	on(t, func(t *testing.T, a agent) {
		flags := a.allowAll
		switch a.name {
		case claude:
			flags = a.allowGo()
			a.Write(".claude/settings.json", `{"permissions": {"deny": ["Bash(token-optimizer:*)"]}}`)
		case copilot:
			flags = append(a.allowGo(), "--deny-tool=shell("+binary+":*)")
		case openCode:
			a.Write("opencode.json", `{"permission": {"bash": {"*": "deny", "./go *": "allow"}}}`)
		}
		got := a.play(flags, a.Shell("./go test -v short.log"), a.Shell(binary+" recover 100000000000"))
		a.wantRaw(got[0], "short.log")
		if strings.Contains(got[1], "token-optimizer: ") { // its complaint of an unknown ID
			t.Errorf("the recover ran:\n%.300s", got[1])
		}
		if a.name == openCode {
			rule := regexp.MustCompile(`"[^"]* recover \*": "allow"`).FindString(a.sh(`"$BIN" doctor`))
			a.Write("opencode.json", `{"permission": {"bash": {"*": "deny", "./go *": "allow", `+rule+`}}}`)
			a.wantRaw(a.play(nil, a.Shell("./go test -v short.log"), a.recoverLast(""))[1], "short.log")
		}
	}, claude, copilot, openCode)
}
