package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"token-optimizer/internal/owner/rest"
)

const (
	giteaPage  = 100 // a server may give fewer
	labelColor = "#5b6ee1"
)

type gitea struct {
	api  rest.API
	repo string // the path of the repository in the API
}

// Gitea returns the repository "owner/name" on the server at api.Base.
func Gitea(api rest.API, token, repository string) Forge {
	const root = "/api/v1"
	api.Name, api.Authorization = "Gitea", "token "+token
	api.Base = strings.TrimSuffix(strings.TrimSuffix(api.Base, "/"), root) + root
	return gitea{api: api, repo: "/repos/" + repository}
}

type giteaUser struct {
	ID    int64
	Login string
}

// user counts Gitea's built-in accounts, such as that of its Actions, as bots. It marks no others.
func (u giteaUser) user() User { return User{Login: u.Login, Bot: u.ID < 0} }

type giteaLabel struct {
	ID    int64  `json:"id,omitempty"`
	Name  string `json:"name"`
	Color string `json:"color"`
}

// giteaItem has the fields of an issue, a comment and a pull request.
type giteaItem struct {
	ID                 int64
	Number, Comments   int
	Title, Body, State string
	User               giteaUser
	Labels             []giteaLabel
	Merged             bool
	Head, Base         struct {
		Ref  string
		Repo int64 `json:"repo_id"`
	}
	URL     string    `json:"html_url"`
	Pull    *struct{} `json:"pull_request"`
	Created time.Time `json:"created_at"`
	Updated time.Time `json:"updated_at"`
}

func (i giteaItem) issue() Issue {
	return Issue{
		Number: i.Number, Title: i.Title, Body: i.Body, Author: i.User.user(), Comments: i.Comments,
		Labels: each(i.Labels, func(l giteaLabel) string { return l.Name }),
		Closed: i.State == "closed", IsPull: i.Pull != nil, Created: i.Created, Updated: i.Updated,
	}
}

func (i giteaItem) comment() Comment {
	return Comment{ID: i.ID, Author: i.User.user(), Body: i.Body, Edited: i.Updated.After(i.Created)}
}

func (i giteaItem) pull() Pull {
	return Pull{Number: i.Number, URL: i.URL, Author: i.User.user(), Closed: i.State == "closed", Merged: i.Merged}
}

type giteaChange struct {
	Body   string  `json:"body,omitempty"`
	State  string  `json:"state,omitempty"`
	Labels []int64 `json:"labels,omitempty"`
}

func (g gitea) item(ctx context.Context, method, path string, in any) (giteaItem, error) {
	var item giteaItem
	_, err := g.api.Call(ctx, method, g.repo+path, in, &item)
	return item, err
}

func giteaPages[T any](ctx context.Context, g gitea, path string, query url.Values) ([]T, error) {
	var all []T
	query.Set("limit", fmt.Sprint(giteaPage))
	for number := 1; ; number++ {
		var page []T
		query.Set("page", fmt.Sprint(number))
		header, err := g.api.Call(ctx, http.MethodGet, g.repo+path+"?"+query.Encode(), nil, &page)
		all = append(all, page...)
		if err != nil || !strings.Contains(header.Get("Link"), `rel="next"`) {
			return all, err
		}
	}
}

func (g gitea) Login(ctx context.Context) (string, error) {
	var user giteaUser
	_, err := g.api.Call(ctx, http.MethodGet, "/user", nil, &user)
	return user.Login, err
}

func (g gitea) CanPush(ctx context.Context) (bool, error) {
	var repo struct{ Permissions struct{ Push bool } }
	_, err := g.api.Call(ctx, http.MethodGet, g.repo, nil, &repo)
	return repo.Permissions.Push, err
}

func (g gitea) Issues(ctx context.Context, closedWith string) ([]Issue, error) {
	query := url.Values{"state": {stateName(closedWith != "")}, "labels": strings.Fields(closedWith)}
	list, err := giteaPages[giteaItem](ctx, g, "/issues", query)
	// Gitea drops the filter when no such label exists.
	return slices.DeleteFunc(each(list, giteaItem.issue), func(i Issue) bool {
		return closedWith != "" && !slices.Contains(i.Labels, closedWith)
	}), err
}

func (g gitea) Issue(ctx context.Context, number int) (Issue, error) {
	item, err := g.item(ctx, http.MethodGet, fmt.Sprint("/issues/", number), nil)
	return item.issue(), err
}

func (g gitea) SetClosed(ctx context.Context, number int, closed bool) error {
	_, err := g.item(ctx, http.MethodPatch, fmt.Sprint("/issues/", number), giteaChange{State: stateName(closed)})
	return err
}

func (g gitea) SetLabel(ctx context.Context, number int, name string, on bool) error {
	id, err := g.labelID(ctx, name)
	if err != nil {
		return err
	}
	path := fmt.Sprintf("%s/issues/%d/labels", g.repo, number)
	if on {
		_, err = g.api.Call(ctx, http.MethodPost, path, giteaChange{Labels: []int64{id}}, nil)
	} else {
		_, err = g.api.Call(ctx, http.MethodDelete, fmt.Sprint(path, "/", id), nil, nil)
	}
	return err
}

// labelID makes the label if need be: unlike GitHub, Gitea ignores one that it does not know.
func (g gitea) labelID(ctx context.Context, name string) (int64, error) {
	var label giteaLabel
	var last []giteaLabel
	for page := 1; ; page++ {
		var labels []giteaLabel
		if _, err := g.api.Call(ctx, http.MethodGet, fmt.Sprint(g.repo, "/labels?page=", page), nil, &labels); err != nil {
			return 0, err
		}
		if at := slices.IndexFunc(labels, func(l giteaLabel) bool { return l.Name == name }); at >= 0 {
			return labels[at].ID, nil
		}
		if len(labels) == 0 || slices.Equal(labels, last) { // this list has no Link header
			_, err := g.api.Call(ctx, http.MethodPost, g.repo+"/labels", giteaLabel{Name: name, Color: labelColor}, &label)
			return label.ID, err
		}
		last = labels
	}
}

func (g gitea) Comments(ctx context.Context, number int) ([]Comment, error) {
	list, err := giteaPages[giteaItem](ctx, g, fmt.Sprintf("/issues/%d/comments", number), url.Values{})
	return each(list, giteaItem.comment), err
}

func (g gitea) Post(ctx context.Context, number int, body string) (Comment, error) {
	item, err := g.item(ctx, http.MethodPost, fmt.Sprintf("/issues/%d/comments", number), giteaChange{Body: body})
	return item.comment(), err
}

func (g gitea) Edit(ctx context.Context, comment int64, body string) error {
	_, err := g.item(ctx, http.MethodPatch, fmt.Sprint("/issues/comments/", comment), giteaChange{Body: body})
	return err
}

func (g gitea) Pull(ctx context.Context, number int) (Pull, error) {
	item, err := g.item(ctx, http.MethodGet, fmt.Sprint("/pulls/", number), nil)
	return item.pull(), err
}

// Pulls gives the open ones, or else one that is closed: Gitea cannot list by branch.
func (g gitea) Pulls(ctx context.Context, branch, base string) ([]Pull, error) {
	open, err := giteaPages[giteaItem](ctx, g, "/pulls", url.Values{"state": {"open"}})
	open = slices.DeleteFunc(open, func(p giteaItem) bool { return p.Head.Ref != branch || p.Head.Repo != p.Base.Repo })
	if err != nil || len(open) > 0 {
		return each(open, giteaItem.pull), err
	}
	item, err := g.item(ctx, http.MethodGet, "/pulls/"+url.PathEscape(base)+"/"+branch, nil)
	if errors.Is(err, rest.ErrNotFound) {
		return nil, nil
	}
	return []Pull{item.pull()}, err
}

func (g gitea) OpenPull(ctx context.Context, d Draft) (Pull, error) {
	item, err := g.item(ctx, http.MethodPost, "/pulls", d)
	return item.pull(), err
}

func (g gitea) EditPull(ctx context.Context, number int, d Draft) error {
	_, err := g.item(ctx, http.MethodPatch, fmt.Sprint("/pulls/", number), Draft{Title: d.Title, Body: d.Body})
	return err
}
