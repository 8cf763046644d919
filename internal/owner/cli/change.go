package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"token-optimizer/internal/owner/gate"
	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/prove"
	"token-optimizer/internal/owner/review"
	"token-optimizer/internal/owner/settings"
	"token-optimizer/internal/shell"
)

type proveFlags struct {
	prove.Options
	mutants, html, memory string
	accepts               []string
	json                  bool
}

func proveCommand() *cobra.Command {
	f := proveFlags{Options: prove.Options{MutantsMustFit: true}}
	cmd := &cobra.Command{
		Use:   "prove [flags] [-- TEST COMMAND]",
		Short: "Find out whether the tests notice this change",
		Long: `Find out whether the tests notice this change. In copies of the repository, prove takes
the change out, whole and then piece by piece, and breaks its lines in small ways. It runs
the tests after each such trial. Uncommitted and new files are part of the change.

With no test command, it uses tests.command from .devin/owner.toml on the base branch,
or the project's usual command.

Exit status: 0 if proved, 1 if not, 2 if the trials could not run.`,
		Example: `  devin-owner prove
  devin-owner prove --base HEAD~1 --html proof.html -- go test ./cart`,
		Args: afterDashes,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false) // the flags of a test command that lacks its -- are not ours
	flags.StringVar(&f.Base, "base", "", baseUsage)
	flags.DurationVar(&f.Budget, "budget", prove.DefaultBudget, "skip the trials that do not fit in this time")
	flags.IntVar(&f.Jobs, "jobs", 0, "run `N` trials side by side; 1 for a suite that cannot run beside itself")
	flags.StringVar(&f.mutants, "mutants", "", "also try the JSON list of {file, old, new} in `FILE`")
	flags.StringArrayVar(&f.accepts, "accept", nil, "say that a reported line needs no test, as `FILE:LINE=REASON`; may be repeated")
	flags.StringVar(&f.memory, "memory", humanize.IBytes(prove.DefaultMemory), "stop a trial that needs more than `SIZE`, and three times the baseline")
	flags.BoolVar(&f.json, "json", false, "print the report as JSON")
	flags.StringVar(&f.html, "html", "", "also write the diff, coloured by outcome, to `FILE`")
	return cmd
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// commandLine turns the arguments after -- into a shell line. A single argument is one already.
func commandLine(args []string) string {
	if len(args) == 1 {
		return args[0]
	}
	for i, arg := range args {
		if !plainWord.MatchString(arg) { // NAME=value stays an assignment
			args[i] = shell.AlwaysQuote(arg)
		}
	}
	return strings.Join(args, " ")
}

func afterDashes(cmd *cobra.Command, args []string) error {
	if len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
		return fmt.Errorf("unexpected %q; the test command goes after --", args[0])
	}
	return nil
}

func (f *proveFlags) run(cmd *cobra.Command, args []string) error {
	c, err := openBase(cmd.Context(), f.Base)
	if err := cmp.Or(f.check(), err); err != nil {
		return err
	}
	f.Dir, f.Command, f.Tests = ".", commandLine(args), c.Settings.Tests
	f.Leave, f.Progress = []string{f.mutants, f.html}, cmd.ErrOrStderr()
	result, err := prove.Run(cmd.Context(), f.Options)
	if err != nil {
		return err
	}
	if f.html != "" {
		var page bytes.Buffer
		err = cmp.Or(prove.WriteHTML(&page, result), os.WriteFile(f.html, page.Bytes(), 0o644))
	}
	return cmp.Or(err, report(cmd, result.Verdict == prove.Proved, f.json, result, result.Text()))
}

var acceptFlag = regexp.MustCompile(`(?s)^(.+?):([1-9]\d{0,8})=\s*(\S.*)$`)

// check refuses bad flags before any test has run.
func (f *proveFlags) check() (err error) {
	for _, text := range f.accepts {
		m := acceptFlag.FindStringSubmatch(text)
		if m == nil {
			return fmt.Errorf("--accept %q: give a place and a reason, such as 'cart.go:12=only a log message'", text)
		}
		line, _ := strconv.Atoi(m[2]) // nine digits at most
		f.Accepted = append(f.Accepted, prove.Acceptance{File: m[1], Line: line, Reason: m[3]})
	}
	if f.Memory, err = humanize.ParseBytes(f.memory); err != nil || f.Memory == 0 {
		return fmt.Errorf("--memory %q: give a size, such as 500MiB", f.memory)
	}
	switch {
	case f.Budget <= 0:
		return errors.New("--budget must be more than zero, such as 5m")
	case f.Jobs < 0:
		return errors.New("--jobs must be 1 or more")
	}
	if _, err := os.Stat(filepath.Dir(f.html)); err != nil {
		return fmt.Errorf("--html: %w", err)
	}
	if f.mutants == "" {
		return nil
	}
	text, err := gate.ReadText(f.mutants)
	if err != nil {
		return fmt.Errorf("--mutants: %w", err)
	}
	var entries []struct {
		File, Old string
		New       *string // may be empty, but not missing
	}
	if err := json.Unmarshal([]byte(text), &entries); err != nil {
		return fmt.Errorf("--mutants: %s is not a JSON list of {file, old, new}: %w", f.mutants, err)
	}
	for i, m := range entries {
		if m.File == "" || m.Old == "" || m.New == nil {
			return fmt.Errorf("--mutants: entry %d of %s needs file, old and new", i+1, f.mutants)
		}
		f.Mutants = append(f.Mutants, prove.Mutant{File: m.File, Old: m.Old, New: *m.New})
	}
	return nil
}

const baseUsage = "the change starts at the merge base with `REF` (default: the default branch)"

type reviewFlags struct {
	base, issue, body, handover, tier, reviewer string
	json                                        bool
}

func reviewCommand() *cobra.Command {
	var f reviewFlags
	cmd := &cobra.Command{
		Use:   "review --issue FILE --pr-body FILE [flags] [-- TEST COMMAND]",
		Short: "Have a fresh agent review this change",
		Long: `Run prove, give its evidence, the issue, the diff and the draft description to a fresh
agent, run the breakages that it proposes, and record the verdict for this exact tree.

The reviewer is a shell line. It works in a throw-away copy, gets its instructions on
stdin and its input files in the folder $OWNER_PACKET, and writes JSON to $OWNER_ANSWER.

Exit status: 0 for PASS or PASS WITH GAPS, 1 for FIX FIRST, 2 if there was no review.`,
		Example: `  devin-owner review --issue ../issue.md --pr-body ../pr.md \
    --reviewer 'claude -p --allowedTools Bash,Read,Write'`,
		Args: afterDashes,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.base, "base", "", baseUsage)
	flags.StringVar(&f.issue, "issue", "", "what was asked for, in `FILE`")
	flags.StringVar(&f.body, "pr-body", "", "the draft description of the pull request, in `FILE`")
	flags.StringVar(&f.handover, "handover", "", "the author's notes, in `FILE`")
	flags.StringVar(&f.tier, "tier", string(review.Standard), "small or standard")
	flags.StringVar(&f.reviewer, "reviewer", "", "the reviewer's `COMMAND` (default: reviewer.command in the settings)")
	flags.BoolVar(&f.json, "json", false, "print the result as JSON")
	return cmd
}

// openBase returns the repository with its base, and the base's settings.
func openBase(ctx context.Context, ref string) (c review.Change, err error) {
	if c.Repo, err = git.Open(ctx, "."); err != nil {
		return c, err
	}
	if c.Base, err = c.Repo.Base(ctx, ref); err == nil {
		c.Settings, err = settings.Load(ctx, c.Repo, c.Base)
	}
	return c, err
}

// openChange adds the change in the work tree.
func openChange(ctx context.Context, ref string) (c review.Change, err error) {
	if c, err = openBase(ctx, ref); err == nil {
		c.Head = "HEAD"
		c.Tree, err = c.Repo.WorkTree(ctx)
	}
	return c, err
}

// documents checks the flags, and reads the files that they name.
func (f *reviewFlags) documents() (d review.Documents, err error) {
	if f.issue == "" || f.body == "" {
		return d, errors.New("a review needs both --issue FILE and --pr-body FILE")
	}
	if f.tier != string(review.Small) && f.tier != string(review.Standard) {
		return d, fmt.Errorf("--tier is small or standard, not %q", f.tier)
	}
	read := func(flag, path string) string {
		text, unread := gate.ReadText(path)
		if path != "" && unread != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", flag, unread))
		}
		return settings.Redact(text)
	}
	d = review.Documents{Issue: read("--issue", f.issue), Body: read("--pr-body", f.body), Handover: read("--handover", f.handover)}
	return d, err
}

func (f *reviewFlags) run(cmd *cobra.Command, args []string) error {
	ctx := cmd.Context()
	documents, unread := f.documents()
	c, err := openChange(ctx, f.base)
	if err := cmp.Or(unread, err); err != nil {
		return err
	}
	reviewer := cmp.Or(f.reviewer, c.Settings.Reviewer.Command)
	if reviewer == "" {
		return fmt.Errorf("there is no reviewer; give --reviewer COMMAND, or reviewer.command in %s on %s", settings.Path, c.Base.Ref)
	}
	opts := prove.Options{Dir: ".", Command: commandLine(args), Leave: []string{f.issue, f.body, f.handover}, Progress: cmd.ErrOrStderr()}
	inputs := gate.Uncommitted(ctx, c.Repo, opts.Leave...)
	if c.Tree, err = c.Repo.Without(ctx, c.Tree, inputs); err != nil {
		return err
	}
	if c, err = c.Sized(ctx, review.Tier(f.tier)); err != nil {
		return err
	}
	result, err := review.Run(ctx, c, documents, opts, reviewer)
	if err != nil {
		return fmt.Errorf("no review: %w", err)
	}
	bodyFile, _ := filepath.Abs(f.body) // it was just read
	if err := gate.Keep(ctx, c.Repo, gate.Record{
		Tree: c.Tree, Base: c.Base.Commit, Verdict: result.Verdict, Inputs: inputs,
		Body: documents.Body, BodyFile: bodyFile, False: result.FalseClaims(), Bypasses: result.Guard.Reasons,
	}); err != nil {
		return err
	}
	text := fmt.Sprintf("%s\n\n%s\n", result.Verdict, result.Markdown())
	return report(cmd, result.Verdict.Passed(), f.json, result, text)
}

// report prints a command's result, as JSON or as text, and returns errNo unless it passed.
func report[T any](cmd *cobra.Command, passed, asJSON bool, value T, text string) error {
	if asJSON {
		text = encode(value) + "\n"
	}
	if _, err := io.WriteString(cmd.OutOrStdout(), settings.Redact(text)); err != nil || passed {
		return err
	}
	return errNo
}

// encode writes JSON for people to read. TOML and YAML read its strings too.
func encode[T any](value T) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // plain data, into memory
	return strings.TrimSpace(text.String())
}

func gateCommand() *cobra.Command {
	var body string
	cmd := &cobra.Command{
		Use:   "gate",
		Short: "Say whether the files, as they are now, have passed a review",
		Long: `Say whether the files, as they are now, have passed a review, and whether the
description is free of claims that the review marked FALSE.

Exit status: 0 if so, 1 in every other case.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			record, err := checkGate(cmd.Context(), body)
			if err != nil {
				fmt.Fprintln(cmd.OutOrStdout(), "shut:", err)
				return errNo
			}
			fmt.Fprintln(cmd.OutOrStdout(), "open: this tree has the verdict", record.Verdict)
			return nil
		},
	}
	cmd.Flags().StringVar(&body, "pr-body", "", "the description, in `FILE` (default: the one that was reviewed)")
	return cmd
}

func checkGate(ctx context.Context, bodyFile string) (gate.Record, error) {
	repo, err := git.Open(ctx, ".")
	if err != nil {
		return gate.Record{}, err
	}
	record, shut := gate.Passed(ctx, repo, "", gate.Uncommitted(ctx, repo, bodyFile))
	body, gone := gate.ReadAgain(record.BodyFile)
	if bodyFile != "" {
		body, err = gate.ReadText(bodyFile)
	} else if gone != nil {
		body = record.Body
	}
	return record, cmp.Or(shut, err, record.Allows(body))
}

func hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook",
		Short: "As an agent's hook, block `gh pr create` until a review has passed, and `gh pr merge` always",
		Long: `Read a PreToolUse payload from stdin. Hold ` + "`gh pr create`" + ` unless the gate is open for the
commit that it would show, and always refuse ` + "`gh pr merge`" + `. Any doubt about those two blocks them.

Exit status: 0 lets the command run; 2 blocks it, with the reason on stderr.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			payload, err := io.ReadAll(cmd.InOrStdin())
			return cmp.Or(err, gate.Hook(cmd.Context(), payload))
		},
	}
}

func guardCommand() *cobra.Command {
	var base, head string
	cmd := &cobra.Command{
		Use:   "guard",
		Short: "Check that this change adds nothing that your [[guard]] settings forbid",
		Long: `Run the [[guard]] patterns and commands of the base's settings, and object only to what is
new since the base. To bypass them, give the reason in a commit: "` + review.BypassTrailer + `: why".

Exit status: 0 if nothing is blocked, 1 if something is, 2 if the rules could not run.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			c, err := openChange(ctx, base)
			if err != nil {
				return err
			}
			if head != "" {
				if c.Head, err = c.Repo.Commit(ctx, head); err != nil {
					return fmt.Errorf("--head: %w", err)
				}
				if c.Base.Commit, err = c.Repo.Run(ctx, "merge-base", c.Base.Tip, c.Head); err != nil {
					return fmt.Errorf("--head shares no history with %s: %w", c.Base.Ref, err)
				}
				c.Tree = c.Head
			}
			if len(c.Settings.Guards) == 0 {
				fmt.Fprintf(cmd.OutOrStdout(), "Nothing to check: %s has no [[guard]] rules in %s.\n", c.Base.Ref, settings.Path)
				return nil
			}
			result, err := c.CheckGuards(ctx)
			if err != nil {
				return err
			}
			return reportGuard(cmd.OutOrStdout(), result, c.Base.Ref)
		},
	}
	cmd.Flags().StringVar(&base, "base", "", baseUsage)
	cmd.Flags().StringVar(&head, "head", "", "check the commit `REF`, not the work tree")
	return cmd
}

func reportGuard(w io.Writer, result review.GuardResult, base string) error {
	list := func(mark string, hits []review.Violation) {
		for _, hit := range hits {
			fmt.Fprintln(w, settings.Redact(mark+strings.TrimPrefix(prove.Place(hit.File, hit.Line)+": "+hit.String(), ": ")))
		}
	}
	list("bypassed: ", result.Bypassed)
	if len(result.Reasons) > 0 {
		fmt.Fprintln(w, "reason for the bypass:", strings.Join(result.Reasons, "; "))
	}
	if list("", result.Blocked); len(result.Blocked) > 0 {
		fmt.Fprintf(w, "Blocked: the above is new since %s. Fix it, or give a reason, which the pull request will show:\n"+
			"  git commit --allow-empty -m 'Bypass the guard' -m '%s: why'\n", base, review.BypassTrailer)
		return errNo
	}
	fmt.Fprintf(w, "Nothing new is blocked since %s.\n", base)
	return nil
}
