package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/optimizer/doctor"
	"token-optimizer/internal/optimizer/hook/wrapper"
)

func (a app) explainCommand() *cobra.Command {
	var workdir string
	cmd := &cobra.Command{
		Use:   "explain 'COMMAND'",
		Short: "Say how a command's output would be folded, and why",
		Long: `Say what the after-hook would do with a command's result: fold it, only regroup it, or keep it exact.
With Devin's wrapper installed, first say whether that would take the command in the current
project, why, and what would change that. The command is neither run nor stored.`,
		Example: `  token-optimizer explain 'go test ./...'
  token-optimizer explain --workdir . 'grep -rn TODO src'`,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return errors.New("explain needs one command line, in quotes, as in: token-optimizer explain 'go test -v'")
			}
			return a.explain(devin.Exec{Command: args[0], Workdir: workdir})
		},
	}
	cmd.SetFlagErrorFunc(adviseQuotes)
	cmd.Flags().StringVar(&workdir, "workdir", "",
		"judge a call that names `DIR` as its workdir (default: the current folder)")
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
	env := wrapper.Env{Dirs: dirs, Binary: dirs.Binary(), Project: project, Start: startIn(project), Getenv: os.Getenv}
	return a.print([]byte(doctor.Explain(env, call)), nil)
}
