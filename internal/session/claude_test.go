package session

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// record is a line of a Claude Code log, with any more fields before its message.
func record(role, fields, content string) string {
	return fmt.Sprintf(`{"type": %[1]q, "cwd": "/srv/app", %s "message": {"role": %[1]q, "content": %[3]s}}`+"\n", role, fields, content)
}

func bash(fields, command string) string {
	return record("assistant", fields, fmt.Sprintf(`[{"type": "tool_use", "id": %[1]q, "name": "Bash", "input": {"command": %[1]q}}]`, command))
}

func answer(command, text string, isError bool, detail string) string {
	return record("user", `"toolUseResult": {`+detail+`},`,
		fmt.Sprintf(`[{"type": "tool_result", "tool_use_id": %q, "content": %q, "is_error": %t}]`, command, text, isError))
}

func saved(t *testing.T, log string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "log.jsonl")
	if err := os.WriteFile(path, []byte(log), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestHowACommandInAClaudeLogEnded(t *testing.T) {
	const yes, unknown, no = "tests=verified", "tests=unverifiable", "tests=disputed"
	ran := func(text string, isError bool, detail string) string {
		return bash("", "pytest") + answer("pytest", text, isError, detail)
	}
	ended := func(exit int) string {
		return fmt.Sprintf(`"<task-notification><task-id>b1</task-id><summary>done (exit code %d)</summary>"`, exit)
	}
	moved := ran("", false, `"backgroundTaskId": "b1"`)
	edit := bash(`"uuid": "u1",`, "sed -i s/a/b/ cart.py")
	for name, c := range map[string]struct{ log, want string }{
		"well":                     {ran("", false, ""), yes},
		"well, and then refused":   {ran("", false, "") + ran("The user doesn't want to proceed.", true, ""), yes},
		"interrupted":              {ran("", false, `"interrupted": true`), unknown},
		"an excused status":        {ran("", false, `"returnCodeInterpretation": "No matches"`), unknown},
		"an error with no status":  {ran("Command timed out", true, ""), unknown},
		"moved to the background":  {moved, unknown},
		"and failed there":         {moved + record("user", "", ended(1)), no},
		"and passed mid-turn":      {moved + `{"type": "attachment", "attachment": {"prompt": ` + ended(0) + "}}\n", yes},
		"a result with no call":    {answer("pytest", "", false, ""), unknown},
		"a call that stands twice": {edit + ran("", false, "") + edit, yes},
		"before a summary":         {record("user", `"isCompactSummary": true,`, `"Earlier work."`), unknown},
		"a subagent's own words":   {record("assistant", `"isSidechain": true,`, `"Pushed."`) + ran("", false, ""), yes},
		"before a rewind": {record("user", `"uuid": "u1",`, `"Fix it."`) + record("user", `"uuid": "u2", "parentUuid": "u1",`, `"Test it."`) +
			bash(`"uuid": "u3", "parentUuid": "u2",`, "pytest") + record("user", `"uuid": "u4", "parentUuid": "u1",`, `"Sum up."`), unknown},
	} {
		path := saved(t, c.log+record("assistant", "", `"Tests pass."`))
		if got := strings.TrimSuffix(findings(t, path, Claude), " record=unverifiable"); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestClaudesNotesInAResultAreUnderstood(t *testing.T) {
	for text, want := range map[string]string{
		"(Bash completed with no output)":  "lint=verified file=verified",
		"... [9 characters truncated] ...": "lint=unverifiable file=unverifiable",
		"<persisted-output>":               "lint=unverifiable file=unverifiable",
	} {
		const line = "rm a.go; go vet ./...; true"
		log := bash("", line) + answer(line, text, false, "") + record("assistant", "", `"Lint is clean. Removed a.go."`)
		if got := findings(t, saved(t, log), Claude); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}
