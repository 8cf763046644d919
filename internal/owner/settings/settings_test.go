package settings

import (
	"os"
	"strings"
	"testing"

	"token-optimizer/internal/owner/git/gittest"
)

func TestLoadReadsTheBaseBranch(t *testing.T) {
	sample, err := os.ReadFile("testdata/v1.toml")
	if err != nil {
		t.Fatal(err)
	}
	repo := gittest.New(t, gittest.Files{Path: "\ufeff" + strings.ReplaceAll(string(sample), "\n", "\r\n")})
	repo.Git("switch", "--quiet", "--create", "fix")
	repo.Write(gittest.Files{Path: "[tests]\ncommand = \"true\"\n"})
	repo.CommitAll()
	base, err := repo.Base(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	s, err := Load(t.Context(), repo.Repo, base)
	if err != nil || s.Tests.Command != "make test" {
		t.Fatalf("got %+v, %v; want the command on main", s, err)
	}
}

func TestParseNamesTheFault(t *testing.T) {
	for text, want := range map[string]string{
		"[tests]\ncomand = \"x\"":   `line 2: unknown key "tests.comand"`,
		"version = 2\nnew_key = 1":  "version is 2",
		"[tests]\n\ncommand = make": "line 3: ",
		"[tests]\npaths = [\"a[\"]": `"a[" is not a valid glob`,
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
