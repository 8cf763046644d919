package hook

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/fold"
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/optimizer/hook/wrapper"
	"token-optimizer/internal/optimizer/settings"
	"token-optimizer/internal/shell"
)

const goodPayload = `{"hook_event_name":"PreToolUse","session_id":"s","tool_use_id":"1","tool_name":"exec","tool_input":{"command":"make 'a\u00e9' 2>&1"}}`

func installed(t testing.TB) wrapper.Env {
	t.Setenv("PATH", "") // no real Devin is asked for its version
	dirs := paths.Under(t.TempDir())
	for path, text := range map[string]string{
		settings.RecordPath(dirs): `{"mode":"auto"}`,
		dirs.DevinConfig():        `{"permissions":{"allow":["Exec(make)"],"deny":["Read(**/.env)"]}}`,
	} {
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
			t.Fatalf("cannot write %s", path)
		}
	}
	return wrapper.Env{Dirs: dirs, Binary: "/opt/w", Project: t.TempDir(), Getenv: func(string) string { return "" }}
}

func TestPanicIsNoAnswer(t *testing.T) {
	s := installed(t)
	s.Getenv = func(string) string { panic("a bug") }
	if answer := (Hook{Env: s, Fold: fold.Fold}).Answer(strings.NewReader(goodPayload)); answer != nil {
		t.Errorf("answered %s", answer)
	}
}

// FuzzPayload checks that any answer is JSON, and wraps only the allowed program.
func FuzzPayload(f *testing.F) {
	f.Add(goodPayload)
	f.Add(strings.Replace(goodPayload, "PreToolUse", "PermissionRequest", 1))
	f.Add(strings.Replace(goodPayload, `"command":"`, `"timeout":1e4,"env":{},"workdir":"","command":"/opt/w run -- `, 1))
	s := installed(f)
	f.Fuzz(func(t *testing.T, payload string) {
		p, err := devin.ParsePayload(gjson.Parse(payload))
		d := wrapper.Decide(s, p.Exec) // outside Answer, so that a panic shows
		answer := (Hook{Env: s, Fold: fold.Fold}).Answer(strings.NewReader(payload))
		if answer == nil {
			return
		}
		var parsed struct {
			Decision           string
			HookSpecificOutput struct{ UpdatedInput map[string]json.RawMessage }
		}
		if err != nil || json.Unmarshal(answer, &parsed) != nil {
			t.Fatalf("answered %s to a payload with error %v", answer, err)
		}
		var line string
		_ = json.Unmarshal(parsed.HookSpecificOutput.UpdatedInput["command"], &line)
		if len(line) > len(p.Exec.Command) && (!d.Wraps() || d.Command.Args[0] != "make" || !strings.HasSuffix(line, " -- "+p.Exec.Command)) {
			t.Errorf("%q became %q", p.Exec.Command, line)
		}
		if cmd, _ := shell.Parse(p.Exec.Command); parsed.Decision != "" && (len(cmd.Args) == 0 || cmd.Args[0] != s.Binary) {
			t.Errorf("approved %q", p.Exec.Command)
		}
	})
}
