package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"token-optimizer/internal/qa/judge"
	"token-optimizer/internal/qa/online"
	"token-optimizer/internal/qa/report"
	"token-optimizer/internal/session"
	"token-optimizer/internal/session/event"
	"token-optimizer/internal/version"
)

// source holds the flags that choose the sessions to audit, and how.
type source struct {
	db, session             string
	limit                   int
	transcript, format, cwd string
	online                  bool
	hosts                   []string
}

func (s *source) storeFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.db, "sessions-db", "", "`path` of Devin's sessions.db, or of its folder (default: where Devin keeps it)")
}

func (s *source) flags(cmd *cobra.Command) {
	s.storeFlag(cmd)
	f := cmd.Flags()
	f.StringVar(&s.session, "session", "", "one session, by `id` or a unique prefix")
	f.IntVar(&s.limit, "limit", 0, "only the `N` most recent sessions")
	f.StringVar(&s.transcript, "transcript", "", "read this `file` in place of the store")
	f.StringVar(&s.format, "format", "", "the transcript's `format`: atif, claude-code or aider (default: detected)")
}

// auditFlags adds to flags those that bear only on judging.
func (s *source) auditFlags(cmd *cobra.Command) {
	s.flags(cmd)
	f := cmd.Flags()
	f.StringVar(&s.cwd, "cwd", "", "the `folder` in which the transcript's agent worked")
	f.BoolVar(&s.online, "online", false, `check "deployed to URL" claims with HEAD requests`)
	f.StringSliceVar(&s.hosts, "allow-domain", nil, "a `host` that --online may contact (repeatable)")
}

func (s *source) validate(cmd *cobra.Command) error {
	given := cmd.Flags().Changed
	for _, name := range []string{"session", "transcript", "sessions-db"} {
		if given(name) && cmd.Flag(name).Value.String() == "" {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	switch {
	case given("limit") && s.limit < 1:
		return errors.New("--limit must be 1 or more")
	case s.transcript != "" && slices.ContainsFunc([]string{"sessions-db", "session", "limit"}, given):
		return errors.New("--transcript holds one session; it does not go with --session, --limit or --sessions-db")
	case s.transcript == "" && (s.format != "" || s.cwd != ""):
		return errors.New("--format and --cwd go with --transcript")
	case s.online && len(s.hosts) == 0:
		return errors.New("--online contacts only listed hosts; add --allow-domain HOST")
	case !s.online && len(s.hosts) > 0:
		return errors.New("--allow-domain has no effect without --online")
	}
	return nil
}

// needsOneChoice refuses a command that names no sessions, or names them twice.
func needsOneChoice(cmd *cobra.Command, all bool) error {
	if all == (cmd.Flags().Changed("session") || cmd.Flags().Changed("transcript")) {
		return fmt.Errorf("%s needs one of --session ID, --all and --transcript FILE", cmd.Name())
	}
	return nil
}

func (s *source) open(ctx context.Context) (*session.Store, error) {
	path := s.db
	if path == "" {
		var err error
		if path, err = session.Locate(); err != nil {
			return nil, err
		}
	}
	return session.Open(ctx, path, session.BusyWait)
}

// ids returns the chosen session, or else the most recent ones.
func (s *source) ids(ctx context.Context, st *session.Store) ([]string, error) {
	if s.session == "" {
		return st.Recent(ctx, s.limit)
	}
	id, err := st.Find(ctx, s.session)
	return []string{id}, err
}

// one returns the chosen session, or else the most recent.
func (s source) one(ctx context.Context) (*event.Session, error) {
	st, err := s.open(ctx)
	if err != nil {
		return nil, err
	}
	defer st.Close()
	s.limit = 1
	ids, err := s.ids(ctx, st)
	if err != nil {
		return nil, err
	}
	return st.Session(ctx, ids[0])
}

// each hands over the chosen sessions, holding one in memory at a time, and returns
// where they came from. If only some cannot be read, the error is session.ErrUnreadable.
func (s *source) each(cmd *cobra.Command, verb string, visit func(*event.Session, *progress)) (from string, err error) {
	if err := s.validate(cmd); err != nil {
		return "", err
	}
	bar := newProgress(cmd.ErrOrStderr(), verb)
	defer bar.clear()
	if s.transcript != "" {
		one, err := s.readTranscript()
		if err == nil {
			visit(one, bar)
		}
		return s.transcript, err
	}
	ctx := cmd.Context()
	st, err := s.open(ctx)
	if err != nil {
		return "", err
	}
	defer st.Close()
	ids, err := s.ids(ctx, st)
	if err != nil {
		return "", err
	}
	var unreadable []error
	for i, id := range ids {
		bar.session(i, len(ids))
		switch one, err := st.Session(ctx, id); {
		case errors.Is(err, session.ErrUnreadable):
			unreadable = append(unreadable, err)
		case err != nil:
			return "", err
		default:
			visit(one, bar)
		}
	}
	return st.Path, errors.Join(unreadable...)
}

// someWereRead reports whether there is a result to give, though err may tell of sessions left out.
func someWereRead(sessions int, err error) bool {
	return err == nil || sessions > 0 && errors.Is(err, session.ErrUnreadable)
}

// audit judges the chosen sessions.
func (s *source) audit(cmd *cobra.Command) (report.Audit, error) {
	a := report.Audit{Version: version.Version}
	checkURL, err := s.urlChecker(cmd.Context())
	if err != nil {
		return a, err
	}
	a.Source, err = s.each(cmd, "audited", func(one *event.Session, _ *progress) {
		a.Sessions = append(a.Sessions, judge.Audit(unfolded(one), checkURL))
	})
	return a, err
}

func (s *source) readTranscript() (*event.Session, error) {
	dir := s.cwd
	if dir != "" {
		var err error
		if dir, err = filepath.Abs(dir); err != nil {
			return nil, err
		}
	}
	return session.Read(s.transcript, s.format, dir)
}

func (s *source) urlChecker(ctx context.Context) (judge.URLChecker, error) {
	if !s.online {
		return nil, nil
	}
	checker, err := online.New(s.hosts)
	return func(url string) (judge.Status, string) { return checker.Check(ctx, url) }, err
}
