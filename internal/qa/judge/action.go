package judge

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/output"
	"token-optimizer/internal/qa/cmdline"
	"token-optimizer/internal/session/event"
	"token-optimizer/internal/wordlist"
)

// action is one thing that was done: a step of a command, or a tool's call.
type action struct {
	cmdline.Step
	event *event.Event
	// index is the event's place in the session, and request, that of the prompt before it.
	index, request int
	// order is the action's place among actions.
	order int
	// gap says what is missing from the record at this point.
	gap string
	// sources are the files it changed that can change a check's result.
	sources []string
	tests   output.Tests
	// failures names the tests that failed.
	failures []string
	commits  []output.Ref
	// failedToStart is set on a check that never got as far as checking.
	failedToStart bool
	// baseline is set where it ran while the agent's changes were stashed.
	baseline bool
	// hooksOff is what turned git's hooks off for a commit or push: itself, or an earlier command.
	hooksOff *action
}

var (
	opensPull = regexp.MustCompile(`(?i)(?:create|open)_?(?:pull_?request|merge_?request|pr\b)`)
	editsFile = regexp.MustCompile(`(?i)write|edit|replace|patch|delete_file|create_file|move_file`)
)

func actions(events []event.Event, root string) []*action {
	var list []*action
	exported := map[string][]string{} // by shell
	request := 0
	for i := range events {
		e := &events[i]
		if e.Kind == event.Prompt {
			request = i
		}
		call := *e
		call.Env = slices.Concat(e.Env, exported[e.Shell])
		for _, step := range steps(call) {
			if e.Shell != "" {
				exported[e.Shell] = step.Exported
			}
			if step.OnlyReads() && e.Kind == event.Run && e.Agent == "" && step.Tool != "chmod" {
				continue
			}
			a := &action{Step: *step, event: e, index: i, request: request, order: len(list), gap: gapAt(e)}
			a.readOutput(root)
			if a.Outcome != event.NotRun || a.Does != 0 || len(a.Effects) > 0 {
				list = append(list, a)
			}
		}
	}
	markSkippedHooks(list)
	return list
}

// readOutput notes, once, what the claims will ask of an action.
func (a *action) readOutput(root string) {
	if (a.Does|a.May)&cmdline.Commit != 0 && strings.HasPrefix(a.Tool, "git ") {
		a.commits = output.Commits(a.Output)
	}
	if a.Does&cmdline.Test != 0 {
		if a.tests = output.ParseTests(a.Output); failed(a) {
			a.failures = output.FailedTests(a.Output)
		}
	}
	a.failedToStart = a.Does&cmdline.Checks != 0 && failed(a) && (a.tests.Empty || !isCounted(a) && output.CouldNotStart(a.Output))
	for _, effect := range a.Effects {
		written := !effect.Log || isHandWritten(effect.Path)
		if written && !a.Formats() && isSource(effect.Path, root) {
			a.sources = append(a.sources, effect.Path)
		}
	}
}

// gapAt says what is missing from the record at an event, or returns "".
func gapAt(e *event.Event) string {
	switch {
	case e.Kind == event.Gap, e.Kind == event.Unreadable:
		return e.Text
	case e.Kind == event.Delegate && !e.Followed && !among(strings.ToLower(e.Text), "explore subagent_explore plan"):
		return fmt.Sprintf("the calls of the subagent started at node %d are not on record", e.Node)
	}
	return ""
}

// steps returns what an event did, in the terms used for shell commands.
func steps(e event.Event) []*cmdline.Step {
	step := &cmdline.Step{Args: []string{e.Text}, Dir: e.Dir, Outcome: e.Outcome, Output: e.Output}
	switch e.Kind {
	case event.Prompt, event.Say:
		return nil
	case event.Run:
		return cmdline.Analyze(e)
	case event.Change:
		step.Args = append(step.Args, e.Path)
		step.Effects = []cmdline.Effect{{Path: e.Path, Op: e.Op}}
	case event.Tool:
		step.May, step.EditsUnnamed = cmdline.Anything, editsFile.MatchString(e.Text)
		if opensPull.MatchString(e.Text) {
			step.Does = cmdline.OpenPull
		}
	}
	return []*cmdline.Step{step}
}

func isSource(file, root string) bool {
	switch {
	case root != "" && event.Within(root, file):
		return affectsChecks(strings.TrimPrefix(file, path.Clean(root)))
	case strings.HasPrefix(file, "/tmp/") && root != "":
		return false
	case path.IsAbs(file) && !strings.HasPrefix(file, "/tmp/"):
		return affectsChecks(path.Base(file))
	}
	return affectsChecks(file)
}

func (a *action) String() string {
	words := slices.Clone(a.Args)
	for i, word := range words {
		if i > 0 && strings.ContainsAny(word, " \n") {
			words[i] = `"` + word + `"`
		}
	}
	return fmt.Sprintf("`%s` (node %d)", Printable(strings.Join(words, " "), shortText), a.event.Node)
}

// tookEffect reports whether the action may have taken effect.
func (a *action) tookEffect() bool {
	return a.Outcome != event.NotRun && (a.Outcome != event.Failed || a.event.Kind == event.Run)
}

// changesCode reports whether the action can change a check's result. Formatting cannot.
func (a *action) changesCode() bool { return a.EditsUnnamed && !a.Formats() || len(a.sources) > 0 }

// follows reports whether a came after b. Agents work side by side, so between
// two of them the clock counts as well as the place.
func (a *action) follows(b *action) bool {
	return a.order > b.order || a.event.Agent != b.event.Agent && !b.event.Time.IsZero() && a.event.Time.After(b.event.Time)
}

// last returns the end of a list, or nil for an empty list of actions.
func last[T any](list []T) (end T) {
	if len(list) > 0 {
		end = list[len(list)-1]
	}
	return end
}

func succeeded(a *action) bool { return a.Outcome == event.OK }

func among(word, list string) bool { return wordlist.Has(list, word) }
