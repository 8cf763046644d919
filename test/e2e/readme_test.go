//go:build unix

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const projectRoot = "../.."

func readPage(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTheExampleInTheREADMEIsTrue(t *testing.T) {
	slow(t, "it runs go test")
	example := regexp.MustCompile("(?s)```console\n\\$ ([^\n]+)\n(.+?)```").FindStringSubmatch(readPage(t, projectRoot+"/README.md"))
	if example == nil {
		t.Fatal("the README has no example")
	}
	// Go keeps its caches, and everything else gets a scratch home.
	cmd := exec.Command("bash", "-c", `export GOCACHE=$(go env GOCACHE) GOMODCACHE=$(go env GOMODCACHE) HOME=$0
		unset XDG_CONFIG_HOME XDG_STATE_HOME; `+example[1], t.TempDir())
	cmd.Dir = projectRoot
	printed, err := cmd.CombinedOutput()
	varies := regexp.MustCompile(`\d+\.\d+s|\d{12}`) // times and the capture's ID
	if err != nil || varies.ReplaceAllString(string(printed), "") != varies.ReplaceAllString(example[2], "") {
		t.Errorf("the README's command now prints (%v):\n%s", err, printed)
	}
}

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^():# ]*)(?:#([^()]+))?\)`)
	heading, punctuation := regexp.MustCompile(`(?m)^#+ (.+)`), regexp.MustCompile(`[^\w -]`)
	hasAnchor := func(page, anchor string) bool {
		for _, h := range heading.FindAllStringSubmatch(readPage(t, page), -1) {
			if strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == anchor {
				return true
			}
		}
		return false
	}
	pages, _ := filepath.Glob(projectRoot + "/docs/*.md")
	for _, page := range append(pages, projectRoot+"/README.md", projectRoot+"/CHANGELOG.md") {
		for _, found := range link.FindAllStringSubmatch(readPage(t, page), -1) {
			target := page
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			if _, err := os.Stat(target); err != nil || found[2] != "" && !hasAnchor(target, found[2]) {
				t.Errorf("%s: nothing is at %s", filepath.Base(page), found[0][1:])
			}
		}
	}
}
