package cli

import (
	"github.com/spf13/cobra"

	"token-optimizer/internal/version"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		Run:   func(cmd *cobra.Command, _ []string) { cmd.Println(cmd.Root().Name(), version.Version) },
	}
}
