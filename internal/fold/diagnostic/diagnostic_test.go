package diagnostic

import (
	"strings"
	"testing"

	"token-optimizer/internal/fold/foldtest"
	"token-optimizer/internal/fold/text"
)

func regroup(lines []text.Line) []text.Line {
	grouped, _ := Group(lines)
	return grouped
}

const (
	unused    = "a.c:%[1]d:5: warning: unused variable 'pen' [-Wunused-variable]\n    %[1]d |   int pen;\n      |       ^~~"
	arrowed   = "warning: unused import\n --> src/a.rs:%[1]d:5\n  |\n%[1]d | use ink;\n  |     ^^^\n"
	annotated = "In a.sh line %d:\ncd $1\n   ^-- SC2086 (info): Double quote to prevent globbing.\n"
)

func TestRepeatsKeepEveryLocation(t *testing.T) {
	const excerpts = ": quoted code, and headings and notes of repeats]\n"
	for format, rest := range map[string]string{
		"src/a.go:%d:2: undefined: ShelfOfPens":                   "  also at src/a.go:2:2 src/a.go:3:2\n",
		"a.sh:%d:2: note: Double quote this. [SC2086]":            "  also at a.sh:2:2 a.sh:3:2\n",
		"src/a.ts(%d,2): error TS7006: No type for this.":         "  also at src/a.ts(2,2) src/a.ts(3,2)\n",
		"[ERROR] src/A.java:[%d,2] cannot find the symbol":        "  also at src/A.java:[2,2] src/A.java:[3,2]\n",
		"ld: a.c:(.text+0x%d): undefined reference to `fill_pen'": "  also at a.c:(.text+0x2) a.c:(.text+0x3)\n",
		"  %d:1 warning Unexpected var, use let or const  no-var": "    also at line 2:1,3:1\n",
		unused: "  also at a.c:2:5 a.c:3:5\n[… 4 lines among 5-9" + excerpts,
	} {
		foldtest.Want(t, regroup, foldtest.Repeat(3, format), foldtest.Repeat(1, format)+rest)
	}
	foldtest.Holds(t, text.Join(regroup(foldtest.Lines(foldtest.Repeat(4, arrowed)))), "also at src/a.rs:2:5 src/a.rs:3:5 src/a.rs:4:5")
	foldtest.Holds(t, text.Join(regroup(foldtest.Lines(foldtest.Repeat(4, annotated)))), "also at a.sh line 2 a.sh line 3 a.sh line 4")
}

func TestManyWarningsSayEachFileOnce(t *testing.T) {
	input := foldtest.Repeat(30, "src/a.py:%d:1: W291 trailing space") + foldtest.Repeat(2, "src/b.py:%d:1: W291 trailing space")
	foldtest.Holds(t, text.Join(regroup(foldtest.Lines(input))), "also at src/: a.py:2:1,3:1,", ",30:1 b.py:1:1,2:1\n")
}

func TestTheseAreNotGrouped(t *testing.T) {
	for name, format := range map[string]string{
		"errors with excerpts":     strings.Replace(unused, "warning", "error", 1),
		"different details":        "a.go:%[1]d:2: not enough arguments in the call\n\twant (%[1]d)",
		"errors of separate tests": "test %[1]d\ntests/test_a.py:%[1]d: AssertionError of a kind",
		"what a test logged":       "    a_test.go:%d: still waiting for the shelf",
	} {
		t.Run(name, func(t *testing.T) { foldtest.Want(t, regroup, foldtest.Repeat(4, format), foldtest.Repeat(4, format)) })
	}
}

func TestADiagnosticStaysUnderItsOwnFunction(t *testing.T) {
	input := foldtest.Repeat(4, "a.c: In function ‘f%[1]d’:\n"+unused) + "a.c:9:1: warning: no return\n"
	got := text.Join(regroup(foldtest.Lines(input)))
	foldtest.Holds(t, got, "‘f1’:\na.c:1:5", "‘f4’:\na.c:9:1")
	foldtest.Lacks(t, got, "f2")
}

func TestListedRowsAreGroupedAcrossFiles(t *testing.T) {
	input := foldtest.Repeat(3, "src/%d.js\n  1:1  warning  Unexpected var, use let or const  no-var\n") + "src/4.js\n  7:2  error  Expected '==='  eqeqeq\n"
	input = strings.Replace(input, "const  no-var", "const       no-var", 1)
	foldtest.Want(t, regroup, input, "src/1.js\n  1:1 warning Unexpected var, use let or const  no-var\n    also at src/2.js:1:1 src/3.js:1:1\n\n"+
		"src/4.js\n  7:2 error Expected '==='  eqeqeq\n[… 2 lines among 4-7: quoted code, and headings and notes of repeats]\n")
}

func TestASecondCopyGoesUnlessTextHangsFromIt(t *testing.T) {
	errors := foldtest.Repeat(2, "a.cs(%[1]d,1): error CS%[1]d: The name does not exist [/app/a.csproj]")
	foldtest.Want(t, regroup, errors+"FAILED\n"+errors, errors+"FAILED\n[… 2 lines: diagnostics printed a second time]\n")
	similar := foldtest.Repeat(4, "a.py:1:0: R0801: Similar lines in 2 files\n==b:[%d:9]")
	foldtest.Want(t, regroup, similar, similar)
}

const frame = "  1 | test('the shelf holds what was put on it', () => {\n  2 |   const shelf = new Shelf().put(pen).put(ink);\n" +
	"> 3 |   expect(size).toBe(3);\n    |                ^\n  4 | });\n"

func TestExcerptsKeepWhatIsPointedAt(t *testing.T) {
	foldtest.Want(t, TrimExcerpts, frame, "> 3 |   expect(size).toBe(3);\n    |                ^\n[… 3 lines among 1-5: code around the marked lines]\n")
	rows := foldtest.Repeat(9, " %d | a row of a table from a database")
	foldtest.Want(t, TrimExcerpts, rows, rows)
}

const note = "/usr/include/c++/12/ostream:%[1]d:7: note: candidate %[1]d\n  108 | operator<<();\n      | ^~~~~~~~"

func TestSystemNotesGoOnlyWhenMany(t *testing.T) {
	failure := "/usr/include/c++/12/ostream:7:5: error: no type\nmain.cpp:1:2:   required from here\n"
	foldtest.Want(t, DropSystemNotes, failure+foldtest.Repeat(7, note), failure+"[… 21 lines (3-23): notes and include chains in system headers]\n")
	foldtest.Want(t, DropSystemNotes, foldtest.Repeat(2, note), foldtest.Repeat(2, note))
}

func FuzzFolds(f *testing.F) {
	all := func(lines []text.Line) []text.Line { return TrimExcerpts(regroup(DropSystemNotes(lines))) }
	foldtest.Fuzz(f, all, foldtest.Repeat(3, "a.c: In function f%[1]d:\n"+unused), foldtest.Repeat(3, arrowed), foldtest.Repeat(3, annotated+"\nDid you mean:\nx"),
		frame, foldtest.Repeat(7, note), foldtest.Repeat(3, "  %[1]d:1  error  Unexpected var  no-var\na.ts(%[1]d,2): error x\nld: a.c:(.t): y"))
}
