package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"token-optimizer/internal/owner/prove"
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
	words := make([]string, len(args))
	for i, arg := range args {
		if words[i] = arg; !plainWord.MatchString(arg) {
			words[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

func afterDashes(cmd *cobra.Command, args []string) error {
	if len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
		return fmt.Errorf("unexpected %q; the test command goes after --", args[0])
	}
	return nil
}

func (f *proveFlags) run(cmd *cobra.Command, args []string) error {
	f.Command = commandLine(args)
	if err := f.check(); err != nil {
		return err
	}
	c, err := openBase(cmd.Context(), f.Base)
	if err != nil {
		return err
	}
	f.Dir, f.Tests, f.Leave = ".", c.Settings.Tests, []string{f.mutants, f.html}
	if f.Command == "" && f.Tests.Command != "" {
		f.Dir, f.Command = c.Repo.Dir, f.Tests.Command
	}
	var done func()
	f.Progress, done = prove.ShowProgress(cmd.ErrOrStderr())
	report, err := prove.Run(cmd.Context(), f.Options)
	done()
	if err != nil {
		return err
	}
	if err := f.write(cmd, report); err != nil || report.Verdict == prove.Proved {
		return err
	}
	return errNo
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
	data, err := os.ReadFile(f.mutants)
	if err != nil {
		return fmt.Errorf("--mutants: %w", err)
	}
	var entries []struct {
		File, Old string
		New       *string // may be empty, but not missing
	}
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &entries); err != nil {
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

func (f *proveFlags) write(cmd *cobra.Command, report prove.Report) (err error) {
	if f.json {
		err = printJSON(cmd.OutOrStdout(), report)
	} else {
		err = prove.WriteText(cmd.OutOrStdout(), report)
	}
	if err != nil || f.html == "" {
		return err
	}
	var page bytes.Buffer
	if err := prove.WriteHTML(&page, report); err != nil {
		return err
	}
	return os.WriteFile(f.html, page.Bytes(), 0o644)
}
