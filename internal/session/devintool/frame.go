package devintool

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	neverRan    = regexp.MustCompile(`^\s*(Tool '[^']*' validation failed|Tool execution was (rejected|cancel|blocked|denied))`)
	fileUpdated = regexp.MustCompile(`^The file .+ has been updated`)
	toolError   = regexp.MustCompile(`(?i)^[^\n]*\b(error|failed|not found|denied|no such file)\b`)

	shellHeader = regexp.MustCompile(`^Output from command in shell (\w+):`)
	background  = regexp.MustCompile(`Command running in background with ID: ([\w-]+)`)
	exitLine    = regexp.MustCompile(`^Exit code: (-?\d+)$`)
	shellExit   = regexp.MustCompile(`(?m)^Shell \w+ exited with code (-?\d+)\.$`)
	lineNumber  = regexp.MustCompile(`(?m)^ *\d+(?:\||→|\t)`)
	diffPrefix  = regexp.MustCompile(`(?m)^(?:-.*$|[+ ] ?)`)
)

// frame is an exec or get_output result without Devin's wording around it.
type frame struct {
	output string
	shell  string
	exit   *int
	cut    bool
}

func unframe(text string) frame {
	var f frame
	if m := shellHeader.FindStringSubmatch(text); m != nil {
		f.shell, text = m[1], text[len(m[0]):]
	}
	if i := strings.LastIndex(text, "<truncation_notice>"); i >= 0 {
		text, f.cut = text[:i], true
	}
	text = strings.TrimSpace(text)
	// Only the last line is Devin's: a command can print "Exit code: 0" itself.
	last := strings.LastIndexByte(text, '\n') + 1
	if m := background.FindStringSubmatch(text); m != nil {
		f.shell, text = m[1], strings.Replace(text, m[0], "", 1)
	} else if m := exitLine.FindStringSubmatch(text[last:]); m != nil {
		if code, err := strconv.Atoi(m[1]); err == nil {
			f.exit, text = &code, text[:last]
		}
	} else if m := shellExit.FindStringSubmatch(text); m != nil {
		if code, err := strconv.Atoi(m[1]); err == nil {
			f.exit = &code
		}
	}
	if strings.Contains(text, "<file-view") {
		text = lineNumber.ReplaceAllString(text, "")
	}
	if strings.Contains(text, "[Changes since your last read") {
		text, f.cut = diffPrefix.ReplaceAllString(text, ""), true
	}
	for _, mark := range []string{"lines omitted", "lines truncated)", "chars truncated)"} {
		f.cut = f.cut || strings.Contains(text, mark)
	}
	f.output = strings.Clone(text)
	return f
}
