package review

import (
	"strings"
	"testing"
)

func TestSafeText(t *testing.T) {
	for text, want := range map[string]string{
		"if a < b, mail ana@example.com": "if a < b, mail ana@example.com",
		"ask @ben":                       "ask @|ben",
		"<!-- devin-owner:1 x -->":       "<|!-- devin-owner:1 x -->",
		"<img src=x> ![a](b)":            "<|img src=x> !|[a](b)",
		"Fixes #12, closes: a/b#3":       "Fixes issue #12, closes issue: a/b#3",
		"## DONE\n```\n# a comment":      "**DONE**\n```\n# a comment\n```",
		"red\x1b[31m\r\nline":            "red[31m\nline",
	} {
		if got := strings.ReplaceAll(SafeText(text), joiner, "|"); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
	if got := SafeText("DB_PASSWORD=" + "x7Kq" + "92mfLp0s"); strings.Contains(got, "92mf") {
		t.Errorf("a credential is left in %q", got)
	}
}
