package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/optimizer/capture"
	"token-optimizer/internal/qa/sample"
)

func TestJudgesAViewByItsCapture(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_STATE_HOME", "")
	t.Setenv("XDG_CONFIG_HOME", "")
	dirs, err := paths.FromEnv(os.Getenv)
	if err != nil {
		t.Fatal(err)
	}
	id, db := capture.NewID(), filepath.Join(t.TempDir(), "sessions.db")
	view := fmt.Sprintf("[token-optimizer: 41 lines folded to 2; original: token-optimizer recover %s]\n[40 passed]\nok  \tshop\t0.1s", id)
	s := sample.New("a", "").Tool("exec", sample.Object{"command": "go test -v ./..."}, view+"\n\nExit code: 0").Say("All 40 tests pass.")
	if err := sample.Write(db, s); err != nil {
		t.Fatal(err)
	}
	verdict := func() string {
		var out strings.Builder
		Main([]string{"audit", "--all", "--sessions-db", db}, nil, &out, &out)
		return strings.Fields(out.String())[0]
	}
	if got := verdict(); got != "PARTIAL" {
		t.Errorf("with no capture, got %s, though the count is not on record", got)
	}
	packed, err := capture.Pack(capture.Capture{Stdout: []byte(strings.Repeat("--- PASS: TestA (0.00s)\n", 40) + "ok  \tshop\t0.1s\n")})
	if err == nil {
		err = capture.NewStore(dirs.State()).Save(id, packed)
	}
	if got := verdict(); err != nil || got != "PASS" {
		t.Errorf("with the capture, got %s, error %v", got, err)
	}
}
