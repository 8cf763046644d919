package session

import (
	"errors"
	"regexp"
	"strings"

	"token-optimizer/internal/session/event"
)

const aiderStart = "# aider chat started at "

var (
	aiderCommit = regexp.MustCompile(`^Commit ([0-9a-f]{7,40})\b ?(.*)`)
	aiderAdded  = regexp.MustCompile(`^Added \d+ lines? of output to the chat`)
	aiderShell  = regexp.MustCompile(`^(?:/(test|run) |!)(.+)`)
)

// aiderReader reads .aider.chat.history.md, which holds no exit codes and no
// shell output.
type aiderReader struct {
	s *event.Session
	// reply is the model's text so far. It is added only when the turn's
	// evidence has been: aider applies the edits that a reply describes after it.
	reply     []string
	replyLine int64
	// quoting is set within aider's own text, of which only the first line is marked.
	quoting bool
	// test is the /test command that a report of added output would fail.
	test int
}

func readAider(s *event.Session, text string) error {
	if !aiderMark.MatchString(text) {
		return errors.New(`not an aider history: it has no "# aider chat started at" or "#### " line`)
	}
	s.Surface = Aider
	s.MarkIncomplete("an aider history keeps no exit codes or shell output")
	r := aiderReader{s: s, test: -1}
	for i, line := range strings.Split(text, "\n") {
		r.line(int64(i+1), strings.TrimRight(line, " \t"))
	}
	r.endTurn()
	return nil
}

func (r *aiderReader) line(n int64, line string) {
	switch {
	case strings.HasPrefix(line, aiderStart):
		r.endTurn()
	case strings.HasPrefix(line, "#### "):
		r.endTurn()
		r.input(n, strings.TrimPrefix(line, "#### "))
	case strings.HasPrefix(line, "> "), line == ">":
		r.quoting = true
		r.tool(n, strings.TrimPrefix(line, "> "))
	case line == "":
		r.quoting = false
		fallthrough
	case !r.quoting:
		if len(r.reply) == 0 || r.reply[0] == "" {
			r.reply, r.replyLine = nil, n
		}
		r.reply = append(r.reply, line)
	}
}

func (r *aiderReader) endTurn() {
	if text := strings.TrimSpace(strings.Join(r.reply, "\n")); text != "" {
		r.s.Add(event.Event{Kind: event.Say, Node: r.replyLine, Text: text})
	}
	r.reply, r.quoting, r.test = nil, false, -1
}

func (r *aiderReader) input(n int64, text string) {
	m := aiderShell.FindStringSubmatch(strings.Replace(text, "/git ", "!git ", 1))
	events := r.s.Events
	switch {
	case m != nil && m[1] == "test":
		r.test = r.run(n, m[2])
	case m != nil:
		r.run(n, m[2])
	case text == "/undo":
		r.run(n, "git reset --hard HEAD~ && git restore .")
	case strings.HasPrefix(text, "/"):
	case len(events) > 0 && events[len(events)-1].Kind == event.Prompt:
		events[len(events)-1].Text += "\n" + text
	default:
		r.s.Add(event.Event{Kind: event.Prompt, Node: n, Text: text})
	}
}

func (r *aiderReader) run(n int64, command string) int {
	return r.s.Add(event.Event{Kind: event.Run, Node: n, Text: command, Dir: r.s.Dir})
}

func (r *aiderReader) tool(n int64, text string) {
	if file, ok := strings.CutPrefix(text, "Applied edit to "); ok {
		r.s.Add(event.Event{Kind: event.Change, Node: n, Text: "edit", Path: event.Resolve(r.s.Dir, file), Outcome: event.OK})
	} else if command, ok := strings.CutPrefix(text, "Running "); ok {
		r.run(n, command)
	} else if m := aiderCommit.FindStringSubmatch(text); m != nil {
		e := &r.s.Events[r.run(n, "git commit")]
		e.Outcome, e.Output = event.OK, "[aider "+m[1]+"] "+m[2]
	} else if r.test >= 0 && aiderAdded.MatchString(text) {
		// /test adds its output to the chat only when the command failed.
		r.s.Events[r.test].Outcome, r.test = event.Failed, -1
	}
}
