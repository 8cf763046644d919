// Package jsonc reads JSON files as people keep them: with comments, trailing
// commas, a byte order mark, or nothing in them. Size and nesting are bounded,
// so that no file can stall a hook or exhaust its memory.
package jsonc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"token-optimizer/internal/files"
)

const (
	// MaxSize is the largest configuration file that we read.
	MaxSize = 1 << 20
	// MaxDepth is the deepest nesting that we parse.
	MaxDepth = 128
	// maxCommentedValues bounds the tree built for a file that is not plain JSON.
	maxCommentedValues = 50_000
)

// ErrTooDeep means that nesting passes MaxDepth.
var ErrTooDeep = fmt.Errorf("nested deeper than %d levels", MaxDepth)

// BOM is the byte order mark that some editors put first.
const BOM = "\xef\xbb\xbf"

// Load reads the object in a file. A missing file is an empty object.
func Load(path string) (gjson.Result, error) {
	data, err := files.Read(path, MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return gjson.Result{}, nil
	}
	if err != nil {
		return gjson.Result{}, err
	}
	object, err := Parse(data)
	if err != nil {
		return gjson.Result{}, fmt.Errorf("%s: %w", path, err)
	}
	return object, nil
}

// Parse reads one object. Text that is blank, or all comments, is an empty one.
func Parse(data []byte) (gjson.Result, error) {
	data = bytes.TrimPrefix(data, []byte(BOM))
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return gjson.Result{}, errors.New("saved as UTF-16; save it as UTF-8")
	}
	size := Measure(data)
	switch {
	case size.Blank:
		return gjson.Result{}, nil
	case size.Depth > MaxDepth:
		return gjson.Result{}, ErrTooDeep
	}
	if !gjson.ValidBytes(data) {
		if size.Values > maxCommentedValues {
			return gjson.Result{}, fmt.Errorf("not plain JSON, and holds more than %d values", maxCommentedValues)
		}
		// The copy keeps the caller's bytes whole; the newline ends a last comment.
		plain, err := hujson.Standardize(append(bytes.Clone(data), '\n'))
		if errors.Is(err, io.ErrUnexpectedEOF) {
			last := bytes.Count(bytes.TrimRight(data, " \t\r\n"), []byte("\n")) + 1
			return gjson.Result{}, fmt.Errorf("not valid JSON: it breaks off at line %d", last)
		}
		if err != nil {
			return gjson.Result{}, fmt.Errorf("not valid JSON: %w", err)
		}
		data = plain
	}
	object := gjson.ParseBytes(data)
	if !object.IsObject() {
		return gjson.Result{}, errors.New("not a JSON object")
	}
	return object, nil
}

// Repeated returns a key that an object holds twice. Parsers disagree on which
// value wins, so such an object cannot be trusted to mean one thing.
func Repeated(object gjson.Result) (string, bool) {
	seen := map[string]bool{}
	for key := range object.ForEach {
		if seen[key.Str] {
			return key.Str, true
		}
		seen[key.Str] = true
	}
	return "", false
}

// Set reports whether a value says anything: null, false and empty ones do not.
func Set(value gjson.Result) bool {
	switch value.Type {
	case gjson.Null, gjson.False:
		return false
	case gjson.String:
		return value.Str != ""
	case gjson.JSON:
		for range value.ForEach {
			return true
		}
		return false
	}
	return true
}
