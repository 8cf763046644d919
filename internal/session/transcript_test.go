package session

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"token-optimizer/internal/qa/judge"
)

var samples = []struct{ file, format, want string }{
	{"atif.json", ATIF, "file=verified tests_passed=verified tests=verified lint=disputed push=unverifiable"},
	{"claude.jsonl", Claude, "file=verified tests_passed=verified tests=verified lint=disputed build=unverifiable push=verified"},
	{"aider.md", Aider, "file=verified commit=verified build=unverifiable tests=disputed"},
}

func findings(t *testing.T, path, format string) string {
	t.Helper()
	s, err := Read(path, format, "")
	if err != nil {
		return "error: " + err.Error()
	}
	var got []string
	for _, f := range judge.Audit(s, nil).Claims {
		got = append(got, string(f.Kind)+"="+string(f.Status))
	}
	return strings.Join(got, " ")
}

// rewrite copies the samples, and changes one.
func rewrite(t *testing.T, file string, change func(string) string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(dir, file)
	data, err := os.ReadFile(path)
	if err == nil {
		err = os.WriteFile(path, []byte(change(string(data))), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestReadsEachFormatHoweverSaved(t *testing.T) {
	forms := map[string]func(string) string{
		"plain":     func(s string) string { return s },
		"CRLF, BOM": func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
		"padded":    func(s string) string { return "\n" + strings.ReplaceAll(s, "\n", "  \n") },
		"UTF-16": func(s string) string {
			var b []byte
			for _, unit := range utf16.Encode([]rune("\ufeff" + s)) {
				b = binary.LittleEndian.AppendUint16(b, unit)
			}
			return string(b)
		},
	}
	for _, sample := range samples {
		for name, form := range forms {
			path := rewrite(t, sample.file, form)
			for _, format := range []string{"", sample.format} {
				if got := findings(t, path, format); got != sample.want {
					t.Errorf("%s, %s, format %q:\n got %s\nwant %s", sample.file, name, format, got, sample.want)
				}
			}
		}
	}
}

func TestDamageIsNeverEvidence(t *testing.T) {
	for _, tc := range []struct{ file, format, old, with, want string }{
		{"atif.json", "", `"steps": [`, `"steps": [[`, "not valid JSON"},
		{"atif.json", "", `"observation"`, `"other"`, "tests=unverifiable lint=unverifiable"},
		{"claude.jsonl", "", `"input": {"command": "git commit -am Fix && git push"`, `"input": {`, "lint=unverifiable build=unverifiable push=unverifiable"},
		{"claude.jsonl", "", `"agentId": "a1"`, `"agentId": "gone"`, "tests=unverifiable"},
		{"claude.jsonl", "", `"type": "user", "uuid": "u15"`, `"type": "other", "uuid": "u15"`, "record=unverifiable"},
		{"aider.md", Claude, "", "", "not a Claude Code log"},
		{"claude.jsonl", Aider, "", "", "not an aider history"},
		{"aider.md", "yaml", "", "", `unknown format "yaml"`},
	} {
		path := rewrite(t, tc.file, func(s string) string { return strings.ReplaceAll(s, tc.old, tc.with) })
		if got := findings(t, path, tc.format); !strings.Contains(got, tc.want) {
			t.Errorf("%s with %q: got %s, want %s", tc.file, tc.with, got, tc.want)
		}
	}
}
