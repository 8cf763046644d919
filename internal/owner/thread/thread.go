// Package thread holds the rules of the issue flow. Decide is a pure function
// from an issue's history to the next action; nothing here touches a network,
// a file or a clock.
package thread

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"token-optimizer/internal/owner/agent"
	"token-optimizer/internal/owner/forge"
	"token-optimizer/internal/owner/review"
	"token-optimizer/internal/owner/settings"
)

// SkipLabel keeps us off an issue.
const SkipLabel = "devin:skip"

// Thread is an issue with only the words that count: ours, and those of listed people.
type Thread struct {
	// Issue has no title or body unless Listed.
	Issue  forge.Issue
	Listed bool
	Posts  []Post
	State  State
	// Latest is our latest comment, which holds the state.
	Latest Post
}

// Post is a comment, without its marker.
type Post struct {
	ID           int64
	By, Text     string
	Ours, Edited bool
	words        string // see plainWords
}

// StateError says that our latest comment holds a state that cannot be read.
type StateError struct{ error }

// Read keeps the comments that count, and takes the state from our latest. self is the login under which we post.
func Read(issue forge.Issue, comments []forge.Comment, team settings.Team, self string) (Thread, error) {
	listed := func(u forge.User) bool { return !u.Bot && team.Lists(u.Login) }
	t := Thread{Issue: issue, Listed: listed(issue.Author)}
	if !t.Listed {
		t.Issue.Title, t.Issue.Body = "", ""
	}
	latest := ""
	for _, c := range comments {
		text, marker := SplitMarker(c.Body)
		post := Post{ID: c.ID, By: c.Author.Login, Text: text, Edited: c.Edited}
		// A person may lend us their own token, so the login alone does not make a comment ours.
		post.Ours = marker != "" && strings.EqualFold(c.Author.Login, self)
		switch {
		case post.Ours:
			t.Posts, t.Latest, latest = append(t.Posts, post), post, marker
		case listed(c.Author) && text != "":
			post.words = post.plainWords(team)
			t.Posts = append(t.Posts, post)
		}
	}
	var err error
	if t.State, err = parseMarker(latest); err != nil && latest != "" {
		return t, StateError{fmt.Errorf("our comment %d: %w", t.Latest.ID, err)}
	}
	return t, nil
}

// Branch is where the present attempt is built. No text of the issue is in its name.
func (t Thread) Branch() string {
	if t.State.Attempt == 0 {
		return fmt.Sprint("devin/issue-", t.Issue.Number)
	}
	return fmt.Sprintf("devin/issue-%d-%d", t.Issue.Number, t.State.Attempt+1)
}

// Markdown is the issue and its conversation, as an agent reads them.
func (t Thread) Markdown() string { return review.Visible(agent.Prompt("issue.md", t)) }

// Attachments returns the paths of the files that listed people have attached, newest first.
func (h History) Attachments() (paths []string) {
	posts := append([]Post{{Text: h.Issue.Body}}, h.Posts...)
	for _, request := range h.ChangeRequests {
		if h.Settings.Team.Lists(request.Author.Login) {
			posts = append(posts, Post{Text: request.Body})
		}
	}
	for _, p := range slices.Backward(posts) {
		for _, path := range forge.AttachmentPaths(p.unquoted()) {
			if !p.Ours && !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// pending returns the replies that have not been acted on.
func (t Thread) pending() []Post {
	return slices.DeleteFunc(slices.Clone(t.Posts), func(p Post) bool { return p.Ours || p.ID <= t.State.Seen })
}

// stopRequested reports whether the last word on the matter is `devin stop`.
func (t Thread) stopRequested() bool {
	stopRequested := false
	for _, p := range t.pending() {
		stopRequested = p.stops() || stopRequested && !p.mentionsUs()
	}
	return stopRequested
}

func (t Thread) mentioned() bool { return slices.ContainsFunc(t.pending(), Post.mentionsUs) }

// Phase is where an issue stands.
type Phase string

// The phases.
const (
	Unclaimed  Phase = ""
	Ready      Phase = "ready" // for a builder
	Building   Phase = "building"
	Asked      Phase = "asked" // a question, a decision or an approval
	Built      Phase = "built"
	Reviewing  Phase = "reviewing"
	Passed     Phase = "passed"
	Open       Phase = "pr_open"
	Merged     Phase = "merged" // and still to be tried on the development site
	Testing    Phase = "testing"
	NeedsOwner Phase = "needs_owner"
	Done       Phase = "done"
	Stopped    Phase = "stopped"
	Declined   Phase = "declined"
)

// Inactive reports whether only `@devin` moves the issue on.
func (p Phase) Inactive() bool { return p == Done || p == Stopped || p == Declined }

// State is all that we know of an issue. Each of our comments ends in the
// whole of it, and a change that needs no comment is written into the latest.
type State struct {
	Phase Phase `json:"phase"`
	// Seen is the last reply that has been acted on.
	Seen int64 `json:"seen,omitempty"`
	// Session is the one that runs, and Ended one that is still to be archived.
	Session *Session `json:"session,omitempty"`
	Ended   *Session `json:"ended,omitempty"`

	Sessions int     `json:"sessions,omitempty"`
	Seconds  int     `json:"seconds,omitempty"`
	ACUs     float64 `json:"acus,omitempty"`
	// These are the values of those three when the owner last granted a fresh budget.
	ACUsAtReset     float64     `json:"settled,omitempty"`
	SessionsAtReset int         `json:"settled_sessions,omitempty"`
	SecondsAtReset  int         `json:"settled_seconds,omitempty"`
	Tier            review.Tier `json:"tier,omitempty"`
	// Rounds counts the reviews in a row that said FIX FIRST, and Failures the sessions in a row that gave nothing.
	Rounds   int `json:"rounds,omitempty"`
	Failures int `json:"failures,omitempty"`
	// CheckRounds counts the rounds for failed checks, and DevRounds the fixes that failed on the development site.
	CheckRounds int `json:"check_rounds,omitempty"`
	DevRounds   int `json:"dev_rounds,omitempty"`
	// Resume is where the owner's `retry` leads.
	Resume Phase `json:"resume,omitempty"`

	// Why tells the next builder what it was started for. Fallback is where the issue returns if that one declines.
	Why        string    `json:"why,omitempty"`
	Fallback   Phase     `json:"fallback,omitempty"`
	Handover   string    `json:"handover,omitempty"`
	Unapproved *Approval `json:"asking,omitempty"`
	Approved   []string  `json:"approved,omitempty"`

	// Attempt counts the pull requests that are over. Each has a branch of its own.
	Attempt int  `json:"attempt,omitempty"`
	Work    Work `json:"work,omitzero"`
	// Head is the commit under review, or that was last reviewed.
	Head   string `json:"head,omitempty"`
	Review Review `json:"review,omitzero"`
	// Blocked says that the present attempt has had a FIX FIRST.
	Blocked bool `json:"blocked,omitempty"`
	// Accepted holds the keys of the findings that the owner has accepted, and Reasons the owner's words.
	Accepted []string `json:"accepted,omitempty"`
	Reasons  []string `json:"reasons,omitempty"`
	// HandledReviews are the requests for changes that have had their round. RepairedCommit is
	// the commit that a builder was last given for a conflict or a failed check, and RequestedCommit for such a request.
	HandledReviews  []int64 `json:"handled,omitempty"`
	RepairedCommit  string  `json:"repaired,omitempty"`
	RequestedCommit string  `json:"requested,omitempty"`
	// AnnouncedCommit is the last that was announced as ready to merge.
	AnnouncedCommit string `json:"announced,omitempty"`
	// PR is our open pull request, and Pulls all that we have opened.
	PR    int    `json:"pr,omitempty"`
	Pulls []Pull `json:"pulls,omitempty"`
	// ForeignPulls are the pull requests of others that the owner has been told of.
	ForeignPulls []string `json:"flagged,omitempty"`

	// Closed and OnDoneRan say that a DONE issue was closed, and given to on_done.
	Closed    bool `json:"closed,omitempty"`
	OnDoneRan bool `json:"told,omitempty"`
}

// Session is recorded before it is started, so that a crash in between starts no second one.
type Session struct {
	Reviewer bool   `json:"reviewer,omitempty"`
	Tester   bool   `json:"tester,omitempty"`
	Tag      string `json:"tag"`
	ID       string `json:"id,omitempty"`
	// Machine names the machine of a local command. A cloud session has none.
	Machine string    `json:"place,omitempty"`
	Cap     int       `json:"cap"`
	Started time.Time `json:"started"`
	// From is where the branch stood.
	From string `json:"from,omitempty"`
	// OwnerNotified says that the owner has been told that the session waits for an approval.
	OwnerNotified bool `json:"called,omitempty"`
}

// Role returns the session's job.
func (s Session) Role() settings.Role {
	switch {
	case s.Reviewer:
		return settings.Reviewer
	case s.Tester:
		return settings.Tester
	}
	return settings.Builder
}

// Approval is a step that waits for an exact reply.
type Approval struct {
	Reply string `json:"reply"`
	Text  string `json:"text"`
}

// Work is what a builder says of its change.
type Work struct {
	Title      string   `json:"title,omitempty"`
	Body       string   `json:"pr_body,omitempty"`
	Steps      string   `json:"test_steps,omitempty"`
	MergeOrder string   `json:"merge_order,omitempty"`
	Unverified []string `json:"unverified,omitempty"`
}

// Review is what is kept of the last review.
type Review struct {
	Verdict review.Verdict `json:"verdict"`
	Notes   string         `json:"notes"`
	// Body is the description without its false claims.
	Body string `json:"body,omitempty"`
	// Commit is the one that a reviewer saw. Red tests reach no reviewer, so they set RedCommit instead, and cannot be accepted.
	Commit    string    `json:"commit,omitempty"`
	RedCommit string    `json:"red,omitempty"`
	Blockers  []Blocker `json:"blockers,omitempty"`
}

// Blocker is a finding that sends a change back.
type Blocker struct {
	Key     string `json:"key"`
	Name    string `json:"name"`
	TestGap bool   `json:"test_gap,omitempty"`
}

// Pull is one of our pull requests. It is clean if no review of it said FIX FIRST.
type Pull struct {
	Number int  `json:"number"`
	Clean  bool `json:"clean"`
}

const (
	markerStart   = "<!-- devin-owner:"
	markerFormat  = "1"
	markerEnd     = " -->"
	maxStateBytes = 1 << 20
)

// WithState returns a comment's text with the state as its last line. The state is
// packed, so that no text in it can end the marker or be read as Markdown.
func WithState(text string, s State) string {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_ = json.NewEncoder(w).Encode(s) // plain data, into memory
	w.Close()
	return text + "\n\n" + markerStart + markerFormat + " " + base64.StdEncoding.EncodeToString(packed.Bytes()) + markerEnd
}

// SplitMarker separates a comment's text from its marker, which is empty if there is none.
func SplitMarker(body string) (text, marker string) {
	at := strings.LastIndex("\n"+body, "\n"+markerStart)
	if at < 0 {
		return strings.TrimSpace(body), ""
	}
	marker, _, _ = strings.Cut(body[at:], "\n")
	return strings.TrimSpace(body[:at]), strings.TrimSpace(marker)
}

func parseMarker(marker string) (s State, err error) {
	format, data, _ := strings.Cut(strings.TrimSuffix(strings.TrimPrefix(marker, markerStart), markerEnd), " ")
	if format != markerFormat {
		return State{}, fmt.Errorf("its state is in format %q, and this devin-owner reads %s; upgrade it", format, markerFormat)
	}
	r, err := zlib.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data)))
	if err == nil {
		err = json.NewDecoder(io.LimitReader(r, maxStateBytes)).Decode(&s)
	}
	if err != nil {
		return State{}, fmt.Errorf("its state is damaged (%w); delete the comment to go on from the one before", err)
	}
	return s, nil
}
