package session

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"token-optimizer/internal/session/event"
)

// Read returns the session in a file. An empty format is detected. A non-empty
// dir is the working directory, for the formats that do not record one.
func Read(path, format, dir string) (*event.Session, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	} else if rest := strings.TrimSpace(text); strings.Contains(filepath.Base(path), ".jsonl") &&
		(rest == "" || rest[0] == '{' && !strings.Contains(rest, "\n") && !gjson.Valid(rest)) {
		return nil, fmt.Errorf("%s %w", path, ErrCutOff)
	} else if rest == "" {
		return nil, fmt.Errorf("%s %w: it is empty", path, ErrNotSession)
	}
	if format == "" || format == "auto" {
		format = detect(text)
	}
	s := &event.Session{ID: FileID(path), Dir: dir}
	switch format {
	case ATIF, "devin":
		err = readATIF(s, text)
	case Claude, "claude":
		err = readClaude(s, text, path)
	case Copilot:
		err = readCopilot(s, text)
	case Aider:
		err = readAider(s, text)
	case "":
		err = fmt.Errorf("%w: it is not an ATIF export, a log of Claude Code or Copilot CLI, or an aider history", ErrNotSession)
	default:
		return nil, fmt.Errorf("unknown format %q; use %s, %s, %s or %s", format, ATIF, Claude, Copilot, Aider)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if i := slices.IndexFunc(s.Events, func(e event.Event) bool { return e.Kind == event.Prompt }); i >= 0 {
		s.Title, _, _ = strings.Cut(strings.TrimSpace(s.Events[i].Text), "\n")
	}
	return s, nil
}

var (
	copilotMark = regexp.MustCompile(`^(?:session|user|assistant|tool)\.`)
	aiderMark   = regexp.MustCompile(`(?m)^(?:` + aiderStart + `|#### )`)
)

func detect(text string) string {
	isJSON := func(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), "{") }
	if gjson.Get(text, "steps").IsArray() || isJSON(text) && strings.HasPrefix(gjson.Get(text, "schema_version").Str, "ATIF") {
		return ATIF
	} else if !isJSON(text) && aiderMark.MatchString(text) {
		return Aider
	}
	for line := range strings.Lines(text) {
		if kind := gjson.Get(line, "type"); isJSON(line) && copilotMark.MatchString(kind.Str) {
			return Copilot
		} else if isJSON(line) && kind.Exists() {
			return Claude
		}
	}
	return ""
}

// readText returns a file as UTF-8 with Unix line ends, however an editor or a shell's redirection saved it.
func readText(path string) (string, error) {
	const limit = 1 << 30
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	var in io.Reader = f
	var text strings.Builder
	info, err := f.Stat()
	if err == nil && strings.HasSuffix(path, ".gz") {
		in, err = gzip.NewReader(f)
	}
	if err == nil && info.Size() <= limit {
		text.Grow(int(info.Size()))
		_, err = io.Copy(&text, io.LimitReader(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), limit+1))
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	} else if max(info.Size(), int64(text.Len())) > limit {
		return "", fmt.Errorf("%s is larger than the limit of 1 GiB", path)
	}
	return strings.ReplaceAll(strings.ReplaceAll(text.String(), "\r\n", "\n"), "\r", "\n"), nil
}

// line is one record of a log. One that cannot be read has no fields.
type line struct {
	number int64
	fields map[string]gjson.Result
	time   time.Time
	// agent is set on the lines of a subagent's own log, and read once a line is among the events.
	agent string
	read  bool
}

func (l line) kind() string { return l.fields["type"].Str }

func parseLines(text string) (lines []line) {
	for i, raw := range strings.Split(text, "\n") {
		l := line{number: int64(i + 1)}
		if raw = strings.Trim(raw, " \t\ufeff"); raw == "" {
			continue
		} else if raw[0] == '{' && gjson.Valid(raw) {
			l.fields = gjson.Parse(raw).Map()
			l.time = l.fields["timestamp"].Time()
		}
		lines = append(lines, l)
	}
	return lines
}

// textOf returns content given as a string or as a list of text blocks.
func textOf(content gjson.Result) string {
	var parts []string
	for _, part := range content.Array() {
		if part.Type == gjson.String {
			parts = append(parts, part.Str)
		} else if text := part.Get("text"); text.Exists() {
			parts = append(parts, text.Str)
		}
	}
	return strings.Join(parts, "\n")
}

// decoded returns a value, whether it is stored as an object or as JSON text.
func decoded(value gjson.Result) gjson.Result {
	if value.Type == gjson.String && gjson.Valid(value.Str) {
		return gjson.Parse(value.Str)
	}
	return value
}

// number returns nil for anything but an integer.
func number(text string) *int {
	if n, err := strconv.Atoi(text); err == nil {
		return &n
	}
	return nil
}

// group returns what the first group of a pattern matches, or "".
func group(pattern *regexp.Regexp, text string) string {
	if m := pattern.FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return ""
}

// parseTime reads RFC 3339, or Unix seconds or milliseconds. Anything else gives the zero time.
func parseTime(text string) time.Time {
	const firstInMilliseconds = 1e12
	if t, err := strconv.ParseFloat(text, 64); err == nil && t >= firstInMilliseconds {
		return time.UnixMilli(int64(t))
	} else if err == nil {
		return time.Unix(int64(t), 0)
	}
	t, _ := time.Parse(time.RFC3339Nano, text)
	return t
}

func readATIF(s *event.Session, text string) error {
	if !gjson.Valid(text) {
		return fmt.Errorf("not valid JSON, as an ATIF export must be: %w", json.Unmarshal([]byte(text), new(json.RawMessage)))
	}
	doc := gjson.Parse(text)
	if !doc.Get("steps").IsArray() {
		return errors.New(`not an ATIF export: it has no "steps" list`)
	}
	s.Surface, s.ID = ATIF, cmp.Or(doc.Get("session_id").Str, s.ID)
	s.MarkIncomplete("an ATIF export leaves out the calls of subagents and those before a compaction")
	rec := NewRecorder(s)
	for i, step := range doc.Get("steps").Array() {
		at := event.Event{Node: cmp.Or(step.Get("step_id").Int(), int64(i+1))}
		switch step.Get("source").Str {
		case "system":
		case "user":
			rec.message(at, event.Prompt, textOf(step.Get("message")))
		case "agent":
			rec.message(at, event.Say, textOf(step.Get("message")))
		default:
			s.AddUnreadable(at.Node, "step")
		}
		calls := step.Get("tool_calls").Array()
		for _, call := range calls {
			rec.Call(at, call.Get("tool_call_id").String(), call.Get("function_name").Str, call.Get("arguments"))
		}
		for _, result := range step.Get("observation.results").Array() {
			id := result.Get("source_call_id").String()
			if id == "" && len(calls) == 1 {
				id = calls[0].Get("tool_call_id").String()
			}
			rec.Result(at, id, rec.devinResult(id, Result{Text: textOf(result.Get("content"))}))
		}
	}
	return nil
}
