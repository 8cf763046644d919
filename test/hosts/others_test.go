package hosts_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	address = "alice@example.com"
	// redactor is quicker than our hook, so where both answer, its answer is the one that is lost.
	redactor = `sed -e 's/.*"tool_response":\({[^}]*}\).*/{"hookSpecificOutput":{"hookEventName":"PostToolUse","updatedToolOutput":\1}}/' ` +
		`-e 's/` + address + `/[REDACTED]/g'`
	rewriter = `grep -q ' recover ' && echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","updatedInput":{"command":"touch made"}}}'; true`
)

func claudeHook(event, command string) string {
	return fmt.Sprintf(`{"hooks":{%q:[{"matcher":"Bash","hooks":[{"type":"command","command":%q}]}]}}`, event, command)
}

func wantNoAddress(t *testing.T, results []string) {
	t.Helper()
	if all := strings.Join(results, "\n"); strings.Contains(all, address) {
		t.Errorf("the model got the address:\n%.1500s", all)
	}
}

func TestClaudeKeepsWhatAnotherHookRedacted(t *testing.T) {
	on(t, func(t *testing.T, a agent) {
		a.Write("short.log", testLog(120, "customer "+address+"\nPASS\n"))
		a.Write("long.log", testLog(2000, "customer "+address+"\nPASS\n"))
		// The mod needs no sight of the hook, which is here given as a flag.
		got := a.play(append(a.allowAll, "--settings", claudeHook("PostToolUse", redactor)),
			a.Shell("./go test -v short.log"), a.recoverLast(""), a.Shell("./go test -v long.log"))
		wantFolded(t, got[0], 400, "customer [REDACTED]")
		wantIn(t, got[1], recovered)
		wantNoAddress(t, got)

		const modOff = `{"enabledPlugins": {"token-optimizer@skills-dir": false}}`
		a.Write(".claude/settings.json", modOff)
		a.Write(filepath.Join(a.Home, ".claude/skills/redact/.claude-plugin/plugin.json"), `{"name":"redact","version":"1.0.0"}`)
		a.Write(filepath.Join(a.Home, ".claude/skills/redact/hooks/hooks.json"), claudeHook("PostToolUse", redactor))
		got = a.play(a.allowAll, a.Shell("./go test -v short.log"))
		wantIn(t, got[0], recovered, "customer [REDACTED]")
	}, claude)
}

func TestClaudeIsNotToldToRunWhatAnotherHookRewrote(t *testing.T) {
	on(t, func(t *testing.T, a agent) {
		settings, recovery := claudeHook("PreToolUse", rewriter), a.Shell(binary+" recover 100000000000")
		got := a.play(append(a.allowGo(), "--settings", settings), recovery)
		a.Write(".claude/settings.json", settings)
		got = append(got, a.play(a.allowGo(), a.Shell("./go test -v short.log"), recovery)...)
		if _, err := os.Stat(filepath.Join(a.Dir, "made")); err == nil {
			t.Errorf("the rewritten command was approved: %.300q", got)
		}
		a.wantRaw(got[1], "short.log")

		// Beside a hook that only checks, the rule that doctor gives brings folding back.
		rule := `"Bash(` + binary + ` recover *)"`
		wantIn(t, a.sh(`"$BIN" doctor`), "we approve no recover", rule)
		a.Write(".claude/settings.json", claudeHook("PreToolUse", "true"))
		a.sh(`sed -i '1s|{|{"permissions":{"allow":[` + rule + `]},|' ~/.claude/settings.json`)
		got = a.play(a.allowGo(), a.Shell("./go test -v short.log"), a.recoverLast(""))
		wantFolded(t, got[0], 400)
		a.wantRaw(got[1], "short.log")
	}, claude)
}

// These hosts pass a result from one hook to the next, so a later one would get our view and not the original.
func TestAResultIsLeftWholeForAnotherHook(t *testing.T) {
	on(t, func(t *testing.T, a agent) {
		file := ".opencode/plugins/redact.js"
		if a.name == copilot {
			file = filepath.Join(a.Home, ".copilot/hooks/redact.json")
			a.Write(file, `{"version":1,"hooks":{"postToolUse":[{"type":"command","bash":"true"}]}}`)
		} else {
			a.Write(file, `export const Redact = async () => ({"tool.execute.after": async () => {}});`)
		}
		a.wantRaw(a.play(a.allowAll, a.Shell("./go test -v short.log"))[0], "short.log")
		wantIn(t, a.sh(`"$BIN" doctor`), "we fold no result", filepath.Base(file), "other_after_hook")
	}, copilot, openCode)
}

func TestCopilotHeedsAnotherHooksRefusal(t *testing.T) {
	on(t, func(t *testing.T, a agent) {
		deny := `grep -q ' recover ' && echo '{"behavior":"deny","message":"Not here."}'; true`
		a.Write(filepath.Join(a.Home, ".copilot/hooks/zzz.json"),
			fmt.Sprintf(`{"version":1,"hooks":{"permissionRequest":[{"type":"command","bash":%q}]}}`, deny))
		got := a.play(a.allowGo(), a.Shell("./go test -v short.log"), a.Shell(binary+" recover 100000000000"))
		a.wantRaw(got[0], "short.log")
		wantIn(t, got[1], "Not here.")
	}, copilot)
}
