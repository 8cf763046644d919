// Package session finds and reads the records that coding agents keep, and turns each
// session into events. It never writes to a record, and sees what a live writer has saved.
// A record that cannot be read is an error, never an empty session. Where a format leaves
// something out, the session says so, and claims that need it come out unverifiable.
package session

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf16"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/session/event"
)

// The formats, by their names for --format.
const (
	ATIF   = "atif"
	Claude = "claude-code"
	Aider  = "aider"
)

var aiderMark = regexp.MustCompile(`(?m)^(?:# aider chat started at |#### )`)

// Read returns the session in a file. An empty format is detected. A non-empty
// dir is the working directory, which only Claude Code records.
func Read(path, format, dir string) (*event.Session, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(text) == "" {
		return nil, fmt.Errorf("%s is empty", path)
	}
	if format == "" || format == "auto" {
		format = detect(text)
	}
	s := &event.Session{ID: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), Dir: dir}
	switch format {
	case ATIF, "devin":
		err = readATIF(s, text)
	case Claude, "claude":
		err = readClaude(s, text, path)
	case Aider:
		err = readAider(s, text)
	case "":
		err = errors.New("not an ATIF export, a Claude Code log or an aider history; for a sessions.db use --sessions-db")
	default:
		return nil, fmt.Errorf("unknown format %q; use %s, %s or %s", format, ATIF, Claude, Aider)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, e := range s.Events {
		if s.Title == "" && e.Kind == event.Prompt {
			s.Title, _, _ = strings.Cut(strings.TrimSpace(e.Text), "\n")
		}
	}
	return s, nil
}

func detect(text string) string {
	text = strings.TrimSpace(text)
	if gjson.Get(text, "steps").IsArray() || strings.HasPrefix(text, "{") &&
		strings.HasPrefix(gjson.Get(text, "schema_version").Str, "ATIF") {
		return ATIF
	}
	if !strings.HasPrefix(text, "{") && aiderMark.MatchString(text) {
		return Aider
	}
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(line), "{") && gjson.Get(line, "type").Exists() {
			return Claude
		}
	}
	return ""
}

// readText returns a file as UTF-8 with Unix line ends, however an editor or
// a shell's redirection saved it.
func readText(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		data = fromUTF16(data, binary.LittleEndian)
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		data = fromUTF16(data, binary.BigEndian)
	}
	text := strings.TrimPrefix(string(data), "\ufeff")
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n"), nil
}

func fromUTF16(data []byte, order binary.ByteOrder) []byte {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return []byte(string(utf16.Decode(units)))
}

// textOf returns content given as a string or as a list of text blocks.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var parts []string
	for _, part := range content.Array() {
		if text := part.Get("text"); text.Exists() {
			parts = append(parts, text.Str)
		}
	}
	return strings.Join(parts, "\n")
}
