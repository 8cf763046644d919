package cli

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"time"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/spf13/cobra"

	"token-optimizer/internal/files"
	"token-optimizer/internal/owner/agent"
	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/settings"
)

// The files that init writes, beside the settings, and the calls that its hooks make.
const (
	workflowPath = ".github/workflows/devin-owner.yml"
	guardPath    = ".github/workflows/devin-owner-guard.yml"
	hooksPath    = ".devin/hooks.v1.json"
	skillPath    = ".devin/skills/owner-review/SKILL.md"
	profilePath  = ".devin/agents/owner-reviewer.md"

	hookCall  = "devin-owner hook"
	guardCall = "devin-owner guard"
)

//go:embed templates
var templates embed.FS

// setup is what the templates are filled with.
type setup struct {
	Owner, Forge, URL, Repository, Agent, Org, Test, Model, DevURL string
	People                                                         []string
	Trunk, Since                                                   string
}

// Actions reports whether the flow can run in GitHub Actions, which has no place for a local agent.
func (s setup) Actions() bool { return s.Forge == settings.GitHub && s.Agent == "" }

func initCommand() *cobra.Command {
	var given setup
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write the settings and the other files that the issue flow needs",
		Long: `Write the settings, hooks, GitHub workflows, a Devin skill and a reviewer profile into this repository.
They take effect once you push them to the default branch. Run init again to change a setting.
If that would overwrite a file that you have edited, it shows the change and writes nothing.`,
		Example: `  devin-owner init --owner ana --people ben,cleo --org org-123 --test 'npm test'
  devin-owner init --owner ana --forge gitea --agent 'claude -p --allowedTools Bash,Read,Edit,Write'`,
		Args: cobra.NoArgs,
		RunE: inRepo(func(cmd *cobra.Command, repo git.Repo) error {
			return runInit(cmd.Context(), repo, given, cmd.Flags().Changed, cmd.OutOrStdout())
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&given.Owner, "owner", "", "the `LOGIN` of the person to call when the work is stuck")
	flags.StringSliceVar(&given.People, "people", nil, "the other `LOGINS` that may file issues for the agent and reply to it")
	flags.StringVar(&given.Forge, "forge", settings.GitHub, "github or gitea")
	flags.StringVar(&given.URL, "url", "", "the `ADDRESS` of GitHub's API, or of the Gitea server (default: from origin)")
	flags.StringVar(&given.Repository, "repository", "", "`OWNER/NAME` (default: from origin)")
	flags.StringVar(&given.Agent, "agent", "", "run the agents on this machine with `COMMAND`; \"devin\" gets the flags it needs (default: Devin's cloud)")
	flags.StringVar(&given.Org, "org", "", "the `ID` of the Devin organisation")
	flags.StringVar(&given.Test, "test", "", "the test `COMMAND` (default: the project's usual one)")
	flags.StringVar(&given.DevURL, "dev-url", "", "the development site's `ADDRESS`, where an agent tries each merged fix")
	flags.StringVar(&given.Model, "model", "opus", "the model of the reviewer's profile")
	return cmd
}

// stored returns the set-up that the work tree holds. For what it does not hold, it takes what is given.
func stored(repo git.Repo, given setup) (setup, error) {
	profile, _ := os.ReadFile(filepath.Join(repo.Dir, profilePath))
	if model := regexp.MustCompile(`(?m)^model: *"?([^"\r\n]*)`).FindSubmatch(profile); model != nil {
		given.Model = string(model[1])
	}
	data, err := os.ReadFile(filepath.Join(repo.Dir, settings.Path))
	if errors.Is(err, fs.ErrNotExist) {
		return given, nil
	}
	s, unparsed := settings.Parse(data)
	if err = cmp.Or(err, unparsed); err != nil {
		return given, fmt.Errorf("%s: %w", settings.Path, err)
	}
	return setup{
		s.Team.Owner, s.Forge.Kind, s.Forge.Address(), s.Forge.Repository, s.Builder.Command, s.Devin.Org, s.Tests.Command,
		given.Model, s.Team.DevURL, s.Team.People, given.Trunk, s.Team.Since.Format(time.RFC3339),
	}, nil
}

// with returns s with the values of the flags that were set.
func (s setup) with(given setup, isSet func(flag string) bool) setup {
	if isSet("forge") && s.Forge != given.Forge {
		s.URL = given.URL
	}
	for flag, field := range map[string][2]*string{
		"owner": {&s.Owner, &given.Owner}, "forge": {&s.Forge, &given.Forge}, "url": {&s.URL, &given.URL},
		"repository": {&s.Repository, &given.Repository}, "agent": {&s.Agent, &given.Agent}, "org": {&s.Org, &given.Org},
		"test": {&s.Test, &given.Test}, "model": {&s.Model, &given.Model}, "dev-url": {&s.DevURL, &given.DevURL},
	} {
		if isSet(flag) {
			*field[0] = *field[1]
		}
	}
	if isSet("people") {
		s.People = given.People
	}
	return s
}

// originParts matches a web or SSH address: its scheme, host, port, leading path and repository.
var originParts = regexp.MustCompile(`^(?:(\w+)://)?(?:[^@/]+@)?(\w[^/:]*)(:\d+)?([:/](?:.*/)?)([\w.-]+/[\w.-]+?)(?:\.git)?/?$`)

// completed fills in what origin's address tells.
func (s setup) completed(ctx context.Context, repo git.Repo) setup {
	origin, _ := repo.Run(ctx, "remote", "get-url", "origin")
	if parts := originParts.FindStringSubmatch(origin); parts != nil {
		site := "https://" + parts[2]
		if strings.HasPrefix(parts[1], "http") {
			site = parts[1] + "://" + parts[2] + parts[3] + strings.TrimSuffix(parts[4], "/")
		}
		if s.Forge == settings.GitHub {
			site += "/api/v3"
		}
		if parts[2] != "github.com" {
			s.URL = cmp.Or(s.URL, site)
		}
		s.Repository = cmp.Or(s.Repository, parts[5])
	}
	trunk, _ := repo.DefaultBranch(ctx)
	s.URL, s.Owner, s.Agent = settings.Forge{Kind: s.Forge, URL: s.URL}.Address(), login(s.Owner), devinLine(s.Agent)
	s.Trunk, s.Since = strings.TrimPrefix(cmp.Or(trunk, "main"), "origin/"), time.Now().UTC().Format(time.RFC3339)
	return s
}

func login(text string) string { return strings.TrimLeft(text, " @") }

// devinLine adds to a plain call of the Devin CLI what it needs to run unattended. It reads no prompt on stdin.
func devinLine(line string) string {
	if !regexp.MustCompile(`^(\S*/)?devin( [^;&|]*)?$`).MatchString(line) {
		return line
	}
	program := strings.Fields(line)[0]
	for _, flag := range [][2]string{
		{"-p|--print", "-p"},
		{"--prompt-file", `--prompt-file "$OWNER_PACKET/brief.md"`},
		{"--respect-workspace-trust", "--respect-workspace-trust false"},
		{"--permission-mode", "--permission-mode dangerous"},
		// Newer versions start a daemon without this flag, and older ones refuse it.
		{"--process-model", "$(" + program + " --process-model in-process --version >/dev/null 2>&1 && echo --process-model in-process)"},
	} {
		if !regexp.MustCompile(` (` + flag[0] + `)\b`).MatchString(line) {
			line += " " + flag[1]
		}
	}
	return line
}

// files returns the text of each file, by its path. One that this set-up does not need is empty.
func (s setup) files(prePush string) map[string]string {
	t := template.New("").Delims("[[", "]]").Funcs(template.FuncMap{"toml": encode[string], "login": login})
	t = template.Must(t.ParseFS(templates, "templates/*"))
	all := map[string]string{
		skillPath:   agent.Prompt("skill.md", nil),
		profilePath: agent.Prompt("profile.md", encode(s.Model)),
	}
	for path, name := range map[string]string{
		settings.Path: "owner.toml", hooksPath: "hooks.json", workflowPath: "workflow.yml", guardPath: "guard.yml", prePush: "pre-push.sh",
	} {
		all[path] = agent.Fill(t, name, s)
	}
	return all
}

// runInit writes the files that are missing, and rewrites those that are still as an earlier init left them.
func runInit(ctx context.Context, repo git.Repo, given setup, isSet func(flag string) bool, out io.Writer) error {
	if given.Forge != settings.GitHub && given.Forge != settings.Gitea {
		return fmt.Errorf("--forge is github or gitea, not %q", given.Forge)
	}
	given = given.completed(ctx, repo)
	old, unread := stored(repo, given)
	prePush, err := repo.Path(ctx, "hooks/pre-push")
	if err = cmp.Or(unread, err); err != nil {
		return err
	}
	prePush, _ = filepath.Rel(repo.Dir, prePush)
	before, after := old.files(prePush), old.with(given, isSet).files(prePush)
	if !filepath.IsLocal(prePush) { // a hooks folder elsewhere may serve all of the user's repositories
		delete(after, prePush)
	}
	found := map[string]string{}
	for path, text := range after {
		data, _ := os.ReadFile(filepath.Join(repo.Dir, path))
		found[path] = strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n")
		if text != before[path] && !slices.Contains([]string{"", before[path], text}, found[path]) {
			return fmt.Errorf("%s is not as this init would write it, and may hold your edits, so nothing was written. Change it yourself, "+
				"or delete it and run init again. The flags would do this to it:\n%s", path,
				diff.Diff(path, []byte(before[path]), path, []byte(text)))
		}
	}
	for _, path := range slices.Sorted(maps.Keys(after)) {
		text, mode := after[path], fs.FileMode(0o644)
		if path == prePush {
			mode = 0o755
		}
		switch call := map[string]string{hooksPath: hookCall, prePush: guardCall}[path]; {
		case text == "" && found[path] == "":
		case text == "" && found[path] == before[path]:
			err = os.Remove(filepath.Join(repo.Dir, path))
			fmt.Fprintln(out, "removed", path)
		case found[path] == "", found[path] == before[path] && text != before[path]:
			target := filepath.Join(repo.Dir, path)
			err = cmp.Or(os.MkdirAll(filepath.Dir(target), 0o755), files.Replace(target, []byte(text), mode))
			fmt.Fprintln(out, "wrote", path)
		case strings.Contains(found[path], call):
			fmt.Fprintln(out, "kept ", path)
		default:
			fmt.Fprintf(out, "kept  %s, which does not run `%s`. Add this to it:\n%s\n", path, call, text)
		}
		if err != nil {
			return err
		}
	}
	data, _ := os.ReadFile(filepath.Join(repo.Dir, settings.Path))
	s, err := settings.Parse(data)
	if err = cmp.Or(err, s.CheckFlow()); err != nil {
		fmt.Fprintln(out, "\nStill to fill in:", err)
	}
	fmt.Fprintf(out, "\nCommit these files, push them to %s, and run `devin-owner doctor`.\n", given.Trunk)
	return nil
}
