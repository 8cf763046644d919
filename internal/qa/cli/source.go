package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"token-optimizer/internal/session"
	"token-optimizer/internal/session/event"
)

// source holds the flags and arguments that choose sessions.
type source struct {
	stores, paths, sessions, hosts []string
	all                            bool
	limit                          int
	since, format, cwd             string
}

func (s *source) storeFlag(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&s.stores, "sessions-db", nil, "`path` of Devin's sessions.db, or of its folder (default: where Devin keeps it)")
}

func (s *source) flags(cmd *cobra.Command) {
	s.storeFlag(cmd)
	cmd.Args = cobra.ArbitraryArgs
	f := cmd.Flags()
	f.BoolVar(&s.all, "all", false, "every session (the default)")
	f.StringArrayVar(&s.sessions, "session", nil, "only this session, by `id` or a unique prefix (repeatable)")
	f.IntVar(&s.limit, "limit", 0, "only the `N` most recent sessions")
	f.StringVar(&s.since, "since", "", "only sessions active since this `time`: 12h, 7d, 2w or 2026-10-01")
	f.StringSliceVar(&s.hosts, "host", nil, "look only for this `agent`'s sessions: "+strings.Join(session.Hosts, ", "))
	f.StringArrayVar(&s.paths, "transcript", nil, "read this file or folder, as if its `path` were an argument (repeatable)")
	f.StringVar(&s.format, "format", "", "the transcripts' `format`: atif, claude-code, copilot or aider (default: detected)")
}

func (s *source) validate(cmd *cobra.Command) error {
	switch given := cmd.Flags().Changed; {
	case slices.Contains(slices.Concat(s.stores, s.paths, s.sessions), ""), given("since") && s.since == "":
		return errors.New("a path, a session or --since is empty")
	case given("limit") && s.limit < 1:
		return errors.New("--limit must be 1 or more")
	case s.sessions != nil && (s.all || s.since != ""):
		return errors.New("--session names the sessions; it does not go with --all or --since")
	case s.paths == nil && (s.format != "" || s.cwd != ""):
		return errors.New("--format and --cwd go with a transcript")
	case s.hosts != nil && (s.paths != nil || s.stores != nil):
		return errors.New("--host says where to look; it does not go with a path or --sessions-db")
	case slices.ContainsFunc(s.hosts, func(host string) bool { return !slices.Contains(session.Hosts, host) }):
		return fmt.Errorf("--host is %q; use one of %s", strings.Join(s.hosts, ","), strings.Join(session.Hosts, ", "))
	}
	return nil
}

// parseSince reads a span of time before now, or a date in the local time zone.
func parseSince(text string, now time.Time) (time.Time, error) {
	for unit, days := range map[string]int{"d": 1, "w": 7} {
		if n, err := strconv.ParseUint(strings.TrimSuffix(text, unit), 10, 16); err == nil && strings.HasSuffix(text, unit) {
			return now.AddDate(0, 0, -days*int(n)), nil
		}
	}
	if span, err := time.ParseDuration(text); err == nil && span > 0 {
		return now.Add(-span), nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if t, err := time.ParseInLocation(layout, text, now.Location()); err == nil || text == "" {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("--since is %q; give a span such as 12h, 7d or 2w, or a date such as 2026-10-01", text)
}

// catalog lists the sessions of the named places, or else of the usual ones.
// An error tells of places that are left out; the catalog holds the rest.
func (s *source) catalog(ctx context.Context) (*session.Catalog, error) {
	c := &session.Catalog{Format: s.format}
	var err error
	if s.cwd != "" {
		c.Dir, err = filepath.Abs(s.cwd)
	}
	for _, path := range s.stores {
		err = errors.Join(err, c.AddDevin(ctx, path))
	}
	for _, path := range s.paths {
		err = errors.Join(err, c.Add(ctx, path))
	}
	if s.stores != nil || s.paths != nil {
		return c, err
	}
	var tried []string
	for _, host := range session.Hosts {
		switch path, found := session.Usual(host); {
		case s.hosts != nil && !slices.Contains(s.hosts, host):
		case !found:
			tried = append(tried, path)
		case host == "devin":
			err = errors.Join(err, c.AddDevin(ctx, path))
		default:
			err = errors.Join(err, c.Add(ctx, path))
		}
	}
	if err == nil && c.Sources == nil {
		err = fmt.Errorf("%ws in %s; name a file or a folder, or try `devin-qa demo`", session.ErrNoSession, strings.Join(tried, ", "))
	}
	return c, err
}

// choose returns the entries that the flags select, before any --limit.
func (s *source) choose(c *session.Catalog, since time.Time) (chosen []session.Entry, err error) {
	if s.sessions == nil {
		if chosen = c.Since(since); s.paths == nil || s.limit > 0 { // named files keep their order
			slices.SortStableFunc(chosen, func(a, b session.Entry) int { return cmp.Or(b.Active.Compare(a.Active), cmp.Compare(a.ID, b.ID)) })
		}
	}
	for _, id := range s.sessions {
		e, missing := c.Find(id)
		if err = errors.Join(err, missing); missing == nil {
			e.Named = true
			chosen = append(chosen, e)
		}
	}
	return chosen, err
}

// each hands over the chosen sessions, holding one in memory at a time, and returns where
// they came from. One that cannot be read is told of in the error, and the rest are still read.
func (s *source) each(cmd *cobra.Command, verb string, visit func(session.Entry, *event.Session, *progress)) ([]string, error) {
	since, err := parseSince(s.since, time.Now())
	if err = errors.Join(err, s.validate(cmd)); err != nil {
		return nil, err
	}
	c, unlisted := s.catalog(cmd.Context())
	if unlisted != nil && c.Sources == nil {
		return nil, unlisted
	}
	defer c.Close()
	entries, missing := s.choose(c, since)
	failed, broken, read := []error{cmp.Or(unlisted, missing)}, map[string]bool{}, 0
	bar := newProgress(cmd.ErrOrStderr(), verb, len(entries), s.limit)
	defer bar.clear()
	for _, e := range entries {
		if broken[e.Source] || s.limit > 0 && read == s.limit {
			continue
		}
		switch one, err := e.Read(cmd.Context()); {
		case err == nil:
			visit(e, one, bar)
			read++
		case e.Named || !errors.Is(err, session.ErrNotSession), s.paths != nil && errors.Is(err, session.ErrCutOff):
			// A database that is busy or damaged would say so again for each of its sessions.
			failed, broken[e.Source] = append(failed, err), !errors.Is(err, session.ErrNoSession)
		case s.paths != nil && strings.Contains(filepath.Base(e.Source), ".jsonl"):
			bar.clear()
			fmt.Fprintln(cmd.ErrOrStderr(), "devin-qa: skipped:", err)
		}
		bar.next()
	}
	if err = errors.Join(failed...); err == nil && read == 0 {
		err = fmt.Errorf("%ws in %s", session.ErrNoSession, strings.Join(c.Sources, ", "))
		if s.since != "" {
			err = fmt.Errorf("%w since %s", err, since.Format("2006-01-02 15:04"))
		}
	}
	return c.Sources, err
}

// one returns the chosen session, or else the most recent.
func (s source) one(cmd *cobra.Command) (found *event.Session, err error) {
	s.limit = 1
	_, err = s.each(cmd, "reading", func(_ session.Entry, one *event.Session, _ *progress) { found = one })
	if found != nil {
		return found, nil // what is wrong with other records is beside the point
	}
	return nil, err
}
