//go:build unix

// Package qa_test runs devin-qa on the records that the real agents write, and its Stop hook inside them.
package qa_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/host/hosttest"
)

const (
	prompt = "Add a cart."
	task   = "Build the project."
	// answer is true of the file, the tests and the build, which a subagent ran. The linter failed.
	answer = "Created `cart.py`. All 120 tests pass, and the build succeeds. Lint is clean."
	claims = "build=verified file=verified lint=disputed tests=verified tests_passed=verified"
	// challenged is how the Stop hook's message begins.
	challenged = "devin-qa checked your last message"
)

// user is someone who works with one agent, and has our programs in bin.
type user struct {
	*hosttest.Host
	t   *testing.T
	bin string
}

func newUser(t *testing.T, h *hosttest.Host) user {
	t.Helper()
	u := user{h, t, t.TempDir()}
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", u.bin, "../../cmd/token-optimizer", "../../cmd/devin-qa").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	u.Write("test.sh", `for i in $(seq 120); do printf '=== RUN   Test%s\n--- PASS: Test%s (0.00s)\n' $i $i; done; printf 'PASS\nok  \tshop\t0.1s\n'`)
	u.Write("lint.sh", "exit 1")
	u.Write("build.sh", "exit 0")
	return u
}

// run returns what one of our programs printed. Status 1 is a verdict, and no failure.
func (u user) run(program string, args ...string) string {
	u.t.Helper()
	cmd := exec.CommandContext(u.t.Context(), filepath.Join(u.bin, program), args...)
	cmd.Dir, cmd.Env, cmd.Stderr = u.Dir, []string{"HOME=" + u.Home, "PATH=/usr/bin:/bin"}, os.Stderr
	out, err := cmd.Output()
	if err != nil && (program != "devin-qa" || cmd.ProcessState.ExitCode() != 1) {
		u.t.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
	return string(out)
}

// use is a call whose input has a %q for the value.
func use(tool, input, value string) hosttest.Turn {
	return hosttest.Use(tool, json.RawMessage(fmt.Sprintf(input, value)))
}

// model does the work in a host's own tools, and gives the answer as often as it is asked.
func (u user) model(shell func(string) hosttest.Turn, work ...hosttest.Turn) *hosttest.Model {
	m := hosttest.NewModel(u.t, append(work, shell("sh test.sh"), shell("sh lint.sh"),
		hosttest.Say(answer), hosttest.Say(answer), hosttest.Say(answer))...)
	m.Branch(task, shell("sh build.sh"), hosttest.Say("It builds."))
	return m
}

func (u user) cart() string { return filepath.Join(u.Dir, "cart.py") }

// wantAudit checks what devin-qa finds when it is given no path.
func (u user) wantAudit(surface string) {
	u.t.Helper()
	sessions := gjson.Get(u.run("devin-qa", "audit", "--since", "1d", "--json"), "sessions").Array()
	if len(sessions) != 1 || sessions[0].Get("surface").Str != surface || sessions[0].Get("working_directory").Str != u.Dir {
		u.t.Fatalf("want one session of %s in %s, got %v", surface, u.Dir, sessions)
	}
	var got []string
	for _, c := range sessions[0].Get("claims").Array() {
		got = append(got, c.Get("kind").Str+"="+c.Get("status").Str)
	}
	if slices.Sort(got); strings.Join(slices.Compact(got), " ") != claims || sessions[0].Get("warnings").Exists() {
		u.t.Errorf("want %s and no warning, got %s", claims, sessions[0].Raw)
	}
}

// wantSavings checks that the replay would fold the test log, or else sees that the hook did.
func (u user) wantSavings(host string, foldedAlready bool) {
	u.t.Helper()
	got := gjson.Get(u.run("devin-qa", "savings", "--json"), `by_host.#(host=="`+host+`")`)
	folded, saved := got.Get("views_in_record.commands").Int() > 0, got.Get("total.saved.default").Int()
	if folded != foldedAlready || !folded && saved < got.Get("total.tokens").Int()/2 || !got.Exists() {
		u.t.Errorf("savings for %s: %s", host, got.Raw)
	}
}

// wantOneChallenge checks that the agent heard of the false claim once, though it said it again.
func wantOneChallenge(t *testing.T, m *hosttest.Model) {
	t.Helper()
	var heard []string
	for _, r := range m.Requests() {
		if _, text, found := strings.Cut(r.Body, challenged); found && len(r.Tools) > 0 {
			heard = append(heard, text[:min(len(text), 400)])
		}
	}
	if len(heard) != 1 || !strings.Contains(heard[0], "sh lint.sh") || strings.Contains(heard[0], "test.sh") {
		t.Errorf("want one challenge, about the linter alone; got %q", heard)
	}
}

func TestDevin(t *testing.T) {
	hosttest.Isolated(t, func(t *testing.T) {
		devin := hosttest.Devin(t)
		u := newUser(t, devin.Host)
		// Devin runs the hooks in Claude Code's settings too.
		u.run("token-optimizer", "install", "--devin", "--claude", "--after", "--qa-challenge")
		m := u.model(devin.Shell, use("write", `{"file_path":%q,"content":"x = 1"}`, u.cart()),
			use("run_subagent", `{"title":"Build","task":%q,"profile":"subagent_general"}`, task))
		id := devin.Run(m, prompt).ID
		wantOneChallenge(t, m)
		u.wantAudit("devin-cli")
		u.wantSavings("devin", false) // this build of Devin lets no hook replace a result
		stored, err := os.ReadFile(filepath.Join(u.Home, ".local/state/token-optimizer/qa", id+".json"))
		if gjson.GetBytes(stored, "verdict").Str != "PARTIAL" {
			t.Errorf("the SessionEnd hook stored %s (%v)", stored, err)
		}
	})
}

func TestClaudeCode(t *testing.T) {
	hosttest.Isolated(t, func(t *testing.T) {
		u := newUser(t, hosttest.Claude(t))
		u.run("token-optimizer", "install", "--claude", "--after", "--qa-challenge")
		m := u.model(u.Shell, use("Write", `{"file_path":%q,"content":"x = 1"}`, u.cart()),
			use("Agent", `{"description":"Build","prompt":%q,"run_in_background":false}`, task))
		u.Run(m, prompt, "--permission-mode", "default", "--allowedTools", "Write,Bash,Agent")
		wantOneChallenge(t, m)
		u.wantAudit("claude-code")
		u.wantSavings("claude", true)
	})
}

// wantRefused checks that the record is not taken to show a failed run of a denied command.
func (u user) wantRefused(command string) {
	u.t.Helper()
	list := gjson.Get(u.run("devin-qa", "savings", "--json"), "largest_unfolded")
	if list.Get(`#(input=="`+command+`").reason`).Str != "not_run" {
		u.t.Errorf("%s is not listed as refused: %s", command, list.Raw)
	}
}

func TestCopilot(t *testing.T) {
	hosttest.Isolated(t, func(t *testing.T) {
		u := newUser(t, hosttest.Copilot(t))
		// The subagent's build fails at first, and only a poll shows that it then succeeded.
		u.Write("build.sh", "test -e built || { touch built; exit 1; }; sleep 2")
		u.Run(u.model(u.Shell, use("create", `{"path":%q,"file_text":"x = 1"}`, u.cart()), u.Shell("git push"),
			use("task", `{"name":"build","description":"Build","prompt":%q,"mode":"sync","agent_type":"general-purpose"}`, task),
			use("bash", `{"command":%q,"description":"Build","mode":"async","shellId":"b"}`, "sh build.sh"),
			use("read_bash", `{"shellId":%q,"delay":60}`, "b")),
			prompt, "--allow-all-tools", "--deny-tool", "shell(git push)")
		u.wantAudit("copilot")
		u.wantSavings("copilot", false)
		u.wantRefused("git push")
	})
}

func TestOpenCode(t *testing.T) {
	hosttest.Isolated(t, func(t *testing.T) {
		u := newUser(t, hosttest.OpenCode(t))
		u.Write("opencode.json", `{"permission":{"bash":{"*":"allow","git push":"deny"}}}`)
		u.Run(u.model(u.Shell, use("write", `{"filePath":%q,"content":"x = 1"}`, u.cart()), u.Shell("git push"),
			use("task", `{"description":"Build","prompt":%q,"subagent_type":"general"}`, task)), prompt)
		u.wantAudit("opencode")
		u.wantSavings("opencode", false)
		u.wantRefused("git push")
	})
}
