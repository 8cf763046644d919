package doctor

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/files"
	"token-optimizer/internal/files/jsonc"
	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/optimizer/hook/wrapper"
	"token-optimizer/internal/optimizer/install"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/shell"
	"token-optimizer/internal/shell/command"
	"token-optimizer/skills"
)

// maxTried bounds the work, since each decision reads every rule file again.
const maxTried = 500

// checkDevin looks at Devin's own rules and hooks.
func (e *checker) checkDevin() {
	env := wrapper.Env{Dirs: e.Dirs, Binary: e.Dirs.Binary(), Project: os.TempDir(), Getenv: func(string) string { return "" }}
	if e.Workdir != "" {
		env.Project, env.Start = devin.ProjectRoot(e.Workdir), e.Workdir
	}
	rules, err := devin.LoadRules(e.Dirs, e.Workdir)
	for _, rule := range rules.All {
		if allowsOurRun(rule) {
			e.problem("rules", rule.String()+" covers our run, and so lets any command through with no prompt",
				"remove that rule; the hooks need none")
		}
	}
	if e.devin.tooOld() && e.Getenv("DEVIN_CONFIG_HOME") != "" {
		e.warn("hooks", "DEVIN_CONFIG_HOME is set, and a Devin this old may not read it", "unset it, and install again")
	}
	if e.devin.Mode.FoldsAfter() || e.record.HasExtra(install.Auditor) {
		e.checkEvents()
	}
	switch {
	case !e.devin.Mode.FoldsAfter():
	case err != nil:
		e.problem("rules", "little is folded while a rule file cannot be understood: "+err.Error(), "correct that file")
	case e.devin.wraps() && rules.ShellSetting != "":
		e.problem("rules", "nothing is wrapped, because of "+rules.ShellSetting, "remove that setting")
	default:
		e.checkRecover(env)
		e.checkCompressors()
		if e.devin.wraps() {
			e.checkQualifying(env, rules)
		}
	}
}

// allowsOurRun leaves out a rule for every command, which grants no more for covering ours.
func allowsOurRun(rule devin.Rule) bool {
	calls := shell.Calls(strings.TrimSuffix(rule.Pattern, ":*"))
	if rule.List != devin.Allow || len(calls) == 0 || calls[0][0].Base() != paths.Name {
		return false
	}
	return len(calls[0]) == 1 || !calls[0][1].Literal || calls[0][1].Value == "run"
}

func (e *checker) checkRecover(env wrapper.Env) {
	rule := e.devin.setup.Rule
	if obstacle := wrapper.RecoverObstacle(env, e.short(e.Dirs.Binary())); obstacle != "" {
		e.warn("recover", "the model could be refused an original, so no line is left out of a result; the cause is "+obstacle,
			fmt.Sprintf("narrow a rule so that it does not cover %s; beside a hook, add %q to permissions.allow in %s",
				paths.Name, rule, e.short(e.devin.Config)))
		return
	}
	e.ok("recover", "the model recovers an original with no prompt; a background subagent needs the allow rule %s", rule)
}

// checkQualifying puts the command of each allow rule to the hook's own decision.
func (e *checker) checkQualifying(env wrapper.Env, rules devin.Rules) {
	var causes []Finding
	stopped, seen := map[Finding][]string{}, map[string]bool{}
	for _, rule := range rules.All {
		if rule.List != devin.Allow || rule.Kind == devin.OtherTool || allowsOurRun(rule) || seen[rule.Text] || len(seen) == maxTried {
			continue
		}
		seen[rule.Text] = true
		cause, found := obstacleTo(env, rule)
		if !found {
			e.report.QualifyingRules = append(e.report.QualifyingRules, rule.Text)
		} else if stopped[cause] = append(stopped[cause], rule.Text); len(stopped[cause]) == 1 {
			causes = append(causes, cause)
		}
	}
	if len(e.report.QualifyingRules) > 0 {
		e.ok("rules", "for the wrapper, these allow rules qualify: %s", strings.Join(e.report.QualifyingRules, ", "))
	} else if len(causes) > 0 {
		e.warn("rules", "no allow rule of yours qualifies, so the wrapper will fold nothing", "see the reasons below")
	} else {
		e.warn("rules", "no allow rule of yours qualifies, so the wrapper will fold nothing",
			fmt.Sprintf(`add commands that you trust, such as "Exec(go test)", to permissions.allow in %s`, e.short(e.devin.Config)))
	}
	for _, cause := range causes {
		cause.Detail = "the wrapper cannot use " + strings.Join(stopped[cause], ", ") + ": " + cause.Detail
		e.add(cause)
	}
}

// obstacleTo says what keeps the commands of an allow rule from being wrapped.
func obstacleTo(env wrapper.Env, rule devin.Rule) (Finding, bool) {
	if !rule.User {
		return Finding{"rules", OK, "only the allow rules in your own config.json count", ""}, true
	}
	if !rule.Qualifies() {
		return Finding{"rules", Warning, "Devin's builds differ in how they match a wildcard or other shell syntax",
			"write the rule in plain words, such as Exec(npm run), which covers every command that starts with them"}, true
	}
	line := rule.Pattern
	if rule.Kind == devin.EveryCommand {
		line = "any-command"
	}
	d := wrapper.Judge(env, devin.Exec{Command: line})
	text := d.Reason.Text()
	if text.Advice == reason.ByDesign {
		return Finding{"rules", OK, text.Why, ""}, true
	}
	return Finding{"rules", Warning, fmt.Sprintf("%s (%s)", text.Why, d.Detail), text.Advice}, !d.Wraps()
}

// checkCompressors also looks at folder names, since some run as a script in one.
func (e *checker) checkCompressors() {
	for _, hook := range devin.OtherHooks(e.Dirs, e.Workdir) {
		names := strings.FieldsFunc(hook.Command, func(r rune) bool { return strings.ContainsRune(` /."'@`, r) })
		if slices.ContainsFunc(names, func(name string) bool {
			name = strings.TrimSuffix(strings.TrimSuffix(name, "-rewrite"), "-hook")
			return command.IsCompressor(name) || name == paths.Name
		}) {
			e.warn("hooks", "another compressor may change the same calls: "+hook.String(), "keep only one")
		}
	}
}

// checkShadowingSkills looks wherever Devin does for another skill of our name.
func (e *checker) checkShadowingSkills() {
	ours, _ := os.Stat(e.devin.setup.Skill)
	namesOurs := regexp.MustCompile(`(?m)^name:\s*["']?` + skills.Name + `["']?\s*$`)
	search := func(dir, pattern string) {
		found, _ := fs.Glob(os.DirFS(dir), pattern)
		for _, name := range found {
			path := filepath.Join(dir, name)
			info, _ := os.Stat(path)
			text, _ := files.Read(path, jsonc.MaxSize)
			if !os.SameFile(info, ours) && (filepath.Base(filepath.Dir(path)) == skills.Name || namesOurs.Match(text)) {
				e.warn("skill", e.short(path)+" has our skill's name, and may shadow it", "rename or remove it; 'devin skills list' shows what Devin loads")
			}
		}
	}
	folders := []string{e.Dirs.Devin(), filepath.Join(e.Dirs.Home, ".agents")}
	for _, name := range []string{".devin", ".agents", ".windsurf", ".claude", ".github"} {
		folders = append(folders, devin.FoldersAbove([]string{e.Workdir}, name)...)
	}
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(folders))) {
		search(dir, "skills/*/SKILL.md")
	}
	search(e.Dirs.Home, ".codeium/*/skills/*/SKILL.md")
}

// checkEvents looks only at the file that holds Devin's hooks of ours.
func (e *checker) checkEvents() {
	config, _ := jsonc.Load(e.devin.Config) // an error is named elsewhere
	events := config.Get("hooks")
	if !events.IsObject() || e.devin.current() {
		return
	}
	for event := range events.ForEach {
		switch event.Str {
		case "PreToolUse", "PermissionRequest", "PostToolUse", "UserPromptSubmit", "Stop",
			"PostCompaction", "SessionStart", "SessionEnd":
		default:
			e.warn("hooks", fmt.Sprintf("Devin builds through 3000.10.31 do not know the event %q, "+
				"and then load no hook from %s, not even ours", event.Str, e.short(e.devin.Config)),
				`remove that key from "hooks", or upgrade Devin and look for our hooks in its /hooks`)
		}
	}
}
