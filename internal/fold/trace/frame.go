package trace

import (
	"strings"

	"token-optimizer/internal/fold/text"
)

// origin says whose code a frame is in.
type origin uint8

const (
	own     origin = iota // the project's, or not known to be anyone else's
	library               // a dependency or the standard library
	runtime               // the language's own machinery, or a test runner's
)

type frame struct {
	lines         []text.Line
	origin        origin
	innermostLast bool
}

// parseFrame returns the frame that starts the lines, if one does.
func parseFrame(lines []text.Line) (frame, bool) {
	if lines[0].Role != text.Plain {
		return frame{}, false
	}
	line, next := text.Unindent(lines[0].Text), ""
	if len(lines) > 1 && lines[1].Role == text.Plain {
		next = lines[1].Text
	}
	f := frame{lines: lines[:1]}
	switch indented := len(line) < len(lines[0].Text); {
	case isPythonFrame(line):
		f.lines, f.innermostLast = withSource(lines), true
	case isGoFrame(line, next), isRustFrame(line) && strings.HasPrefix(text.Unindent(next), "at "):
		f.lines = lines[:2]
		f.origin = originOf(next)
		return f, true
	case indented && (isRustFrame(line) || isCallFrame(line)), isRubyFrame(line):
	default:
		return frame{}, false
	}
	f.origin = originOf(line)
	return f, true
}

func isPythonFrame(line string) bool {
	return strings.HasPrefix(line, `File "`) && strings.Contains(line, `", line `) ||
		strings.Contains(line, ": in ") && strings.Contains(line, ".py:") && strings.Count(line, " ") == 2
}

// withSource returns a Python frame with the source and carets below it.
func withSource(lines []text.Line) []text.Line {
	const most = 12
	end := 1
	for end < min(len(lines), most) && lines[end].Role == text.Plain &&
		text.Indent(lines[end].Text) > text.Indent(lines[0].Text) && !isPythonFrame(text.Unindent(lines[end].Text)) {
		end++
	}
	return lines[:end]
}

func isGoFrame(line, next string) bool {
	place := text.Unindent(next)
	if len(place) == len(next) || !strings.HasSuffix(line, ")") && !strings.HasPrefix(line, "created by ") {
		return false
	}
	place, _, _ = strings.Cut(place, " ")
	return text.ContainsAny(place, ".go:", ".s:") && text.IsDigit(place[len(place)-1])
}

func isRustFrame(line string) bool {
	digits := text.Digits(line)
	return digits > 0 && strings.HasPrefix(line[digits:], ": ") && strings.Contains(line, "::")
}

// isCallFrame recognises the frames of JavaScript, the JVM and .NET.
func isCallFrame(line string) bool {
	located := strings.HasSuffix(line, ")") || line != "" && text.IsDigit(line[len(line)-1])
	if text.HasAnyPrefix(line, "at ", "❯ ") {
		return located || strings.HasSuffix(line, "]")
	}
	// Reporters that print a stack without "at".
	name, place, found := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(line, "async "), "new "), "(")
	isCall := found && located && !strings.Contains(strings.TrimSpace(name), " ")
	isBuiltIn := place == "<anonymous>)" || place == "Native Method)"
	return isCall && (isBuiltIn || text.ContainsAny(place, "node:", ".java:", ".js:", ".mjs:", ".ts:"))
}

func isRubyFrame(line string) bool {
	at := strings.Index(line, ":in ")
	isNumbered := at > 0 && text.IsDigit(line[at-1])
	return isNumbered && strings.HasSuffix(line, "'") && !strings.Contains(line[at:], "': ")
}

func originOf(place string) origin {
	name := strings.TrimPrefix(strings.TrimPrefix(text.Unindent(place), "at "), "app//") // a class loader's name
	switch {
	case text.ContainsAny(place, "node:internal/", "node:async_hooks", "/rustc/", "_testmain.go:",
		"<frozen ", "/importlib/", "/unittest/case.py", "/_pytest/", "/pluggy/",
		"jdk.internal.reflect.", "java.lang.reflect.", "/gems/rspec-", "/gems/minitest-"),
		text.HasAnyPrefix(name, "org.junit.", "junit.", "org.apache.maven.", "org.gradle.", "sun.reflect.",
			"System.Reflection.", "System.RuntimeMethodHandle."),
		isGoRoot(place) && text.ContainsAny(place, "/src/testing/", "/src/runtime/"):
		return runtime
	case text.ContainsAny(place, "/site-packages/", "/dist-packages/", "/lib/python", "node_modules/", "(node:",
		"/pkg/mod/", "/gems/", "/lib/ruby/", "/.cargo/registry/", "<internal:"),
		text.HasAnyPrefix(name, "java.", "javax.", "jakarta.", "jdk.", "sun.", "kotlin.", "scala.", "org.springframework.",
			"org.apache.catalina.", "org.apache.tomcat.", "org.apache.coyote.", "System.", "Microsoft."),
		isGoRoot(place):
		return library
	}
	return own
}

func isGoRoot(place string) bool {
	return text.ContainsAny(place,
		"/usr/local/go/src/", "/libexec/src/", "/usr/lib/go", "/toolchain@", "/hostedtoolcache/go/")
}
