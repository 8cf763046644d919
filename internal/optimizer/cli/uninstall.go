package cli

import (
	"github.com/spf13/cobra"

	"token-optimizer/internal/optimizer/install"
)

func (a app) uninstallCommand() *cobra.Command {
	var purge, dryRun bool
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Remove the hooks, the skill and the binaries",
		Long: `Remove our hooks from Devin's config, then the skill and the binaries.
A file that is not ours, or that you changed, stays. So do your own fold rules.

Exit status: 0 done, 1 done in part, 2 refused with nothing removed.`,
		Example: `  token-optimizer uninstall
  token-optimizer uninstall --purge --dry-run`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return a.uninstall(purge, dryRun) },
	}
	addRemovalFlags(cmd, &purge, &dryRun)
	return cmd
}

// addRemovalFlags adds the flags that install and uninstall share.
func addRemovalFlags(cmd *cobra.Command, purge, dryRun *bool) {
	cmd.Flags().Bool("devin", false, "for Devin, which is the only host and so the default")
	cmd.Flags().BoolVar(purge, "purge", false, "when uninstalling, also remove captures, ledger and settings")
	cmd.Flags().BoolVar(dryRun, "dry-run", false, "show what would change, with the config's diff, and write nothing")
}

func (a app) uninstall(purge, dryRun bool) error {
	dirs, err := a.dirs()
	if err != nil {
		return err
	}
	result, err := install.Installer{Dirs: dirs, Out: a.stdout, DryRun: dryRun}.Uninstall(purge)
	if err != nil {
		return err
	}
	return a.finishInstaller(result, dryRun, "token-optimizer is not installed now. Restart Devin if it is running.")
}
