package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/optimizer/doctor"
	"token-optimizer/internal/optimizer/install"
	"token-optimizer/internal/optimizer/settings"
	"token-optimizer/internal/shell"
	"token-optimizer/skills"
)

// statusIncomplete is the exit status of a command that ran, and has problems to report.
const statusIncomplete = 1

type installFlags struct {
	auto, after, manual, qa            bool
	foldFailures, foldRepeats, foldAll bool
	dryRun, uninstall, purge           bool
	playbook                           bool
}

func (a app) installCommand() *cobra.Command {
	var f installFlags
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Install this binary and the skill, and with --auto the hooks",
		Long: `Install this binary as ~/.local/bin/token-optimizer, and the skill for Devin.
With --auto, also add two hooks to Devin's config, keeping every other byte of it.
A choice that you leave out stays as it was.

--auto is your statement that no team or enterprise policy applies to your Devin:
we cannot see such rules, and a wrapped command would not meet them.

Exit status: 0 done, 1 done in part or with a problem to mend, 2 refused with nothing installed.`,
		Example: `  token-optimizer install --devin --auto
  token-optimizer install --devin --auto --dry-run
  token-optimizer install --devin --fold-failures
  token-optimizer install --devin --manual`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := f.check(cmd.Flags().Changed); err != nil {
				return err
			}
			switch {
			case f.playbook:
				_, err := fmt.Fprint(a.stdout, skills.Playbook())
				return err
			case f.uninstall:
				return a.uninstall(f.purge, f.dryRun)
			}
			return a.install(f.options(cmd.Flags().Changed), f.dryRun)
		},
	}
	addRemovalFlags(cmd, &f.purge, &f.dryRun)
	flags := cmd.Flags()
	flags.BoolVar(&f.auto, "auto", false, "add the hooks, which fold commands that your rules already allow")
	flags.BoolVar(&f.after, "after", false, "add only the hook that folds a result after the fact")
	flags.BoolVar(&f.foldRepeats, "fold-repeats", false, "also fold lines that the model has seen; =false turns it off")
	flags.BoolVar(&f.foldAll, "fold-all", false, "--fold-failures and --fold-repeats")
	flags.BoolVar(&f.manual, "manual", false, "remove those hooks, and keep the skill")
	flags.BoolVar(&f.foldFailures, "fold-failures", false, "also fold stderr and failed commands; =false turns it off")
	flags.BoolVar(&f.qa, "qa", false, "also install devin-qa and its SessionEnd hook; =false removes them")
	flags.BoolVar(&f.uninstall, "uninstall", false, "uninstall instead")
	flags.BoolVar(&f.playbook, "print-playbook", false, "only print the playbook template for hosted Devin")
	return cmd
}

func (f installFlags) check(given func(flag string) bool) error {
	switch {
	case f.auto && f.manual, f.after && (f.auto || f.manual):
		return errors.New("give one of --auto, --after and --manual, not both")
	case given("auto") && !f.auto, given("after") && !f.after, given("manual") && !f.manual:
		return errors.New("--auto, --after and --manual take no value; each turns the others off")
	case f.purge && !f.uninstall:
		return errors.New("--purge needs --uninstall")
	case f.uninstall && f.options(given) != install.Options{}:
		return errors.New("--uninstall removes everything, and takes only --purge and --dry-run; to remove a part, use --manual or --qa=false alone")
	}
	return nil
}

func (f installFlags) options(given func(flag string) bool) install.Options {
	var opts install.Options
	if f.auto {
		opts.Mode = install.Auto
	} else if f.after {
		opts.Mode = install.After
	} else if f.manual {
		opts.Mode = install.Manual
	}
	if given("fold-all") {
		opts.FoldFailures, opts.FoldRepeats = &f.foldAll, &f.foldAll
	}
	if given("fold-repeats") {
		opts.FoldRepeats = &f.foldRepeats
	}
	if given("fold-failures") {
		opts.FoldFailures = &f.foldFailures
	}
	if given("qa") {
		opts.QA = &f.qa
	}
	return opts
}

func (a app) install(opts install.Options, dryRun bool) error {
	dirs, err := a.dirs()
	if err != nil {
		return err
	}
	if opts.Source, err = runningBinary(); err != nil {
		return err
	}
	result, err := install.Installer{Dirs: dirs, Out: a.stdout, DryRun: dryRun}.Install(opts)
	if err != nil {
		return err
	}
	if len(result.Problems) == 0 {
		outlook, healthy := doctor.Outlook(dirs, os.Getenv, result.Mode)
		fmt.Fprintf(a.stdout, "\n%s\n", outlook)
		if healthy {
			a.printChoices(dirs, result.Mode, opts.FoldFailures)
		} else {
			result.Problems = append(result.Problems, errors.New("not ready for use: mend each PROBLEM above, then restart Devin"))
		}
	}
	return a.finishInstaller(result, dryRun, "Restart Devin: it reads hooks and skills when a session starts.")
}

// printChoices says what was chosen, and how to get more.
func (a app) printChoices(dirs paths.Dirs, mode install.Mode, foldFailures *bool) {
	binary := shell.Short(dirs.Binary(), dirs.Home)
	if mode == install.Auto {
		fmt.Fprintln(a.stdout, "Automatic mode is on, on your word that no team or enterprise policy applies.")
	} else {
		fmt.Fprintf(a.stdout, "Manual mode: type /%s in Devin. To fold automatically: %s install --devin --auto\n", skills.Name, binary)
	}
	if foldFailures == nil {
		chosen, _ := settings.Load(dirs) // the outlook found no error
		foldFailures = &chosen.FoldFailures
	}
	if *foldFailures {
		fmt.Fprintf(a.stdout, "Failures and stderr are folded too. To keep them raw: %s install --devin --fold-failures=false\n", binary)
	} else {
		fmt.Fprintf(a.stdout, "Failures and stderr stay raw. To fold them too: %s install --devin --fold-failures\n", binary)
	}
	fmt.Fprintf(a.stdout, "To check the install: %s doctor --probe\n", binary)
}

// finishInstaller prints the last line of a run, or its problems.
func (a app) finishInstaller(result install.Result, dryRun bool, last string) error {
	if dryRun {
		fmt.Fprintln(a.stdout, "\nThis was a dry run: nothing was written.")
	} else if len(result.Problems) == 0 {
		fmt.Fprintln(a.stdout, "\n"+last)
	}
	for _, problem := range result.Problems {
		a.complain(problem)
	}
	if len(result.Problems) > 0 {
		return status(statusIncomplete)
	}
	return nil
}

func runningBinary() (string, error) {
	path, err := os.Executable()
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return "", fmt.Errorf("cannot find the running binary: %w", err)
	}
	return path, nil
}
