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
	Exact        Code = "exact"
	UnknownFrame Code = "unknown_frame"
	Running      Code = "running"
	Overflow     Code = "overflow"
	NoRecover    Code = "no_recover"
	OldHost      Code = "old_host"
)

// Text explains a code to the user.
type Text struct {
	Why    string // what happened
	Advice string // what to do about it
}

const byDesign = "nothing to do: this is by design"

var texts = [...]struct {
	code Code
	Text
}{
	{Wrapped, Text{"your rules already allow it, and folding could help", ""}},
	{NotAutomatic, Text{"the wrapper, which only older builds of Devin need, is not installed", ""}},
	{NotNeeded, Text{"this Devin lets the after-hook fold its results", ""}},
	{SkillStarted, Text{"a skill, which may have permissions of its own, was started in the session or may have come with a fork", "start a new session"}},
	{SubagentStarted, Text{"a subagent was started in the session, and could be refused the wrapper", "start a new session"}},
	{Disabled, Text{"TOKEN_OPTIMIZER_DISABLE is set", "unset it and restart Devin"}},
	{BadSettings, Text{"our settings file cannot be read", "run token-optimizer doctor, and mend the file it names"}},
	{NotOneShot, Text{"the call uses a persistent shell, a terminal, extra variables or another shell", byDesign}},
	{ShortTimeout, Text{"the call's timeout is under 10 seconds", byDesign}},
	{UnknownField, Text{"the call sets a field that we do not know", "look for a newer token-optimizer"}},
	{DevinShell, Text{"Devin is set to use a terminal or another shell", "remove pty_for_noninteractive_exec and shell.exec_shell from Devin's config"}},
	{NotSimple, Text{"the line is not one simple command of literal words", "ask Devin to use workdir rather than cd, and to leave out pipes and globs"}},
	{ShellOwn, Text{"the shell itself runs it, as a builtin or a function", byDesign}},
	{NotAllowed, Text{"no plain rule in Devin's user config allows it", "add an Exec(...) allow rule to Devin's user config; token-optimizer explain 'COMMAND' names it"}},
	{Restricted, Text{"a deny, ask or sandbox rule names its program", "token-optimizer explain 'COMMAND' names the rule"}},
	{UnreadableRules, Text{"a rule or rule file cannot be understood", "run token-optimizer doctor in the project, and mend the file it names"}},
	{TooComplex, Text{"checking so long a command against so many rules would be slow", byDesign}},
	{OutsideProject, Text{"a path in it leaves the project", byDesign}},
	{PathRule, Text{"a path in it could match a Read or Write rule", "token-optimizer explain 'COMMAND' names the rule"}},
	{Excluded, Text{"your settings exclude it", "remove it from exclude in settings.json"}},
	{Interactive, Text{"it is an editor, pager, shell or remote login", byDesign}},
	{Compressor, Text{"it is this or another compressor", byDesign}},
	{MachineFormat, Text{"it prints a format meant for programs", byDesign}},
	{OtherHook, Text{"another hook checks commands, and the wrapper could get in its way", "narrow that hook's matcher if it need not see exec"}},
	{NotStarted, Text{"its last rewrite in this session never started", "nothing to do: a subagent or a sandbox may have refused the wrapper"}},

	{Folded, Text{"the output was folded", ""}},
	{Failed, Text{"the command failed", "to fold failures too, run: token-optimizer install --fold-failures"}},
	{StderrOnly, Text{"the output went to stderr", "to fold stderr too, run: token-optimizer install --fold-failures"}},
	{Small, Text{"the output was under 1 KiB", byDesign}},
	{LowGain, Text{"folding would have saved under 10%", "if it is one tool's noise, write a fold rule for it"}},
	{Credential, Text{"the output looked like it held a credential", byDesign}},
	{Binary, Text{"the output was not plain UTF-8 text", byDesign}},
	{OwnHeader, Text{"the output already held our header", byDesign}},
	{TooLarge, Text{"the output passed 8 MiB", "narrow the command"}},
	{HoldOver, Text{"the command ran longer than its output may be held", byDesign}},
	{Prompted, Text{"the command asked for input", byDesign}},
	{Signalled, Text{"the command was stopped by a signal", byDesign}},
	{NoStore, Text{"the state folder could not be written", "run token-optimizer doctor; Devin's sandbox also forbids the write"}},
	{FoldPanic, Text{"folding hit a bug, so the output stayed raw", "please report it"}},
	{Refused, Text{"the shortened output failed its check, so the output stayed raw", "please report it"}},
	{Exact, Text{"the text of a file or a patch stays exact", "to fold text that was shown before, run: token-optimizer install --fold-repeats"}},
	{UnknownFrame, Text{"the result was not in a form that we know", "if this is common, look for a newer token-optimizer"}},
	{Running, Text{"the command had not ended", byDesign}},
	{Overflow, Text{"the host truncated the output and gave no whole copy, or the model asked for that copy", byDesign}},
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
