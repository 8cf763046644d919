package devin

import (
	"strconv"

	"github.com/tidwall/gjson"
)

// Approval answers a permission request with yes.
const Approval = `{"decision":"approve"}` + "\n"

// Rewrite is the answer that makes Devin run command in place of e's. Every
// other field is sent back as it came, which is right whether Devin merges the
// answer or replaces the input with it. A timeout of 0 leaves that field alone.
func (e Exec) Rewrite(command string, timeoutMillis int64) []byte {
	out := []byte(`{"hookSpecificOutput":{"hookEventName":"PreToolUse","updatedInput":{"command":`)
	out = gjson.AppendJSONString(out, command)
	if timeoutMillis > 0 {
		out = strconv.AppendInt(append(out, `,"timeout":`...), timeoutMillis, 10)
	}
	for key, value := range e.input.ForEach {
		if key.Str != "command" && (key.Str != "timeout" || timeoutMillis == 0) {
			out = append(out, ","+key.Raw+":"+value.Raw...)
		}
	}
	return append(out, "}}}\n"...)
}
