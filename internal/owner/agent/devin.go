package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/owner/rest"
)

const (
	sessionPage     = 200
	maxPromptLength = 30_000
)

// Devin is Devin's cloud as an agent.
type Devin struct {
	API        rest.API // its Base ends in /v3
	Org        string
	Repository string
	Group      string // a tag that all sessions for this repository carry
	Mode       string
	Secrets    []string
	Playbook   string
	// NoMemory keeps from a session what Devin remembers of earlier ones.
	NoMemory bool
}

// Session is a cloud session, as the API describes it.
type Session struct {
	ID       string          `json:"session_id"`
	URL      string          `json:"url"`
	Status   string          `json:"status"`
	Detail   string          `json:"status_detail"`
	ACUs     float64         `json:"acus_consumed"`
	Output   json.RawMessage `json:"structured_output"`
	Archived bool            `json:"is_archived"`
	Tags     []string        `json:"tags"`
	Pulls    []struct {
		URL string `json:"pr_url"`
	} `json:"pull_requests"`
	// The API is not documented to report these two.
	Mode string `json:"devin_mode,omitempty"`
	Cap  int    `json:"max_acu_limit,omitempty"`
}

// NewSession is the request that starts one. The mode and the secrets are
// always sent: left out, they mean the organisation's default, and all secrets.
type NewSession struct {
	Prompt   string          `json:"prompt"`
	Title    string          `json:"title"`
	Tags     []string        `json:"tags"`
	Repos    []string        `json:"repos"`
	Playbook string          `json:"playbook_id,omitempty"`
	Cap      int             `json:"max_acu_limit"`
	Mode     string          `json:"devin_mode"`
	Secrets  []string        `json:"secret_ids"`
	Schema   json.RawMessage `json:"structured_output_schema"`
	Files    []string        `json:"attachment_urls"`
	Memory   *bool           `json:"memory_enabled,omitempty"`
}

// Playbook is a playbook as the organisation holds it.
type Playbook struct {
	ID    string `json:"playbook_id,omitempty"`
	Title string `json:"title"`
	Body  string `json:"body"`
}

func (d Devin) call(ctx context.Context, method, path string, in, out any) error {
	_, err := d.API.Call(ctx, method, d.path(path), in, out)
	return err
}

func (d Devin) path(path string) string { return "/organizations/" + url.PathEscape(d.Org) + path }

func sessionPath(id string) string { return "/sessions/" + url.PathEscape(id) }

// Sessions lists those that carry a tag.
func (d Devin) Sessions(ctx context.Context, tag string) ([]Session, error) {
	var all []Session
	query := url.Values{"tags": {tag}, "first": {fmt.Sprint(sessionPage)}}
	for {
		var page struct {
			Items  []Session `json:"items"`
			Cursor string    `json:"end_cursor"`
			More   bool      `json:"has_next_page"`
		}
		if err := d.call(ctx, http.MethodGet, "/sessions?"+query.Encode(), nil, &page); err != nil {
			return nil, err
		}
		all = append(all, slices.DeleteFunc(page.Items, func(s Session) bool { return !slices.Contains(s.Tags, tag) })...)
		if !page.More || page.Cursor == query.Get("after") {
			return all, nil
		}
		query.Set("after", page.Cursor)
	}
}

// Find implements Agent.
func (d Devin) Find(ctx context.Context, tag string) (string, error) {
	found, err := d.Sessions(ctx, tag)
	if len(found) == 0 {
		return "", err
	}
	return found[0].ID, nil
}

// Start implements Agent.
func (d Devin) Start(ctx context.Context, job Job) (string, error) {
	cloud := Prompt("cloud.md", nil)
	request := NewSession{
		Prompt: job.Packet[0].Text + cloud, Title: job.Title, Tags: []string{job.Tag, d.Group}, Repos: []string{d.Repository},
		Playbook: d.Playbook, Cap: job.Cap, Mode: d.Mode, Secrets: append([]string{}, d.Secrets...), Schema: job.Schema,
	}
	if len(request.Prompt) > maxPromptLength { // bytes are never fewer than characters
		request.Prompt = "Follow the instructions in the attached " + job.Packet[0].Name + ".\n" + cloud
	}
	if d.NoMemory {
		request.Memory = new(false)
	}
	for _, file := range job.Packet {
		var stored struct{ URL string }
		if err := d.API.Upload(ctx, d.path("/attachments"), file.Name, file.Text, &stored); err != nil {
			return "", err
		}
		request.Files = append(request.Files, stored.URL)
	}
	var session Session
	err := d.call(ctx, http.MethodPost, "/sessions", request, &session)
	if err == nil && session.ID == "" {
		err = errors.New("the new Devin session has no session_id")
	}
	return session.ID, err
}

// Poll implements Agent.
func (d Devin) Poll(ctx context.Context, id string) (Status, error) {
	var s Session
	err := d.call(ctx, http.MethodGet, sessionPath(id), nil, &s)
	if errors.Is(err, rest.ErrNotFound) {
		return Status{Progress: Failed, Detail: "its session is gone"}, nil
	}
	status := Status{Progress: s.progress(), URL: s.URL, Answer: s.Output, ACUs: s.ACUs}
	status.Detail = "its session has no answer, and stands at `" + strings.TrimSpace(s.Status+" "+s.Detail) + "`"
	for _, pull := range s.Pulls {
		status.Pulls = append(status.Pulls, pull.URL)
	}
	return status, err
}

// billing matches the reasons for a suspension that a new session would meet too.
var billing = regexp.MustCompile(`limit|quota|credit|payment|billing|^out_of_`)

func (s Session) progress() Progress {
	answered := len(s.Output) > 0 && string(s.Output) != "null"
	stopped := slices.Contains([]string{"exit", "suspended"}, s.Status) ||
		slices.Contains([]string{"finished", "waiting_for_user"}, s.Detail)
	switch {
	case s.Detail == "waiting_for_approval":
		return Waiting
	case billing.MatchString(s.Detail):
		return Suspended
	case s.Status == "error", stopped && !answered:
		return Failed
	case stopped:
		return Finished
	}
	return Running
}

// Stop implements Agent.
func (d Devin) Stop(ctx context.Context, id string) error {
	return unlessGone(d.call(ctx, http.MethodDelete, sessionPath(id), nil, nil))
}

// Archive implements Agent.
func (d Devin) Archive(ctx context.Context, id string) error {
	var s Session
	if err := d.call(ctx, http.MethodGet, sessionPath(id), nil, &s); err != nil || s.Archived {
		return unlessGone(err)
	}
	return d.call(ctx, http.MethodPost, sessionPath(id)+"/archive", nil, nil)
}

func unlessGone(err error) error {
	if errors.Is(err, rest.ErrNotFound) {
		return nil
	}
	return err
}

// CheckToken asks the API whether it knows the token.
func (d Devin) CheckToken(ctx context.Context) error {
	_, err := d.API.Call(ctx, http.MethodGet, "/self", nil, nil)
	return err
}

// LivePlaybook reads the playbook that sessions are started with.
func (d Devin) LivePlaybook(ctx context.Context) (live Playbook, err error) {
	err = d.call(ctx, http.MethodGet, "/playbooks/"+url.PathEscape(d.Playbook), nil, &live)
	return live, err
}

// SavePlaybook replaces the playbook that sessions are started with, or makes one, and returns its ID.
func (d Devin) SavePlaybook(ctx context.Context, p Playbook) (string, error) {
	if d.Playbook != "" {
		return d.Playbook, d.call(ctx, http.MethodPut, "/playbooks/"+url.PathEscape(d.Playbook), p, nil)
	}
	err := d.call(ctx, http.MethodPost, "/playbooks", p, &p)
	return p.ID, err
}
