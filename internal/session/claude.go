package session

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/session/event"
)

// line is one record of a Claude Code log. One that cannot be read has no fields.
type line struct {
	number int64
	fields map[string]gjson.Result
}

func (l line) is(kind string) bool { return l.fields["type"].Str == kind }

func (l line) isMessage() bool { return l.is("user") || l.is("assistant") }

func (l line) isMainMessage() bool { return l.isMessage() && !l.fields["isSidechain"].Bool() }

// unreadable reports a line that may be part of the conversation, in a form that is not known.
// Claude Code's copies of its API traffic hold messages too, and are not.
func (l line) unreadable() bool {
	kind, message := l.fields["type"], l.fields["message"]
	switch {
	case l.isMessage():
		return !message.Get("content").Exists()
	case strings.HasPrefix(kind.Str, "api-"):
		return false
	}
	return !kind.Exists() || message.Get("role").Exists()
}

func (l line) blocks() []gjson.Result { return l.fields["message"].Get("content").Array() }

func parseLines(text string) []line {
	var lines []line
	for i, raw := range strings.Split(text, "\n") {
		if raw = strings.TrimSpace(raw); raw == "" {
			continue
		}
		l := line{number: int64(i + 1)}
		if gjson.Valid(raw) && raw[0] == '{' {
			l.fields = gjson.Parse(raw).Map()
		}
		lines = append(lines, l)
	}
	return lines
}

func readClaude(s *event.Session, text, path string) error {
	lines := parseLines(text)
	first := slices.IndexFunc(lines, func(l line) bool { return l.isMessage() && l.fields["message"].IsObject() })
	if first < 0 {
		return errors.New("not a Claude Code log: no line is a JSON record of a user or assistant message")
	}
	s.Surface, s.ID = Claude, cmp.Or(lines[first].fields["sessionId"].Str, s.ID)
	r := claudeReader{
		s: s, folder: filepath.Join(strings.TrimSuffix(path, ".jsonl"), "subagents"),
		calls: map[string]claudeCall{}, tasks: map[string]int{}, followed: map[string]bool{},
	}
	if recorded := lines[first].fields["cwd"].Str; recorded != "" || s.Dir == "" {
		s.Dir = recorded // the paths in the log are under this one, wherever the project is now
	}
	r.read(lines, "")
	return nil
}

// abandoned returns the records on branches that a rewind left behind: those
// off the way to the last record, under a prompt that is off it too. Parallel
// calls also branch, and they stay.
func abandoned(lines []line) map[string]bool {
	parents, live := map[string]string{}, map[string]bool{}
	tip := ""
	for _, l := range lines {
		if id := l.fields["uuid"].Str; id != "" {
			parents[id] = cmp.Or(l.fields["parentUuid"].Str, l.fields["logicalParentUuid"].Str)
			if l.isMainMessage() {
				tip = id
			}
		}
	}
	for ; tip != "" && !live[tip]; tip = parents[tip] {
		live[tip] = true
	}
	hasLiveChild := map[string]bool{}
	for id := range live {
		hasLiveChild[parents[id]] = true
	}
	dead := map[string]bool{}
	for _, l := range lines {
		id := l.fields["uuid"].Str
		parent := parents[id]
		works := slices.ContainsFunc(l.blocks(), func(b gjson.Result) bool {
			return strings.HasPrefix(b.Get("type").Str, "tool_")
		})
		branches := parent != "" && hasLiveChild[parent]
		forks := branches && l.isMainMessage() && !works
		left := dead[parent] || forks
		if left && id != "" && !live[id] {
			dead[id] = true
		}
	}
	return dead
}

func (r *claudeReader) read(lines []line, agent string) {
	dead, seen := abandoned(lines), map[string]bool{}
	for _, l := range lines {
		id := l.fields["uuid"].Str
		at := event.Event{Node: l.number, Agent: agent, Dir: cmp.Or(l.fields["cwd"].Str, r.s.Dir)}
		at.Time, _ = time.Parse(time.RFC3339Nano, l.fields["timestamp"].Str) // zero if absent: order comes from the file
		if l.fields["isSidechain"].Bool() && agent == "" {
			at.Agent = "sidechain"
		}
		switch {
		case l.unreadable():
			r.s.AddUnreadable(l.number, fmt.Sprintf("line %d is unreadable", l.number))
		case id != "" && seen[id]:
		case l.is("attachment"): // a background command that ends in the middle of a turn
			r.notification(textOf(l.fields["attachment"].Get("prompt")))
		case l.fields["isCompactSummary"].Bool() && at.Agent == "":
			if r.s.Compacted(); len(r.s.Exchanges) == 0 {
				r.s.MarkIncomplete("the log starts with a summary of work that it does not hold")
			}
		case !l.isMessage(), l.fields["isCompactSummary"].Bool(), l.fields["isMeta"].Bool():
		case dead[id]:
			for _, block := range l.blocks() {
				if e, ok := claudeEvent(at, block); ok {
					r.s.Aside = append(r.s.Aside, e)
				}
			}
		default:
			r.message(l, at)
		}
		seen[id] = true
	}
}

func (r *claudeReader) message(l line, at event.Event) {
	for _, block := range l.blocks() {
		switch text := cmp.Or(block.Str, block.Get("text").Str); {
		case block.Get("type").Str == "tool_use":
			r.call(at, block)
		case block.Get("type").Str == "tool_result":
			r.result(block, l.fields["toolUseResult"])
		case l.is("user") && strings.Contains(text, "<task-notification>"):
			r.notification(text)
		case l.is("user") && strings.HasPrefix(text, "<bash-input>"): // the person's own command, with no status on record
			at.Kind, at.Text = event.Run, strings.TrimSuffix(strings.TrimPrefix(text, "<bash-input>"), "</bash-input>")
			r.s.Add(at)
		case text == "" || at.Agent != "":
		case l.is("assistant"):
			at.Kind, at.Text = event.Say, text
			r.s.Add(at)
		case !strings.HasPrefix(text, "<") && !strings.HasPrefix(text, "[Request interrupted"): // Claude Code's own notes
			at.Kind, at.Text = event.Prompt, text
			r.s.Add(at)
		}
	}
}
