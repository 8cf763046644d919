package cli

import (
	"io"
	"os"
	"path/filepath"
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
		if got := complete(t.Context(), repo.Repo, Options{Forge: tt.kind}); got.URL != tt.url || got.Repository != tt.repository {
			t.Errorf("%s: got %q and %q", tt.origin, got.URL, got.Repository)
		}
	}
}

func TestInitWritesSettingsThatReadBack(t *testing.T) {
	repo := gittest.New(t, gittest.Files{hooksPath: "{}"})
	o := Options{Forge: settings.GitHub, Owner: "@ana", Repository: "ana/shop", Org: "o", Test: `echo "a\b" <x`, Model: "opus"}
	var out strings.Builder
	if err := Init(t.Context(), repo.Repo, o, &out); err != nil || !strings.Contains(out.String(), "does not run `devin-owner hook`") {
		t.Fatalf("%v\n%s", err, &out)
	}
	if err := Init(t.Context(), repo.Repo, Options{Forge: settings.GitHub}, io.Discard); err != nil {
		t.Fatal(err)
	}
	read := func(name string) string {
		data, _ := os.ReadFile(filepath.Join(repo.Dir, name))
		return string(data)
	}
	s, err := settings.Parse([]byte(read(settings.Path)))
	if err != nil || s.CheckFlow() != nil || s.Team.Owner != "ana" || s.Tests.Command != o.Test || read(hooksPath) != "{}" {
		t.Errorf("got %+v, %v", s, err)
	}
	_, trials, _ := strings.Cut(read(workflowPath), "\n  trials:")
	trials, _, _ = strings.Cut(trials, "\n  resume:")
	for _, power := range []string{"secrets.", "github.token", ": write"} {
		if trials == "" || strings.Contains(trials, power) {
			t.Errorf("the job that runs a branch's code has %q:\n%s", power, trials)
		}
	}
}
