// Package hosttest runs the real Devin CLI, Claude Code, Copilot CLI and OpenCode against a scripted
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
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"token-optimizer/internal/files"
)

// Variable names the folder into which npm installed the programs.
const Variable = "TOKEN_OPTIMIZER_TEST_HOSTS"

// runLimit is far above a normal run, for the sake of a loaded machine.
const runLimit = 5 * time.Minute

// Host is a real program, with a scratch home and project of its own.
type Host struct {
	Program string
	Home    string
	Dir     string // the folder that it starts in

	t         testing.TB
	shellTool string
	flags     []string // those that run one prompt, which follows them
	env       []string
}

// modelURL stands for the model's address in a host's environment.
const modelURL = "@MODEL@"

// Claude is Claude Code. It refuses a command that no rule or --allowedTools allows.
func Claude(t testing.TB) *Host {
	h := newHost(t, "@anthropic-ai/claude-code", "claude",
		"ANTHROPIC_BASE_URL="+modelURL, "ANTHROPIC_API_KEY=mock", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_TELEMETRY=1", "DISABLE_ERROR_REPORTING=1", "DISABLE_AUTOUPDATER=1")
	h.shellTool, h.flags = "Bash", []string{"-p"}
	return h
}

// Copilot is GitHub Copilot CLI. It refuses a command without --allow-tool or --allow-all-tools.
func Copilot(t testing.TB) *Host {
	h := newHost(t, "@github/copilot", "copilot",
		"COPILOT_PROVIDER_BASE_URL="+modelURL+"/v1", "COPILOT_MODEL=mock", "COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false",
		"XDG_CACHE_HOME="+filepath.Join(os.Getenv(Variable), "cache")) // it unpacks itself there, which takes most of a first run
	h.shellTool, h.flags = "bash", []string{"--no-auto-update", "-p"}
	return h
}

// openCodeConfig names the scripted model. It is merged over the files in the scratch home.
const openCodeConfig = `{"model":"mock/mock","provider":{"mock":{"npm":"@ai-sdk/openai-compatible",
	"options":{"baseURL":"@MODEL@/v1","apiKey":"mock"},"models":{"mock":{"limit":{"context":1000000,"output":8000}}}}}}`

// OpenCode is OpenCode. It allows every command, unless its config says otherwise.
func OpenCode(t testing.TB) *Host {
	h := newHost(t, "opencode", "bin/opencode", "OPENCODE_CONFIG_CONTENT="+openCodeConfig, "OPENCODE_DISABLE_AUTOUPDATE=1",
		"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
		"npm_config_offline=true") // before it loads a plugin, it would wait a minute for a package of its own
	h.shellTool, h.flags = "bash", []string{"run"}
	return h
}

// Require skips the test unless the real programs are installed and wanted.
func Require(t testing.TB) {
	t.Helper()
	if os.Getenv(Variable) == "" {
		t.Skipf("needs the real agents: .ci/run installs them and sets %s", Variable)
	}
	if testing.Short() {
		t.Skip("runs a real agent, which is slow")
	}
}

// insideVariable tells a test binary that it was started again by Isolated.
const insideVariable = Variable + "_ISOLATED"

// Isolated runs the body of a test in a second copy of the test binary, whose
// network has only loopback. Servers that the body starts share that network.
// Where the system gives us no such network, as any but Linux, the body runs here.
func Isolated(t *testing.T, body func(t *testing.T)) {
	t.Helper()
	Require(t)
	unshare := []string{"--map-current-user", "--keep-caps", "--net", "sh", "-c", `PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"`, "sh"}
	if os.Geteuid() == 0 {
		unshare = unshare[2:] // root needs no user namespace
	}
	if os.Getenv(insideVariable) != "" {
		body(t)
		return
	} else if err := exec.CommandContext(t.Context(), "unshare", unshare...).Run(); err != nil {
		t.Logf("running without a network namespace: %v", err)
		body(t)
		return
	}
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	cmd := exec.CommandContext(t.Context(), "unshare", append(unshare, os.Args[0], "-test.v", "-test.run="+pattern)...)
	cmd.Env = append(os.Environ(), insideVariable+"=1")
	out, err := cmd.CombinedOutput()
	t.Log("\n" + string(out))
	if err != nil {
		t.Fatal(err)
	} else if !strings.Contains(string(out), "--- PASS: "+t.Name()+" ") {
		t.Skip("skipped in the namespace")
	}
}

func newHost(t testing.TB, npmPackage, name string, env ...string) *Host {
	t.Helper()
	Require(t)
	platform := runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	program := filepath.Join(os.Getenv(Variable), "node_modules", npmPackage+"-"+platform, name)
	if _, err := os.Stat(program); err != nil {
		t.Fatalf("%s is set, but %v", Variable, err)
	}
	home := t.TempDir()
	env = append(env, "HOME="+home, "TMPDIR="+t.TempDir(), "PATH=/usr/bin:/bin", "SHELL=/bin/bash")
	return &Host{Program: program, Home: home, Dir: t.TempDir(), t: t, env: env}
}

// Env is the whole environment in which the program talks to the model.
// It serves a test in which another program starts this one.
func (h *Host) Env(model *Model) (env []string) {
	for _, variable := range h.env {
		env = append(env, strings.ReplaceAll(variable, modelURL, model.URL))
	}
	return env
}

// Shell is a turn in which the model runs one command.
func (h *Host) Shell(command string) Turn {
	return Use(h.shellTool, json.RawMessage(`{"command":`+encode(command)+`,"description":"Run a command"}`))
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
	if err := files.Replace(path, []byte(text), 0o600); err != nil {
		h.t.Fatal(err)
	}
}
