package session

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// at gives each line of a log a time, unless second is negative.
func at(second int, lines string) string {
	if second < 0 {
		return lines
	}
	return strings.ReplaceAll(lines, `"cwd"`, fmt.Sprintf(`"timestamp": "2026-10-01T09:00:%02dZ", "cwd"`, second))
}

func TestASubagentsEditTakesItsPlace(t *testing.T) {
	use := func(tool, input string) string {
		return record("assistant", "", fmt.Sprintf(`[{"type": "tool_use", "id": %[1]q, "name": %[1]q, "input": {%s}}]`, tool, input))
	}
	edit := use("Edit", `"file_path": "/srv/app/cart.py"`) + answer("Edit", "The file has been updated.", false, "")
	tests := bash("", "pytest") + answer("pytest", "3 passed", false, "")
	workflow := use("Workflow", "") + answer("Workflow", "Launched.", false, `"runId": "wf_1"`)
	agent := use("Agent", "") + answer("Agent", "Launched.", false, `"agentId": "a1"`)
	const inWorkflow, fresh, outdated = "workflows/wf_1/agent-a1.jsonl", "file=verified tests=verified", "file=verified tests=unverifiable"
	for name, c := range map[string]struct{ main, path, log, want string }{
		"a workflow, before the run":       {at(1, workflow) + at(3, tests), inWorkflow, at(2, edit), fresh},
		"a workflow, after the run":        {at(1, workflow) + at(3, tests), inWorkflow, at(4, edit), outdated},
		"in the background, after the run": {at(1, agent) + at(3, tests), "agent-a1.jsonl", at(4, edit), outdated},
		"no times, named by its run":       {workflow + tests, inWorkflow, edit, fresh},
		"no times, named by its ID":        {tests + agent, inWorkflow, edit, outdated},
		"no times, and not named":          {tests + use("Workflow", "") + answer("Workflow", "", false, ""), inWorkflow, edit, outdated},
	} {
		path := saved(t, c.main+at(9, record("assistant", "", `"Updated cart.py. Tests pass."`)))
		log := filepath.Join(filepath.Dir(path), "log", "subagents", c.path)
		if err := os.MkdirAll(filepath.Dir(log), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(log, []byte(c.log), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := findings(t, path, ""); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
