package session

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/session/event"
)

// line is one record of a log. One that cannot be read has no fields.
type line struct {
	number int64
	fields map[string]gjson.Result
	time   time.Time
	// agent is set on the lines of a subagent's log.
	agent string
	read  bool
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
			l.time = l.fields["timestamp"].Time()
		}
		lines = append(lines, l)
	}
	return lines
}

func readClaude(s *event.Session, text, path string) error {
	lines := parseLines(text)
	first := slices.IndexFunc(lines, func(l line) bool { return l.isMessage() && l.fields["message"].IsObject() })
	if first < 0 {
		return fmt.Errorf("%w: it is not a Claude Code log, or has no message of the user or the assistant", ErrNotSession)
	}
	if recorded := lines[first].fields["cwd"].Str; recorded != "" || s.Dir == "" {
		s.Dir = recorded // the paths in the log are under this one, wherever the project is now
	}
	s.Surface = Claude
	r := claudeReader{
		s: s, calls: map[string]claudeCall{}, tasks: map[string]int{}, seen: map[string]bool{},
		subagents: loadSubagents(s, filepath.Join(filepath.Dir(path), FileID(path), "subagents"), lines),
	}
	dead := abandoned(lines)
	for _, l := range lines {
		aside := dead[l.fields["uuid"].Str]
		if l.isMainMessage() {
			s.ID = cmp.Or(l.fields["sessionId"].Str, s.ID) // a resumed log begins with another's lines
			r.catchUp(l.time, aside)
		}
		r.line(&l, aside)
	}
	for _, l := range r.subagents.timed {
		r.line(l, false)
	}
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
		r.s.AddUnreadable(l.number, fmt.Sprintf("line %d is unreadable", l.number))
	case l.is("attachment"): // a background command that ends in the middle of a turn
		r.notification(textOf(l.fields["attachment"].Get("prompt")))
	case l.fields["isCompactSummary"].Bool() && at.Agent == "":
		if r.s.Compacted(); len(r.s.Exchanges) == 0 {
			r.s.MarkIncomplete("the log starts with a summary of work that it does not hold")
		}
	case !l.isMessage(), l.fields["isCompactSummary"].Bool(), l.fields["isMeta"].Bool():
	case aside:
		for _, block := range l.blocks() {
			if e, ok := claudeEvent(at, block); ok {
				r.s.Aside = append(r.s.Aside, e)
			}
		}
	default:
		r.message(*l, at)
	}
}

func (r *claudeReader) message(l line, at event.Event) {
	for _, block := range l.blocks() {
		switch text := cmp.Or(block.Str, block.Get("text").Str); {
		case block.Get("type").Str == "tool_use":
			r.call(at, block)
		case block.Get("type").Str == "tool_result":
			r.result(block, l.fields["toolUseResult"], l.time)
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
