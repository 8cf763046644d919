package hosttest

import (
	"crypto/rand"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"
)

// readRequest reads what the two APIs have in common.
func readRequest(body, toolNames string) Request {
	r := Request{Body: body, Prompt: textOf(gjson.Get(body, `messages.#(role=="user").content`))}
	for _, name := range gjson.Get(body, toolNames).Array() {
		r.Tools = append(r.Tools, name.Str)
	}
	return r
}

// textOf takes a string, or a list of text blocks.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var texts []string
	for _, text := range content.Get("#.text").Array() {
		texts = append(texts, text.Str)
	}
	return strings.Join(texts, "\n")
}

// readMessages reads Anthropic's Messages API, which Claude Code speaks.
func readMessages(body string) Request {
	r := readRequest(body, "tools.#.name")
	for _, message := range gjson.Get(body, "messages").Array() {
		for _, block := range message.Get(`content.#(type=="tool_result")#`).Array() {
			r.Results = append(r.Results, Result{block.Get("tool_use_id").Str, textOf(block.Get("content"))})
		}
	}
	return r
}

func writeMessages(w io.Writer, turn Turn) {
	event := func(kind, fields string) { fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", kind, fields) }
	index := 0
	block := func(start, delta string) {
		event("content_block_start", fmt.Sprintf(`,"index":%d,"content_block":%s`, index, start))
		event("content_block_delta", fmt.Sprintf(`,"index":%d,"delta":%s`, index, delta))
		event("content_block_stop", fmt.Sprintf(`,"index":%d`, index))
		index++
	}
	const usage = `"usage":{"input_tokens":1,"output_tokens":1}`
	const message = `"type":"message","role":"assistant","model":"mock","content":[],` + usage
	event("message_start", fmt.Sprintf(`,"message":{"id":"msg_%s",%s}`, rand.Text(), message))
	if turn.Text != "" {
		block(`{"type":"text","text":""}`, `{"type":"text_delta","text":`+encode(turn.Text)+`}`)
	}
	stop := "end_turn"
	for _, call := range turn.Calls {
		stop = "tool_use"
		block(fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":{}}`, newCallID(), call.Tool),
			`{"type":"input_json_delta","partial_json":`+encode(string(call.Input))+`}`)
	}
	event("message_delta", fmt.Sprintf(`,"delta":{"stop_reason":%q},%s`, stop, usage))
	event("message_stop", "")
}

// readChat reads OpenAI's Chat Completions API, which Copilot CLI and OpenCode speak.
func readChat(body string) Request {
	r := readRequest(body, "tools.#.function.name")
	for _, message := range gjson.Get(body, `messages.#(role=="tool")#`).Array() {
		r.Results = append(r.Results, Result{CallID: message.Get("tool_call_id").Str, Text: textOf(message.Get("content"))})
	}
	return r
}

func writeChat(w io.Writer, turn Turn) {
	id := rand.Text()
	chunk := func(choice, rest string) {
		const frame = `data: {"id":%q,"object":"chat.completion.chunk","model":"mock","choices":[{"index":0,%s}]%s}`
		fmt.Fprintf(w, frame+"\n\n", id, choice, rest)
	}
	chunk(`"delta":{"role":"assistant","content":`+encode(turn.Text)+`}`, "")
	stop := "stop"
	for i, call := range turn.Calls {
		stop = "tool_calls"
		function := fmt.Sprintf(`"type":"function","function":{"name":%q,"arguments":%s}`,
			call.Tool, encode(string(call.Input)))
		chunk(fmt.Sprintf(`"delta":{"tool_calls":[{"index":%d,"id":%q,%s}]}`, i, newCallID(), function), "")
	}
	chunk(fmt.Sprintf(`"delta":{},"finish_reason":%q`, stop),
		`,"usage":{"prompt_tokens":1,"completion_tokens":1,"total_tokens":2}`)
	fmt.Fprint(w, "data: [DONE]\n\n")
}
