package fold

import (
	"slices"
	"strings"

	"token-optimizer/internal/fold/text"
)

// stackTraces shortens stack traces. Every frame of the project's own code stays, and so do the library
// frames that tell most: the one where the fault arose, and each one that the project called.
// Failures that are then alike are shown once.
func stackTraces(s *stream) {
	unwanted := make([]bool, len(s.Lines))
	for i := 0; i < len(s.Lines); {
		var frames []frame
		for f, ok := s.frameAt(i); ok; f, ok = s.frameAt(i) {
			frames, i = append(frames, f), f.to
		}
		if len(frames) == 0 {
			i++
			continue
		}
		if frames[0].innermostLast {
			slices.Reverse(frames)
		}
		for _, f := range droppableFrames(frames) {
			for at := f.from; at < f.to; at++ {
				unwanted[at] = true
			}
		}
	}
	const label = "library frames"
	isUnwanted := func(i int) bool { return unwanted[i] }
	s.omitAll(s.sameFailures(unwanted), label, isUnwanted)
	var run []int
	for i := range len(s.Lines) + 1 {
		if s.Free(i) && unwanted[i] {
			run = append(run, i)
		} else if len(run) > 0 {
			s.omitAll(run, label, isUnwanted)
			run = nil
		}
	}
}

// droppableFrames returns the frames, given from the innermost on, that can go.
func droppableFrames(frames []frame) (less []frame) {
	// With no frame of the project's, the fault is in a library, and more of it is wanted.
	quota := 4
	if slices.ContainsFunc(frames, func(f frame) bool { return f.origin == own }) {
		quota = 1
	}
	for i, f := range frames {
		calledByOwn := i+1 < len(frames) && frames[i+1].origin == own
		if f.origin == own || f.origin == library && (quota > 0 || calledByOwn) {
			quota--
		} else {
			less = append(less, f)
		}
	}
	if len(less) == len(frames) {
		return less[1:]
	}
	return less
}

// origin says whose code a frame is in.
type origin uint8

const (
	own       origin = iota // the project's, or not known to be anyone else's
	library                 // a dependency or the standard library
	machinery               // the language's own machinery, or a test runner's
)

type frame struct {
	from, to      int
	origin        origin
	innermostLast bool
}

// frameAt returns the frame that starts at line i, if one does.
func (s *stream) frameAt(i int) (frame, bool) {
	if !s.Kept(i) {
		return frame{}, false
	}
	line, next := text.Unindent(s.Lines[i]), ""
	if s.Kept(i + 1) {
		next = s.Lines[i+1]
	}
	f, place := frame{from: i, to: i + 1}, line
	switch indented := len(line) < len(s.Lines[i]); {
	case isPythonFrame(line):
		const most = 12 // lines of source and carets
		for f.innermostLast = true; s.Kept(f.to) && f.to < i+most && text.IndentedUnder(s.Lines[f.to], s.Lines[i]) && !isPythonFrame(text.Unindent(s.Lines[f.to])); {
			f.to++
		}
	case isGoFrame(line, next), isRustFrame(line) && strings.HasPrefix(text.Unindent(next), "at "):
		f.to, place = i+2, next
	case indented && (isRustFrame(line) || isCallFrame(line)), isRubyFrame(line):
	default:
		return frame{}, false
	}
	f.origin = originOf(place)
	return f, true
}

func isPythonFrame(line string) bool {
	return strings.HasPrefix(line, `File "`) && strings.Contains(line, `", line `) ||
		strings.Contains(line, ".py:") && strings.Contains(line, ": in ") && strings.Count(line, " ") == 2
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
	if !strings.HasSuffix(line, "'") {
		return false
	}
	at := strings.Index(line, ":in ")
	isNumbered := at > 0 && text.IsDigit(line[at-1])
	return isNumbered && !strings.Contains(line[at:], "': ")
}

func originOf(place string) origin {
	place = strings.ReplaceAll(place, `\`, "/")
	name := strings.TrimPrefix(strings.TrimPrefix(text.Unindent(place), "at "), "app//") // a class loader's name
	switch {
	case text.ContainsAny(place, "node:internal/", "node:async_hooks", "/rustc/", "_testmain.go:",
		"<frozen ", "/importlib/", "/unittest/case.py", "/_pytest/", "/pluggy/",
		"jdk.internal.reflect.", "java.lang.reflect.", "/gems/rspec-", "/gems/minitest-"),
		text.HasAnyPrefix(name, "org.junit.", "junit.", "org.apache.maven.", "org.gradle.", "sun.reflect.",
			"System.Reflection.", "System.RuntimeMethodHandle."),
		isGoRoot(place) && text.ContainsAny(place, "/src/testing/", "/src/runtime/"):
		return machinery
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
