// Command savings prints the o200k tokens saved and the facts kept on the
// project's corpus. Run it from the top of the repository.
//
//	go run ./tools/savings [-markdown] [-write docs/savings.md]
package main

import (
	"flag"
	"fmt"
	"io"
	"os"
)

func main() {
	dir := flag.String("corpus", "testdata/corpus", "the `folder` of cases")
	markdown := flag.Bool("markdown", false, "print the tables as Markdown")
	page := flag.String("write", "", "replace the generated parts of this Markdown `file`")
	flag.Parse()
	if err := run(os.Stdout, *dir, *markdown, *page); err != nil {
		fmt.Fprintln(os.Stderr, "savings:", err)
		os.Exit(1)
	}
}

func run(out io.Writer, dir string, markdown bool, page string) error {
	cases, err := Load(dir)
	if err != nil {
		return err
	}
	byCase, byFamily, err := measure(cases)
	if err != nil {
		return err
	}
	if page != "" {
		return rewrite(page, cases, byFamily)
	}
	render := plainTable
	if markdown {
		render = markdownTable
	}
	_, err = fmt.Fprintf(out, "%s\n%s", render(cells("case", byCase)), render(cells("family", byFamily)))
	return err
}
