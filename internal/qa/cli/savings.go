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
	"token-optimizer/internal/optimizer/after"
	"token-optimizer/internal/optimizer/settings"
	"token-optimizer/internal/qa/report"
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
			engine, err := usersEngine()
			if err != nil {
				return err
			}
			src.paths = append(src.paths, named...)
			r, stdout := report.NewSavings(), cmd.OutOrStdout()
			sources, unread := src.each(cmd, "replaying", func(_ session.Entry, s *event.Session, bar *progress) { r.Add(engine, s, bar.within) })
			switch r.Source = strings.Join(sources, ", "); {
			case r.Sessions == 0:
			case r.Total.Tokens == 0:
				err = fmt.Errorf("%s holds no tool's result, so there is nothing to replay", r.Source)
			case out != "":
				if err = writeFile(out, sources, func(w io.Writer) error { return report.Write(w, "savings.html", r) }); err == nil && !asJSON {
					fmt.Fprintln(stdout, "wrote", out)
				}
			case !asJSON:
				err = report.Write(stdout, "savings.txt", r)
			}
			if err == nil && asJSON && r.Sessions > 0 {
				err = report.JSON(stdout, r)
			}
			return errors.Join(err, unread)
		},
	}
	src.flags(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().StringVar(&out, "out", "", "write an HTML page to this `file`")
	return cmd
}

// usersEngine returns the hook of a usual install, with the user's own settings and fold rules if there are any.
func usersEngine() (engine after.Engine, err error) {
	engine = after.Engine{Settings: settings.Default(), Program: "~/.local/bin/" + paths.Name, Fold: fold.Fold}
	if dirs, noHome := paths.FromEnv(os.Getenv); noHome == nil {
		own, _ := rules.Load(os.DirFS(dirs.FoldRules())) // the hook passes over a faulty rule too
		engine.Fold = func(in fold.Input, opt fold.Options) fold.Result {
			opt.Rules = own
			return fold.Fold(in, opt)
		}
		engine.Settings, err = settings.Load(dirs)
	}
	return engine, err
}
