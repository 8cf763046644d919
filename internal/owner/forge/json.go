package forge

import (
	"fmt"
	"strings"
	"time"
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
