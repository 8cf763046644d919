// Package memory is a forge that lives in memory, for the demo and for tests.
package memory

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"token-optimizer/internal/owner/forge"
	"token-optimizer/internal/owner/rest"
)

// Forge implements forge.Forge, acting as the account Self.
type Forge struct {
	Self string

	mu       sync.Mutex
	items    []*Item
	comments int64
}

// Item is an issue or a pull request, with all that was said on it.
type Item struct {
	forge.Issue
	Thread []forge.Comment
	Branch string
	Merged bool
}

func (i *Item) pull() forge.Pull {
	url := fmt.Sprint("https://forge.example/pull/", i.Number)
	return forge.Pull{Number: i.Number, URL: url, Author: i.Author, Closed: i.Closed, Merged: i.Merged}
}

// Add files an issue or a pull request, and returns its number.
func (f *Forge) Add(item Item) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	item.Number, item.Created, item.Updated = len(f.items)+1, time.Now(), time.Now()
	f.items = append(f.items, &item)
	return item.Number
}

// Items returns a copy of everything.
func (f *Forge) Items() []Item {
	f.mu.Lock()
	defer f.mu.Unlock()
	items := make([]Item, len(f.items))
	for i, item := range f.items {
		items[i] = *item
		items[i].Thread, items[i].Labels = slices.Clone(item.Thread), slices.Clone(item.Labels)
	}
	return items
}

// Change alters one item.
func (f *Forge) Change(number int, change func(*Item)) error {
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
func (f *Forge) Say(number int, author forge.User, body string) (forge.Comment, error) {
	comment := forge.Comment{Author: author, Body: body}
	err := f.Change(number, func(i *Item) {
		f.comments++
		comment.ID = f.comments
		i.Thread = append(i.Thread, comment)
		i.Comments++
	})
	return comment, err
}

func (f *Forge) item(number int) (*Item, error) {
	if items := f.Items(); number >= 1 && number <= len(items) {
		return &items[number-1], nil
	}
	return &Item{}, rest.ErrNotFound
}

// Login implements forge.Forge.
func (f *Forge) Login(context.Context) (string, error) { return f.Self, nil }

// CanPush implements forge.Forge.
func (f *Forge) CanPush(context.Context) (bool, error) { return true, nil }

// Issues implements forge.Forge.
func (f *Forge) Issues(_ context.Context, closedWith string) ([]forge.Issue, error) {
	var list []forge.Issue
	for _, item := range f.Items() {
		wanted := !item.Closed
		if closedWith != "" {
			wanted = item.Closed && slices.Contains(item.Labels, closedWith)
		}
		if wanted {
			list = append(list, item.Issue)
		}
	}
	return list, nil
}

// Issue implements forge.Forge.
func (f *Forge) Issue(_ context.Context, number int) (forge.Issue, error) {
	item, err := f.item(number)
	return item.Issue, err
}

// SetClosed implements forge.Forge.
func (f *Forge) SetClosed(_ context.Context, number int, closed bool) error {
	return f.Change(number, func(i *Item) { i.Closed = closed })
}

// SetLabel implements forge.Forge.
func (f *Forge) SetLabel(_ context.Context, number int, label string, on bool) error {
	return f.Change(number, func(i *Item) {
		i.Labels = slices.DeleteFunc(i.Labels, func(l string) bool { return l == label })
		if on {
			i.Labels = append(i.Labels, label)
		}
	})
}

// Comments implements forge.Forge.
func (f *Forge) Comments(_ context.Context, number int) ([]forge.Comment, error) {
	item, err := f.item(number)
	return item.Thread, err
}

// Post implements forge.Forge.
func (f *Forge) Post(_ context.Context, number int, body string) (forge.Comment, error) {
	return f.Say(number, forge.User{Login: f.Self}, body)
}

// Edit implements forge.Forge.
func (f *Forge) Edit(_ context.Context, comment int64, body string) error {
	for _, item := range f.Items() {
		if at := slices.IndexFunc(item.Thread, func(c forge.Comment) bool { return c.ID == comment }); at >= 0 {
			return f.Change(item.Number, func(i *Item) { i.Thread[at].Body, i.Thread[at].Edited = body, true })
		}
	}
	return rest.ErrNotFound
}

// Pull implements forge.Forge.
func (f *Forge) Pull(_ context.Context, number int) (forge.Pull, error) {
	item, err := f.item(number)
	return item.pull(), err
}

// Pulls implements forge.Forge.
func (f *Forge) Pulls(_ context.Context, branch, _ string) ([]forge.Pull, error) {
	var list []forge.Pull
	for _, item := range f.Items() {
		if item.IsPull && item.Branch == branch {
			list = append(list, item.pull())
		}
	}
	return list, nil
}

// OpenPull implements forge.Forge.
func (f *Forge) OpenPull(ctx context.Context, d forge.Draft) (forge.Pull, error) {
	issue := forge.Issue{Title: d.Title, Body: d.Body, Author: forge.User{Login: f.Self}, IsPull: true}
	return f.Pull(ctx, f.Add(Item{Issue: issue, Branch: d.Head}))
}

// EditPull implements forge.Forge.
func (f *Forge) EditPull(_ context.Context, number int, d forge.Draft) error {
	return f.Change(number, func(i *Item) { i.Title, i.Body = d.Title, d.Body })
}
