package event

import (
	"strings"

	"github.com/tidwall/gjson"
)

// Edit is one replacement in a file. A file that is written whole has one, with no Old.
type Edit struct{ Old, New string }

// Edits reads the replacements from the arguments of a file tool, by the names that any host gives them.
func Edits(args gjson.Result) []Edit {
	list := []gjson.Result{args}
	if many := args.Get("edits"); many.IsArray() {
		list = many.Array()
	}
	var edits []Edit
	for _, one := range list {
		if text := one.Get("[new_string,newString,new_str,content,file_text].0"); text.Exists() {
			old := one.Get("[old_string,oldString,old_str].0")
			edits = append(edits, Edit{strings.Clone(old.Str), strings.Clone(text.Str)})
		}
	}
	return edits
}

// PatchEdits reads the hunks of one file in a patch.
func PatchEdits(patch string) []Edit {
	var edits []Edit
	for hunk := range strings.SplitSeq(patch, "\n@@") {
		var before, after strings.Builder
		for line := range strings.Lines(hunk) {
			if line[0] == ' ' || line[0] == '-' {
				before.WriteString(line[1:])
			}
			if line[0] == ' ' || line[0] == '+' {
				after.WriteString(line[1:])
			}
		}
		edits = append(edits, Edit{before.String(), after.String()})
	}
	return edits
}
