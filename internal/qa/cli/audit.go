package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"token-optimizer/internal/qa/judge"
	"token-optimizer/internal/qa/report"
	"token-optimizer/internal/qa/sample"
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
	// silent tells of sessions in which the agent has no message: those that were named, the logs in a named folder, or all if none has one.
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
	checkURL, err := newURLChecker(cmd.Context(), au.domains)
	switch {
	case au.online && au.domains == nil:
		return a, errors.New("--online contacts only listed hosts; add --allow-domain HOST")
	case !au.online && au.domains != nil:
		return a, errors.New("--allow-domain has no effect without --online")
	case err != nil:
		return a, err
	case !au.online:
		checkURL = nil
	}
	au.paths = append(au.paths, paths...)
	spoke := false
	a.Sources, err = au.each(cmd, "auditing", func(e session.Entry, s *event.Session, _ *progress) {
		result := judge.Audit(unfolded(s), checkURL)
		a.Sessions = append(a.Sessions, report.Session{Result: result, Source: e.Source, Active: e.Active.UTC()})
		if slices.ContainsFunc(s.Events, func(e event.Event) bool { return e.Kind == event.Say }) {
			spoke = true
		} else if inStore := s.Surface == session.Devin || s.Surface == session.OpenCode; e.Named || au.paths != nil && !inStore {
			au.silent = errors.Join(au.silent, fmt.Errorf("%s in %s has no message from the agent, so there is nothing to judge",
				result.SessionID, e.Source))
		}
	})
	if !spoke && au.silent == nil {
		au.silent = errors.New("no session has a message from the agent, so there is nothing to judge")
	}
	a.Source = cmp.Or(a.Sources...)
	return a, err
}

func reportCommand() *cobra.Command {
	var au auditor
	var out string
	cmd := &cobra.Command{
		Use:   "report --out FILE [FILE|FOLDER]...",
		Short: "Write the audit as one self-contained HTML file",
		Long:  "Write the audit as one self-contained HTML file. Exits 0 once it is written, whatever the verdicts.",
		RunE: func(cmd *cobra.Command, paths []string) error {
			if out == "" {
				return errors.New("report needs --out FILE")
			}
			a, unread := au.audit(cmd, paths)
			if a.Sessions == nil {
				return unread
			}
			return errors.Join(writeReport(cmd.OutOrStdout(), out, a), unread)
		},
	}
	au.flags(cmd)
	cmd.Flags().StringVar(&out, "out", "", "the HTML `file` to write")
	return cmd
}

func demoCommand() *cobra.Command {
	how := output{details: true}
	var out string
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Audit a few made-up sessions; needs no agent",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := os.MkdirTemp("", "devin-qa-demo-")
			if err != nil {
				return err
			}
			defer os.RemoveAll(dir)
			db := filepath.Join(dir, "sessions.db")
			if err := sample.Write(db, sample.Demo()...); err != nil {
				return err
			}
			a, err := new(auditor).audit(cmd, []string{db})
			if err != nil {
				return err
			}
			a.Source, a.Sources, a.Notice = "(demo)", []string{"(demo)"}, "Demo: these sessions are made up. None of yours was read."
			for i := range a.Sessions {
				a.Sessions[i].Source = a.Source
			}
			if out != "" {
				return writeReport(cmd.OutOrStdout(), out, a)
			}
			return how.print(cmd.OutOrStdout(), a)
		},
	}
	how.flags(cmd)
	cmd.Flags().StringVar(&out, "out", "", "write the HTML report to this `file`")
	return cmd
}
