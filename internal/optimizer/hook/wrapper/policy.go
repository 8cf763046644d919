// Package wrapper decides which commands Devin runs through `token-optimizer run`,
// and writes those lines. Wrapping hides a command from Devin's own permission
// check, so the answer is yes only where that check would certainly have let it
// run with no prompt. The hooks, doctor and explain all ask Decide, and every no has a name.
package wrapper

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"token-optimizer/internal/files"
	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/optimizer/settings"
	"token-optimizer/internal/shell"
	"token-optimizer/internal/shell/command"
	"token-optimizer/internal/wordlist"
)

const (
	// minTimeoutMillis is how long Devin waits for a silent command.
	minTimeoutMillis = 10_000
	// Restrictions times words, and the same in bytes, may come to this much.
	maxRuleWordPairs = 20_000
	maxRuleWork      = 10_000_000
	// maxStartupScript is the largest BASH_ENV file that we search for functions.
	maxStartupScript = 1 << 20

	interactive = " vi vim nvim view ex ed nano pico emacs emacsclient micro hx kak code subl less more most man info" +
		" top htop btop watch tmux screen sh bash zsh fish dash ksh csh tcsh ash nu pwsh sudo su doas ssh mosh sftp telnet "
)

// Env is the machine, project and session in which a call is made.
type Env struct {
	Dirs paths.Dirs
	// Binary is our own absolute path, and Project the project's root.
	Binary, Project string
	// Start is the folder that Devin was started in, if that is known.
	Start  string
	Getenv func(string) string
	// Session is empty where there is none to ask about.
	Session Session
}

// Disabled reports whether the environment turns the hooks off.
func Disabled(getenv func(string) string) bool {
	value := getenv("TOKEN_OPTIMIZER_DISABLE")
	return value != "" && value != "0"
}

// Decision is the answer for one call.
type Decision struct {
	Reason reason.Code
	// Detail names the rule, file or word that decided.
	Detail string
	// Command is set once the line has parsed.
	Command      shell.Command
	FoldFailures bool
}

// Wraps reports whether the command may be wrapped.
func (d Decision) Wraps() bool { return d.Reason == reason.Wrapped }

// trial holds what the checks learn about a call, for the ones that follow.
type trial struct {
	Env
	call     devin.Exec
	settings settings.Settings
	rules    devin.Rules
	command  shell.Command
}

// check returns no reason if the call may go on to the next one.
type check func() (why reason.Code, detail string)

// Decide applies every condition to a call.
func Decide(env Env, call devin.Exec) Decision {
	t := &trial{Env: env, call: call}
	if d := t.run(t.switchedOn, t.suitsSession, t.knownConfig); !d.Wraps() {
		return d
	}
	return Judge(env, call)
}

// Judge is Decide for an install, a Devin and a session that use the wrapper, whether or not these do.
func Judge(env Env, call devin.Exec) Decision {
	t := &trial{Env: env, call: call}
	// The allow rule comes last, so that nobody is told to add one that would not help.
	return t.run(t.plainCall, t.simple, t.worthFolding, t.readRules, t.usableRules,
		t.unrestricted, t.staysInProject, t.noOtherHook, t.userAllows)
}

// MayUnwrap reports whether a wrapper that the model typed may be taken off.
// Where a rule covers our binary, the line must meet that rule as it is.
func MayUnwrap(env Env, call devin.Exec) bool {
	t := &trial{Env: env, call: call}
	return !call.OtherShell && t.run(t.switchedOn, t.readRules, t.notForbidden).Wraps()
}

func (t *trial) run(checks ...check) Decision {
	for _, check := range checks {
		if why, detail := check(); why != "" {
			return Decision{why, detail, t.command, t.settings.FoldFailures}
		}
	}
	return Decision{Reason: reason.Wrapped}
}

// failIf is the result of a check that fails if the condition holds.
func failIf(condition bool, why reason.Code, detail string) (reason.Code, string) {
	if condition {
		return why, detail
	}
	return "", ""
}

func (t *trial) switchedOn() (reason.Code, string) {
	if Disabled(t.Getenv) {
		return reason.Disabled, ""
	}
	return failIf(runtime.GOOS == "windows" || !settings.Automatic(t.Dirs), reason.NotAutomatic, "")
}

func (t *trial) suitsSession() (reason.Code, string) {
	switch version := t.Session.Version(); {
	case version.AtLeast(devin.ReplacesSince):
		return reason.NotNeeded, "Devin " + string(version)
	case t.Session.started(devin.Skill):
		return reason.SkillStarted, ""
	}
	return failIf(t.Session.started(devin.Subagent, devin.Background), reason.SubagentStarted, "")
}

func (t *trial) plainCall() (reason.Code, string) {
	switch {
	case t.call.OtherShell || t.call.Special != "":
		return reason.NotOneShot, cmp.Or(t.call.Special, "shell_flavor")
	case t.call.Unknown != "":
		return reason.UnknownField, t.call.Unknown
	}
	short := t.call.HasTimeout && t.call.TimeoutMillis < minTimeoutMillis
	return failIf(short, reason.ShortTimeout, fmt.Sprintf("%d ms", t.call.TimeoutMillis))
}

func (t *trial) simple() (reason.Code, string) {
	var err error
	if t.command, err = shell.Parse(t.call.Command); err != nil {
		return reason.NotSimple, err.Error()
	}
	name := t.command.Args[0]
	return failIf(shell.Builtin(name) || t.couldBeFunction(name), reason.ShellOwn, name)
}

// couldBeFunction looks where a one-shot bash gets functions from: the
// environment, and the file that BASH_ENV names.
func (t *trial) couldBeFunction(name string) bool {
	file := t.Getenv("BASH_ENV")
	if exported := shell.Exported(name, t.Getenv); exported || file == "" {
		return exported
	}
	script, err := files.Read(file, maxStartupScript)
	return err != nil || slices.ContainsFunc(pieces(string(script), "(){};="), func(word string) bool {
		return word == name || wordlist.Has(" source . eval ", word)
	})
}

func (t *trial) worthFolding() (reason.Code, string) {
	var err error
	if t.settings, err = settings.Load(t.Dirs); err != nil {
		return reason.BadSettings, err.Error()
	}
	if i := slices.IndexFunc(t.settings.Exclude, command.NewCall(t.command.Args).StartsWith); i >= 0 {
		return reason.Excluded, t.settings.Exclude[i]
	}
	for _, call := range command.Parse(t.command.Args).Calls {
		switch name := call.Program; {
		case wordlist.Has(interactive, name):
			return reason.Interactive, name
		case command.IsCompressor(name), isOurs(name, t.Binary):
			return reason.Compressor, name
		case name == "git" && isMachineStatus(call.Args):
			return reason.MachineFormat, ""
		case command.Launches(name) == command.Contains:
			return "", "" // a shell in a container is not the user's
		}
	}
	return "", ""
}

func isMachineStatus(args []string) bool {
	i := slices.Index(args, "status")
	return i >= 0 && slices.ContainsFunc(args[i+1:], func(arg string) bool {
		if long, ok := strings.CutPrefix(arg, "--"); ok {
			return long == "short" || long == "null" || strings.HasPrefix(long, "porc")
		}
		// In a cluster such as -sb, whatever follows -u is that option's value.
		cluster, _, _ := strings.Cut(arg, "u")
		return strings.HasPrefix(arg, "-") && strings.ContainsAny(cluster, "sz")
	})
}

// start is the folder in which the command runs.
func (t *trial) start() string { return cmp.Or(t.call.Workdir, t.Start, t.Project) }

// configFolders are the folders in and above which a project's rules and hooks count.
func (t *trial) configFolders() []string {
	return []string{t.call.Workdir, t.Start, t.Project, resolve(t.start()), resolve(t.Project)}
}

func (t *trial) readRules() (reason.Code, string) {
	var err error
	if t.rules, err = devin.LoadRules(t.Dirs, t.configFolders()...); err != nil {
		return reason.UnreadableRules, err.Error()
	}
	return "", ""
}

// usableRules also bounds the work of trying each restriction on each word, since a
// repository chooses the rules and the model the words.
func (t *trial) usableRules() (reason.Code, string) {
	if t.rules.ShellSetting != "" {
		return reason.DevinShell, t.rules.ShellSetting
	}
	rules, weight := 0, 0
	for _, rule := range t.rules.All {
		if rule.Kind == devin.Unclear {
			return reason.UnreadableRules, fmt.Sprintf("%.300s", rule)
		}
		if rule.List != devin.Allow && rule.Kind != devin.OtherTool {
			rules, weight = rules+1, weight+rule.Weight()
		}
	}
	words := len(pieces(t.call.Command, "=:,@;|&()`'\"!"))
	costly := rules*words > maxRuleWordPairs || weight*(len(t.call.Command)+len(t.call.Workdir)) > maxRuleWork
	return failIf(costly, reason.TooComplex, fmt.Sprintf("%d restrictions and %d words", rules, words))
}

// unrestricted takes any word for a program, as `uv run rm` or `npx -c 'rm x'` make it one.
func (t *trial) unrestricted() (reason.Code, string) {
	words := append([]string{t.Binary, paths.Name}, t.command.Args...)
	words = append(words, pieces(strings.Join(t.command.Args, " "), "=;|&()`'\"!")...)
	rule, found := t.rules.Restriction(func(r devin.Rule) bool { return r.Names(words...) })
	return failIf(found, reason.Restricted, rule.String())
}

func (t *trial) userAllows() (reason.Code, string) {
	for _, rule := range t.rules.All {
		if rule.Allows(t.call.Command) && rule.Qualifies() {
			return reason.Wrapped, rule.String()
		}
	}
	return reason.NotAllowed, ""
}

// noOtherHook keeps clear of a hook that would be shown our line in place of the
// command, or whose own rewrite ours would replace.
func (t *trial) noOtherHook() (reason.Code, string) {
	for _, other := range devin.OtherHooks(t.Dirs, t.configFolders()...) {
		if other.Event != "PostToolUse" && other.Event != "post_run_command" {
			return reason.OtherHook, other.String()
		}
	}
	return "", ""
}

// pieces splits text at white space and at each of the separators.
func pieces(text, separators string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(separators, r) })
}
