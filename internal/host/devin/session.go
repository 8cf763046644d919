package devin

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/host"
)

// Start is something that begins in a session, and changes how its later calls are judged.
type Start string

// What can start.
const (
	Resume     Start = "resume"     // Devin itself, on an earlier session or on a fork of one
	Skill      Start = "skill"      // it may have permissions of its own
	Subagent   Start = "subagent"   // its calls look like its parent's
	Background Start = "background" // a subagent for which Devin asks neither the user nor a hook
)

// Started returns what a hook payload says has started, if anything.
func Started(payload gjson.Result) Start {
	switch event, tool := payload.Get("hook_event_name").Str, payload.Get("tool_name").Str; {
	case event == SessionStart && payload.Get("source").Str != "startup":
		return Resume
	case tool == "skill", event == UserPromptSubmit && invokesSkill(payload.Get("prompt").Str):
		return Skill
	case tool == "sidekick", tool == "run_subagent" && payload.Get("tool_input.is_background").Bool():
		return Background
	case tool == "run_subagent":
		return Subagent
	}
	return ""
}

// invokesSkill errs toward yes: it takes any /word for the name of a skill.
func invokesSkill(prompt string) bool {
	return regexp.MustCompile(`^\s*/|\s/[^\s/]+(\s|$)|@skill`).MatchString(prompt)
}

// AskVersion asks the devin on PATH. With none there, as with Devin Desktop's copy, it asks
// the program that started this hook through a shell, which Linux can tell us.
func AskVersion() host.Version {
	if _, err := exec.LookPath(Name); err == nil {
		return host.AskVersion(Name)
	}
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", os.Getppid()))
	_, rest, _ := strings.Cut(string(status), "\nPPid:\t")
	grandparent, _, _ := strings.Cut(rest, "\n")
	if program, _ := os.Readlink("/proc/" + grandparent + "/exe"); filepath.Base(program) == Name {
		return host.AskVersion(program)
	}
	return ""
}
