// Package forge reads and writes the issues and pull requests of one
// repository, on GitHub or Gitea. It has no way to merge.
package forge

import (
	"context"
	"time"
)

// Forge is one repository. Lists are whole, however many pages they take.
type Forge interface {
	// User looks an account up. An empty login means the token's own.
	User(ctx context.Context, login string) (User, error)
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
	// Attachment downloads one of the paths that AttachmentPaths finds.
	Attachment(ctx context.Context, path string) (name string, data []byte, err error)

	Pull(ctx context.Context, number int) (Pull, error)
	// Pulls lists the pull requests from a branch of this repository, closed ones too.
	Pulls(ctx context.Context, branch, base string) ([]Pull, error)
	// SavePull opens a pull request if number is 0, and otherwise replaces its title and body.
	SavePull(ctx context.Context, number int, draft Draft) (Pull, error)
	// ChangeRequests lists the reviews that ask for changes and still stand, each with its comments on lines.
	ChangeRequests(ctx context.Context, number int) ([]Comment, error)
	// FailedChecks describes each of a commit's checks that failed. With an error, it gives those that it could read.
	FailedChecks(ctx context.Context, commit string) ([]string, error)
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
	// Unmergeable may mean a conflict. Gitea also says it of a draft, and while it is still looking.
	Unmergeable bool
}

// Draft is what we write of a pull request.
type Draft struct {
	Title string `json:"title"`
	Body  string `json:"body"`
	Head  string `json:"head,omitempty"`
	Base  string `json:"base,omitempty"`
}
