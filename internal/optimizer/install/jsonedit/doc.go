// Package jsonedit changes JSON with comments in place. An edit splices the
// text, so every byte that it does not concern stays; new text takes the
// file's indentation, line ends and commas; and Remove undoes Append exactly.
package jsonedit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"token-optimizer/internal/files/jsonc"
)

// Doc is a text that holds one JSON object. Each edit makes its Nodes stale.
type Doc struct {
	text string
	root *Node
}

// Parse accepts what jsonc.Parse does, except blank text: see Starter.
func Parse(text string) (*Doc, error) {
	if len(text) > jsonc.MaxSize {
		return nil, fmt.Errorf("larger than %d MiB", jsonc.MaxSize>>20)
	}
	if _, err := jsonc.Parse([]byte(text)); err != nil {
		return nil, err
	}
	// Spaces for the mark keep the offsets; the newline ends a last comment.
	plain := []byte(text + "\n")
	if strings.HasPrefix(text, jsonc.BOM) {
		copy(plain, "   ")
	}
	value, err := hujson.Parse(plain)
	if err != nil {
		return nil, fmt.Errorf("not valid JSON: %w", err)
	}
	return &Doc{text: text, root: newNode(nil, nil, &value)}, nil
}

// Starter returns what to add to text that is blank, or all comments, so that
// it holds an empty object. For any other text it returns "".
func Starter(text string) string {
	text = strings.TrimPrefix(text, jsonc.BOM)
	if !jsonc.Measure([]byte(text)).Blank {
		return ""
	}
	eol := lineEnd(text)
	if text == "" || strings.HasSuffix(text, "\n") {
		return "{}" + eol
	}
	return eol + "{}" + eol
}

// String is the text, with the edits so far.
func (d *Doc) String() string { return d.text }

// Root is the outermost object.
func (d *Doc) Root() *Node { return d.root }

// Source is the text of a value.
func (d *Doc) Source(n *Node) string { return d.text[n.value.StartOffset:n.value.EndOffset] }

// Hollow reports whether n is an object or list with only space inside.
func (d *Doc) Hollow(n *Node) bool {
	source := d.Source(n)
	return (n.IsObject() || n.IsList()) && strings.TrimSpace(source[1:len(source)-1]) == ""
}

// splice puts text in place of the bytes from start up to end.
type splice struct {
	start, end int
	text       string
}

// apply makes splices that do not overlap, or none if the result would not
// parse. Two insertions at one place keep their order.
func (d *Doc) apply(splices ...splice) error {
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Compare(a.start, b.start) })
	var text strings.Builder
	done := 0
	for _, s := range splices {
		text.WriteString(d.text[done:s.start] + s.text)
		done = s.end
	}
	edited, err := Parse(text.String() + d.text[done:])
	if err != nil {
		return fmt.Errorf("after the edit it would be %w", err)
	}
	*d = *edited
	return nil
}
