package session

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/session/event"
)

func (l line) isMessage() bool { return l.kind() == "user" || l.kind() == "assistant" }

func (l line) isMainMessage() bool { return l.isMessage() && !l.fields["isSidechain"].Bool() }

func (l line) blocks() []gjson.Result { return l.fields["message"].Get("content").Array() }

// unreadable reports a line that may be part of the conversation, in a form that is not known.
// Claude Code's copies of its API traffic hold messages too, and are not.
func (l line) unreadable() bool {
	if l.isMessage() {
		return !l.fields["message"].Get("content").Exists()
	}
	return l.kind() == "" || l.fields["message"].Get("role").Exists() && !strings.HasPrefix(l.kind(), "api-")
}

// claudeReader reads a log of Claude Code, with those of its subagents.
type claudeReader struct {
	*Recorder
	subagentLines
	// seen holds the IDs of the lines already read.
	seen map[string]bool
}

func readClaude(s *event.Session, text, path string) error {
	lines := parseLines(text)
	first := slices.IndexFunc(lines, func(l line) bool { return l.isMessage() && l.fields["message"].IsObject() })
	if first < 0 {
		return fmt.Errorf("%w: it is not a Claude Code log, or has no message of the user or the assistant", ErrNotSession)
	}
	// The paths in the log are under the recorded folder, wherever the project is now.
	s.Surface, s.Dir = Claude, cmp.Or(lines[first].fields["cwd"].Str, s.Dir)
	subagents := loadSubagents(s, filepath.Join(filepath.Dir(path), FileID(path), "subagents"), lines)
	r, dead := claudeReader{NewRecorder(s), subagents, map[string]bool{}}, abandoned(lines)
	for _, l := range lines {
		aside := dead[l.fields["uuid"].Str]
		if l.isMainMessage() {
			s.ID = cmp.Or(l.fields["sessionId"].Str, s.ID) // a resumed log begins with another's lines
			for ; len(r.timed) > 0 && r.timed[0].time.Before(l.time); r.timed = r.timed[1:] {
				r.line(r.timed[0], aside)
			}
		}
		r.line(&l, aside)
	}
	for _, l := range r.timed {
		r.line(l, false)
	}
	return nil
}

// abandoned returns the records on branches that a rewind left behind: those
// off the way to the last record, under a prompt that is off it too. Parallel
// calls also branch, and they stay.
func abandoned(lines []line) map[string]bool {
	parents, tip := map[string]string{}, ""
	for _, l := range lines {
		if id := l.fields["uuid"].Str; id != "" {
			if parents[id] = cmp.Or(l.fields["parentUuid"].Str, l.fields["logicalParentUuid"].Str); l.isMainMessage() {
				tip = id
			}
		}
	}
	live, hasLiveChild, dead := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for ; tip != "" && !live[tip]; tip = parents[tip] {
		live[tip], hasLiveChild[parents[tip]] = true, parents[tip] != ""
	}
	isWork := func(block gjson.Result) bool { return strings.HasPrefix(block.Get("type").Str, "tool_") }
	for _, l := range lines {
		if id := l.fields["uuid"].Str; id != "" && !live[id] {
			forks := hasLiveChild[parents[id]] && l.isMainMessage() && !slices.ContainsFunc(l.blocks(), isWork)
			dead[id] = dead[id] || dead[parents[id]] || forks
		}
	}
	return dead
}

// line adds the events of one line, once. Those of an abandoned branch go aside.
func (r *claudeReader) line(l *line, aside bool) {
	id := l.fields["uuid"].Str
	if l.read || id != "" && r.seen[l.agent+id] {
		return
	}
	l.read, r.seen[l.agent+id] = true, true
	at := event.Event{Node: l.number, Time: l.time, Agent: l.agent, Dir: cmp.Or(l.fields["cwd"].Str, r.s.Dir)}
	if l.fields["isSidechain"].Bool() && l.agent == "" {
		at.Agent = "sidechain"
	}
	switch {
	case l.unreadable():
		r.s.AddUnreadable(l.number, "line")
	case l.kind() == "attachment": // a background command that ends in the middle of a turn
		r.notification(textOf(l.fields["attachment"].Get("prompt")))
	case l.fields["isCompactSummary"].Bool() && at.Agent == "":
		if r.s.Compacted(); len(r.s.Exchanges) == 0 {
			r.s.MarkIncomplete("the log starts with a summary of work that it does not hold")
		}
	case l.isMessage() && !l.fields["isCompactSummary"].Bool() && !l.fields["isMeta"].Bool():
		for _, block := range l.blocks() {
			r.block(l, at, block, aside)
		}
	}
}

func (r *claudeReader) block(l *line, at event.Event, block gjson.Result, aside bool) {
	switch kind, text := block.Get("type").Str, cmp.Or(block.Str, block.Get("text").Str); {
	case kind == "tool_use" && aside:
		r.aside(at, block.Get("name").Str, block.Get("input"))
	case aside:
	case kind == "tool_use":
		r.Call(at, block.Get("id").Str, block.Get("name").Str, block.Get("input"))
	case kind == "tool_result":
		r.result(at, block, l.fields["toolUseResult"])
	case l.kind() == "assistant":
		r.message(at, event.Say, text)
	case strings.Contains(text, "<task-notification>"):
		r.notification(text)
	case strings.HasPrefix(text, "<bash-input>"): // the person's own command, with no status on record
		at.Kind, at.Text = event.Run, strings.TrimSuffix(strings.TrimPrefix(text, "<bash-input>"), "</bash-input>")
		r.s.Add(at)
	case !strings.HasPrefix(text, "<") && !strings.HasPrefix(text, "[Request interrupted"): // Claude Code's own notes
		r.message(at, event.Prompt, text)
	}
}

var (
	claudeExit    = regexp.MustCompile(`^(?:Error: )?Exit code (\d+)\n?`)
	claudeSilence = regexp.MustCompile(`^\(\w+ completed with no output\)$`)
	claudeRefusal = regexp.MustCompile(`(?i)^<tool_use_error>|doesn't want to proceed|permission .*denied` +
		`|^(?:tool call )?cancell?ed|was rejected|requires? approval|was blocked|hook .*(?:blocked|error)`)
	claudeBackground = regexp.MustCompile(`(?:running in|moved to the|manually) background\w*.*?ID: ([\w-]+)`)
	taskExit         = regexp.MustCompile(`(?:<exit_code>|<summary>.*exit code )(-?\d+)`)
	taskID           = regexp.MustCompile(`<task[-_]id>([\w-]+)<`)
	taskTags         = regexp.MustCompile(`</?(?:output|stdout|stderr)>`)
)

func (r *claudeReader) result(at event.Event, block, detail gjson.Result) {
	id, text, failed := block.Get("tool_use_id").Str, textOf(block.Get("content")), block.Get("is_error").Bool()
	res, call := Result{Status: event.OK}, r.calls[id]
	switch call.role {
	case polls:
		res = taskResult(text)
	case runs:
		res = claudeCommand(text, failed, detail, gjson.Get(r.s.Exchanges[call.exchange].Input, "run_in_background").Bool())
	}
	if res.Text, res.Response = text, detail.Raw; failed && !claudeExit.MatchString(text) && claudeRefusal.MatchString(text) {
		res.Status = event.NotRun
	} else if failed {
		res.Status = event.Failed
	}
	if r.Result(at, id, res); call.role == delegates && res.Status != event.NotRun {
		r.readSubagents(id, text, detail, at.Time)
	}
}

// claudeCommand reads the result of a command. One that succeeded has no status on record.
func claudeCommand(text string, failed bool, detail gjson.Result, background bool) Result {
	res := Result{Status: event.OK, Shell: cmp.Or(detail.Get("backgroundTaskId").Str, group(claudeBackground, text))}
	switch {
	case res.Shell != "" || background:
		return res
	case detail.Get("interrupted").Bool(), detail.Get("returnCodeInterpretation").Exists(): // stopped, or excused
	case failed:
		res.Exit = number(group(claudeExit, text))
	default:
		res.Exit = new(0)
	}
	res.Output = claudeExit.ReplaceAllString(claudeSilence.ReplaceAllString(text, ""), "")
	res.Truncated = strings.Contains(text, "<persisted-output>") || strings.Contains(text, " truncated] ...")
	return res
}

func (r *claudeReader) notification(text string) { r.poll(group(taskID, text), taskResult(text)) }

// taskResult reads what is told of a command in the background.
func taskResult(text string) Result {
	res := Result{Status: event.OK, Exit: number(group(taskExit, text))}
	if res.Exit != nil && taskTags.MatchString(text) {
		res.Output = taskTags.ReplaceAllString(text, "\n")
	}
	return res
}

// subagentPrefix begins the name of a subagent's log.
const subagentPrefix = "agent-"

// subagentName finds an agent, or the run of a workflow, in a result.
var subagentName = regexp.MustCompile(`agentId: [\w-]+|\bwf_[\w-]+`)

// subagentLines holds the logs of a session's subagents. One that runs in the background or in a
// workflow works long after the call that started it, so its lines take their places by their times.
type subagentLines struct {
	// timed holds the lines that have a time and are not yet due, in order.
	timed []*line
	// byName holds the lines of each agent, and of each run of a workflow.
	byName map[string][]*line
	// unplaced holds the lines of workflows that have no time, until a delegation names no log.
	unplaced []*line
}

// loadSubagents reads every log below a folder. It leaves out the lines that a fork copied from main.
func loadSubagents(s *event.Session, folder string, main []line) subagentLines {
	all, copied := subagentLines{byName: map[string][]*line{}}, map[string]string{}
	for _, l := range main {
		copied[l.fields["uuid"].Str] = l.fields["message"].Raw
	}
	// Most sessions have no such folder. A delegation whose log is missing is a gap in the record.
	_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error {
		agent, isLog := strings.CutPrefix(FileID(path), subagentPrefix)
		if !isLog || !strings.HasSuffix(strings.TrimSuffix(path, ".gz"), ".jsonl") {
			return nil
		}
		text, err := readText(path)
		if err != nil {
			s.MarkIncomplete("a subagent's log cannot be read: " + err.Error())
		}
		run := filepath.Base(filepath.Dir(path))
		for _, l := range parseLines(text) {
			if id := l.fields["uuid"].Str; id != "" && l.isMessage() && copied[id] == l.fields["message"].Raw {
				continue
			}
			l.agent = agent
			all.byName[agent], all.byName[run] = append(all.byName[agent], &l), append(all.byName[run], &l)
			if !l.time.IsZero() {
				all.timed = append(all.timed, &l)
			} else if strings.Contains(strings.TrimPrefix(path, folder), "workflows") {
				all.unplaced = append(all.unplaced, &l)
			}
		}
		return nil
	})
	slices.SortStableFunc(all.timed, func(a, b *line) int { return a.time.Compare(b.time) })
	return all
}

// readSubagents reads what is left, up to the time of a result, of the subagents that the result names.
// This places the logs that have no times.
func (r *claudeReader) readSubagents(call, text string, detail gjson.Result, until time.Time) {
	var lines []*line
	for _, name := range append(subagentName.FindAllString(text, -1), detail.Get("agentId").Str, detail.Get("runId").Str) {
		lines = append(lines, r.byName[strings.TrimPrefix(name, "agentId: ")]...)
	}
	if lines != nil {
		r.follow(call)
	} else {
		lines, r.unplaced = r.unplaced, nil
	}
	for _, l := range lines {
		if until.IsZero() || !l.time.After(until) {
			r.line(l, false)
		}
	}
}
