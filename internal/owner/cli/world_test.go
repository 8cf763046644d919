package cli_test

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"token-optimizer/internal/owner/checkout"
	"token-optimizer/internal/owner/cli"
	"token-optimizer/internal/owner/forge"
	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/settings"
	"token-optimizer/internal/owner/thread"
)

const (
	asked  = `{"outcome": "question", "questions": [{"text": "Is 50.00 free?", "options": ["Yes", "No"]}], "handover": "RESUME: asked"}`
	built  = `{"outcome": "built", "title": "Ship 50.00 free", "pr_body": "It ships free.", "test_steps": "Order two mugs."}`
	passed = `{"findings": [], "claims": [], "breakages": []}`

	cloudAgents = "[tests]\ncommand = \"sh tests/run.sh\"\n"
)

var (
	ana, mira = forge.User{Login: "ana"}, forge.User{Login: "mira"}

	// The headings of a whole issue, with the demo's agents and with the cloud's.
	demoStory  = says("WORKING", "QUESTION", "REVIEW", "REVIEW", "PR READY FOR REVIEW", "READY TO TEST IN DEV", "DONE")
	cloudStory = slices.Compact(slices.Clone(demoStory))
)

// call is one request to the outside: the forge, Devin or git.
type call struct {
	method, path, body string
	// serve carries it out. Until then it has not happened.
	serve func()
}

func (c call) isGit() bool { return strings.HasPrefix(c.path, "/git/") }

// writes reports whether the call changes anything.
func (c call) writes() bool {
	return c.method != http.MethodGet && !strings.HasSuffix(c.path, "upload-pack")
}

// world is the demo's shop on a fake GitHub, with a fake Devin and a real git server, all on one loopback port.
type world struct {
	*machine
	url    string
	forge  *store
	origin git.Repo
	shop   git.Repo // a person's clone

	mu    sync.Mutex // held while a call is served
	cloud cloud
	calls []call
	// fault, if set, stands between a call and its server. It returns a status to answer with, or 0 to let the answer through.
	fault func(call) int
}

func newWorld(t *testing.T, config string) *world {
	root := t.TempDir()
	w := &world{forge: &store{Self: "owner-bot", red: func(string) bool { return false }}, origin: checkout.Own(filepath.Join(root, "shop.git"))}
	must(checkout.Own(root).Run(t.Context(), "init", "--quiet", "--bare", "--template=", "--initial-branch=main", "shop.git"))
	mux := http.NewServeMux()
	serveGitHub(mux, w.forge, w.checkReviewed)
	w.cloud.serve(mux)
	w.cloud.play = w.playCloud
	backend := &cgi.Handler{
		Path: must(exec.LookPath("git")), Args: []string{"http-backend"}, Root: "/git", Stderr: io.Discard,
		Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=test"},
	}
	mux.HandleFunc("/git/", func(rw http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != forgeToken {
			refuse(rw, http.StatusUnauthorized, "Bad credentials")
			return
		}
		backend.ServeHTTP(rw, r)
	})
	server := httptest.NewServer(w.intercept(mux))
	t.Cleanup(server.Close)
	w.url = server.URL

	// A test may add keys to these tables by starting its config with them, in the form team.agents = 2.
	dotted, tables, _ := strings.Cut(config, "[tests]")
	config = fmt.Sprintf(`team.owner = "ana"
team.people = ["mira"]
forge.url = %q
forge.repository = "example/shop"
devin.url = "%s/v3"
devin.org = "org-1"
devin.mode = "lite"
%s
[tests]%s`, w.url, w.url, dotted, tables)
	w.shop = must(cli.DemoShop(t.Context(), filepath.Join(root, "person"), w.origin.Dir, config))
	w.machine = w.newClone(t)
	return w
}

// newClone is another machine on which the coordinator may run.
func (w *world) newClone(t *testing.T) *machine {
	dir := t.TempDir()
	check(checkout.Own(dir).Do(t.Context(),
		[]string{"clone", "--quiet", "--template=", w.origin.Dir, "."},
		[]string{"remote", "set-url", "origin", w.url + "/git/shop.git"}))
	return newMachine(t, dir, "GITHUB_TOKEN="+forgeToken, "DEVIN_API_KEY="+devinToken, "ALIAS=x"+forgeToken)
}

func (w *world) intercept(next http.Handler) http.HandlerFunc {
	return func(rw http.ResponseWriter, r *http.Request) {
		data, err := io.ReadAll(r.Body)
		if err != nil {
			return // its sender was killed
		}
		r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(data)), int64(len(data)), nil
		answer, served := httptest.NewRecorder(), false
		c := call{method: r.Method, path: r.URL.Path, body: string(data)}
		c.serve = func() { w.locked(func() { next.ServeHTTP(answer, r); w.calls = append(w.calls, c) }); served = true }
		var fault func(call) int
		if w.locked(func() { fault = w.fault }); fault != nil {
			if status := fault(c); status != 0 {
				rw.Header().Set("Retry-After", "0")
				if status == http.StatusForbidden {
					rw.Header().Del("Retry-After")
				}
				refuse(rw, status, http.StatusText(status))
				return
			}
		}
		if !served {
			c.serve()
		}
		maps.Copy(rw.Header(), answer.Header())
		rw.WriteHeader(answer.Code)
		_, _ = rw.Write(answer.Body.Bytes())
	}
}

func (w *world) locked(do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	do()
}

func (w *world) setFault(fault func(call) int) { w.locked(func() { w.fault = fault }) }
func (w *world) setPlay(play func(*session))   { w.locked(func() { w.cloud.play = play }) }

func (w *world) sessions() (all []session) {
	w.locked(func() {
		for _, s := range w.cloud.sessions {
			all = append(all, *s)
		}
	})
	return all
}

// takeCalls returns the calls served since it was last called.
func (w *world) takeCalls() (calls []call) {
	w.locked(func() { calls, w.calls = w.calls, nil })
	return calls
}

func (w *world) playCloud(s *session) {
	switch {
	case s.reviews():
		s.finish(passed)
	case !strings.Contains(s.packet, "> "+cli.DemoReply):
		s.finish(asked)
	default:
		w.build(s)
	}
}

// build is a cloud builder that fixes the cart, with a test.
func (w *world) build(s *session) {
	branch := regexp.MustCompile("Branch: `(.*)`").FindStringSubmatch(s.packet)[1]
	w.push(branch, `sed 's/-gt/-ge/' cart.sh >new && mv new cart.sh && echo 'expect limit "$(shipping 5000)" 0' >>tests/run.sh`)
	s.finish(built)
}

// push commits what a shell line does to a branch of origin, which starts from main if it is new.
func (w *world) push(branch, line string) {
	dir := w.t.TempDir()
	out, status, err := checkout.Shell{Dir: dir, Env: slices.Concat(w.env, checkout.Own(dir).Env), Line: fmt.Sprintf(
		`git clone -q --template= %q . && { git switch -q %s || git switch -qc %[2]s; } && %s && git add -A && git commit -qm Work && git push -q origin HEAD`,
		w.origin.Dir, branch, line)}.Run(w.t.Context())
	if err != nil || status != 0 {
		w.t.Errorf("push to %s: %v: %s", branch, err, out)
	}
}

// checkReviewed is called as each pull request opens.
func (w *world) checkReviewed(draft forge.Draft) {
	tip := must(w.origin.Commit(w.t.Context(), draft.Head))
	for _, item := range w.forge.Items() {
		for _, c := range item.Thread {
			if regexp.MustCompile(`^## REVIEW\n\n\*\*PASS.* for commit `+tip[:10]).MatchString(c.Body) && c.Author.Login == w.forge.Self {
				return
			}
		}
	}
	w.t.Errorf("a pull request opened for %s, which has no passing review", tip)
}

func (w *world) file() {
	w.forge.Add(entry{Issue: forge.Issue{Title: cli.DemoTitle, Body: cli.DemoBody, Author: mira}})
}

func (w *world) say(issue int, who forge.User, text string) { must(w.forge.Say(issue, who, text)) }

func (w *world) item(number int) entry { return w.forge.Items()[number-1] }

func (w *world) pulls() []entry {
	return slices.DeleteFunc(w.forge.Items(), func(i entry) bool { return !i.IsPull })
}

func heading(body string) string {
	line, _, _ := strings.Cut(body, "\n")
	return strings.TrimPrefix(line, "## ")
}

// ours returns the text of our comments on an issue.
func (w *world) ours(issue int) (texts []string) {
	for _, c := range w.item(issue).Thread {
		if c.Author.Login == w.forge.Self {
			text, _ := thread.SplitMarker(c.Body)
			texts = append(texts, text)
		}
	}
	return texts
}

// last returns our last comment on issue 1.
func (w *world) last() string {
	texts := append([]string{""}, w.ours(1)...)
	return texts[len(texts)-1]
}

// age moves the start of issue 1's session back, if it has one, so that no test of a timeout races a clock.
func (w *world) age(by time.Duration) {
	item := w.item(1)
	t := must(thread.Read(item.Issue, item.Thread, settings.Team{}, w.forge.Self))
	if session := t.State.Session; session != nil {
		session.Started = time.Now().Add(-by)
		check(w.forge.Edit(w.t.Context(), t.Latest.ID, thread.WithState(t.Latest.Text, t.State)))
	}
}

func (w *world) wantStory(issue int, want ...string) {
	w.t.Helper()
	var got []string
	for _, text := range w.ours(issue) {
		got = append(got, heading(text))
	}
	if !slices.Equal(got, want) {
		w.t.Fatalf("headings %q, want %q:\n%s", got, want, strings.Join(w.ours(issue), "\n\n"))
	}
}

func (w *world) step() outcome {
	w.t.Helper()
	return w.want(0, nil, "step", "--wait", "2m")
}

// stepTo steps until our last comment on issue 1 has the heading.
func (w *world) stepTo(want string) {
	w.t.Helper()
	for range 8 {
		if w.step(); heading(w.last()) == want {
			return
		}
	}
	w.t.Fatalf("no %s:\n%s", want, strings.Join(w.ours(1), "\n\n"))
}

func (w *world) merge() {
	pull := w.pulls()[len(w.pulls())-1]
	if !pull.Merged {
		check(w.shop.Do(w.t.Context(), says("fetch", "--quiet", "origin"),
			says("merge", "--quiet", "--no-ff", "-m", "Merge", "origin/"+pull.Branch), says("push", "--quiet", "origin", "main")))
		check(w.forge.Change(pull.Number, func(i *entry) { i.Closed, i.Merged = true, true }))
	}
}

// drive plays the people on issue 1, between calls of step, until it is closed and put away.
func (w *world) drive(most int, step func()) {
	w.t.Helper()
	for range most {
		step()
		issue := w.item(1)
		if len(issue.Thread) == 0 {
			continue
		}
		if issue.Closed && slices.Equal(issue.Labels, says("devin:ended")) {
			return
		}
		switch heading(issue.Thread[len(issue.Thread)-1].Body) {
		case "QUESTION":
			w.say(1, mira, cli.DemoReply)
		case "PR READY FOR REVIEW":
			w.merge()
		case "READY TO TEST IN DEV":
			w.say(1, mira, "Works!")
		}
	}
	w.t.Fatalf("stranded after %d steps:\n%s\n%s", most, strings.Join(w.ours(1), "\n\n"), w.run("step").out)
}

// wantCloudStory checks that a whole issue took each comment, session and pull request once.
func (w *world) wantCloudStory() {
	w.t.Helper()
	w.wantStory(1, cloudStory...)
	if sessions, pulls := w.sessions(), w.pulls(); len(sessions) != 3 || len(pulls) != 1 {
		w.t.Errorf("%d sessions and %d pull requests, want 3 and 1", len(sessions), len(pulls))
	}
	for _, s := range w.sessions() {
		if !s.Archived {
			w.t.Errorf("%s is not archived", s.ID)
		}
	}
}
