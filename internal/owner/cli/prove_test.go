package cli

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"token-optimizer/internal/owner/git/gittest"
	"token-optimizer/internal/owner/prove"
	"token-optimizer/internal/owner/settings"
)

func runProve(args ...string) (status int, stdout, stderr string) {
	var out, errOut strings.Builder
	status = Main(append([]string{"prove"}, args...), strings.NewReader(""), &out, &errOut)
	return status, out.String(), errOut.String()
}

func TestProveHelp(t *testing.T) {
	want, err := os.ReadFile("testdata/prove-help.txt")
	if _, got, _ := runProve("--help"); err != nil || got != string(want) {
		t.Errorf("%v; got\n%s", err, got)
	}
}

func TestProveReports(t *testing.T) {
	repo := gittest.New(t, gittest.Files{
		settings.Path: "[tests]\ncommand = 'cmp limit.conf want/limit'\npaths = ['want']\nserial = true\n",
		"limit.conf":  "1\n", "want/limit": "1\n",
	})
	repo.Write(gittest.Files{
		settings.Path: "[tests]\ncommand = 'true'\n",
		"limit.conf":  "2\n", "want/limit": "2\n",
		"more.json": `[{"file": "limit.conf", "old": "2", "new": "3"}]`,
	})
	t.Chdir(repo.Dir + "/want")
	status, out, errOut := runProve("--json", "--mutants", "../more.json", "--html", "../proof.html")
	var report prove.Report
	if err := json.Unmarshal([]byte(out), &report); err != nil || status != 0 || len(report.Trials) != 4 {
		t.Fatalf("status %d, %v\n%s%s", status, err, out, errOut)
	}
	if page, _ := os.ReadFile("../proof.html"); !strings.Contains(string(page), "limit.conf") || strings.Contains(out, "null") {
		t.Errorf("no page, or a null in\n%s", out)
	}

	repo.Git("clean", "--quiet", "--force")
	repo.Write(gittest.Files{"other.conf": "on\n"})
	status, out, errOut = runProve("--", "sh", "-c", `test "$(cat ../limit.conf)" = '2'`)
	if status != 1 || !strings.HasPrefix(out, "gaps: ") || !strings.Contains(out, "other.conf:1  hunk taken out\n    -on\n") {
		t.Errorf("status %d\n%s%s", status, out, errOut)
	}
}

func TestProveSaysWhyItCannotRun(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"a.js": "a()\n"})
	t.Chdir(repo.Dir)
	for _, step := range []struct {
		write      gittest.Files
		args, want string
	}{
		{nil, "-- true", "no change since main"},
		{nil, "--base nope", `"nope" names no commit`},
		{nil, "go test", "goes after --"},
		{nil, "node --test", "goes after --"},
		{nil, "--budget 0s", "--budget must be"},
		{nil, "--accept a.js:1", "give a place and a reason"},
		{nil, "--memory lots", "give a size"},
		{nil, "--html missing/a.html", "--html: "},
		{nil, "--mutants a.js", "not a JSON list"},
		{gittest.Files{"a.js": "a() // why\n", "README.md": "x"}, "-- true", "only docs, comments"},
		{gittest.Files{"a.test.js": "b()\n"}, "-- true", "only tests changed"},
		{gittest.Files{"check.sh": "true\n"}, "-- sh check.sh", "no source (README.md counts as docs or tooling)"},
		{gittest.Files{"a.js": "c()\n"}, "", "found no test command"},
		{gittest.Files{"m.json": `[{"file": "a.js", "old": "c", "to": "d"}]`}, "--mutants m.json -- true", "needs file, old and new"},
		{gittest.Files{"m.json": `[{"file": "a.js", "old": "z", "new": ""}]`}, "--mutants m.json -- true", `a.js: "z" is not in the file`},
		{nil, "-- false", "the baseline is not green"},
	} {
		repo.Write(step.write)
		status, out, errOut := runProve(strings.Fields(step.args)...)
		if status != 2 || out != "" || !strings.Contains(errOut, step.want) {
			t.Errorf("%s: status %d, %s%s; want %q", step.args, status, out, errOut, step.want)
		}
	}
}
