// Package reason names why a command was or was not wrapped, and why its
// output was or was not folded. The codes are stored in the ledger and printed
// as JSON, so one that has shipped keeps its spelling.
package reason

// Code is one named reason.
type Code string

// What the hook decided.
const (
	Wrapped         Code = "wrapped"
	NotAutomatic    Code = "not_automatic"
	NotNeeded       Code = "not_needed"
	SkillStarted    Code = "skill_started"
	SubagentStarted Code = "subagent_started"
	OtherConfig     Code = "other_config"
	ConfigChanged   Code = "config_changed"
	Disabled        Code = "disabled"
	BadSettings     Code = "bad_settings"
	NotOneShot      Code = "not_one_shot"
	ShortTimeout    Code = "short_timeout"
	UnknownField    Code = "unknown_field"
	DevinShell      Code = "devin_shell_setting"
	NotSimple       Code = "not_simple"
	ShellOwn        Code = "builtin_or_function"
	NotAllowed      Code = "not_allowed"
	Restricted      Code = "restricted"
	UnreadableRules Code = "unreadable_rules"
	TooComplex      Code = "too_complex"
	OutsideProject  Code = "outside_project"
	PathRule        Code = "path_rule"
	Excluded        Code = "excluded"
	Interactive     Code = "interactive"
	Compressor      Code = "compressor"
	MachineFormat   Code = "machine_format"
	OtherHook       Code = "other_hook"
	NotStarted      Code = "last_rewrite_not_started" // only in the ledgers of earlier releases
)

// What became of a command's output.
const (
	Folded     Code = "folded"
	Failed     Code = "failed"
	StderrOnly Code = "stderr"
	Small      Code = "small"
	LowGain    Code = "low_gain"
	Credential Code = "credential"
	Binary     Code = "binary"
	OwnHeader  Code = "own_header"
	TooLarge   Code = "too_large"
	HoldOver   Code = "hold_ran_out"
	Prompted   Code = "prompted"
	Signalled  Code = "signalled"
	NoStore    Code = "no_store"
	FoldPanic  Code = "fold_panic"
	Refused    Code = "refused"

	// The after-hook's own.
	Exact          Code = "exact"
	UnknownFormat  Code = "unknown_frame"
	Running        Code = "running"
	Overflow       Code = "overflow"
	NoRecover      Code = "no_recover"
	OtherAfterHook Code = "other_after_hook"
	OldHost        Code = "old_host"
)

// Text explains a code to the user.
type Text struct {
	Why    string // what happened
	Advice string // what to do about it
}

// ByDesign is the advice where the user has nothing to change.
const ByDesign = "nothing to do: this is by design"

var texts = [...]struct {
	code Code
	Text
}{
	{Wrapped, Text{"your rules already allow it, and folding could help", ""}},
	{NotAutomatic, Text{"the wrapper, which only older builds of Devin need, is not installed", ""}},
	{NotNeeded, Text{"this Devin lets the after-hook fold its results", ""}},
	{SkillStarted, Text{"a skill, which may have permissions of its own, was started in the session or may have come with a fork", "start a new session"}},
	{SubagentStarted, Text{"a subagent was started in the session, and could be refused the wrapper", "start a new session"}},
	{OtherConfig, Text{"Devin was started with --config, whose rules we do not read", ""}},
	{ConfigChanged, Text{"a rule or a hook has changed since the session started, and Devin still goes by the old ones", "restart Devin"}},
	{Disabled, Text{"TOKEN_OPTIMIZER_DISABLE is set", "unset it and restart Devin"}},
	{BadSettings, Text{"our settings file cannot be read", "run token-optimizer doctor, and correct the file it names"}},
	{NotOneShot, Text{"the call uses a persistent shell, a terminal, extra variables or another shell", ByDesign}},
	{ShortTimeout, Text{"the call's timeout is under 10 seconds", ByDesign}},
	{UnknownField, Text{"the call sets a field that we do not know", "look for a newer token-optimizer"}},
	{DevinShell, Text{"Devin is set to use a terminal or another shell", "remove pty_for_noninteractive_exec and shell.exec_shell from Devin's config"}},
	{NotSimple, Text{"the line is not one simple command of literal words", "ask Devin to use workdir rather than cd, to quote special characters, and to leave out pipes, variables and globs"}},
	{ShellOwn, Text{"the shell itself runs it, as a builtin or a function", ByDesign}},
	{NotAllowed, Text{"no plain rule in Devin's user config allows it", "if Devin may run it unasked, add its first words to permissions.allow in Devin's user config, as in Exec(go test); never add a program that runs others, such as python or xargs"}},
	{Restricted, Text{"a deny, ask or sandbox rule names its program", "only removing that rule would help, since the wrapper would hide the command from it"}},
	{UnreadableRules, Text{"a rule or rule file cannot be understood", "correct the file, and write each rule as Exec(words), Read(glob) or Write(glob)"}},
	{TooComplex, Text{"checking so long a command against so many rules would be slow", ByDesign}},
	{OutsideProject, Text{"a path in it leaves the project", ByDesign}},
	{PathRule, Text{"a path in it could match a Read or Write rule", "only removing that rule would help, since the wrapper would hide the command from it"}},
	{Excluded, Text{"your settings exclude it", "remove it from exclude in settings.json"}},
	{Interactive, Text{"it is an editor, pager, shell or remote login", ByDesign}},
	{Compressor, Text{"it is this or another compressor", ByDesign}},
	{MachineFormat, Text{"it prints a format meant for programs", ByDesign}},
	{OtherHook, Text{"another hook checks commands, and the wrapper could get in its way", "narrow that hook's matcher if it need not see exec"}},
	{NotStarted, Text{"its last rewrite in this session never started", "nothing to do: a subagent or a sandbox may have refused the wrapper"}},

	{Folded, Text{"the output was folded", ""}},
	{Failed, Text{"the command failed", "to fold failures too, run: token-optimizer install --fold-failures"}},
	{StderrOnly, Text{"the output went to stderr", "to fold stderr too, run: token-optimizer install --fold-failures"}},
	{Small, Text{"the output was under 1 KiB", ByDesign}},
	{LowGain, Text{"folding found nothing to leave out, or would have saved under 10%", "if it is one tool's noise, write a fold rule for it"}},
	{Credential, Text{"the output looked like it held a credential", ByDesign}},
	{Binary, Text{"the output was not plain UTF-8 text", ByDesign}},
	{OwnHeader, Text{"the output already held our header", ByDesign}},
	{TooLarge, Text{"the output passed 8 MiB", "narrow the command"}},
	{HoldOver, Text{"the command ran longer than its output may be held", ByDesign}},
	{Prompted, Text{"the command asked for input", ByDesign}},
	{Signalled, Text{"the command was stopped by a signal", ByDesign}},
	{NoStore, Text{"the state folder could not be written", "run token-optimizer doctor; Devin's sandbox also forbids the write"}},
	{FoldPanic, Text{"folding hit a bug, so the output stayed raw", "please report it"}},
	{Refused, Text{"the shortened output failed its check, so the output stayed raw", "please report it"}},
	{Exact, Text{"the text of a file or a patch stays exact", "to fold text that was shown before, run: token-optimizer install --fold-repeats"}},
	{UnknownFormat, Text{"the result was not in a form that we know", "if this is common, look for a newer token-optimizer"}},
	{Running, Text{"the command had not ended", ByDesign}},
	{Overflow, Text{"the host truncated the output and gave no whole copy, or the model asked for that copy", ByDesign}},
	{OtherAfterHook, Text{"another hook could replace the same result, and a view might undo its work", "run token-optimizer doctor, which names the hook"}},
	{NoRecover, Text{"the model might have been refused the original, so no line was left out", "run token-optimizer doctor, which names the fix"}},
	{OldHost, Text{"this Devin lets no hook replace a result", "upgrade Devin, or run token-optimizer doctor for another way"}},
}

// Text explains c. A code from a newer build is its own explanation.
func (c Code) Text() Text {
	for _, t := range texts {
		if t.code == c {
			return t.Text
		}
	}
	return Text{Why: string(c)}
}

// Known reports whether c is one of this build's codes.
func (c Code) Known() bool { return c.Text().Why != string(c) }
