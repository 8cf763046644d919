// Package sanitize makes text that a model or a user wrote safe to publish as
// Markdown. It reads the same, but mentions nobody, closes no issue, loads no
// image, hides nothing and holds no credential that we can recognise. It also
// keeps our own tokens from agents, tests and logs.
package sanitize

import (
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/owner/prove"
	"token-optimizer/internal/owner/settings"
	"token-optimizer/internal/secret"
)

// joiner has no width, and unlike an escape it does not show inside a code span.
const joiner = "\u2060"

var (
	active  = regexp.MustCompile(`(<)([A-Za-z!/?])|(\B@)(\w)|(!)(\[)`)
	closing = regexp.MustCompile(`(?i)\b(close[sd]?|fix(?:e[sd])?|resolve[sd]?)(:?\s+(?:[\w./-]*#\d|https?://))`)
	heading = regexp.MustCompile(`(?m)^ {0,3}#{1,6}[ \t]+(.*)$`)
	fence   = regexp.MustCompile("(?m)^ {0,3}(```+|~~~+)[^`\n]*$")
	control = regexp.MustCompile(`[\x00-\x08\x0b-\x1f\x7f]`)
)

// Text keeps the text's paragraphs and lists. Its headings become bold lines, so that none passes for ours.
func Text(text string) string {
	text = active.ReplaceAllString(safe(text), "$1$3$5"+joiner+"$2$4$6")
	text = closing.ReplaceAllString(text, "$1 issue$2")
	var out strings.Builder
	open := ""
	for line := range strings.Lines(text) {
		mark := fence.FindStringSubmatch(line)
		switch {
		case mark != nil && open == "":
			open = mark[1]
		case mark != nil && strings.HasPrefix(mark[1], open):
			open = ""
		case open == "":
			line = heading.ReplaceAllString(line, "**$1**")
		}
		out.WriteString(line)
	}
	if open != "" {
		out.WriteString("\n" + open)
	}
	return out.String()
}

// Line is Text on one line.
func Line(text string) string {
	return strings.Join(strings.Fields(Text(text)), " ")
}

// Plain is for a terminal: the text on one line, with its Markdown left as it is.
func Plain(text string) string { return strings.Join(strings.Fields(safe(text)), " ") }

func safe(text string) string {
	return control.ReplaceAllString(secret.Mask(strings.TrimSpace(text)), "")
}

// Visible takes out what Text put in unseen, for a reader that may copy the words into code.
func Visible(text string) string { return strings.ReplaceAll(text, joiner, "") }

// Truncate shortens text to about limit bytes, at the end of a word where there is one.
func Truncate(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	text = text[:limit]
	if space := strings.LastIndexAny(text, " \n"); space > 0 {
		text = text[:space]
	}
	return strings.ToValidUTF8(text, "") + " […]"
}

// Redact takes our own tokens out of a text.
func Redact(text string) string {
	const shortest = 8 // keeps a placeholder, such as "x", from being taken out of every word
	for _, name := range []string{settings.GitHubToken, settings.GhToken, settings.GiteaToken, settings.DevinToken} {
		if value := settings.Token(name); len(value) >= shortest {
			text = strings.NewReplacer(value, secret.Mark, settings.BasicAuth(value), secret.Mark).Replace(text)
		}
	}
	return text
}

// Environ is the environment for agents and tests. It lacks every variable that holds a token, under any name.
func Environ() []string {
	return slices.DeleteFunc(prove.Environ(), func(pair string) bool { return Redact(pair) != pair })
}
