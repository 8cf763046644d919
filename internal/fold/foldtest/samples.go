package foldtest

import (
	"fmt"
	"io"
	"strings"
)

// Sample is one kind of output, with a command that could print it.
type Sample struct {
	Name    string
	Command string
	Exit    int
	line    func(i int) string
}

// Samples returns the families, then the worst shapes.
func Samples() []Sample { return append(Families(), WorstShapes()...) }

// Write writes whole lines of the sample until there are size bytes.
func (s Sample) Write(w io.Writer, size int) error {
	for i := 0; size > 0; i++ {
		n, err := io.WriteString(w, s.line(i))
		if err != nil {
			return err
		}
		size -= n
	}
	return nil
}

func clock(i int) string {
	return fmt.Sprintf("2026-03-01T%02d:%02d:%02d.%03dZ", i/3600000%24, i/60000%60, i/1000%60, i%1000)
}

// Families returns one sample for each family of output. The first is search results.
func Families() []Sample {
	return []Sample{
		{"search", "grep -rn weight src", 0, func(i int) string {
			return fmt.Sprintf("src/%s/%s.py:%d:    total = measure(%s, weight=%d)\n", Word(i/200), Word(i/12), i%12*9+1, Word(i), i)
		}},
		{"listing", "find . -type f", 0, func(i int) string {
			return fmt.Sprintf("./vendor/%s/%s/%s.js\n", Word(i/300), Word(i/20), Word(i))
		}},
		{"long-listing", "ls -l", 0, func(i int) string {
			return fmt.Sprintf("-rw-r--r-- 1 dev dev %6d Mar  1 10:%02d %s.txt\n", i*37%90000, i%60, Word(i))
		}},
		{"tree", "tree", 0, func(i int) string { return strings.Repeat("│   ", i%5) + "├── " + Word(i) + "\n" }},
		{"tests", "go test -v ./...", 0, func(i int) string {
			return fmt.Sprintf("=== RUN   TestShelf/%[1]s\n    --- PASS: TestShelf/%[1]s (0.00s)\n", Word(i))
		}},
		{"test-events", "go test -json ./...", 0, func(i int) string {
			return fmt.Sprintf(`{"Time":"%s","Action":"output","Package":"shelf","Test":"Test%[2]s","Output":"--- PASS: Test%[2]s (0.00s)\n"}`+"\n", clock(i), Word(i))
		}},
		{"diagnostics", "make", 2, func(i int) string {
			return fmt.Sprintf("src/%s.c:%d:5: warning: unused variable '%s' [-Wunused-variable]\n %4[2]d |     int %[3]s;\n      |         ^~~\n", Word(i/40), i%900+1, Word(i%7))
		}},
		{"log", "cat app.log", 0, func(i int) string {
			return fmt.Sprintf("%s INFO worker: job %d done for %s in %dms status=200\n", clock(i), i, Word(i%5), 20+i%30)
		}},
		{"json-lines", "docker logs worker", 0, func(i int) string {
			return fmt.Sprintf(`{"time":"%s","level":"info","msg":"job done","id":"%016x","took":%d}`+"\n", clock(i), i*2654435761, 20+i%30)
		}},
		{"tracebacks", "cat app.log", 0, func(i int) string {
			return clock(i) + " ERROR job failed\nTraceback (most recent call last):\n  File \"app.py\", line 8, in run\n    stock[key]\nKeyError: 'pens'\n" + strings.Repeat(clock(i)+" INFO job done\n", 2)
		}},
		{"json", "kubectl get pods -o json", 0, func(i int) string {
			return fmt.Sprintf("{\n  \"name\": \"%s\",\n  \"restarts\": %d,\n  \"ports\": [\n    80,\n    443\n  ]\n}\n", Word(i), i%3)
		}},
		{"diff", "git diff", 0, func(i int) string {
			return fmt.Sprintf("diff --git a/%[1]s.go b/%[1]s.go\n--- a/%[1]s.go\n+++ b/%[1]s.go\n", Word(i)) +
				strings.Repeat("@@ -1,3 +1,3 @@\n func size() int {\n-\treturn 3\n+\treturn 4\n }\n", 5)
		}},
		{"table", "kubectl get pods", 0, func(i int) string {
			return fmt.Sprintf("%-24s 1/1     Running   %-6d %dm\n", Word(i), i%3, i%50)
		}},
		{"git-log", "git log", 0, func(i int) string {
			return fmt.Sprintf("commit %040x\nAuthor: Ada Made-Up <ada@example.com>\nDate:   Sun Mar 1 10:00:00 2026 +0000\n\n    Mend the %s\n\n", i*2654435761, Word(i))
		}},
		{"source", "cat big.go", 0, func(i int) string { return fmt.Sprintf("func %s() int {\n\treturn %d\n}\n", Word(i), i) }},
		{"colour", "mytool", 0, func(i int) string {
			return fmt.Sprintf("\x1b[32mcopied\x1b[0m part %d of \x1b[1mthe set\x1b[0m\r\n", i)
		}},
	}
}

// WorstShapes returns the samples that cost the most time or memory.
func WorstShapes() []Sample {
	return []Sample{
		{"all-distinct", "mytool", 0, func(i int) string {
			return fmt.Sprintln(Word(i), Word(i*3), Word(i*5), strings.Repeat(Word(i*7)+" ", i%7))
		}},
		{"all-distinct-errors", "mytool", 1, func(i int) string {
			return fmt.Sprintln("error:", Word(i), "has no", Word(i*3), "in", Word(i*5))
		}},
		{"all-distinct-blocks", "cat app.log", 0, func(i int) string {
			return clock(i) + " INFO state\n" + strings.Repeat(fmt.Sprintf(" %s %d\n", Word(i/8), i), 100)
		}},
		{"nearly-alike", "mytool", 0, func(i int) string { return fmt.Sprintf("copied part %d of the set to the shelf\n", i) }},
		{"long-lines", "mytool", 0, func(i int) string { return strings.Repeat(Word(i)+" ", 4000) + "\n" }},
		{"one-line", "mytool", 0, func(i int) string { return Word(i) + " " }},
		{"tiny-lines", "mytool", 0, func(i int) string { return string(rune('a'+i*i%23)) + "\n" }},
		{"same-line", "yes", 0, func(int) string { return "y\n" }},
		{"nested-json", "mytool", 0, func(int) string { return "[\n" }},
		{"nested-json-one-line", "mytool", 0, func(int) string { return `{"a":[` }},
	}
}
