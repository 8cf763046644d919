package cli

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"token-optimizer/internal/owner/git/gittest"
	"token-optimizer/internal/owner/settings"
)

func TestTheForgeIsReadFromOrigin(t *testing.T) {
	repo := gittest.New(t, nil)
	for _, tt := range []struct{ kind, origin, url, repository string }{
		{settings.GitHub, "git@github.com:ana/shop.js.git", "https://api.github.com", "ana/shop.js"},
		{settings.GitHub, "https://ana:pw@git.example/ana/shop/", "https://git.example/api/v3", "ana/shop"},
		{settings.Gitea, "http://git.example:3000/code/ana/shop.git", "http://git.example:3000/code", "ana/shop"},
		{settings.Gitea, "ssh://git@git.example:2222/ana/shop.git", "https://git.example", "ana/shop"},
		{settings.Gitea, "/srv/git/ana/shop.git", "", ""},
	} {
		repo.Git("config", "remote.origin.url", tt.origin)
		if got := (setup{Forge: tt.kind}).completed(t.Context(), repo.Repo); got.URL != tt.url || got.Repository != tt.repository {
			t.Errorf("%s: got %q and %q", tt.origin, got.URL, got.Repository)
		}
	}
}

func TestInitWritesSettingsThatReadBack(t *testing.T) {
	repo := gittest.New(t, gittest.Files{hooksPath: "{}"})
	o := setup{People: []string{"@ben", "cleo"}, Forge: settings.GitHub, Owner: "@ana", Repository: "ana/shop", Org: "o", Test: `echo "a\b" <x`, Model: "opus"}
	var out strings.Builder
	if err := runInit(t.Context(), repo.Repo, o, flagsSet(), &out); err != nil || !strings.Contains(out.String(), "does not run `devin-owner hook`") {
		t.Fatalf("%v\n%s", err, &out)
	}
	if err := runInit(t.Context(), repo.Repo, setup{Forge: settings.GitHub}, flagsSet(), io.Discard); err != nil {
		t.Fatal(err)
	}
	read := func(name string) string {
		data, _ := os.ReadFile(filepath.Join(repo.Dir, name))
		return string(data)
	}
	s, err := settings.Parse([]byte(read(settings.Path)))
	if err != nil || s.CheckFlow() != nil || s.Team.Owner != "ana" || !s.Team.Lists("ben") || s.Tests.Command != o.Test || read(hooksPath) != "{}" {
		t.Errorf("got %+v, %v", s, err)
	}
	for _, job := range []string{"trials", "trials-again"} {
		trials := regexp.MustCompile(`\n  ` + job + `:(\n   .*)*`).FindString(read(workflowPath))
		if !strings.Contains(trials, "devin-owner trials") || regexp.MustCompile(`secrets\.|github\.token|: write`).MatchString(trials) {
			t.Errorf("%s runs a branch's code, and must have no powers:\n%s", job, trials)
		}
	}
	if workflow := read(workflowPath); strings.Count(workflow, "ref: ${{ env.BASE }}") != strings.Count(workflow, "actions/checkout") {
		t.Error("a job with secrets may check out a pull request's branch")
	}
	if !strings.Contains(read(workflowPath), `"7 */4 * * *"`) || !strings.Contains(read(guardPath), "if: vars.DEVIN_OWNER_URL != ''") {
		t.Error("the sweep is not rare, or the guard runs without its variables")
	}
}

func flagsSet(names ...string) func(string) bool {
	return func(flag string) bool { return slices.Contains(names, flag) }
}

func TestASecondInitAppliesItsFlagsOrSaysWhyNot(t *testing.T) {
	repo := gittest.New(t, nil)
	again := func(s setup, flags ...string) error {
		s.Forge = settings.GitHub
		return runInit(t.Context(), repo.Repo, s, flagsSet(flags...), io.Discard)
	}
	if err := errors.Join(again(setup{Test: "make", Model: "opus"}), again(setup{Owner: "ana", Agent: "x", Model: "big"}, "owner", "agent", "model")); err != nil {
		t.Fatal(err)
	}
	got, err := stored(repo.Repo, setup{})
	if _, gone := os.Stat(filepath.Join(repo.Dir, workflowPath)); err != nil || gone == nil || got.Owner+got.Agent+got.Test+got.Model != "anaxmakebig" {
		t.Errorf("got %+v, %v; the workflow: %v", got, err, gone)
	}
	if err := os.WriteFile(filepath.Join(repo.Dir, settings.Path), []byte("team.owner = 'ana' # ours"), 0o644); err != nil {
		t.Fatal(err)
	}
	if err := again(setup{Owner: "ana"}, "owner"); err != nil {
		t.Errorf("a flag that changes nothing: %v", err)
	}
	if err := again(setup{Owner: "ben", Model: "small"}, "owner", "model"); err == nil || !strings.Contains(err.Error(), `+owner = "ben"`) {
		t.Errorf("got %v", err)
	}
	if got, _ := stored(repo.Repo, setup{}); got.Owner != "ana" || got.Model != "big" {
		t.Errorf("a refused init wrote: %+v", got)
	}
}

func TestInitsDevinCommandSuitsOldAndNewVersions(t *testing.T) {
	const common = "-p --prompt-file /a packet/brief.md --respect-workspace-trust false --permission-mode dangerous"
	for script, want := range map[string]string{
		`echo "$@"`: common + " --process-model in-process",
		`case "$*" in *--process-model*) exit 2 ;; esac; echo "$@"`: common,
	} {
		program := filepath.Join(t.TempDir(), "devin")
		if err := os.WriteFile(program, []byte("#!/bin/sh\n"+script), 0o755); err != nil {
			t.Fatal(err)
		}
		line := devinLine(program + " -p")
		got, err := exec.Command("env", "OWNER_PACKET=/a packet", "sh", "-c", line).Output()
		if err != nil || strings.TrimSpace(string(got)) != want || devinLine(line) != line {
			t.Errorf("%s: got %q, %v", line, got, err)
		}
	}
}
