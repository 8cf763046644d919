package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"token-optimizer/internal/owner/checkout"
	"token-optimizer/internal/owner/flow"
	"token-optimizer/internal/owner/forge"
	"token-optimizer/internal/owner/forge/memory"
	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/thread"
)

const (
	config = `[team]
owner = "ana"
people = ["mira"]
[forge]
repository = "example/shop"
` + DemoAgents
	mostSteps = 12
	agentWait = 30 * time.Second
)

type stage struct {
	out   io.Writer
	forge *memory.Forge
	shop  git.Repo
	issue int
	shown int // comments
}

// runDemo prints the issue's thread as it grows.
func runDemo(ctx context.Context, out io.Writer) error {
	dir, err := os.MkdirTemp("", "devin-owner-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	s := &stage{out: out, forge: &memory.Forge{Self: "devin-owner"}}
	c, err := s.build(ctx, dir)
	if err != nil {
		return err
	}
	fmt.Fprint(out, "A made-up shop, and a forge in memory. The agents and the people are scripted: no model is called.\n"+
		"The coordinator, git, the tests and prove are real.\n")
	s.issue = s.forge.Add(memory.Item{Issue: forge.Issue{Title: DemoTitle, Body: DemoBody, Author: forge.User{Login: "mira"}}})
	s.show(fmt.Sprintf("mira files issue #%d", s.issue), DemoTitle+"\n\n"+DemoBody)
	for range mostSteps {
		if err := c.Step(ctx, 0); err != nil {
			return err
		}
		if done, err := s.respond(ctx); done || err != nil {
			return err
		}
	}
	return errors.New("the demo's issue did not reach its end")
}

func (s *stage) build(ctx context.Context, dir string) (*flow.Coordinator, error) {
	origin := filepath.Join(dir, "origin.git")
	_, err := checkout.Own(dir).Run(ctx, "init", "--quiet", "--bare", "--template=", "--initial-branch=main", origin)
	if err != nil {
		return nil, err
	}
	if s.shop, err = DemoShop(ctx, filepath.Join(dir, "shop"), origin, config); err != nil {
		return nil, err
	}
	m, err := flow.OpenMirror(ctx, filepath.Join(dir, "state"), origin, "main", nil)
	if err != nil {
		return nil, err
	}
	c, err := flow.Local(ctx, m)
	if err != nil {
		return nil, err
	}
	c.Forge, c.Self, c.Wait = s.forge, s.forge.Self, agentWait
	return c, nil
}

func (s *stage) show(who, text string) {
	fmt.Fprintf(s.out, "\n── %s\n", who)
	for line := range strings.Lines(text) {
		fmt.Fprintln(s.out, strings.TrimRight("   "+line, " \n"))
	}
}

// respond prints the new comments, and plays the people's part.
func (s *stage) respond(ctx context.Context) (done bool, err error) {
	items := s.forge.Items()
	issue, last := items[s.issue-1], ""
	for _, comment := range issue.Thread[s.shown:] {
		last, _ = thread.Unmark(comment.Body)
		s.show(comment.Author.Login, last)
	}
	s.shown = len(issue.Thread)
	mira := forge.User{Login: "mira"}
	switch heading, _, _ := strings.Cut(last, "\n"); heading {
	case "## QUESTION":
		_, err = s.forge.Say(s.issue, mira, DemoReply)
	case "## PR READY FOR REVIEW":
		pull := items[len(items)-1]
		s.show(fmt.Sprintf("ana reads pull request #%d and merges it", pull.Number), "")
		merged := func(i *memory.Item) { i.Closed, i.Merged = true, true }
		err = errors.Join(DemoMerge(ctx, s.shop, pull.Branch), s.forge.Change(pull.Number, merged))
	case "## READY TO TEST IN DEV":
		_, err = s.forge.Say(s.issue, mira, "works")
	}
	if issue.Closed {
		s.show(fmt.Sprintf("issue #%d is closed", s.issue), "The reviewer found nothing: FIX FIRST came from prove.")
	}
	return issue.Closed, err
}
