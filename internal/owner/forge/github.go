package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/google/go-github/v93/github"

	"token-optimizer/internal/owner/rest"
)

const gitHubPage = 100

type gitHub struct {
	api         rest.API
	client      *github.Client
	owner, name string
}

// GitHub returns the repository "owner/name" behind the API at api.Base.
func GitHub(api rest.API, token, repository string) (Forge, error) {
	api.Name = "GitHub"
	client, err := github.NewClient(github.WithHTTPClient(api.Client), github.WithAuthToken(token),
		github.WithURLs(&api.Base, &api.Base), github.WithDisableRateLimitCheck())
	owner, name, _ := strings.Cut(repository, "/")
	return gitHub{api: api, client: client, owner: owner, name: name}, err
}

func (g gitHub) explain(err error) error {
	if failed, ok := errors.AsType[*github.ErrorResponse](err); ok {
		said := failed.Message
		for _, detail := range failed.Errors {
			said += ": " + cmp.Or(detail.Message, strings.TrimSpace(detail.Field+" "+detail.Code))
		}
		return g.api.Refusal(failed.Response, said)
	}
	if failed, ok := errors.AsType[*github.RateLimitError](err); ok {
		return g.api.Refusal(failed.Response, failed.Message)
	}
	if failed, ok := errors.AsType[*github.AbuseRateLimitError](err); ok {
		return fmt.Errorf("GitHub: %s: %w; try again later", failed.Message, rest.ErrRateLimit)
	}
	if err != nil {
		return fmt.Errorf("GitHub: %w", err)
	}
	return nil
}

// gitHubPages calls list until a reply names no next page. list reads the page from opts.
func gitHubPages[T any](opts *github.ListOptions, list func() ([]T, *github.Response, error)) ([]T, error) {
	opts.PerPage = gitHubPage
	var all []T
	for {
		page, resp, err := list()
		all = append(all, page...)
		if err != nil || resp.NextPage == 0 {
			return all, err
		}
		opts.Page = resp.NextPage
	}
}

func (g gitHub) Login(ctx context.Context) (string, error) {
	user, _, err := g.client.Users.Get(ctx, "")
	return user.GetLogin(), g.explain(err)
}

func (g gitHub) CanPush(ctx context.Context) (bool, error) {
	repo, _, err := g.client.Repositories.Get(ctx, g.owner, g.name)
	may := repo.GetPermissions()
	// The token has just read the repository, so a list that denies even that is not about the token.
	return may.GetPush() || !may.GetPull(), g.explain(err)
}

func (g gitHub) Issues(ctx context.Context, closedWith string) ([]Issue, error) {
	opts := github.IssueListByRepoOptions{State: stateName(closedWith != ""), Labels: strings.Fields(closedWith)}
	list, err := gitHubPages(&opts.ListOptions, func() ([]*github.Issue, *github.Response, error) {
		return g.client.Issues.ListByRepo(ctx, g.owner, g.name, &opts)
	})
	return each(list, gitHubIssue), g.explain(err)
}

func (g gitHub) Issue(ctx context.Context, number int) (Issue, error) {
	issue, _, err := g.client.Issues.Get(ctx, g.owner, g.name, number)
	if err != nil {
		return Issue{}, g.explain(err)
	}
	return gitHubIssue(issue), nil
}

func (g gitHub) SetClosed(ctx context.Context, number int, closed bool) error {
	change := github.UpdateIssueRequest{State: new(stateName(closed))}
	_, _, err := g.client.Issues.Update(ctx, g.owner, g.name, number, change)
	return g.explain(err)
}

func (g gitHub) SetLabel(ctx context.Context, number int, label string, on bool) error {
	if on {
		_, _, err := g.client.Issues.AddLabelsToIssue(ctx, g.owner, g.name, number, []string{label})
		return g.explain(err)
	}
	_, err := g.client.Issues.RemoveLabelForIssue(ctx, g.owner, g.name, number, url.PathEscape(label))
	return g.explain(err)
}

func (g gitHub) Comments(ctx context.Context, number int) ([]Comment, error) {
	var opts github.IssueListCommentsOptions
	list, err := gitHubPages(&opts.ListOptions, func() ([]*github.IssueComment, *github.Response, error) {
		return g.client.Issues.ListComments(ctx, g.owner, g.name, number, &opts)
	})
	return each(list, gitHubComment), g.explain(err)
}

func (g gitHub) Post(ctx context.Context, number int, body string) (Comment, error) {
	comment, _, err := g.client.Issues.CreateComment(ctx, g.owner, g.name, number, github.IssueCommentRequest{Body: body})
	return gitHubComment(comment), g.explain(err)
}

func (g gitHub) Edit(ctx context.Context, comment int64, body string) error {
	_, _, err := g.client.Issues.UpdateComment(ctx, g.owner, g.name, comment, github.IssueCommentRequest{Body: body})
	return g.explain(err)
}

func (g gitHub) Pull(ctx context.Context, number int) (Pull, error) {
	pull, _, err := g.client.PullRequests.Get(ctx, g.owner, g.name, number)
	return gitHubPull(pull), g.explain(err)
}

func (g gitHub) Pulls(ctx context.Context, branch, _ string) ([]Pull, error) {
	opts := github.PullRequestListOptions{State: "all", Head: g.owner + ":" + branch}
	list, err := gitHubPages(&opts.ListOptions, func() ([]*github.PullRequest, *github.Response, error) {
		return g.client.PullRequests.List(ctx, g.owner, g.name, &opts)
	})
	return each(list, gitHubPull), g.explain(err)
}

func (g gitHub) OpenPull(ctx context.Context, d Draft) (Pull, error) {
	draft := github.CreatePullRequest{Title: &d.Title, Body: &d.Body, Head: d.Head, Base: d.Base}
	pull, _, err := g.client.PullRequests.Create(ctx, g.owner, g.name, draft)
	return gitHubPull(pull), g.explain(err)
}

func (g gitHub) EditPull(ctx context.Context, number int, d Draft) error {
	_, _, err := g.client.PullRequests.Edit(ctx, g.owner, g.name, number, &github.PullRequest{Title: &d.Title, Body: &d.Body})
	return g.explain(err)
}

func gitHubUser(u *github.User) User {
	return User{Login: u.GetLogin(), Bot: u.GetType() == "Bot"}
}

func gitHubIssue(i *github.Issue) Issue {
	return Issue{
		Number: i.GetNumber(), Title: i.GetTitle(), Body: i.GetBody(), Author: gitHubUser(i.GetUser()),
		Labels: each(i.Labels, (*github.Label).GetName), Comments: i.GetComments(),
		Closed: i.GetState() == "closed", IsPull: i.IsPullRequest(),
		Created: i.GetCreatedAt().Time, Updated: i.GetUpdatedAt().Time,
	}
}

func gitHubComment(c *github.IssueComment) Comment {
	return Comment{
		ID: c.GetID(), Author: gitHubUser(c.GetUser()), Body: c.GetBody(),
		Edited: c.GetUpdatedAt().After(c.GetCreatedAt().Time),
	}
}

func gitHubPull(p *github.PullRequest) Pull {
	return Pull{
		Number: p.GetNumber(), URL: p.GetHTMLURL(), Author: gitHubUser(p.GetUser()), Closed: p.GetState() == "closed",
		Merged: p.GetMerged() || !p.GetMergedAt().IsZero(), // a list gives only the time
	}
}
