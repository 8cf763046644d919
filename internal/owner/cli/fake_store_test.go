package cli_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"token-optimizer/internal/owner/forge"
	"token-optimizer/internal/owner/rest"
)

// store is what the fake GitHub holds. Its calls act as the account Self.
type store struct {
	Self string
	// red says whether a commit fails its check.
	red func(commit string) bool

	mu       sync.Mutex
	items    []*entry
	comments int64
}

// entry is an issue or a pull request, with all that was said on it.
type entry struct {
	forge.Issue
	Thread              []forge.Comment
	Branch              string
	Merged, Unmergeable bool
	Reviews             []gitHubItem
}

func (i *entry) pull() forge.Pull {
	url := fmt.Sprint("https://forge.example/pull/", i.Number)
	return forge.Pull{Number: i.Number, URL: url, Author: i.Author, Closed: i.Closed, Merged: i.Merged, Unmergeable: i.Unmergeable}
}

// Add files an issue or a pull request, and returns its number.
func (f *store) Add(item entry) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	item.Number, item.Created, item.Updated = len(f.items)+1, time.Now(), time.Now()
	f.items = append(f.items, &item)
	return item.Number
}

// Items returns a copy of everything.
func (f *store) Items() []entry {
	f.mu.Lock()
	defer f.mu.Unlock()
	items := make([]entry, len(f.items))
	for i, item := range f.items {
		items[i] = *item
		items[i].Thread, items[i].Labels = slices.Clone(item.Thread), slices.Clone(item.Labels)
	}
	return items
}

// Change alters one item.
func (f *store) Change(number int, change func(*entry)) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if number < 1 || number > len(f.items) {
		return rest.ErrNotFound
	}
	change(f.items[number-1])
	f.items[number-1].Updated = time.Now()
	return nil
}

// Say adds a comment by anyone.
func (f *store) Say(number int, author forge.User, body string) (forge.Comment, error) {
	comment := forge.Comment{Author: author, Body: body}
	err := f.Change(number, func(i *entry) {
		f.comments++
		comment.ID = f.comments
		i.Thread = append(i.Thread, comment)
		i.Comments++
	})
	return comment, err
}

func (f *store) item(number int) (*entry, error) {
	if items := f.Items(); number >= 1 && number <= len(items) {
		return &items[number-1], nil
	}
	return &entry{}, rest.ErrNotFound
}

func (f *store) Issue(_ context.Context, number int) (forge.Issue, error) {
	item, err := f.item(number)
	return item.Issue, err
}

func (f *store) SetClosed(_ context.Context, number int, closed bool) error {
	return f.Change(number, func(i *entry) { i.Closed = closed })
}

func (f *store) SetLabel(_ context.Context, number int, label string, on bool) error {
	return f.Change(number, func(i *entry) {
		i.Labels = slices.DeleteFunc(i.Labels, func(l string) bool { return l == label })
		if on {
			i.Labels = append(i.Labels, label)
		}
	})
}

func (f *store) Comments(_ context.Context, number int) ([]forge.Comment, error) {
	item, err := f.item(number)
	return item.Thread, err
}

func (f *store) Post(_ context.Context, number int, body string) (forge.Comment, error) {
	return f.Say(number, forge.User{Login: f.Self}, body)
}

func (f *store) Edit(_ context.Context, comment int64, body string) error {
	for _, item := range f.Items() {
		if at := slices.IndexFunc(item.Thread, func(c forge.Comment) bool { return c.ID == comment }); at >= 0 {
			return f.Change(item.Number, func(i *entry) { i.Thread[at].Body, i.Thread[at].Edited = body, true })
		}
	}
	return rest.ErrNotFound
}

func (f *store) Pull(_ context.Context, number int) (forge.Pull, error) {
	item, err := f.item(number)
	return item.pull(), err
}

func (f *store) Pulls(_ context.Context, branch, _ string) ([]forge.Pull, error) {
	var list []forge.Pull
	for _, item := range f.Items() {
		if item.IsPull && item.Branch == branch {
			list = append(list, item.pull())
		}
	}
	return list, nil
}

func (f *store) OpenPull(ctx context.Context, d forge.Draft) (forge.Pull, error) {
	issue := forge.Issue{Title: d.Title, Body: d.Body, Author: forge.User{Login: f.Self}, IsPull: true}
	return f.Pull(ctx, f.Add(entry{Issue: issue, Branch: d.Head}))
}

func (f *store) EditPull(_ context.Context, number int, d forge.Draft) error {
	return f.Change(number, func(i *entry) { i.Title, i.Body = d.Title, d.Body })
}
