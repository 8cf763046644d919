package cli_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"token-optimizer/internal/owner/cli"
)

// killer runs step, and kills it at the first point that it has not been killed
// at yet: before and after every write, and every kind of read.
type killer struct {
	w       *world
	mu      sync.Mutex
	process *os.Process
	done    map[string]bool
	writes  int
}

func (k *killer) point(c call) string {
	if private := regexp.MustCompile(`( 0{40})? refs/devin-owner/\w+`).FindString(c.body); c.writes() && private != "" {
		return private // taking a lock, freeing one, or the cache
	}
	if c.writes() && !strings.HasSuffix(c.path, "/attachments") { // an upload may be made again
		return fmt.Sprint("write ", k.writes)
	}
	return c.path
}

func (k *killer) fault(c call) int {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.process == nil {
		return http.StatusBadGateway // a git that outlived its step
	}
	point := k.point(c)
	kill := func(side string) bool {
		if k.done[side+point] {
			return false
		}
		k.done[side+point] = true
		_ = k.process.Kill()
		k.process = nil
		return true
	}
	if kill("before ") {
		return http.StatusBadGateway
	}
	if c.serve(); strings.HasPrefix(point, "write") {
		k.writes++
	}
	if kill("after ") {
		return http.StatusBadGateway
	}
	return 0
}

func (k *killer) step() {
	cmd := k.w.command(program, "step", "--wait", "2m")
	k.mu.Lock()
	finish(cmd, func() {
		k.process = cmd.Process
		k.mu.Unlock()
	})
}

func driveWithKills(t *testing.T, w *world) {
	k := &killer{w: w, done: map[string]bool{}}
	w.setFault(k.fault)
	w.file()
	w.drive(300, k.step)
	if t.Logf("killed at %d points, around %d writes", len(k.done), k.writes); k.writes < 15 {
		t.Error("too few writes were seen")
	}
}

func TestKilledAroundEachCallWithCloudAgents(t *testing.T) {
	slow(t)
	told := filepath.Join(t.TempDir(), "told")
	w := newWorld(t, fmt.Sprintf("team.on_done = 'cat >>%s'\n", told)+cloudAgents)
	driveWithKills(t, w)
	w.wantCloudStory()
	if strings.Count(read(told), "DONE") > 1 {
		t.Errorf("on_done ran twice: %s", read(told))
	}
}

func TestKilledAroundEachCallWithLocalAgents(t *testing.T) {
	slow(t)
	runs := filepath.Join(t.TempDir(), "runs")
	w := newWorld(t, strings.ReplaceAll(cli.DemoAgents, "sh agents/", "echo run >>"+runs+"; sh agents/"))
	driveWithKills(t, w)
	w.wantStory(1, demoStory...)
	if got := strings.Count(read(runs), "run"); got != 5 || len(w.pulls()) != 1 {
		t.Errorf("%d sessions and %d pull requests, want 5 and 1", got, len(w.pulls()))
	}
}

func TestEightStepsAtOnce(t *testing.T) {
	slow(t)
	w := newWorld(t, cloudAgents)
	w.file()
	machines := []*machine{w.machine, w.machine, w.machine} // three share a machine
	for len(machines) < 8 {
		machines = append(machines, w.newClone(t))
	}
	w.drive(12, func() {
		var all sync.WaitGroup
		for _, m := range machines {
			all.Go(func() {
				if got := m.run("step", "--issue", "1"); got.status != 0 {
					t.Errorf("status %d: %s", got.status, got.out)
				}
			})
		}
		all.Wait()
	})
	w.wantCloudStory()
}

func TestServersThatFail(t *testing.T) {
	slow(t)
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, "forge.timeout = '2s'\n"+cloudAgents)
			var mu sync.Mutex
			random := rand.New(rand.NewPCG(seed, 0))
			w.setFault(func(c call) int {
				mu.Lock()
				odds := 40
				if c.writes() {
					odds = 10
				}
				draw := random.IntN(odds)
				mu.Unlock()
				switch {
				case c.isGit():
				case draw == 0:
					return http.StatusInternalServerError
				case draw == 1:
					return http.StatusTooManyRequests
				case draw == 2: // done, but reported as failed
					c.serve()
					return http.StatusBadGateway
				case draw == 3 && c.method == http.MethodPost: // done, but never answered
					c.serve()
					time.Sleep(2500 * time.Millisecond)
				}
				return 0
			})
			w.file()
			w.drive(400, func() { w.run("step") })
			w.wantCloudStory()
		})
	}
}

func TestALabelThatFailsAtTheEndIsSetLater(t *testing.T) {
	slow(t)
	w := newWorld(t, cloudAgents)
	w.file()
	var down atomic.Bool
	w.setFault(func(c call) int {
		if down.Load() && strings.Contains(c.path, "/labels") {
			return http.StatusInternalServerError
		}
		return 0
	})
	w.drive(20, func() {
		down.Store(!w.item(1).Closed && len(w.pulls()) > 0)
		w.run("step")
	})
	w.wantCloudStory()
}

func TestAPostThatLandsAfterItsTimeoutIsNotRepeated(t *testing.T) {
	slow(t)
	const timeout = 8 * time.Second
	w := newWorld(t, fmt.Sprintf("forge.timeout = '%s'\n", timeout)+cloudAgents)
	w.file()
	sent, release, landed := make(chan time.Time, 1), make(chan struct{}), make(chan struct{})
	w.setFault(func(c call) int {
		if c.method == http.MethodPost && strings.HasSuffix(c.path, "/comments") {
			w.setFault(nil)
			sent <- time.Now()
			<-release
			c.serve()
			close(landed)
		}
		return 0
	})
	w.want(2, says("no answer in time"), "step")
	second := w.run("step")
	close(release)
	<-landed
	const held = "another step has it"
	if !strings.Contains(second.out, held) && time.Since(<-sent) > 2*timeout {
		t.Skip("this machine is too slow to start a step before the lock runs out")
	}
	has(t, second.out, held)
	w.wantStory(1, "WORKING")
}

func TestCloudAgentsThatFail(t *testing.T) {
	slow(t)
	for name, tt := range map[string]struct {
		play     func(*session)
		sessions int
		says     string
	}{
		"hangs":           {func(*session) {}, 2, "no answer within 2h"},
		"crashes":         {func(s *session) { s.Status = "error" }, 2, "error"},
		"answers rubbish": {func(s *session) { s.finish(`{"outcome": "yes"}`) }, 2, `unknown outcome "yes"`},
		"pushes nothing":  {func(s *session) { s.finish(built) }, 2, "changes nothing"},
		"is out of budget": {func(s *session) { s.Status, s.Detail, s.ACUs = "suspended", "usage_limit_exceeded", 30 },
			1, "30.0 of its 30 ACUs"},
		"has an unpaid bill": {func(s *session) { s.Status, s.Detail = "suspended", "payment_declined" }, 1, "payment_declined"},
		"overruns its cap":   {func(s *session) { s.ACUs = 31 }, 1, "31.0 of its 30 ACUs"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, cloudAgents)
			w.setPlay(tt.play)
			w.file()
			for range 4 {
				w.step()
				w.age(3 * time.Hour)
			}
			w.wantStory(1, "WORKING", "NEEDS ana")
			has(t, w.last(), tt.says)
			for _, s := range w.sessions() {
				if s.Detail == "working" && s.Status == "running" || !s.Archived {
					t.Errorf("%s was left running or unarchived: %+v", s.ID, s.Session)
				}
			}
			if got := len(w.sessions()); got > tt.sessions || got == 0 {
				t.Errorf("%d sessions, want %d", got, tt.sessions)
			}
		})
	}
}

func TestLocalAgentsThatFail(t *testing.T) {
	slow(t)
	for name, tt := range map[string]struct{ builder, says string }{
		"crashes":         {"command = 'echo out of memory; exit 3'", `status 3; it last printed "out of memory"`},
		"says nothing":    {"command = 'true'", "wrote no answer"},
		"changes nothing": {`command = """echo '` + built + `' >"$OWNER_ANSWER" """`, "changes nothing"},
		"answers rubbish": {`command = 'echo Done! >"$OWNER_ANSWER"'`, "not the JSON asked for"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, cloudAgents+"[builder]\n"+tt.builder)
			w.file()
			w.stepTo("NEEDS ana")
			w.wantStory(1, "WORKING", "NEEDS ana")
			has(t, w.last(), tt.says)
		})
	}
}

func TestWorkThatOriginRejectsGoesToTheOwner(t *testing.T) {
	slow(t)
	w := newWorld(t, cli.DemoAgents)
	reject := func(refs string) {
		hook := "#!/bin/sh\ncase $1 in " + refs + ") echo no workflow scope; exit 1 ;; esac\n"
		check(os.Chmod(write(filepath.Join(w.origin.Dir, "hooks/update"), hook), 0o755))
	}
	w.file()
	w.say(1, mira, cli.DemoReply)
	reject("*")
	w.want(2, says("the token needs write access"), "step")
	reject("refs/heads/*")
	w.stepTo("NEEDS ana")
	has(t, w.last(), "origin rejects the push (hook declined)", "no workflow scope")
}

func TestAPushWhileALocalBuilderWorksIsNotOverwritten(t *testing.T) {
	slow(t)
	origin := filepath.Join(t.TempDir(), "origin")
	w := newWorld(t, strings.Replace(cli.DemoAgents, "sh agents/builder.sh",
		"git -C "+origin+" branch --force devin/issue-1 theirs; sh agents/builder.sh", 1))
	check(os.Symlink(w.origin.Dir, origin))
	w.push("theirs", "echo theirs >README.md")
	w.file()
	w.say(1, mira, cli.DemoReply)
	w.step()
	if _, err := w.origin.Run(t.Context(), "merge-base", "--is-ancestor", "theirs", "devin/issue-1"); err != nil {
		t.Errorf("their commit is gone from the branch: %v", err)
	}
}

func TestASetupThatFailsSendsTheWorkBackWithNoReviewer(t *testing.T) {
	slow(t)
	w := newWorld(t, "review.setup = 'echo no such package; exit 3'\n"+cloudAgents)
	w.file()
	w.say(1, mira, cli.DemoReply)
	w.stepTo("REVIEW")
	has(t, w.last(), "FIX FIRST", "no such package")
	for _, s := range w.sessions() {
		if s.reviews() {
			t.Error("a reviewer was started")
		}
	}
}

func TestAnOnDoneThatFailsIsRunAgainOnce(t *testing.T) {
	slow(t)
	told := filepath.Join(t.TempDir(), "told")
	w := newWorld(t, fmt.Sprintf("team.on_done = 'test -e %[1]s || { touch %[1]s; exit 1; }; cat >>%[1]s'\n", told)+cloudAgents)
	w.file()
	w.say(1, mira, cli.DemoReply)
	logs := ""
	w.drive(8, func() { logs += w.run("step", "--wait", "2m").out })
	has(t, logs, "on_done exited with status 1")
	if got := read(told); strings.Count(got, "DONE") != 1 {
		t.Errorf("on_done got %q", got)
	}
}

func TestCallsThatDevinTurnsDownStrandNothing(t *testing.T) {
	slow(t)
	for path, want := range map[string]string{"/sessions": "400 Bad Request", "/archive": "## PR READY FOR REVIEW"} {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, cloudAgents)
			w.setFault(func(c call) int {
				return map[bool]int{true: http.StatusBadRequest}[c.writes() && strings.HasSuffix(c.path, path)]
			})
			w.file()
			w.say(1, mira, cli.DemoReply)
			w.step()
			w.step()
			has(t, w.last(), want)
		})
	}
}

func TestALocalAgentThatHangs(t *testing.T) {
	slow(t)
	w := newWorld(t, cloudAgents+"[builder]\ncommand = 'sleep 600'\ntimeout = '1h'")
	w.file()
	w.want(0, says("start the builder"), "step", "--wait", "0s")
	w.age(2 * time.Hour)
	w.want(0, says("try again: The builder failed", "start the builder"), "step", "--wait", "0s")
	w.age(time.Hour - 3*time.Second) // so that its time runs out while a step stays for it
	w.step()
	w.wantStory(1, "WORKING", "NEEDS ana")
	has(t, w.last(), "no answer within 1h")
}

func TestRepliesMidRunAreBatched(t *testing.T) {
	slow(t)
	w := newWorld(t, cloudAgents)
	w.setPlay(func(*session) {})
	w.file()
	w.step()
	w.say(1, mira, "It was two mugs.")
	w.step()
	w.say(1, ana, "And it is from 50.00.")
	w.step()
	if got := len(w.sessions()); got != 1 {
		t.Fatalf("%d sessions while the first ran", got)
	}
	w.locked(func() { w.cloud.sessions[0].finish(asked) })
	w.step()
	w.wantStory(1, "WORKING")
	has(t, w.sessions()[1].packet, "It was two mugs.", "And it is from 50.00.", "RESUME: asked")
}

func TestStopEndsALocalAgent(t *testing.T) {
	slow(t)
	w := newWorld(t, cloudAgents+"[builder]\ncommand = 'sleep 600 & wait'")
	w.file()
	w.want(0, says("the builder is at work"), "step", "--wait", "0s")
	w.say(1, mira, "Devin, stop.")
	w.step()
	w.step()
	w.wantStory(1, "WORKING", "STOPPED")
	locks := must(filepath.Glob(filepath.Join(w.home, ".local/state/devin-owner/*/sessions/*/alive")))
	if len(locks) != 1 || !must(flock.New(locks[0]).TryLock()) {
		t.Errorf("the agent lives on: %v", locks)
	}
}

func TestStopSkipAndCloseEndACloudSession(t *testing.T) {
	slow(t)
	w := newWorld(t, cloudAgents)
	w.setPlay(func(*session) {})
	ctx := t.Context()
	w.file()
	for round, tt := range []struct{ halt, resume func() }{
		{func() { w.say(1, mira, "devin stop") }, func() { w.say(1, mira, "@devin go on") }},
		{func() { check(w.forge.SetLabel(ctx, 1, "devin:skip", true)) }, func() { check(w.forge.SetLabel(ctx, 1, "devin:skip", false)) }},
		{func() { check(w.forge.SetClosed(ctx, 1, true)) }, func() {}},
	} {
		w.step()
		tt.halt()
		w.step()
		w.step()
		if all := w.sessions(); len(all) != round+1 || !all[round].deleted || heading(w.last()) != "STOPPED" {
			t.Fatalf("round %d: %d sessions, and last:\n%s", round, len(all), w.last())
		}
		tt.resume()
	}
}

func TestABranchThatMovesIsReviewedAgain(t *testing.T) {
	slow(t)
	w := newWorld(t, cloudAgents)
	reviews := 0
	w.setPlay(func(s *session) {
		if !s.reviews() {
			w.build(s)
			return
		}
		if reviews++; reviews == 1 {
			w.push("devin/issue-1", "echo during >README.md")
		}
		s.finish(passed)
	})
	w.file()
	w.stepTo("REVIEW")
	w.push("devin/issue-1", "echo after >README.md")
	w.stepTo("PR READY FOR REVIEW") // the world checks each pull request's commit as it opens
	w.push("devin/issue-1", "echo open >README.md")
	w.stepTo("PR READY FOR REVIEW")
	w.wantStory(1, "WORKING", "REVIEW", "REVIEW", "PR READY FOR REVIEW", "WORKING", "REVIEW", "PR READY FOR REVIEW")
	if len(w.sessions()) != 5 || len(w.pulls()) != 1 {
		t.Errorf("%d sessions and %d pull requests, want 5 and 1", len(w.sessions()), len(w.pulls()))
	}
	has(t, w.pulls()[0].Body, must(w.origin.Commit(t.Context(), "devin/issue-1")))
}
