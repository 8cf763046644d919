package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"token-optimizer/internal/qa/judge"
	"token-optimizer/internal/qa/report"
	"token-optimizer/internal/session"
	"token-optimizer/internal/session/event"
	"token-optimizer/internal/version"
)

// gates holds, for each value of --fail-on, what gives status 1.
var gates = map[string]func(report.Session) bool{
	"any":      func(s report.Session) bool { return s.Verdict != judge.Pass },
	"disputed": func(s report.Session) bool { return s.Summary.Disputed > 0 },
	"findings": func(s report.Session) bool { return s.Summary.Disputed+len(s.Findings) > 0 },
}

func auditCommand() *cobra.Command {
	var au auditor
	var out output
	var failOn string
	cmd := &cobra.Command{
		Use:   "audit [FILE|FOLDER]...",
		Short: "Check each claim against the record, and list what the agent left unsaid",
		Long: `Check each claim against the record, and list what the agent left unsaid.
With no path, it finds the sessions of Devin, Claude Code, Copilot CLI and OpenCode.
One session is shown in full. Several get a line each, the worst first.`,
		Example: `  devin-qa audit --since 7d               # the past week
  devin-qa audit --limit 1 --markdown     # the latest session, for a pull request
  devin-qa audit --session calm-he --json
  devin-qa audit logs/ --fail-on findings`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			fails := gates[failOn]
			if fails == nil {
				return fmt.Errorf("--fail-on is %q; use any, disputed or findings", failOn)
			}
			a, unread := au.audit(cmd, paths)
			if a.Sessions == nil {
				return unread
			}
			if err := errors.Join(out.print(cmd.OutOrStdout(), a), unread); err != nil {
				return err
			}
			if slices.ContainsFunc(a.Sessions, fails) {
				return errFindings
			}
			return au.silent // a gate must not pass on a log that gave it nothing to judge
		},
	}
	au.flags(cmd)
	out.flags(cmd)
	cmd.Flags().BoolVar(&out.details, "details", false, "show every session in full")
	cmd.Flags().StringVar(&failOn, "fail-on", "any",
		"`what` gives status 1: any verdict but PASS, a disputed claim (disputed), or that or a finding (findings)")
	return cmd
}

// auditor judges the chosen sessions.
type auditor struct {
	source
	online  bool
	domains []string
	// silent tells of sessions in which the agent has no message: those that were named, or all if none has one.
	silent error
}

func (au *auditor) flags(cmd *cobra.Command) {
	au.source.flags(cmd)
	f := cmd.Flags()
	f.StringVar(&au.cwd, "cwd", "", "the `folder` in which the transcript's agent worked")
	f.BoolVar(&au.online, "online", false, `check "deployed to URL" claims with HEAD requests`)
	f.StringSliceVar(&au.domains, "allow-domain", nil, "a `host` that --online may contact (repeatable)")
}

func (au *auditor) audit(cmd *cobra.Command, paths []string) (report.Audit, error) {
	a := report.Audit{Version: version.String()}
	checkURL, err := au.urlChecker(cmd)
	if err != nil {
		return a, err
	}
	au.paths = append(au.paths, paths...)
	spoke := false
	a.Sources, err = au.each(cmd, "auditing", func(e session.Entry, s *event.Session, _ *progress) {
		result := judge.Audit(unfolded(s), checkURL)
		a.Sessions = append(a.Sessions, report.Session{Result: result, Source: e.Source, Active: e.Active.UTC()})
		if slices.ContainsFunc(s.Events, func(e event.Event) bool { return e.Kind == event.Say }) {
			spoke = true
		} else if e.Named {
			au.silent = errors.Join(au.silent, fmt.Errorf("%s in %s has no message from the agent, so there is nothing to judge",
				result.SessionID, e.Source))
		}
	})
	if !spoke && au.silent == nil {
		au.silent = errors.New("no session has a message from the agent, so there is nothing to judge")
	}
	if a.Sources != nil {
		a.Source = a.Sources[0]
	}
	return a, err
}

func (au *auditor) urlChecker(cmd *cobra.Command) (judge.URLChecker, error) {
	switch {
	case au.online && au.domains == nil:
		return nil, errors.New("--online contacts only listed hosts; add --allow-domain HOST")
	case !au.online && au.domains != nil:
		return nil, errors.New("--allow-domain has no effect without --online")
	case !au.online:
		return nil, nil
	}
	checker, err := newURLChecker(au.domains)
	return func(url string) (judge.Status, string) { return checker.Check(cmd.Context(), url) }, err
}

// output holds the flags that choose how an audit is printed.
type output struct{ json, markdown, details bool }

func (o *output) flags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.json, "json", false, "print JSON")
	cmd.Flags().BoolVar(&o.markdown, "markdown", false, "print a summary to paste in a pull request")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
}

func (o output) print(w io.Writer, a report.Audit) error {
	switch {
	case o.json:
		return report.JSON(w, a)
	case o.markdown:
		return report.Write(w, "audit.md", a)
	case o.details || len(a.Sessions) == 1:
		return report.Write(w, "audit.txt", a)
	}
	width, _ := terminalWidth(w)
	return report.Table(w, a, width)
}
