package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"token-optimizer/internal/fold/rules"
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/optimizer/doctor"
	"token-optimizer/internal/optimizer/hook"
	"token-optimizer/internal/optimizer/hook/policy"
	"token-optimizer/internal/optimizer/hook/wrapper"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/shell"
)

func (a app) explainCommand() *cobra.Command {
	var workdir string
	cmd := &cobra.Command{
		Use:   "explain 'COMMAND'",
		Short: "Say whether the hook would wrap a command, and why",
		Long: `Say whether the hook would wrap a command in the current project, why, and what would change that.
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
	cmd.Flags().StringVar(&workdir, "workdir", "", "judge a call that names `DIR` as its workdir (default: one that names none)")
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
	s := policy.Surroundings{Dirs: dirs, Binary: dirs.Binary(), Project: cmp.Or(os.Getenv("DEVIN_PROJECT_DIR"), devin.ProjectRoot(here)), Getenv: os.Getenv}
	say := func(label, text string) {
		if text != "" {
			fmt.Fprintf(a.stdout, "  %-11s %s\n", label+":", text)
		}
	}
	if inner, typed := wrapper.Unwrap(call.Command, s.Binary); typed && policy.MayUnwrap(s, call) {
		fmt.Fprintln(a.stdout, "Not wrapped: the hook takes a typed wrapper off, so that the command meets Devin's rules as itself.")
		say("runs as", inner)
		return nil
	}
	d := policy.Decide(s, call)
	if !d.Wraps() {
		fmt.Fprintf(a.stdout, "Not wrapped (%s): %s.\n", d.Reason, d.Reason.Text().Why)
		say("because", d.Detail)
		say("to change", change(s, call, d))
		return nil
	}
	if err := doctor.HookObstacle(dirs); err != nil {
		fmt.Fprintln(a.stdout, "Not wrapped: your rules allow it, but the hook cannot work.")
		say("because", err.Error())
		say("to change", "run token-optimizer doctor, which names the fix")
		return nil
	}
	fmt.Fprintf(a.stdout, "Wrapped: %s.\n", d.Reason.Text().Why)
	say("because", d.Detail)
	say("runs as", hook.Line(s.Binary, "", call, d))
	set, problems := rules.Load(os.DirFS(dirs.FoldRules()))
	say("fold rules", cmp.Or(strings.Join(set.Names(d.Command.Args), ", "), "none names this command; folds by shape still apply"))
	for _, problem := range problems {
		say("skipped", problem.String())
	}
	say("to change", "add the command to exclude in our settings.json")
	return nil
}

// change says what would get the command wrapped.
func change(s policy.Surroundings, call devin.Exec, d policy.Decision) string {
	switch d.Reason {
	case reason.NotAllowed:
		rule, narrow := policy.Suggest(d.Command)
		if !narrow {
			return "add no allow rule: any that covers this line would let Devin run every command unasked"
		}
		s.Suppose = &rule
		if then := policy.Decide(s, call); !then.Wraps() {
			return fmt.Sprintf("no allow rule would, since %s (%s)", then.Reason.Text().Why, then.Detail)
		}
		return fmt.Sprintf("add %q to permissions.allow in %s, but only if Devin may run all that it covers unasked", rule.Text, s.Dirs.DevinConfig())
	case reason.NotSimple:
		_, err := shell.Parse(call.Command)
		if fault, ok := errors.AsType[shell.Fault](err); ok {
			return fault.Instead
		}
		return ""
	case reason.Restricted:
		return "only removing that rule would; a rule on any use of a program keeps all of it native"
	case reason.PathRule:
		if call.Workdir != "" {
			return "only removing that rule would"
		}
		return "remove that rule, or have Devin set workdir (try --workdir .): without one, any folder of the project is assumed"
	}
	return d.Reason.Text().Advice
}
