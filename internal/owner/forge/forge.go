// Package forge reads and writes the issues and pull requests of one
// repository, on GitHub or Gitea. It has no way to merge.
package forge

import (
	"context"
	"time"
)

// Forge is one repository. Lists are whole, however many pages they take.
type Forge interface {
	// Login names the account that the token belongs to.
	Login(ctx context.Context) (string, error)
	// CanPush is false only if the forge says that the token may not push.
	CanPush(ctx context.Context) (bool, error)

	// Issues lists what is open, pull requests included, or else the closed issues that carry the label.
	Issues(ctx context.Context, closedWith string) ([]Issue, error)
	Issue(ctx context.Context, number int) (Issue, error)
	SetClosed(ctx context.Context, number int, closed bool) error
	SetLabel(ctx context.Context, number int, label string, on bool) error

	// Comments lists an issue's comments, oldest first.
	Comments(ctx context.Context, number int) ([]Comment, error)
	Post(ctx context.Context, number int, body string) (Comment, error)
	Edit(ctx context.Context, comment int64, body string) error

	Pull(ctx context.Context, number int) (Pull, error)
	// Pulls lists the pull requests from a branch of this repository, closed ones too.
	Pulls(ctx context.Context, branch, base string) ([]Pull, error)
	OpenPull(ctx context.Context, draft Draft) (Pull, error)
	EditPull(ctx context.Context, number int, draft Draft) error
}

// User wrote an issue, a comment or a pull request.
type User struct {
	Login string
	Bot   bool
}

// Issue is an issue, or a pull request as it shows in a list of issues.
type Issue struct {
	Number           int
	Title, Body      string
	Author           User
	Labels           []string
	Comments         int
	Closed, IsPull   bool
	Created, Updated time.Time
}

// Comment is one comment. Later ones have greater IDs.
type Comment struct {
	ID     int64
	Author User
	Body   string
	Edited bool
}

// Pull is a pull request.
type Pull struct {
	Number         int
	URL            string
	Author         User
	Closed, Merged bool
}

// Draft is a pull request to be opened.
type Draft struct {
	Title string `json:"title"`
	Body  string `json:"body"`
	Head  string `json:"head,omitempty"`
	Base  string `json:"base,omitempty"`
}

func stateName(closed bool) string {
	if closed {
		return "closed"
	}
	return "open"
}

func each[A, B any](list []A, convert func(A) B) []B {
	out := make([]B, len(list))
	for i, item := range list {
		out[i] = convert(item)
	}
	return out
}
