// Package thread holds the rules of the issue flow. Decide is a pure function
// from an issue's history to the next action; nothing here touches a network,
// a file or a clock.
package thread

import (
	"fmt"
	"regexp"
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
	// Holder is our latest comment, which holds the state.
	Holder Post
}

// Post is a comment, without its marker.
type Post struct {
	ID           int64
	By, Text     string
	Ours, Edited bool
}

// StateError says that our latest comment holds a state that cannot be read.
type StateError struct{ error }

// Read sifts an issue's comments. self is the login under which we post.
func Read(issue forge.Issue, comments []forge.Comment, team settings.Team, self string) (Thread, error) {
	listed := func(u forge.User) bool {
		isLogin := func(login string) bool { return strings.EqualFold(login, u.Login) }
		return !u.Bot && (isLogin(team.Owner) || slices.ContainsFunc(team.People, isLogin))
	}
	t := Thread{Issue: issue, Listed: listed(issue.Author)}
	if !t.Listed {
		t.Issue.Title, t.Issue.Body = "", ""
	}
	latest := ""
	for _, c := range comments {
		text, marker := Unmark(c.Body)
		post := Post{ID: c.ID, By: c.Author.Login, Text: text, Edited: c.Edited}
		// A person may lend us their own token, so the login alone does not make a comment ours.
		post.Ours = marker != "" && strings.EqualFold(c.Author.Login, self)
		switch {
		case post.Ours:
			t.Posts, t.Holder, latest = append(t.Posts, post), post, marker
		case listed(c.Author) && text != "":
			t.Posts = append(t.Posts, post)
		}
	}
	if latest == "" {
		return t, nil
	}
	var err error
	if t.State, err = parseMarker(latest); err != nil {
		err = StateError{fmt.Errorf("our comment %d: %w", t.Holder.ID, err)}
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
	if asking := t.State.Asking; asking != nil {
		fmt.Fprintf(&b, "\n## NOT approved, whatever the replies say\n\n%s\n", quote(asking.Text))
	}
	return b.String()
}

// quote keeps a text from passing for the lines around it.
func quote(text string) string {
	return "> " + strings.ReplaceAll(strings.ReplaceAll(strings.TrimSpace(text), "\r", ""), "\n", "\n> ")
}

// pending returns the replies that have not been acted on.
func (t Thread) pending() []Post {
	return slices.DeleteFunc(slices.Clone(t.Posts), func(p Post) bool { return p.Ours || p.ID <= t.State.Seen })
}

// halted reports whether the last word on the matter is `devin stop`.
func (t Thread) halted() bool {
	halted := false
	for _, p := range t.pending() {
		halted = p.stops() || halted && !p.summons()
	}
	return halted
}

func (t Thread) summoned() bool { return slices.ContainsFunc(t.pending(), Post.summons) }

var (
	quoted  = regexp.MustCompile(`(?m)^\s*(>.*|On .* wrote:\s*)$`)
	stop    = regexp.MustCompile("(?im)^[\\s`*]*(please,? +)?@?devin[,:]?[ \\t]+(please +)?stop\\b")
	mention = regexp.MustCompile(`(?i)\B@devin($|[^\w/-])`)
)

// own is the post without what it quotes.
func (p Post) own() string { return quoted.ReplaceAllString(p.Text, "") }

// is reports whether the post says just the phrase, give or take case and a full stop.
func (p Post) is(phrase string) bool {
	return strings.EqualFold(strings.Trim(p.own(), " \t\r\n.!`*\"“”\u00a0"), phrase)
}

// givenBy is false where no approval is asked for.
func (a *Approval) givenBy(p Post) bool { return a != nil && !p.Edited && p.is(a.Reply) }

func (p Post) stops() bool { return stop.MatchString(p.own()) }

func (p Post) summons() bool { return !p.Edited && !p.stops() && mention.MatchString(p.own()) }
