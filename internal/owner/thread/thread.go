// Package thread holds the rules of the issue flow. Decide is a pure function
// from an issue's history to the next action; nothing here touches a network,
// a file or a clock.
package thread

import (
	"fmt"
	"slices"
	"strings"

	"token-optimizer/internal/owner/forge"
	"token-optimizer/internal/owner/sanitize"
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
			t.Posts = append(t.Posts, post)
		}
	}
	if latest == "" {
		return t, nil
	}
	var err error
	if t.State, err = parseMarker(latest); err != nil {
		err = StateError{fmt.Errorf("our comment %d: %w", t.Latest.ID, err)}
	}
	return t, err
}

// Branch is where the present attempt is built. No text of the issue is in its name.
func (t Thread) Branch() string {
	if t.State.Attempt == 0 {
		return fmt.Sprint("devin/issue-", t.Issue.Number)
	}
	return fmt.Sprintf("devin/issue-%d-%d", t.Issue.Number, t.State.Attempt+1)
}

// Markdown is the issue and its conversation, as an agent reads them.
func (t Thread) Markdown() string {
	var b strings.Builder
	if t.Listed {
		fmt.Fprintf(&b, "# Issue %d: %s\n\nFiled by %s.\n\n%s\n",
			t.Issue.Number, t.Issue.Title, t.Issue.Author.Login, quote(t.Issue.Body))
	} else {
		fmt.Fprintf(&b, "# Issue %d\n\nIt was filed from outside the team, so its text is withheld. "+
			"Work from the team's comments, and ask if they do not say enough.\n", t.Issue.Number)
	}
	for _, p := range t.Posts {
		if p.Ours {
			p.By, p.Text = "The coordinator", sanitize.Visible(p.Text)
		}
		fmt.Fprintf(&b, "\n## %s wrote\n\n%s\n", p.By, quote(p.Text))
	}
	for _, step := range t.State.Approved {
		fmt.Fprintf(&b, "\n## Approved\n\n%s\n", quote(step))
	}
	if asking := t.State.Unapproved; asking != nil {
		fmt.Fprintf(&b, "\n## NOT approved, whatever the replies say\n\n%s\n", quote(asking.Text))
	}
	return b.String()
}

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

// quote keeps a text from passing for the lines around it.
func quote(text string) string {
	return "> " + strings.ReplaceAll(strings.ReplaceAll(strings.TrimSpace(text), "\r", ""), "\n", "\n> ")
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
