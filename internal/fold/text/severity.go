package text

import "strings"

// Severity says how much trouble a line speaks of.
type Severity uint8

// The severities, in rising order.
const (
	Normal Severity = iota
	Warning
	Error
)

// MentionsProblem reports whether a line speaks of an error or a warning.
func MentionsProblem(line string) bool { return SeverityOf(line) != Normal }

// IsErrorReport reports whether a line is beyond doubt the report of an error,
// and not prose or a name that holds such a word: it has a level such as ERROR,
// or starts as "find: cannot open", "a.c:1: error:" and "a.md:1:5 error" do.
func IsErrorReport(line string) bool {
	line = Unindent(line)
	start := line[:min(len(line), 80)]
	speaker, said, found := strings.Cut(start, ": ")
	spoken := found && !strings.HasPrefix(said, " ") && isProgramLabel(speaker)
	if !spoken && !HasBlank(start) {
		return false
	}
	if strings.Contains(line, " error ") {
		_, at, rest := Locate(line)
		spoken = spoken || at.Path != "" && strings.HasPrefix(rest, " error ")
	}
	return (spoken || hasLevel(start)) && SeverityOf(line) == Error
}

// IsCrash reports whether a line is the report of an error, or the start of a crash.
func IsCrash(line string) bool {
	return IsErrorReport(line) || ContainsAny(line, " panicked at ", "Traceback (", "Exception in thread")
}

// Comparing reports whether a line looks like a side of an assertion or of a
// diff. Such a line keeps its place, its values and its spacing.
func Comparing(line string) bool {
	line = Unindent(line)
	if IsAt(line, 0, "?") && Only(line, "?^+- \t") || IsAt(line, 0, "+-<>") && !HasAnyPrefix(line, "---", "-->", "-rw", "-r-") || strings.HasPrefix(line, "E ") {
		return true
	}
	return ContainsAny(line, "xpect", "ctual", "ssert", "want", "got ", "got:", "Got", "Received:", "left:", "right:", "but was", " != ")
}

// isProgramLabel reports whether the text before a colon may name a program, as in "make: ".
func isProgramLabel(s string) bool {
	return !strings.ContainsAny(s, ` "`) && s != "Author" && s != "Date"
}

func isUpper(c byte) bool { return c-'A' < 26 }

func hasLevel(line string) bool {
	for i := 1; i < len(line); i++ {
		if line[i] == ':' && strings.HasSuffix(line[:i], "rror") {
			return true
		}
		if !isUpper(line[i]) || !isUpper(line[i-1]) {
			continue
		}
		if startsWord := i == 1 || IsAt(line, i-2, ` ["`); startsWord &&
			HasAnyPrefix(line[i-1:], "ERROR", "FATAL", "FAIL", "PANIC", "CRITICAL") {
			return true
		}
	}
	return false
}

// SeverityOf judges a line by its words. It errs toward trouble: the price of
// a false alarm is a line kept.
func SeverityOf(line string) Severity {
	worst := Normal
	for i := 0; i < len(line); i++ {
		if !IsLetter(line[i]) {
			if line[i] == 0xe2 && HasAnyPrefix(line[i:], "✗", "✘", "✖", "✕", "❌") {
				return Error
			}
			continue
		}
		start := i
		for i < len(line) && IsLetter(line[i]) {
			i++
		}
		if severity := wordSeverity(line, start, i); severity > worst {
			if severity == Error {
				return Error
			}
			worst = severity
		}
		i--
	}
	return worst
}

// wordSeverity judges the run of letters line[start:end] in its place.
func wordSeverity(line string, start, end int) Severity {
	severity := lookUp(line[start:end])
	if severity == Normal {
		switch word := line[start:end]; {
		case len(word) == 2 && word == "No" && HasAnyPrefix(line[end:], " such ", " space "):
			return Error
		case len(word) == 3 && strings.EqualFold(word, "not") && HasAnyPrefix(line[end:], " ok", " found", " Found"):
			return Error
		}
		return Normal
	}
	if partOfName(line, start, end) {
		return Normal
	}
	return severity
}

// partOfName reports whether the word is a piece of a path or an identifier,
// as in errors.go or es-errors. Capitals are a code, as in ERR_TIMEOUT.
func partOfName(line string, start, end int) bool {
	if line[end-1] < 'a' {
		return false
	}
	if IsAt(line, start-1, "/_-") {
		return true
	}
	return end+1 < len(line) && IsLetter(line[end+1]) && strings.IndexByte("/_.-", line[end]) >= 0
}

func lookUp(word string) Severity {
	if len(word) < 3 {
		return Normal
	}
	if len(word) > len("Error") && (strings.HasSuffix(word, "Error") || strings.HasSuffix(word, "Exception")) {
		return Error
	}
	var buffer [len("unavailable")]byte
	if len(word) > len(buffer) {
		return Normal
	}
	for i := range len(word) {
		buffer[i] = word[i] | 0x20
	}
	switch string(buffer[:len(word)]) {
	case "err", "error", "errors", "fail", "fails", "failed", "failing", "failure", "failures",
		"fatal", "panic", "panicked", "exception", "traceback", "critical", "crit", "emerg", "severe",
		"abort", "aborted", "aborting", "crash", "crashed", "killed", "oom", "oomkilled", "segfault",
		"sigsegv", "sigabrt", "sigkill", "denied", "refused", "rejected", "cannot", "unable",
		"undefined", "unresolved", "unexpected", "unhandled", "uncaught", "invalid", "illegal",
		"corrupt", "corrupted", "deadlock", "timed", "assertion", "conflict", "forbidden",
		"unavailable", "unreachable", "exceeded", "violates", "violation", "mismatch":
		return Error
	case "warn", "warning", "warnings", "deprecated", "timeout", "missing", "retrying", "alert":
		return Warning
	}
	return Normal
}
