// Command savings prints, as Markdown tables, the o200k tokens saved and the facts
// kept on the project's recordings. Run it from the top of the repository.
//
//	go run ./tools/savings [-corpus FOLDER]
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"os"
)

func main() {
	dir := flag.String("corpus", "testdata/corpus", "the `folder` of cases")
	flag.Parse()
	if err := run(os.Stdout, *dir); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer, dir string) error {
	cases, err := Load(dir)
	if err != nil {
		return err
	}
	byCase, byFamily, err := measure(cases)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "%s\n%s", table("Case", byCase), table("Family", byFamily))
	return err
}

func table(subject string, rows []row) string {
	text := "| " + subject + " | Native tokens | Facts | Default: saved | Facts | Harmed | `--fold-failures`: saved | Facts | Harmed |\n" +
		"|---|--:|--:|--:|--:|--:|--:|--:|--:|\n"
	for _, r := range rows {
		text += fmt.Sprintf("| %s | %d | %d/%d |", r.name, r.native.tokens, r.native.kept, r.facts)
		for _, s := range []score{r.byDefault, r.foldFailures} {
			saved := 100 * float64(r.native.tokens-s.tokens) / float64(max(r.native.tokens, 1))
			text += fmt.Sprintf(" %.1f%% | %d/%d | %d |", saved, s.kept, r.facts, s.harmed)
		}
		text += "\n"
	}
	return text
}
