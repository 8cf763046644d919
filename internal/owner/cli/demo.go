package cli

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"token-optimizer/internal/owner/checkout"
	"token-optimizer/internal/owner/flow"
	"token-optimizer/internal/owner/forge"
	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/thread"
)

// The demo takes one issue of a made-up shop from report to DONE. The agents
// and the people are scripted, and the forge is in memory. The coordinator,
// git, the tests and prove are the real ones.

//go:embed all:demo
var demoFiles embed.FS

// The issue that the scripted agents can fix, and the reply that they wait for.
const (
	demoTitle = "Charged for shipping on a 50.00 order"
	demoBody  = "The banner says free shipping from 50.00. I ordered two mugs for exactly 50.00 and was charged 4.90."
	demoReply = "1a"
)

func demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Show the whole flow on a made-up repository, with no account and no network",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return runDemo(cmd.Context(), cmd.OutOrStdout()) },
	}
}

// runDemo prints the issue's thread as it grows, and plays the people's part.
func runDemo(ctx context.Context, out io.Writer) error {
	const maxSteps = 12
	dir, err := os.MkdirTemp("", "devin-owner-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	// The shop is its own origin.
	shop, shopErr := demoShop(ctx, filepath.Join(dir, "shop"))
	c, err := flow.Local(ctx, filepath.Join(dir, "state"), shop.Dir, "main", nil)
	if err := cmp.Or(shopErr, err); err != nil {
		return err
	}
	f := &demoForge{out: out, issue: forge.Issue{Number: 1, Title: demoTitle, Body: demoBody, Author: forge.User{Login: "mira"}}}
	c.Forge, c.Self, c.Wait = f, "devin-owner", time.Minute
	fmt.Fprint(out, "A made-up shop, and a forge in memory. The agents and the people are scripted: no model is called.\n"+
		"The coordinator, git, the tests and prove are real.\n")
	f.show("mira files issue #1", demoTitle+"\n\n"+demoBody)
	for range maxSteps {
		if err := c.Step(ctx, 1); err != nil {
			return err
		}
		switch heading, _, _ := strings.Cut(f.comments[len(f.comments)-1].Body, "\n"); heading {
		case "## QUESTION":
			f.say("mira", demoReply)
		case "## PR READY FOR REVIEW":
			f.show("ana reads pull request #2 and merges it", "")
			f.pull.Closed, f.pull.Merged = true, true
		case "## READY TO TEST IN DEV":
			f.say("mira", "Works, thanks!")
		case "## DONE":
			f.show("issue #1 is closed", "The reviewer found nothing: FIX FIRST came from prove.")
			return nil
		}
	}
	return errors.New("the demo's issue did not reach its end")
}

// demoShop makes the made-up project, as a repository in dir.
func demoShop(ctx context.Context, dir string) (git.Repo, error) {
	shop, _ := fs.Sub(demoFiles, "demo")
	repo := checkout.Own(dir)
	return repo, cmp.Or(os.CopyFS(dir, shop), repo.Do(ctx, []string{"init", "--quiet", "--template=", "--initial-branch=main"},
		[]string{"add", "--all", "--force"}, []string{"commit", "--quiet", "-m", "Open the shop"}))
}

// demoForge holds one issue and one pull request, and prints each comment.
type demoForge struct {
	forge.Forge // the calls that this story never makes
	out         io.Writer
	issue       forge.Issue
	comments    []forge.Comment
	pull        forge.Pull
}

func (f *demoForge) show(who, text string) {
	fmt.Fprintf(f.out, "\n── %s\n", who)
	for line := range strings.Lines(text) {
		fmt.Fprintln(f.out, strings.TrimRight("   "+line, " \n"))
	}
}

func (f *demoForge) say(login, body string) forge.Comment {
	text, _ := thread.SplitMarker(body)
	f.show(login, text)
	f.issue.Comments++
	f.comments = append(f.comments, forge.Comment{ID: int64(f.issue.Comments), Author: forge.User{Login: login}, Body: body})
	return f.comments[len(f.comments)-1]
}

func (f *demoForge) Issue(context.Context, int) (forge.Issue, error)              { return f.issue, nil }
func (f *demoForge) SetClosed(context.Context, int, bool) error                   { return nil }
func (f *demoForge) SetLabel(context.Context, int, string, bool) error            { return nil }
func (f *demoForge) Comments(context.Context, int) ([]forge.Comment, error)       { return f.comments, nil }
func (f *demoForge) Pull(context.Context, int) (forge.Pull, error)                { return f.pull, nil }
func (f *demoForge) Pulls(context.Context, string, string) ([]forge.Pull, error)  { return nil, nil }
func (f *demoForge) ChangeRequests(context.Context, int) ([]forge.Comment, error) { return nil, nil }
func (f *demoForge) FailedChecks(context.Context, string) ([]string, error)       { return nil, nil }

func (f *demoForge) Post(_ context.Context, _ int, body string) (forge.Comment, error) {
	return f.say("devin-owner", body), nil
}

func (f *demoForge) Edit(_ context.Context, id int64, body string) error {
	f.comments[id-1].Body = body
	return nil
}

func (f *demoForge) SavePull(context.Context, int, forge.Draft) (forge.Pull, error) {
	f.pull = forge.Pull{Number: 2, URL: "https://forge.example/pull/2"}
	return f.pull, nil
}
