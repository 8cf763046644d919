package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"token-optimizer/internal/owner/rest"
	"token-optimizer/internal/owner/settings"
)

type account struct {
	ID          int64
	Login, Type string
}

// user counts Gitea's built-in accounts, such as that of its Actions, as bots. Gitea marks no others.
func (a account) user() User { return User{Login: a.Login, Bot: a.Type == "Bot" || a.ID < 0} }

type label struct {
	ID    int64  `json:"id,omitempty"`
	Name  string `json:"name"`
	Color string `json:"color"`
}

// item has the fields of an issue, a comment, a pull request and a review, on either forge.
type item struct {
	ID                       int64
	Number, Comments         int
	Title, Body, State, Path string
	Line, Position           int
	User                     account
	Labels                   []label
	Assets                   []struct{ Name, UUID string }
	Merged, Dismissed        bool
	Mergeable                *bool
	Head, Base               struct {
		Ref  string
		Repo int64 `json:"repo_id"`
	}
	URL      string    `json:"html_url"`
	Pull     *struct{} `json:"pull_request"`
	Created  time.Time `json:"created_at"`
	Updated  time.Time `json:"updated_at"`
	MergedAt time.Time `json:"merged_at"`
}

// text is the body, with a link to each file that Gitea shows beside it.
func (i item) text() string {
	text := i.Body
	for _, file := range i.Assets {
		if !strings.Contains(i.Body, file.UUID) {
			text += fmt.Sprintf("\n\n![%s](/attachments/%s)", file.Name, file.UUID)
		}
	}
	return text
}

func (i item) issue() Issue {
	return Issue{
		Number: i.Number, Title: i.Title, Body: i.text(), Author: i.User.user(), Comments: i.Comments,
		Labels: each(i.Labels, func(l label) string { return l.Name }),
		Closed: i.State == "closed", IsPull: i.Pull != nil, Created: i.Created, Updated: i.Updated,
	}
}

func (i item) comment() Comment {
	return Comment{ID: i.ID, Author: i.User.user(), Body: i.text(), Edited: i.Updated.After(i.Created)}
}

func (i item) pull() Pull {
	return Pull{
		Number: i.Number, URL: i.URL, Author: i.User.user(), Closed: i.State == "closed",
		Merged:      i.Merged || !i.MergedAt.IsZero(), // GitHub's lists give only the time
		Unmergeable: i.Mergeable != nil && !*i.Mergeable,
	}
}

// checkPage is a page of a commit's statuses, or of GitHub's check runs.
type checkPage struct {
	Statuses []struct {
		Context, Description string
		State, Status        string // GitHub's name for it, and Gitea's
		URL                  string `json:"target_url"`
	}
	Runs []struct {
		Name, Conclusion string
		Output           struct{ Title string }
		URL              string `json:"html_url"`
	} `json:"check_runs"`
}

// checks has a description of each check that failed, and "" for each other.
func (p checkPage) checks() (all []string) {
	add := func(result string, words ...string) {
		if result != "failure" && result != "error" && result != "timed_out" {
			words = nil
		}
		all = append(all, strings.Join(words, " "))
	}
	for _, s := range p.Statuses {
		add(s.State+s.Status, s.Context+":", s.Description, s.URL)
	}
	for _, r := range p.Runs {
		add(r.Conclusion, r.Name+":", r.Output.Title, r.URL)
	}
	return all
}

// edit names only what changes: to GitHub, a null is an order to clear the field.
type edit struct {
	Body   string   `json:"body,omitempty"`
	State  string   `json:"state,omitempty"`
	Labels []string `json:"labels,omitempty"`
}

// stateNames is keyed by whether an issue is closed.
var stateNames = map[bool]string{false: "open", true: "closed"}

func each[A, B any](list []A, convert func(A) B) []B {
	out := make([]B, len(list))
	for i, item := range list {
		out[i] = convert(item)
	}
	return out
}

// MaxAttachmentBytes is the size of the largest file that Attachment returns.
const MaxAttachmentBytes = 10 << 20

// client speaks to both forges, since Gitea's API follows GitHub's in all but a few calls.
type client struct {
	api, site rest.API
	repo      string // the repository's path in the API
	gitea     bool
}

// New returns the repository that the settings name.
func New(s settings.Forge, tokenName, token string) Forge {
	api := rest.API{Name: "GitHub", Base: s.Address(), Token: token, TokenName: tokenName, Timeout: s.Timeout.Duration}
	c := client{repo: "/repos/" + s.Repository, gitea: s.Kind == settings.Gitea}
	if c.gitea {
		api.Name, api.Base = "Gitea", s.Site()+"/api/v1"
	}
	c.api, c.site = api, api
	c.site.Base = s.Site()
	return c
}

func (c client) item(ctx context.Context, method, path string, in any) (got item, err error) {
	_, err = c.api.Call(ctx, method, c.repo+path, in, &got)
	return got, err
}

var nextLink = regexp.MustCompile(`\?([^>]*)>; rel="next"`)

// pages reads a whole list. Some of Gitea's have no link to the next page, but only a total.
func pages[P, T any](ctx context.Context, c client, path string, query url.Values, items func(P) []T) (all []T, err error) {
	query.Set("per_page", "100")
	query.Set("limit", "100")
	for number, next := 2, query.Encode(); ; number++ {
		var page P
		header, err := c.api.Call(ctx, http.MethodGet, c.repo+path+"?"+next, nil, &page)
		all = append(all, items(page)...)
		total, _ := strconv.Atoi(header.Get("X-Total-Count"))
		switch link := nextLink.FindStringSubmatch(header.Get("Link")); {
		case link != nil:
			next = link[1]
		case len(all) < total && len(items(page)) > 0:
			next = fmt.Sprint(query.Encode(), "&page=", number)
		default:
			return all, err
		}
	}
}

func (c client) list(ctx context.Context, path string, query url.Values) ([]item, error) {
	return pages(ctx, c, path, query, slices.Clip[[]item])
}

func (c client) User(ctx context.Context, login string) (User, error) {
	var found account
	path := "/user"
	if login != "" {
		path = "/users/" + url.PathEscape(login)
	}
	_, err := c.api.Call(ctx, http.MethodGet, path, nil, &found)
	return found.user(), err
}

func (c client) CanPush(ctx context.Context) (bool, error) {
	var repo struct{ Permissions struct{ Push, Pull bool } }
	_, err := c.api.Call(ctx, http.MethodGet, c.repo, nil, &repo)
	// The token has just read the repository, so a list that denies even that is not about the token.
	return repo.Permissions.Push || !repo.Permissions.Pull, err
}

func (c client) Issues(ctx context.Context, closedWith string) ([]Issue, error) {
	list, err := c.list(ctx, "/issues", url.Values{"state": {stateNames[closedWith != ""]}, "labels": strings.Fields(closedWith)})
	// Gitea drops the filter when no such label exists.
	return slices.DeleteFunc(each(list, item.issue), func(i Issue) bool {
		return closedWith != "" && !slices.Contains(i.Labels, closedWith)
	}), err
}

func (c client) Issue(ctx context.Context, number int) (Issue, error) {
	got, err := c.item(ctx, http.MethodGet, fmt.Sprint("/issues/", number), nil)
	return got.issue(), err
}

func (c client) SetClosed(ctx context.Context, number int, closed bool) error {
	_, err := c.item(ctx, http.MethodPatch, fmt.Sprint("/issues/", number), edit{State: stateNames[closed]})
	return err
}

func (c client) SetLabel(ctx context.Context, number int, name string, on bool) error {
	var labels []label
	path := fmt.Sprintf("%s/issues/%d/labels", c.repo, number)
	add := func() error {
		_, err := c.api.Call(ctx, http.MethodPost, path, edit{Labels: []string{name}}, &labels)
		return err
	}
	// Adding also gives the label's ID, by which Gitea removes it.
	if on || c.gitea {
		if err := add(); err != nil {
			return err
		}
	}
	switch at := slices.IndexFunc(labels, func(l label) bool { return l.Name == name }); {
	case on && c.gitea && at < 0: // Gitea ignores a label that it does not know
		_, err := c.item(ctx, http.MethodPost, "/labels", label{Name: name, Color: "#5b6ee1"})
		return cmp.Or(err, add())
	case on:
		return nil
	case at >= 0:
		name = fmt.Sprint(labels[at].ID)
	}
	_, err := c.api.Call(ctx, http.MethodDelete, path+"/"+url.PathEscape(name), nil, nil)
	return err
}

func (c client) Comments(ctx context.Context, number int) ([]Comment, error) {
	list, err := c.list(ctx, fmt.Sprintf("/issues/%d/comments", number), url.Values{})
	return each(list, item.comment), err
}

func (c client) Post(ctx context.Context, number int, body string) (Comment, error) {
	got, err := c.item(ctx, http.MethodPost, fmt.Sprintf("/issues/%d/comments", number), edit{Body: body})
	return got.comment(), err
}

func (c client) Edit(ctx context.Context, comment int64, body string) error {
	_, err := c.item(ctx, http.MethodPatch, fmt.Sprint("/issues/comments/", comment), edit{Body: body})
	return err
}

// attachmentPath matches GitHub's links, its older ones, and Gitea's.
var attachmentPath = regexp.MustCompile(`user-attachments/(assets/[\w-]+|files/\d+/\w[\w.%+-]*\w)|` +
	`([\w.-]+/[\w.-]+/assets/\d+|attachments)/[0-9a-f-]{36}`)

// AttachmentPaths finds the uploads that a text links to. The host in a link
// is left out, so no text can make us call any but the forge's.
func AttachmentPaths(text string) []string { return attachmentPath.FindAllString(text, -1) }

func (c client) Attachment(ctx context.Context, link string) (string, []byte, error) {
	header, data, err := c.site.Download(ctx, "/"+link, MaxAttachmentBytes+1)
	if len(data) > MaxAttachmentBytes {
		return "", nil, fmt.Errorf("it is larger than %d MiB", MaxAttachmentBytes>>20)
	}
	_, disposition, _ := mime.ParseMediaType(header.Get("Content-Disposition"))
	name := cmp.Or(disposition["filename"], path.Base(link))
	// Agents tell a picture by its extension, which GitHub's links lack.
	if format, isImage := strings.CutPrefix(http.DetectContentType(data), "image/"); isImage && path.Ext(name) == "" {
		name += "." + format
	}
	return name, data, err
}

func (c client) Pull(ctx context.Context, number int) (Pull, error) {
	got, err := c.item(ctx, http.MethodGet, fmt.Sprint("/pulls/", number), nil)
	return got.pull(), err
}

func (c client) Pulls(ctx context.Context, branch, base string) ([]Pull, error) {
	if !c.gitea {
		list, err := c.list(ctx, "/pulls", url.Values{"state": {"all"}, "head": {path.Base(path.Dir(c.repo)) + ":" + branch}})
		return each(list, item.pull), err
	}
	// Gitea cannot list by branch, so it gives the open ones, or else one that is closed.
	open, err := c.list(ctx, "/pulls", url.Values{"state": {"open"}})
	open = slices.DeleteFunc(open, func(p item) bool { return p.Head.Ref != branch || p.Head.Repo != p.Base.Repo })
	if err != nil || len(open) > 0 {
		return each(open, item.pull), err
	}
	got, err := c.item(ctx, http.MethodGet, "/pulls/"+url.PathEscape(base)+"/"+branch, nil)
	if errors.Is(err, rest.ErrNotFound) {
		return nil, nil
	}
	return []Pull{got.pull()}, err
}

func (c client) SavePull(ctx context.Context, number int, d Draft) (Pull, error) {
	method, path := http.MethodPost, "/pulls"
	if number != 0 {
		method, path, d = http.MethodPatch, fmt.Sprint("/pulls/", number), Draft{Title: d.Title, Body: d.Body}
	}
	got, err := c.item(ctx, method, path, d)
	return got.pull(), err
}

func (c client) ChangeRequests(ctx context.Context, number int) (requests []Comment, err error) {
	path := fmt.Sprintf("/pulls/%d/reviews", number)
	reviews, err := c.list(ctx, path, url.Values{})
	for i, r := range reviews {
		approves := func(later item) bool { return later.User == r.User && later.State == "APPROVED" }
		asks := r.State == "CHANGES_REQUESTED" || r.State == "REQUEST_CHANGES"
		if !asks || r.Dismissed || slices.ContainsFunc(reviews[i:], approves) {
			continue
		}
		notes, err := c.list(ctx, fmt.Sprintf("%s/%d/comments", path, r.ID), url.Values{})
		if err != nil {
			return nil, err
		}
		for _, note := range notes {
			if c.gitea { // on GitHub, the position counts lines of the diff
				note.Line = note.Position
			}
			if note.User == r.User {
				r.Body += fmt.Sprintf("\n\nOn %s: %s", strings.TrimSuffix(fmt.Sprint(note.Path, ":", note.Line), ":0"), note.Body)
			}
		}
		requests = append(requests, r.comment())
	}
	return requests, err
}

func (c client) FailedChecks(ctx context.Context, commit string) ([]string, error) {
	all, err := pages(ctx, c, "/commits/"+commit+"/status", url.Values{}, checkPage.checks)
	if !c.gitea {
		runs, unread := pages(ctx, c, "/commits/"+commit+"/check-runs", url.Values{}, checkPage.checks)
		all, err = append(all, runs...), cmp.Or(err, unread)
	}
	return slices.DeleteFunc(all, func(text string) bool { return text == "" }), err
}
