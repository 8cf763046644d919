package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"token-optimizer/internal/fold/rules"
)

func (a app) rulesCommand() *cobra.Command {
	check := &cobra.Command{
		Use:     "check",
		Short:   "Check your own fold rules, and run each one's example",
		Long:    "Check the fold rules in ~/.config/token-optimizer/rules/*.toml, and run each one's example.\nExits 1 if any is broken.",
		Example: "  token-optimizer rules check",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.checkRules() },
	}
	return group(&cobra.Command{Use: "rules", Short: "Work with your own fold rules", Example: check.Example}, check)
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
	if len(problems) > 0 {
		return status(statusIncomplete)
	}
	return nil
}
