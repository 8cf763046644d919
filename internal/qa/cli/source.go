package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"token-optimizer/internal/qa/judge"
	"token-optimizer/internal/qa/online"
	"token-optimizer/internal/qa/report"
	"token-optimizer/internal/session/event"
	"token-optimizer/internal/session/store"
	"token-optimizer/internal/session/transcript"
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
	cmd.Flags().StringVar(&s.db, "sessions-db", "", "`path` of Devin's sessions.db (default: where Devin keeps it)")
}

func (s *source) flags(cmd *cobra.Command) {
	s.storeFlag(cmd)
	f := cmd.Flags()
	f.StringVar(&s.session, "session", "", "one session, by `id` or a unique prefix")
	f.IntVar(&s.limit, "limit", 0, "only the `N` most recent sessions")
	f.StringVar(&s.transcript, "transcript", "", "read this `file` in place of the store")
	f.StringVar(&s.format, "format", "", "the transcript's `format`: atif, claude-code or aider (default: detected)")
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
	case s.transcript != "" && (s.db != "" || s.session != "" || s.limit > 0):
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

func (s *source) open(ctx context.Context) (*store.Store, error) {
	path := s.db
	if path == "" {
		var err error
		if path, err = store.Locate(); err != nil {
			return nil, err
		}
	}
	return store.Open(ctx, path, store.BusyWait)
}

// ids returns the chosen session, or else the most recent ones.
func (s *source) ids(ctx context.Context, st *store.Store) ([]string, error) {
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

// audit judges the chosen sessions, holding one in memory at a time.
func (s *source) audit(cmd *cobra.Command) (report.Audit, error) {
	a := report.Audit{Version: version.Version}
	if err := s.validate(cmd); err != nil {
		return a, err
	}
	ctx := cmd.Context()
	checkURL, err := s.urlChecker(ctx)
	if err != nil {
		return a, err
	}
	if s.transcript != "" {
		session, err := s.readTranscript()
		if err == nil {
			a.Source, a.Sessions = s.transcript, []judge.Result{judge.Audit(session, checkURL)}
		}
		return a, err
	}
	st, err := s.open(ctx)
	if err != nil {
		return a, err
	}
	defer st.Close()
	ids, err := s.ids(ctx, st)
	if err != nil {
		return a, err
	}
	if err := st.Unread(); err != nil && s.session == "" {
		fmt.Fprintln(cmd.ErrOrStderr(), "devin-qa: warning: left out", err)
	}
	a.Source = st.Path
	bar := newProgress(cmd.ErrOrStderr(), len(ids))
	defer bar.clear()
	for i, id := range ids {
		bar.show(i)
		session, err := st.Session(ctx, id)
		if err != nil {
			return a, err
		}
		a.Sessions = append(a.Sessions, judge.Audit(session, checkURL))
	}
	return a, nil
}

func (s *source) readTranscript() (*event.Session, error) {
	dir := s.cwd
	if dir != "" {
		var err error
		if dir, err = filepath.Abs(dir); err != nil {
			return nil, err
		}
	}
	return transcript.Read(s.transcript, s.format, dir)
}

func (s *source) urlChecker(ctx context.Context) (judge.URLChecker, error) {
	if !s.online {
		return nil, nil
	}
	checker, err := online.New(s.hosts)
	return func(url string) (judge.Status, string) { return checker.Check(ctx, url) }, err
}
