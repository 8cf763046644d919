package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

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
		_, err := rest.API{Base: url}.Call(t.Context(), http.MethodGet, "/api/healthz", nil, nil)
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

// giteaAgent plays each role. Its builder makes, beside the fix, a change that no test can notice.
const giteaAgent = `set -eu
told() { grep -q "$1" "$OWNER_PACKET/issue.md"; }
answer() { echo "$1" >"$OWNER_ANSWER"; exit; }
cp "$OWNER_PACKET"/attachment-* "$SEEN" || true
cat "$OWNER_PACKET/issue.md" >"$SEEN/issue.md"
if [ -f "$OWNER_PACKET/diff.patch" ]; then
  git rev-parse 'HEAD^{tree}' >>"$SEEN/reviewed"
  answer '{"findings": []}'
elif grep -q 'Site: http://dev.example' "$OWNER_PACKET/task.md"; then
  if [ -f banner.md ]; then answer '{"outcome": "works", "text": "Shipping is 0.00."}'; fi
  answer '{"outcome": "fails", "text": "The banner is missing."}'
elif told 'but the title'; then echo Shop >title.md
elif told 'banner is missing'; then echo Free >banner.md
elif told 'Name this amount'; then echo 5000 >amount.md
elif told 'lint-3'; then echo clean >lint.md
elif told 'conflicts with'; then git merge -X ours main
elif told '> 1a'; then
  sed 's/-gt/-ge/' cart.sh >new && mv new cart.sh
  sed 's/-gt/-ge/' receipt.sh >new && mv new receipt.sh
  grep -q limit tests/run.sh || echo 'expect limit "$(shipping 5000)" 0' >>tests/run.sh
else answer '` + asked + `'
fi
answer '` + built + `'
`

func TestAnIssueOnTheRealGitea(t *testing.T) {
	url, tokens := startGitea(t, "ana", "mira", "eve", "owner-bot")
	ctx := t.Context()
	api := func(user string) rest.API { return rest.API{Base: url + "/api/v1", Token: tokens[user]} }
	as := func(user, method, path, body string) error {
		_, err := api(user).Call(ctx, method, strings.Replace(path, "~", "/repos/ana/shop", 1), json.RawMessage(body), nil)
		return err
	}
	check(as("ana", "POST", "/user/repos", `{"name": "shop", "private": true, "default_branch": "main"}`))
	for user, permission := range map[string]string{"owner-bot": "write", "mira": "read", "eve": "read"} {
		check(as("ana", "PUT", "~/collaborators/"+user, `{"permission": "`+permission+`"}`))
	}
	gitea := forge.New(settings.Forge{Kind: settings.Gitea, URL: url, Repository: "ana/shop"}, "", tokens["ana"])

	// Set it up as the manual says, with two slips that doctor finds and a second init fixes.
	origin, seen := url+"/ana/shop.git", t.TempDir()
	asAna := strings.Replace(origin, "://", "://ana:"+tokens["ana"]+"@", 1)
	shop := must(cli.DemoShop(ctx, t.TempDir(), asAna, ""))
	check(os.Remove(filepath.Join(shop.Dir, settings.Path)))
	m := newMachine(t, shop.Dir, "GITEA_TOKEN="+tokens["owner-bot"], "SEEN="+seen)
	push := func() {
		check(shop.Do(ctx, says("add", "--all"), says("commit", "-m", "Work"), says("push", asAna, "main"),
			says("remote", "set-url", "origin", origin), says("update-ref", "refs/remotes/origin/main", "main")))
	}
	lacks(t, m.want(0, nil, "init", "--forge", "gitea", "--owner", "ana", "--people", "mria", "--test", "pytestt",
		"--agent", "sh "+write(filepath.Join(seen, "agent.sh"), giteaAgent)).out, "Still to fill in")
	push()
	m.want(1, says(`FAIL  people: the forge has no account "mria"`, "FAIL  tests: `pytestt` exits with status 127"), "doctor")
	m.want(0, says("wrote .devin/owner.toml"), "init", "--people", "mira", "--test", "sh tests/run.sh", "--dev-url", "http://dev.example")
	push()
	lacks(t, m.want(0, nil, "doctor").out, "warn")
	newMachine(t, shop.Dir, "GITEA_TOKEN="+tokens["mira"]).want(1, says("but not write to it", "FAIL  lock"), "doctor")

	check(as("mira", "POST", "~/issues", fmt.Sprintf(`{"title": %q, "body": %q}`, cli.DemoTitle, cli.DemoBody)))
	for range 3 { // these push it to the second page
		check(as("owner-bot", "POST", "~/issues", `{"title": "Not from a listed person"}`))
	}
	var form bytes.Buffer
	writer := multipart.NewWriter(&form)
	must(io.WriteString(must(writer.CreateFormFile("attachment", "my cart.png")), picture))
	check(writer.Close())
	upload := must(http.NewRequestWithContext(ctx, "POST", url+"/api/v1/repos/ana/shop/issues/1/assets", &form))
	upload.Header = http.Header{"Authorization": {"token " + tokens["mira"]}, "Content-Type": {writer.FormDataContentType()}}
	check(must(http.DefaultClient.Do(upload)).Body.Close())

	reply := func(user, text string) {
		check(as(user, "POST", "~/issues/1/comments", fmt.Sprintf(`{"body": %q}`, text)))
	}
	// step takes a step for each heading, and returns the last comment.
	step := func(headings ...string) string {
		t.Helper()
		for _, heading := range headings {
			m.want(0, says("posted "+heading), "step", "--wait", "5m")
		}
		comments := must(gitea.Comments(ctx, 1))
		return comments[len(comments)-1].Body
	}
	quiet := func() { t.Helper(); m.want(0, says("Nothing to do"), "step") }
	merge := func(pull int) {
		eventually(t, func() error {
			return as("ana", "POST", fmt.Sprintf("~/pulls/%d/merge", pull), `{"Do": "squash", "delete_branch_after_merge": true}`)
		})
	}
	const ready = "PR READY FOR REVIEW"

	t.Log("a screenshot in a private repository reaches the agent")
	step("QUESTION")
	if got := read(filepath.Join(seen, "attachment-1-my_cart.png")); got != picture {
		t.Errorf("the agent got %q, and:\n%s", got, read(seen+"/issue.md"))
	}
	quiet()

	t.Log("the owner accepts a gap, with no second review of the commit")
	reply("mira", "1a")
	has(t, step("REVIEW"), "FIX FIRST", "receipt.sh")
	has(t, step("NEEDS ana"), "`accept: YOUR REASON`", "`retry`")
	reply("ana", "Accept this gap? No.")
	has(t, step("NEEDS ana"), "Nothing is accepted", "`accept: YOUR REASON`")
	reply("ana", "I accept this gap")
	reply("ana", "Thanks!")
	step("REVIEW", ready)
	var pull struct{ Body string }
	must(api("ana").Call(ctx, "GET", "/repos/ana/shop/pulls/5", nil, &pull))
	has(t, pull.Body, "PASS WITH GAPS", "ana accepted test_gap receipt.sh:4, saying: I accept this gap")
	quiet()

	t.Log("a conflict starts a round, and the gap stays accepted")
	cart := filepath.Join(shop.Dir, "cart.sh")
	write(cart, strings.Replace(read(cart), "-gt 5000", "-gt 05000", 1))
	push()
	step("REVIEW", ready)

	t.Log("so does a failed check, even on a later page")
	for i, state := range says("success", "success", "success", "failure", "success", "success") {
		check(as("ana", "POST", "~/statuses/"+strings.Fields(must(shop.Run(ctx, "ls-remote", asAna, "devin/issue-1")))[0],
			fmt.Sprintf(`{"state": %q, "context": "lint-%d"}`, state, i)))
	}
	step("REVIEW", ready)

	t.Log("so does a listed person's request for changes, once, and nobody else's")
	for range 2 {
		check(as("eve", "POST", "~/pulls/5/reviews", `{"event": "REQUEST_CHANGES", "body": "STRANGE"}`))
	}
	quiet()
	check(as("mira", "POST", "~/pulls/5/reviews",
		`{"event": "REQUEST_CHANGES", "body": "Nearly.", "comments": [{"path": "cart.sh", "new_position": 4, "body": "Name this amount."}]}`))
	step("REVIEW", ready)
	has(t, read(seen+"/issue.md"), "Nearly.", "On cart.sh:4: Name this amount.")
	lacks(t, read(seen+"/issue.md"), "STRANGE")
	quiet()

	t.Log("an agent tries the steps after a merge, and a failure there is a new round")
	merge(5)
	step("REVIEW", ready)
	lacks(t, read(seen+"/issue.md"), "READY TO TEST")
	merge(6)
	has(t, step("READY TO TEST IN DEV"), "An agent tried it at http://dev.example", "Shipping is 0.00.")

	t.Log("only a plain works closes the issue")
	reply("mira", "Works, but the title is wrong")
	step("REVIEW", ready)
	merge(7)
	step("READY TO TEST IN DEV")
	reply("mira", "Is it working")
	step("QUESTION")
	quiet()
	reply("mira", "Works, thanks!")
	step("DONE")
	quiet()
	m.want(0, says(`"phase": "done"`, `"cost_known": false`, "the issue is closed"), "status", "--json")
	if issue := must(gitea.Issue(ctx, 1)); !slices.Equal(issue.Labels, says("devin:ended")) {
		t.Errorf("labels: %v", issue.Labels)
	}
	if trees := strings.Fields(read(seen + "/reviewed")); len(trees) != 6 {
		t.Errorf("%d reviews of 6 commits", len(trees))
	}
}
