package compiled

import (
	"context"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	// plainGoTest matches a test command that shows its build tags. They decide which code the compiler drops.
	plainGoTest = regexp.MustCompile(`^go test\b[^;&|$\n]*$`)
	tagFlag     = regexp.MustCompile(`\s--?(?:race|[am]san|tags(?:=|\s+)\S+)`)
)

// goForm is the package's machine code, and all of the file that this leaves out.
func goForm(ctx context.Context, path string, text []byte, tests string, env []string) string {
	rest := goUncompiled(text)
	if rest == "" || !plainGoTest.MatchString(tests) {
		return ""
	}
	flags := strings.Join(tagFlag.FindAllString(tests, -1), "")
	listing := run(ctx, path, env, `go build -o /dev/null -gcflags='-S -dwarf=false'`+flags+` . 2>&1`)
	if !strings.Contains(listing, "/"+filepath.Base(path)+":") { // a build tag keeps it out
		return ""
	}
	// Instructions are listed with their places in the source, and then again as bytes.
	isInstruction := func(line string) bool { return strings.Contains(line, ")\t") }
	return rest + strings.Join(slices.DeleteFunc(strings.Split(listing, "\n"), isInstruction), "\n")
}

// goUncompiled returns a file without its imports and the bodies of plain functions. Constants and generic
// code stay, since they are compiled only where they are used. So does the header, which may steer the build.
func goUncompiled(text []byte) string {
	file, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	if err != nil || slices.ContainsFunc(file.Imports, func(i *ast.ImportSpec) bool { return i.Path.Value == `"C"` }) {
		return ""
	}
	for _, declaration := range file.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok && !isGeneric(function) {
			function.Body = nil
		}
	}
	file.Decls = slices.DeleteFunc(file.Decls, func(declaration ast.Decl) bool {
		group, ok := declaration.(*ast.GenDecl)
		return ok && group.Tok == token.IMPORT
	})
	var rest strings.Builder
	rest.Write(text[:file.Package-file.FileStart])
	if format.Node(&rest, token.NewFileSet(), file) != nil { // with no positions, layout is lost
		return ""
	}
	return rest.String()
}

func isGeneric(function *ast.FuncDecl) bool {
	generic := function.Type.TypeParams != nil
	if function.Recv != nil {
		for node := range ast.Preorder(function.Recv) {
			switch node.(type) {
			case *ast.IndexExpr, *ast.IndexListExpr:
				generic = true
			}
		}
	}
	return generic
}
