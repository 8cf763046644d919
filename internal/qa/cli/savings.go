package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/fold"
	"token-optimizer/internal/fold/rules"
	"token-optimizer/internal/optimizer/settings"
	"token-optimizer/internal/qa/report"
	"token-optimizer/internal/qa/savings"
	"token-optimizer/internal/session"
	"token-optimizer/internal/session/event"
)

func savingsCommand() *cobra.Command {
	var src source
	var asJSON bool
	var out string
	cmd := &cobra.Command{
		Use:   "savings [FILE|FOLDER]...",
		Short: "Show where the tokens went, and what token-optimizer would have saved",
		Long: `Replay your own sessions through the code that token-optimizer runs after each tool call.
With no path, it finds the sessions of Devin, Claude Code, Copilot CLI and OpenCode, and
shows each agent apart. It stores nothing, and needs nothing installed.`,
		Example: `  devin-qa savings --since 7d
  devin-qa savings --out savings.html`,
		RunE: func(cmd *cobra.Command, named []string) error {
			replay, err := newReplay()
			if err != nil {
				return err
			}
			src.paths = append(src.paths, named...)
			sources, unread := src.each(cmd, "replaying", func(_ session.Entry, s *event.Session, bar *progress) {
				replay.Add(s, bar.within)
			})
			from := strings.Join(sources, ", ")
			r := replay.Report(from)
			switch {
			case r.Sessions == 0:
				return unread
			case r.Total.Tokens == 0:
				return errors.Join(fmt.Errorf("%s holds no tool's result, so there is nothing to replay", from), unread)
			}
			return errors.Join(writeSavings(cmd.OutOrStdout(), r, sources, out, asJSON), unread)
		},
	}
	src.flags(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().StringVar(&out, "out", "", "write an HTML page to this `file`")
	return cmd
}

// newReplay takes the user's own settings and fold rules, if there are any.
func newReplay() (*savings.Replay, error) {
	dirs, err := paths.FromEnv(os.Getenv)
	if err != nil {
		return savings.New(settings.Default(), fold.Fold), nil //nolint:nilerr // with no home there are none
	}
	chosen, err := settings.Load(dirs)
	own, _ := rules.Load(os.DirFS(dirs.FoldRules())) // the hook passes over a faulty rule too
	return savings.New(chosen, func(in fold.Input, opt fold.Options) fold.Result {
		opt.Rules = own
		return fold.Fold(in, opt)
	}), err
}

func writeSavings(stdout io.Writer, r savings.Report, sources []string, path string, asJSON bool) error {
	if path != "" {
		if err := writeFile(path, sources, func(w io.Writer) error { return report.SavingsHTML(w, r) }); err != nil {
			return err
		}
	}
	switch {
	case asJSON:
		return report.JSON(stdout, r)
	case path != "":
		_, err := fmt.Fprintln(stdout, "wrote", path)
		return err
	}
	return report.Savings(stdout, r)
}
