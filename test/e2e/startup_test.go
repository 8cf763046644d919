//go:build unix

package e2e

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// Every hook call pays for start-up, so nothing that the binary links may do
// work in an initialiser. Work is counted in allocations, which no load changes.
const (
	// ownAllocations leaves room for a few errors and sync.OnceValues, and not for a regular expression.
	ownAllocations = 12
	// The dearest library compiles two small expressions.
	libraryAllocations = 150
	allBytes           = 96 << 10
)

func TestInitialisersStayWithinTheirBudget(t *testing.T) {
	m := newMachine(t)
	m.Env = append(m.Env, "GODEBUG=inittrace=1")
	trace := m.Ours("version").Stderr
	total := 0
	for _, row := range regexp.MustCompile(`init (\S+) @.* (\d+) bytes, (\d+) allocs`).FindAllStringSubmatch(trace, -1) {
		bytes, _ := strconv.Atoi(row[2])
		total += bytes
		budget := libraryAllocations
		if strings.HasPrefix(row[1], "token-optimizer/") {
			budget = ownAllocations
		}
		if allocations, _ := strconv.Atoi(row[3]); allocations > budget {
			t.Errorf("%s allocates %d times at start-up; build it on first use, with sync.OnceValue", row[1], allocations)
		}
	}
	if total == 0 || total > allBytes {
		t.Errorf("start-up allocates %d bytes:\n%s", total, trace)
	}
}

func TestOurPackagesHaveNoInitAndNoMapOrPatternAtTheTop(t *testing.T) {
	t.Parallel()
	const ownFiles = `{{if and .Module .Module.Main}}{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}{{end}}`
	listed, err := exec.Command("go", "list", "-deps", "-f", ownFiles, "token-optimizer/cmd/token-optimizer").Output()
	if err != nil || len(listed) == 0 {
		t.Fatalf("no files were listed: %v", err)
	}
	positions := token.NewFileSet()
	for path := range strings.FieldsFuncSeq(string(listed), func(r rune) bool { return r == '\n' }) {
		file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
		must(t, err)
		ast.Inspect(file, func(node ast.Node) bool {
			what, descend := startUpWork(node)
			if what != "" {
				t.Errorf("%s: %s at start-up", positions.Position(node.Pos()), what)
			}
			return descend
		})
	}
}

// startUpWork names the work that a node does outside any function, and says
// whether what lies below it runs at start-up too.
func startUpWork(node ast.Node) (what string, descend bool) {
	switch node := node.(type) {
	case *ast.FuncDecl:
		if node.Recv == nil && node.Name.Name == "init" {
			what = "an init function runs"
		}
		return what, false
	case *ast.FuncLit, *ast.TypeSpec:
		return "", false
	case *ast.MapType:
		return "a map is built", false
	case *ast.SelectorExpr:
		if strings.HasPrefix(node.Sel.Name, "Must") || node.Sel.Name == "NewReplacer" {
			what = node.Sel.Name + " is called"
		}
	}
	return what, true
}
