package flow

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"token-optimizer/internal/owner/sanitize"
	"token-optimizer/internal/owner/thread"
)

// StatusVersion is the format of a Status as JSON.
const StatusVersion = 1

// Status is where the issues stand.
type Status struct {
	Version int           `json:"version"`
	Issues  []IssueStatus `json:"issues"`
	ACUs    float64       `json:"acus"`
	// CleanStreak counts the latest pull requests in a row whose reviews never said FIX FIRST.
	CleanStreak int `json:"clean_streak"`
}

// IssueStatus is one issue that we have worked on. Its cost includes a session that still runs.
type IssueStatus struct {
	Number   int          `json:"number"`
	Title    string       `json:"title"`
	Phase    thread.Phase `json:"phase"`
	Next     string       `json:"next"`
	Sessions int          `json:"sessions"`
	Seconds  int          `json:"seconds"`
	ACUs     float64      `json:"acus"`
	// CostKnown is false where no session has reported any ACUs, as on some plans and for local agents.
	CostKnown bool    `json:"cost_known"`
	Budget    float64 `json:"budget"`
	Pulls     []int   `json:"pulls"`
}

// Status reads every issue that we have claimed. It changes nothing.
func (c *Coordinator) Status(ctx context.Context) (Status, error) {
	status := Status{Version: StatusVersion, Issues: []IssueStatus{}}
	issues, err := c.list(ctx, 0, OwnedLabel, EndedLabel)
	if err != nil {
		return Status{}, err
	}
	var pulls []thread.Pull
	for _, issue := range issues {
		if issue.Comments == 0 {
			continue
		}
		v := visit{Coordinator: c, issue: issue}
		unread := v.read(ctx, true)
		if _, damaged := errors.AsType[thread.StateError](unread); damaged || v.h.State.Phase != thread.Unclaimed {
			row := v.status(unread)
			status.Issues, status.ACUs = append(status.Issues, row), status.ACUs+row.ACUs
			pulls = append(pulls, v.h.State.Pulls...)
		} else if unread != nil {
			return Status{}, fmt.Errorf("#%d: %w", issue.Number, unread)
		}
	}
	slices.SortFunc(pulls, func(a, b thread.Pull) int { return b.Number - a.Number })
	for _, pull := range pulls {
		if !pull.Clean {
			break
		}
		status.CleanStreak++
	}
	return status, nil
}

func (v *visit) status(unread error) IssueStatus {
	s := v.h.State
	row := IssueStatus{
		Number: v.issue.Number, Title: sanitize.Plain(sanitize.Redact(v.h.Issue.Title)), Phase: s.Phase, Sessions: s.Sessions,
		Seconds: s.Seconds, ACUs: s.ACUs, Budget: s.Budget(v.Settings.Budget), Pulls: []int{},
	}
	if v.h.Session != nil {
		row.ACUs += v.h.Session.ACUs
	}
	row.CostKnown = row.ACUs > 0
	for _, pull := range s.Pulls {
		row.Pulls = append(row.Pulls, pull.Number)
	}
	switch next := thread.Decide(v.h); {
	case unread != nil:
		row.Next = "unknown: " + sanitize.Redact(unread.Error())
	case next.Kind == thread.Wait:
		row.Next = next.Why
	default:
		row.Next = "the next step will " + next.String()
	}
	return row
}
