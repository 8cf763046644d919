package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/optimizer/explain"
	"token-optimizer/internal/optimizer/hook/policy"
)

func (a app) explainCommand() *cobra.Command {
	var workdir string
	cmd := &cobra.Command{
		Use:   "explain 'COMMAND'",
		Short: "Say how a command's output would be folded, and why",
		Long: `Say whether the wrapper would take a command in the current project, why, and what would change that.
Then say what the after-hook would do with its result: fold it, only regroup it, or keep it exact.
Nothing is run or stored.`,
		Example: `  token-optimizer explain 'go test ./...'
  token-optimizer explain --workdir . 'grep -rn TODO src'`,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("explain needs one command line, in quotes, as in: token-optimizer explain 'go test -v'")
			}
			return a.explain(devin.Exec{Command: args[0], Workdir: workdir})
		},
	}
	cmd.Flags().StringVar(&workdir, "workdir", "",
		"judge a call that names `DIR` as its workdir (default: one that names none)")
	return cmd
}

func (a app) explain(call devin.Exec) error {
	dirs, err := a.dirs()
	if err != nil {
		return err
	}
	here, err := os.Getwd()
	if err != nil {
		return err
	}
	if call.Workdir != "" && !filepath.IsAbs(call.Workdir) {
		call.Workdir = filepath.Join(here, call.Workdir)
	}
	project := cmp.Or(os.Getenv("DEVIN_PROJECT_DIR"), devin.ProjectRoot(here))
	around := policy.Surroundings{Dirs: dirs, Binary: dirs.Binary(), Project: project, Getenv: os.Getenv}
	return a.print([]byte(explain.Call(around, call)), nil)
}
