package cli

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"text/template"
	"time"

	"token-optimizer/internal/owner/agent"
	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/settings"
)

// The files that init writes, beside the settings.
const (
	workflowPath = ".github/workflows/devin-owner.yml"
	guardPath    = ".github/workflows/devin-owner-guard.yml"
	hooksPath    = ".devin/hooks.v1.json"
	skillPath    = ".devin/skills/owner-review/SKILL.md"
	profilePath  = ".devin/agents/owner-reviewer.md"
)

//go:embed templates
var templates embed.FS

// Options are what init is told. What is left empty is taken from origin, or left for the user to fill in.
type Options struct {
	Owner, Forge, URL, Repository, Agent, Org, Test, Model string
	People                                                 []string
}

type values struct {
	Options
	Trunk, Since string
	// Actions says that the flow can run in GitHub Actions, which has no place for a local agent.
	Actions bool
}

// quote writes a string that TOML and YAML both read.
func quote(text string) string {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // into memory
	return strings.TrimSpace(b.String())
}

func render(name string, v values) string {
	list := func(items []string) string {
		quoted := make([]string, len(items))
		for i, item := range items {
			quoted[i] = quote(strings.TrimLeft(item, " @"))
		}
		return "[" + strings.Join(quoted, ", ") + "]"
	}
	t := template.New("").Delims("[[", "]]").Funcs(template.FuncMap{"toml": quote, "list": list})
	var b strings.Builder
	if err := template.Must(t.ParseFS(templates, "templates/*")).ExecuteTemplate(&b, name, v); err != nil {
		panic(err) // the templates are our own
	}
	return b.String()
}

func complete(ctx context.Context, repo git.Repo, o Options) values {
	origin, _ := repo.Run(ctx, "remote", "get-url", "origin")
	// A web or SSH address: its scheme, host, port, leading path and repository.
	parts := regexp.MustCompile(`^(?:(\w+)://)?(?:[^@/]+@)?([^/:]+)(:\d+)?([:/](?:.*/)?)([\w.-]+/[\w.-]+?)(?:\.git)?/?$`).
		FindStringSubmatch(origin)
	if parts != nil && !strings.HasPrefix(origin, ".") {
		site := "https://" + parts[2]
		if strings.HasPrefix(parts[1], "http") {
			site = parts[1] + "://" + parts[2] + parts[3] + strings.TrimSuffix(parts[4], "/")
		}
		if o.Forge == settings.GitHub {
			site += "/api/v3"
		}
		if parts[2] != "github.com" {
			o.URL = cmp.Or(o.URL, site)
		}
		o.Repository = cmp.Or(o.Repository, parts[5])
	}
	o.URL, o.Owner = settings.Forge{Kind: o.Forge, URL: o.URL}.Address(), strings.TrimPrefix(o.Owner, "@")
	trunk, _ := repo.DefaultBranch(ctx)
	return values{
		Options: o, Trunk: strings.TrimPrefix(cmp.Or(trunk, "main"), "origin/"),
		Since: time.Now().UTC().Format(time.RFC3339), Actions: o.Forge == settings.GitHub && o.Agent == "",
	}
}

// Init writes each file that is not there yet, and says what is left to do.
func Init(ctx context.Context, repo git.Repo, o Options, out io.Writer) error {
	if o.Forge != settings.GitHub && o.Forge != settings.Gitea {
		return fmt.Errorf("--forge is github or gitea, not %q", o.Forge)
	}
	v := complete(ctx, repo, o)
	prePush, err := repo.Path(ctx, "hooks/pre-push")
	if err != nil {
		return err
	}
	type file struct {
		path, text string
		needs      string // what a file of the user's own must hold to do our file's job
	}
	all := []file{
		{settings.Path, render("owner.toml", v), ""},
		{hooksPath, render("hooks.json", v), hookCall},
		{skillPath, agent.Prompt(agent.SkillPrompt), ""},
		{profilePath, strings.Replace(agent.Prompt(agent.ProfilePrompt), "{{model}}", quote(o.Model), 1), ""},
	}
	if v.Actions {
		all = append(all, file{workflowPath, render("workflow.yml", v), ""})
	}
	if o.Forge == settings.GitHub {
		all = append(all, file{guardPath, render("guard.yml", v), ""})
	}
	// A hooks folder elsewhere may serve all of the user's repositories.
	if path, err := filepath.Rel(repo.Dir, prePush); err == nil && filepath.IsLocal(path) {
		all = append(all, file{path, render("pre-push.sh", v), guardCall})
	}
	for _, f := range all {
		old, err := create(filepath.Join(repo.Dir, f.path), f.text)
		switch {
		case err == nil:
			fmt.Fprintln(out, "wrote", f.path)
		case !errors.Is(err, fs.ErrExist):
			return err
		case strings.Contains(old, f.needs):
			fmt.Fprintln(out, "kept ", f.path)
		default:
			fmt.Fprintf(out, "kept  %s, which does not run `%s`. Add this to it:\n%s\n", f.path, f.needs, f.text)
		}
	}
	if err := checkFile(filepath.Join(repo.Dir, settings.Path)); err != nil {
		fmt.Fprintln(out, "\nStill to fill in:", err)
	}
	fmt.Fprintf(out, "\nCommit these files, push them to %s, and run `devin-owner doctor`.\n", v.Trunk)
	return nil
}

// create writes a new file, or returns the old one's text with fs.ErrExist.
func create(path, text string) (old string, err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	mode := fs.FileMode(0o644)
	if strings.HasPrefix(text, "#!") {
		mode = 0o755
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		data, _ := os.ReadFile(path)
		return string(data), err
	}
	_, err = file.WriteString(text)
	return "", errors.Join(err, file.Close())
}

func checkFile(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	s, err := settings.Parse(data)
	if err != nil {
		return fmt.Errorf("%s: %w", settings.Path, err)
	}
	return s.CheckFlow()
}
