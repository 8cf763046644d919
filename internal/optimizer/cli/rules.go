package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"token-optimizer/internal/fold/rules"
)

func (a app) rulesCommand() *cobra.Command {
	check := &cobra.Command{
		Use:   "check",
		Short: "Check your own fold rules, and run each one's example",
		Long: "Check the fold rules in ~/.config/token-optimizer/rules/*.toml, and run each one's example.\n" +
			"Exits 1 if any is broken.",
		Example: "  token-optimizer rules check",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.checkRules() },
	}
	list := &cobra.Command{
		Use:   "list",
		Short: "List the fold rules in force, yours and the built-in ones",
		Long: `List the fold rules in force: yours, then the built-in ones that yours do not replace.
A rule whose command is * applies to any output that it matches. Searches, listings, tables
and logs are folded with no rule.`,
		Example: "  token-optimizer rules list",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.listRules() },
	}
	return group(&cobra.Command{
		Use:     "rules",
		Short:   "List the fold rules, and check your own",
		Example: list.Example + "\n" + check.Example,
	}, list, check)
}

func (a app) listRules() error {
	dirs, err := a.dirs()
	if err != nil {
		return err
	}
	set, problems := rules.Load(os.DirFS(dirs.FoldRules()))
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tFROM\tKIND\tCOMMANDS")
	for _, r := range set.List() {
		from, kind := cmp.Or(r.File, "built-in"), cmp.Or(r.Kind, "-")
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", r.Name, from, kind, strings.Join(r.Commands, ", "))
	}
	err = table.Flush()
	for _, problem := range problems {
		problem.File = filepath.Join(dirs.FoldRules(), problem.File)
		a.complain(fmt.Errorf("skipped %s", problem))
	}
	return err
}

func (a app) checkRules() error {
	dirs, err := a.dirs()
	if err != nil {
		return err
	}
	checked, problems := rules.Check(os.DirFS(dirs.FoldRules()))
	for _, problem := range problems {
		problem.File = filepath.Join(dirs.FoldRules(), problem.File)
		fmt.Fprintln(a.stdout, problem)
	}
	fmt.Fprintf(a.stdout, "Rules checked in %s: %d. Problems: %d.\n", dirs.FoldRules(), checked, len(problems))
	if checked+len(problems) == 0 {
		fmt.Fprintln(a.stdout, "To write one, make that folder and see docs/fold-rules.md in the manual.")
	}
	if len(problems) > 0 {
		return status(statusIncomplete)
	}
	return nil
}
