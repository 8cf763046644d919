// Package hosttest runs the real Claude Code, Copilot CLI and OpenCode against a scripted
// model on loopback, in a scratch home folder, with no account. Only tests import it.
//
//	func TestSomething(t *testing.T) {
//		hosttest.Isolated(t, func(t *testing.T) {
//			claude := hosttest.Claude(t)
//			model := hosttest.NewModel(t, claude.Shell("echo hi"), hosttest.Say("Done."))
//			claude.Run(model, "Greet me.", "--allowedTools", "Bash")
//			// model.Results()[0].Text is what the model got back.
//		})
//	}
//
// .ci/run installs the programs, and runs the tests with Variable set.
package hosttest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

// Variable names the folder into which npm installed the programs.
const Variable = "TOKEN_OPTIMIZER_TEST_HOSTS"

// runLimit is far above a normal run, for the sake of a loaded machine.
const runLimit = 5 * time.Minute

// Host is a real program, with a scratch home and project of its own.
type Host struct {
	Program string
	Home    string
	Dir     string   // the folder that it starts in
	Extra   []string // more variables for its environment

	t         testing.TB
	shellTool string
	flags     []string // those that run one prompt, which follows them
	env       func(modelURL string) []string
}

// Claude is Claude Code. It refuses a command that no rule or --allowedTools allows.
func Claude(t testing.TB) *Host {
	t.Helper()
	h := newHost(t, "@anthropic-ai/claude-code", "claude")
	h.shellTool, h.flags = "Bash", []string{"-p"}
	h.env = func(url string) []string {
		return []string{
			"ANTHROPIC_BASE_URL=" + url, "ANTHROPIC_API_KEY=mock", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
			"DISABLE_TELEMETRY=1", "DISABLE_ERROR_REPORTING=1", "DISABLE_AUTOUPDATER=1",
		}
	}
	return h
}

// Copilot is GitHub Copilot CLI. It refuses a command without --allow-tool or --allow-all-tools.
func Copilot(t testing.TB) *Host {
	t.Helper()
	h := newHost(t, "@github/copilot", "copilot")
	h.shellTool, h.flags = "bash", []string{"--no-auto-update", "-p"}
	// It unpacks itself into the cache folder, which takes most of a first run.
	cache := filepath.Join(os.Getenv(Variable), "cache")
	h.env = func(url string) []string {
		return []string{
			"COPILOT_PROVIDER_BASE_URL=" + url + "/v1", "COPILOT_MODEL=mock", "COPILOT_OFFLINE=true",
			"COPILOT_AUTO_UPDATE=false", "XDG_CACHE_HOME=" + cache,
		}
	}
	return h
}

// openCodeConfig names the scripted model. It is merged over the files in the scratch home.
const openCodeConfig = `{"model":"mock/mock","provider":{"mock":{"npm":"@ai-sdk/openai-compatible",
	"options":{"baseURL":"%s/v1","apiKey":"mock"},"models":{"mock":{"limit":{"context":1000000,"output":8000}}}}}}`

// OpenCode is OpenCode. It allows every command, unless its config says otherwise.
func OpenCode(t testing.TB) *Host {
	t.Helper()
	h := newHost(t, "opencode", filepath.Join("bin", "opencode"))
	h.shellTool, h.flags = "bash", []string{"run"}
	h.env = func(url string) []string {
		return []string{
			"OPENCODE_CONFIG_CONTENT=" + fmt.Sprintf(openCodeConfig, url), "OPENCODE_DISABLE_AUTOUPDATE=1",
			"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
			"npm_config_offline=true", // before it loads a plugin, it would wait a minute for a package of its own
		}
	}
	return h
}

// Require skips the test unless the real programs are installed and wanted.
func Require(t testing.TB) {
	t.Helper()
	if os.Getenv(Variable) == "" {
		t.Skipf("needs the real Claude Code, Copilot CLI and OpenCode: .ci/run installs them and sets %s", Variable)
	}
	if testing.Short() {
		t.Skip("runs a real agent, which is slow")
	}
}

func newHost(t testing.TB, npmPackage, name string) *Host {
	t.Helper()
	Require(t)
	platform := runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	program := filepath.Join(os.Getenv(Variable), "node_modules", npmPackage+"-"+platform, name)
	if _, err := os.Stat(program); err != nil {
		t.Fatalf("%s is set, but %v", Variable, err)
	}
	return &Host{Program: program, Home: t.TempDir(), Dir: t.TempDir(), t: t, Extra: []string{"TMPDIR=" + t.TempDir()}}
}

// Env is the whole environment in which the program talks to the model.
// It serves a test in which another program starts this one.
func (h *Host) Env(model *Model) []string {
	env := append([]string{"HOME=" + h.Home, "PATH=/usr/bin:/bin", "SHELL=/bin/bash"}, h.env(model.URL)...)
	return append(env, h.Extra...)
}

// Shell is a turn in which the model runs one command.
func (h *Host) Shell(command string) Turn {
	return Use(h.shellTool, struct {
		Command     string `json:"command"`
		Description string `json:"description"`
	}{command, "Run a command"})
}

// Run gives the program one prompt, waits for its end, and returns what it printed.
func (h *Host) Run(model *Model, prompt string, flags ...string) string {
	h.t.Helper()
	ctx, cancel := context.WithTimeout(h.t.Context(), runLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, h.Program, slices.Concat(h.flags, []string{prompt}, flags)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = h.Dir, h.Env(model), time.Second
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil || !cmd.ProcessState.Success() {
		h.t.Fatalf("%s: %v\n%s", filepath.Base(h.Program), err, out)
	}
	return string(out)
}

// Write creates a file and its folders. A relative path is taken from Dir.
func (h *Host) Write(path, text string) {
	h.t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(h.Dir, path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		h.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		h.t.Fatal(err)
	}
}
