package session

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"unicode/utf16"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/session/event"
)

// ErrNotSession means that a file is no record of a session, as against a damaged one.
var ErrNotSession = errors.New("holds no session")

// maxTranscript bounds the memory that one file can take.
const maxTranscript = 1 << 30

var copilotMark = regexp.MustCompile(`^(?:session|user|assistant|tool)\.`)

var aiderMark = regexp.MustCompile(`(?m)^(?:# aider chat started at |#### )`)

// Read returns the session in a file. An empty format is detected. A non-empty
// dir is the working directory, for the formats that do not record one.
func Read(path, format, dir string) (*event.Session, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(text) == "" {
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
		switch kind := gjson.Get(line, "type"); {
		case !strings.HasPrefix(strings.TrimSpace(line), "{") || !kind.Exists():
		case copilotMark.MatchString(kind.Str):
			return Copilot
		default:
			return Claude
		}
	}
	return ""
}

// readText returns a file as UTF-8 with Unix line ends, however an editor or
// a shell's redirection saved it.
func readText(path string) (string, error) {
	data, err := readFile(path)
	switch {
	case err != nil:
		return "", err
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		data = fromUTF16(data, binary.LittleEndian)
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		data = fromUTF16(data, binary.BigEndian)
	}
	text := strings.TrimPrefix(string(data), "\ufeff")
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n"), nil
}

func readFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	tooLarge := fmt.Errorf("%s is larger than the limit of 1 GiB", path)
	if info, err := f.Stat(); err == nil && info.Size() > maxTranscript {
		return nil, tooLarge
	}
	var in io.Reader = f
	if strings.HasSuffix(path, ".gz") {
		if in, err = gzip.NewReader(f); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	data, err := io.ReadAll(io.LimitReader(in, maxTranscript+1))
	if len(data) > maxTranscript {
		return nil, tooLarge
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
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
