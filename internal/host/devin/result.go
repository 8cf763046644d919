package devin

import (
	"slices"
	"strconv"
	"strings"
)

// Devin's words around a command's output.
const (
	shellStart     = "Output from command in shell "
	liveNote       = ". The full terminal output is being written live to "
	noticeStart    = "<truncation_notice>"
	noticeEnd      = "</truncation_notice>"
	trimNote       = " was parsed out ("
	trimmedFurther = "further truncated due to size limits"
	pollOmission   = " lines omitted. The complete output is on disk at "
	backgroundID   = "Command running in background with ID: "
	changesNote    = "[Changes since your last read"
	viewStart      = "<file-view "
	viewEnd        = "</file-view>"
)

// ShellResult is an exec or get_output result, taken apart. Head, Body and Foot
// together are the text that it was read from.
type ShellResult struct {
	Head, Body, Foot string
	Shell            string
	// Exited is set where the last words are Devin's own report of the status Exit.
	// A command can print such a line too, but not last.
	Exited bool
	Exit   int
	// Truncated is set where Devin left out part of the output for its length.
	Truncated bool
	// Trimmed is set where Devin took a head or tail off the command and applied
	// it itself. Exit is then the status of the command before it.
	Trimmed bool
	// Changes is set where Body is a diff against the last poll.
	Changes bool
}

// ReadShellResult takes apart the text of an exec or get_output result.
func ReadShellResult(text string) ShellResult {
	var r ShellResult
	start, end, noticed := r.readHead(text), len(text), false
	lastLine := func() (line string, at int) {
		rest := strings.TrimRight(text[start:end], "\n")
		at = strings.LastIndexByte(rest, '\n') + 1
		return rest[at:], start + at
	}
	if line, _ := lastLine(); strings.HasSuffix(line, noticeEnd) {
		if at := strings.LastIndex(text[start:], noticeStart); at >= 0 {
			end, noticed = start+at, true
		}
	}
	if line, at := lastLine(); strings.HasPrefix(line, "`|") && strings.Contains(line, trimNote) {
		end, r.Trimmed = at, true
	}
	line, at := lastLine()
	if r.Exit, r.Exited = exitStatus(line); r.Exited {
		end = at
		for range len("\n\n") { // the blank line before the status is Devin's
			end = start + len(strings.TrimSuffix(text[start:end], "\n"))
		}
	} else if _, after, found := strings.Cut(text, backgroundID); found {
		r.Shell = leadingID(after)
	}
	if first, _, found := strings.Cut(text[start:end], "\n"); found && r.Trimmed && isOmission(first) {
		start += len(first) + 1
	}
	if line, at := lastLine(); r.Trimmed && isOmission(line) {
		end = at
	}
	r.Head, r.Body, r.Foot = text[:start], text[start:end], text[end:]
	overflowed := noticed && (!r.Trimmed || strings.Contains(r.Foot, trimmedFurther))
	r.Truncated = r.Truncated || overflowed || strings.Contains(r.Body, " lines omitted …\n") || strings.Contains(r.Body, pollOmission)
	r.Changes = strings.Contains(r.Body, changesNote)
	return r
}

// readHead returns the length of Devin's first line, or 0 if there is none.
func (r *ShellResult) readHead(text string) int {
	first, _, found := strings.Cut(text, "\n")
	rest, ok := strings.CutPrefix(first, shellStart)
	id := leadingID(rest)
	live := strings.HasPrefix(rest[len(id):], liveNote)
	known := live || rest[len(id):] == ":"
	if !ok || !found || !known {
		return 0
	}
	r.Shell, r.Truncated = id, live
	return len(first) + 1
}

func leadingID(text string) string {
	if end := strings.IndexAny(text, " \n.:;,"); end >= 0 {
		return text[:end]
	}
	return text
}

// exitStatus reads any of Devin's three ways to report the end of a command.
func exitStatus(line string) (int, bool) {
	var digits string
	switch {
	case strings.HasPrefix(line, "Exit code: "):
		digits = line[len("Exit code: "):]
	case strings.HasPrefix(line, "Exited with code "):
		digits, _, _ = strings.Cut(line[len("Exited with code "):], " and no output")
	case strings.HasPrefix(strings.TrimPrefix(line, "No more output to read. "), "Shell "):
		_, digits, _ = strings.Cut(strings.TrimSuffix(line, "."), " exited with code ")
	}
	status, err := strconv.Atoi(digits)
	return status, err == nil
}

// isOmission reports a line that stands for lines which Devin left out.
func isOmission(line string) bool {
	return strings.HasPrefix(line, "… ") && (strings.HasSuffix(line, "lines truncated)") || strings.HasSuffix(line, "lines omitted …"))
}

// Partial reports whether any of the command's output may be missing from Body, if only the end of a line.
func (r ShellResult) Partial() bool {
	marked := strings.Contains(r.Head+r.Body, " truncated)") || strings.Contains(r.Body, "lines omitted")
	return r.Truncated || r.Changes || marked
}

// holdsTags reports numbered lines whose own text, once bare, would pass for Devin's words.
func holdsTags(numbered string) bool {
	return slices.ContainsFunc([]string{viewStart, viewEnd, noticeStart}, func(tag string) bool {
		return strings.Contains(numbered, "|"+tag)
	})
}

// Output is Body as the command printed it, as far as it is there: without the
// tags and line numbers of a preview.
func (r ShellResult) Output() string {
	if !r.Truncated {
		return r.Body
	}
	var out strings.Builder
	numbered := !strings.Contains(r.Body, viewStart) && strings.HasPrefix(strings.TrimLeft(r.Body, " "), "1|")
	for line := range strings.Lines(r.Body) {
		if opens := strings.HasPrefix(line, viewStart); opens || strings.HasPrefix(line, viewEnd) {
			numbered = opens
			continue
		}
		if _, text, found := strings.Cut(line, "|"); numbered && found {
			line = text
		}
		out.WriteString(line)
	}
	return out.String()
}

// Refused reports whether the text says that a tool call never ran.
func Refused(text string) bool {
	first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	for _, words := range [...][2]string{
		{"Tool '", "' validation failed"}, {"Tool '", "' is not available"},
		{"Tool execution was ", "rejected"}, {"Tool execution was ", "cancel"},
		{"Tool execution was ", "blocked"}, {"Tool execution was ", "denied"},
		{"Tool call cancel", ""}, {"Permission to ", " was denied"},
		{"Shell ", " still has a running command"},
		{"`env` can only be set", ""},
	} {
		if strings.HasPrefix(first, words[0]) && strings.Contains(first, words[1]) {
			return true
		}
	}
	return false
}
