package cli_test

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"token-optimizer/internal/owner/checkout"
	"token-optimizer/internal/owner/cli"
	"token-optimizer/internal/owner/forge"
	"token-optimizer/internal/owner/git/gittest"
	"token-optimizer/internal/owner/rest"
	"token-optimizer/internal/owner/settings"
)

// toolsVariable names the folder that holds the real programs.
const toolsVariable = "DEVIN_OWNER_TEST_TOOLS"

func tool(t *testing.T, name string) string {
	t.Helper()
	if os.Getenv(toolsVariable) == "" {
		t.Skipf("needs the real %s: .ci/run installs it and sets %s", name, toolsVariable)
	}
	slow(t)
	return filepath.Join(os.Getenv(toolsVariable), name)
}

func TestInitsWorkflowsPassActionlint(t *testing.T) {
	actionlint := tool(t, "actionlint")
	m := newMachine(t, gittest.New(t, nil).Dir)
	m.want(0, says("wrote .github/workflows/devin-owner.yml", "wrote .github/workflows/devin-owner-guard.yml"), "init")
	if got := finish(m.command(actionlint), nil); got.status != 0 {
		t.Error(got.out)
	}
}

const giteaConfig = `WORK_PATH = %[1]s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]d
ROOT_URL = http://127.0.0.1:%[2]d/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = %[1]s/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[api]
MAX_RESPONSE_ITEMS = 2
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`

// startGitea returns its address, and a token for each user.
func startGitea(t *testing.T, users ...string) (string, map[string]string) {
	installed := tool(t, "gitea")
	dir := must(os.MkdirTemp("", "gitea-"))
	t.Cleanup(func() { os.RemoveAll(dir) })
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	port := listener.Addr().(*net.TCPAddr).Port
	check(listener.Close())
	config := write(filepath.Join(dir, "app.ini"), fmt.Sprintf(giteaConfig, dir, port))
	attributes := &syscall.SysProcAttr{}
	if os.Getuid() == 0 { // Gitea does not run as root, and another user cannot see into root's cache
		const nobody = 65534
		check(exec.Command("cp", installed, dir).Run())
		check(exec.Command("chown", "-R", fmt.Sprint(nobody), dir).Run())
		installed, attributes.Credential = filepath.Join(dir, "gitea"), &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	gitea := func(args ...string) *exec.Cmd {
		cmd := exec.Command(installed, append(says("--config", config), args...)...)
		cmd.Dir, cmd.Env, cmd.SysProcAttr = dir, says("HOME="+dir, "PATH=/usr/local/bin:/usr/bin:/bin"), attributes
		return cmd
	}
	admin := func(args ...string) string {
		got := finish(gitea(args...), nil)
		if got.status != 0 {
			t.Fatal(got.out)
		}
		return got.stdout
	}
	admin("migrate")
	tokens := map[string]string{}
	for _, user := range users {
		_, rest, _ := strings.Cut(admin("admin", "user", "create", "--username", user, "--email", user+"@example.com",
			"--random-password", "--must-change-password=false", "--access-token", "--access-token-scopes", "all"), "created... ")
		tokens[user] = strings.Fields(rest)[0]
	}
	server := gitea("web")
	check(server.Start())
	t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	url := fmt.Sprint("http://127.0.0.1:", port)
	eventually(t, func() error {
		_, err := rest.API{Base: url, Client: http.DefaultClient}.Call(t.Context(), http.MethodGet, "/api/healthz", nil, nil)
		return err
	})
	return url, tokens
}

func eventually(t *testing.T, try func() error) {
	t.Helper()
	deadline := time.Now().Add(3 * time.Minute)
	for err := try(); err != nil; err = try() {
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
		time.Sleep(250 * time.Millisecond)
	}
}

func TestAnIssueOnTheRealGitea(t *testing.T) {
	url, tokens := startGitea(t, "ana", "mira", "owner-bot")
	ctx := t.Context()
	as := func(user, method, path, body string) error {
		api := rest.API{Base: url + "/api/v1", Authorization: "token " + tokens[user], Client: http.DefaultClient}
		_, err := api.Call(ctx, method, strings.Replace(path, "~", "/repos/ana/shop", 1), json.RawMessage(body), nil)
		return err
	}
	check(as("ana", "POST", "/user/repos", `{"name": "shop", "private": true, "default_branch": "main"}`))
	check(as("ana", "PUT", "~/collaborators/owner-bot", `{"permission": "write"}`))
	check(as("ana", "PUT", "~/collaborators/mira", `{"permission": "read"}`))

	// Set it up as the manual says.
	origin := url + "/ana/shop.git"
	asAna := strings.Replace(origin, "://", "://ana:"+tokens["ana"]+"@", 1)
	shop := must(cli.DemoShop(ctx, t.TempDir(), asAna, ""))
	check(os.Remove(filepath.Join(shop.Dir, settings.Path)))
	m := newMachine(t, shop.Dir, "GITEA_TOKEN="+tokens["owner-bot"])
	lacks(t, m.want(0, nil, "init", "--forge", "gitea", "--owner", "ana", "--people", "mira", "--test", "sh tests/run.sh", "--agent",
		`if [ -f "$OWNER_PACKET/diff.patch" ]; then sh agents/reviewer.sh; else sh agents/builder.sh; fi`).out, "Still to fill in")
	check(checkout.Do(ctx, shop, says("add", "--all"), says("commit", "-m", "Set up"), says("push", "origin", "main"),
		says("remote", "set-url", "origin", origin)))
	lacks(t, m.want(0, nil, "doctor").out, "warn")
	newMachine(t, shop.Dir, "GITEA_TOKEN="+tokens["mira"]).want(1, says("but not write to it", "FAIL  lock"), "doctor")

	check(as("mira", "POST", "~/issues", fmt.Sprintf(`{"title": %q, "body": %q}`, cli.DemoTitle, cli.DemoBody)))
	for range 3 { // these push it to the second page
		check(as("owner-bot", "POST", "~/issues", `{"title": "Not from a listed person"}`))
	}
	step := func(want string) { m.want(0, says(want), "step", "--wait", "2m") }
	step("posted QUESTION")
	step("Nothing to do")
	check(as("mira", "POST", "~/issues/1/comments", `{"body": "1a"}`))
	step("posted REVIEW")
	step("posted REVIEW")
	step("posted PR READY FOR REVIEW")
	step("Nothing to do")
	eventually(t, func() error {
		return as("ana", "POST", "~/pulls/5/merge", `{"Do": "squash", "delete_branch_after_merge": true}`)
	})
	step("posted READY TO TEST IN DEV")
	check(as("mira", "POST", "~/issues/1/comments", `{"body": "works"}`))
	step("posted DONE")
	step("Nothing to do")
	m.want(0, says(`"phase": "done"`, `"sessions": 5`, "the issue is closed"), "status", "--json")

	gitea := forge.Gitea(rest.API{Base: url, Client: http.DefaultClient}, tokens["ana"], "ana/shop")
	if comments := must(gitea.Comments(ctx, 1)); len(comments) != len(demoStory)+2 || comments[2].Edited {
		t.Errorf("got %+v", comments)
	}
}
