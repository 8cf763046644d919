package session

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/session/event"
)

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
	// Most sessions have no such folder. A delegation whose log is missing is a hole in the record.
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
