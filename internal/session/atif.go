package session

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/session/event"
)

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
