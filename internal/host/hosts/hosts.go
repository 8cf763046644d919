// Package hosts lists the hosts that we run in, and holds the adapter of each
// but Devin, one file to a host. plugins/ has the JavaScript that some of them load.
package hosts

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host"
	"token-optimizer/internal/host/devin"
)

// All returns every host's adapter, Devin's first.
func All() []host.Host { return []host.Host{devin.Host{}, Claude{}, Copilot{}, OpenCode{}} }

// quote returns text as a JSON string.
func quote(text string) string { return string(gjson.AppendJSONString(nil, text)) }

// withBinary gives a plugin's source the path of the installed binary.
func withBinary(source string, dirs paths.Dirs) string {
	return strings.Replace(source, quote(paths.Name), quote(dirs.Binary()), 1)
}

// sampleID ends a recover command, to try it on a user's rules.
const sampleID = " 100000000000"

// matches reports whether a host's rule covers a text. A * in it stands for anything.
func matches(pattern, text string) bool {
	found, _ := regexp.MatchString("(?s)^"+strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")+"$", text)
	return found
}

// withContext adds what a plugin saw of the model's context: a checksum for each call's ID.
func withContext(call host.Call, checksums gjson.Result) host.Call {
	if call.TracksContext = checksums.IsObject(); call.TracksContext {
		call.Context = []host.ContextEntry{}
		for id, sum := range checksums.ForEach {
			call.Context = append(call.Context, host.ContextEntry{ID: id.Str, Sum: uint32(sum.Uint())})
		}
	}
	return call
}

// numberedRead finds the first run of lines that start with a number and the
// separator. What stands before and after it is the host's own text.
func numberedRead(text, separator string) host.Result {
	start, end := 0, 0
	for line := range strings.Lines(text) {
		rest := strings.TrimLeft(line, "0123456789")
		if len(rest) < len(line) && strings.HasPrefix(rest, separator) {
			end += len(line)
		} else if start == end {
			start, end = end+len(line), end+len(line)
		} else {
			break
		}
	}
	if start == end {
		return host.Result{Body: text}
	}
	return host.Result{Tool: host.File, Head: text[:start], Body: text[start:end], Foot: text[end:]}
}

// withRange adds to a read the file and the lines that it asked for.
func withRange(r host.Result, path string, input gjson.Result) host.Result {
	r.Input, r.Path, r.Limit = input.Raw, path, int(input.Get("limit").Int())
	r.Ranged = r.Limit > 0 || input.Get("offset").Exists()
	return r
}

// mcpResult takes the text blocks of an MCP tool's result.
func mcpResult(tool string, input gjson.Result, texts ...string) host.Result {
	r := host.Result{Input: tool + input.Raw, Body: strings.Join(texts, host.BlockSeparator)}
	// The text of a file stays exact, since the model may quote it in an edit.
	names := tool + input.Get("@keys").Raw
	readsFile := regexp.MustCompile(`(^|[^a-z])(file|path|uri)|File|Path`).MatchString(names) || strings.Contains(input.Raw, ".json")
	if !readsFile && strings.Count(r.Body, host.BlockSeparator) == len(texts)-1 {
		r.Tool = host.JSON
	}
	return r
}

// blockTexts lists the texts in a list of MCP content blocks.
func blockTexts(blocks gjson.Result) (texts []string) {
	for _, text := range blocks.Get(`#(type=="text")#.text`).Array() {
		texts = append(texts, text.Str)
	}
	return texts
}

// withTexts returns the list of blocks with a view's texts in place of their own.
func withTexts(blocks gjson.Result, view string) string {
	texts := strings.Split(view, host.BlockSeparator)
	var all []string
	for _, block := range blocks.Array() {
		if block.Get("type").Str == "text" && block.Get("text").Exists() {
			block.Raw, texts = withField(block, "text", quote(texts[0])), texts[1:]
		}
		all = append(all, block.Raw)
	}
	return "[" + strings.Join(all, ",") + "]"
}

// withField returns a JSON object with a new value for one field, and without the dropped ones.
func withField(object gjson.Result, field, value string, dropped ...string) string {
	members := []string{quote(field) + ":" + value}
	for key, old := range object.ForEach {
		if key.Str != field && !slices.Contains(dropped, key.Str) {
			members = append(members, key.Raw+":"+old.Raw)
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}
