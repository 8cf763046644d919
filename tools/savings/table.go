package main

import (
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
)

// cells lays rows out under a heading.
func cells(subject string, rows []row) [][]string {
	table := [][]string{{subject, "native tokens", "facts", "default: saved", "facts", "harmed", "--fold-failures: saved", "facts", "harmed"}}
	for _, r := range rows {
		facts := func(s score) string { return fmt.Sprintf("%d/%d", s.kept, r.facts) }
		line := []string{r.name, strconv.Itoa(r.native.tokens), facts(r.native)}
		for _, s := range []score{r.byDefault, r.foldFailures} {
			saved := 100 * float64(r.native.tokens-s.tokens) / float64(max(r.native.tokens, 1))
			line = append(line, fmt.Sprintf("%.1f%%", saved), facts(s), strconv.Itoa(s.harmed))
		}
		table = append(table, line)
	}
	return table
}

func plainTable(table [][]string) string {
	var out strings.Builder
	aligned := tabwriter.NewWriter(&out, 0, 0, 2, ' ', tabwriter.AlignRight)
	for _, line := range table {
		fmt.Fprintln(aligned, strings.Join(line, "\t")+"\t")
	}
	aligned.Flush()
	return out.String()
}

func markdownTable(table [][]string) string {
	var out strings.Builder
	for i, line := range table {
		fmt.Fprintf(&out, "| %s |\n", strings.Join(line, " | "))
		if i == 0 {
			fmt.Fprintf(&out, "|---|%s\n", strings.Repeat("--:|", len(line)-1))
		}
	}
	return out.String()
}
