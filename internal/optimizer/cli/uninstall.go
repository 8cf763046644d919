package cli

import (
	"github.com/spf13/cobra"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/optimizer/install"
)

func (a app) uninstallCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Remove the hooks, plugins, skill and binaries",
		Long: `Remove our hooks, plugins and skill from the named hosts, or from all. The binaries go with the last host.
A file that is not ours, or that you changed, stays. So do your own fold rules.

Exit status: 0 done, 1 done in part, 2 refused with nothing removed.`,
		Example: `  token-optimizer uninstall
  token-optimizer uninstall --claude
  token-optimizer uninstall --purge --dry-run`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.uninstall(installFlags{cmd}) },
	}
	addSharedFlags(cmd)
	return cmd
}

// addSharedFlags adds the flags that install and uninstall share.
func addSharedFlags(cmd *cobra.Command) {
	for _, s := range (install.Record{}).Setups(paths.Dirs{}) {
		cmd.Flags().Bool(s.Name, false, "for "+s.Title)
	}
	cmd.Flags().Bool("purge", false, "when uninstalling, also remove captures, ledger and settings")
	cmd.Flags().Bool("dry-run", false, "show what would change, with the config's diff, and write nothing")
}

func (a app) uninstall(f installFlags) error {
	dirs, err := a.dirs()
	if err != nil {
		return err
	}
	result, err := a.installer(dirs, f.on("dry-run")).Uninstall(f.on("purge"), f.hosts()...)
	if err != nil {
		return err
	}
	state := "is not installed now"
	if staying := result.Record.Installed(dirs); len(staying) > 0 {
		state = "stays installed for " + titles(staying)
	}
	return a.finishInstaller(result, f.on("dry-run"), "token-optimizer "+state+". Restart any agent that is running.")
}
