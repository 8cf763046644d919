package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host"
	"token-optimizer/internal/host/hosts"
	"token-optimizer/internal/optimizer/doctor"
	"token-optimizer/internal/optimizer/install"
	"token-optimizer/internal/optimizer/settings"
	"token-optimizer/internal/shell"
	"token-optimizer/skills"
)

// statusIncomplete is the exit status of a command that ran, and has problems to report.
const statusIncomplete = 1

// installFlags are read through the command, since a flag that is left out differs from one that is false.
type installFlags struct{ cmd *cobra.Command }

// choice is nil for a flag that was left out.
func (f installFlags) choice(name string) *bool {
	if !f.cmd.Flags().Changed(name) {
		return nil
	}
	value, _ := f.cmd.Flags().GetBool(name) // every flag here is one
	return &value
}

func (f installFlags) on(name string) bool { return f.choice(name) != nil && *f.choice(name) }

func (f installFlags) hosts() (names []string) {
	for _, h := range hosts.All() {
		if f.on(h.Name()) {
			names = append(names, h.Name())
		}
	}
	return names
}

func (a app) installCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Install this binary, and with --auto or --after the hooks",
		Long: `Install this binary as ~/.local/bin/token-optimizer, and for Devin a skill: instructions for folding one command by hand.
With --auto or --after, also add hooks to each named host's config, keeping every other byte of it.
Claude Code and OpenCode also get a small JavaScript plugin, which Claude Code calls a mod.
With no host named, a first install is for Devin. A choice that you leave out stays as it was.

For older builds of Devin, --auto also wraps commands before they run. Wrapped commands bypass
team and enterprise policy, which we cannot see. If any applies to you, use --after instead.

Exit status: 0 done, 1 done in part or with a problem to fix, 2 refused with nothing installed.`,
		Example: `  token-optimizer install --devin --after --dry-run
  token-optimizer install --devin --after --fold-all
  token-optimizer install --claude --opencode --after
  token-optimizer install --devin --manual`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			f := installFlags{cmd}
			opts, err := f.options()
			switch {
			case err != nil:
				return err
			case f.on("print-playbook"):
				_, err := fmt.Fprint(a.stdout, skills.Playbook())
				return err
			case f.on("uninstall"):
				return a.uninstall(f)
			}
			return a.install(opts, f.on("dry-run"))
		},
	}
	addSharedFlags(cmd)
	flags := cmd.Flags()
	flags.Bool("auto", false, "add the after-hook, and for Devin also the wrapper, which older builds need")
	flags.Bool("after", false, "add the hooks and plugins that shorten (fold) a result before the model reads it")
	flags.Bool("manual", false, "remove those hooks, and keep the skill")
	flags.Bool("fold-failures", false, "also fold the output of failed commands; =false turns it off")
	flags.Bool("fold-repeats", false, "leave out lines that the model has seen; on by default in Claude Code and OpenCode, =false turns it off")
	flags.Bool("fold-all", false, "--fold-failures and --fold-repeats")
	for _, x := range install.Extras() {
		flags.Bool(x.Flag, false, "also install "+x.Program+"; =false removes it")
	}
	flags.Bool("qa-challenge", false, "--qa, and send a disputed claim back to the agent, once, before you read it (Devin, Claude Code)")
	flags.Bool("uninstall", false, "uninstall instead")
	flags.Bool("print-playbook", false, "only print instructions to paste into a playbook of hosted Devin")
	return cmd
}

func (f installFlags) options() (install.Options, error) {
	opts := install.Options{
		Hosts:        f.hosts(),
		FoldFailures: cmp.Or(f.choice("fold-failures"), f.choice("fold-all")),
		FoldRepeats:  cmp.Or(f.choice("fold-repeats"), f.choice("fold-all")),
		Challenge:    f.choice("qa-challenge"),
		Extras:       map[string]bool{},
	}
	for _, x := range install.Extras() {
		if wanted := f.choice(x.Flag); wanted != nil {
			opts.Extras[x.Flag] = *wanted
		}
	}
	if f.on("qa-challenge") && f.choice(install.Auditor) != nil && !f.on(install.Auditor) {
		return opts, errors.New("--qa-challenge needs devin-qa, which --qa=false removes")
	}
	for _, mode := range []install.Mode{install.Auto, install.After, install.Manual} {
		switch given := f.choice(string(mode)); {
		case given == nil:
		case !*given:
			return opts, errors.New("--auto, --after and --manual take no value; each turns the others off")
		case opts.Mode != "":
			return opts, fmt.Errorf("give --%s or --%s, not both", opts.Mode, mode)
		default:
			opts.Mode = mode
		}
	}
	if opts.Mode == install.Auto && runtime.GOOS == "windows" {
		return opts, errors.New("the wrapper of --auto runs only on Linux and macOS; use --after")
	}
	setsAny := cmp.Or(opts.FoldFailures, opts.FoldRepeats, opts.Challenge) != nil
	chooses := opts.Mode != "" || setsAny || len(opts.Extras) > 0
	switch {
	case f.on("purge") && !f.on("uninstall"):
		return opts, errors.New("--purge needs --uninstall")
	case f.on("uninstall") && chooses:
		return opts, errors.New("--uninstall takes only --purge, --dry-run and hosts; " +
			"to remove a part, use --manual, --qa=false or --owner=false alone")
	}
	return opts, nil
}

func (a app) install(opts install.Options, dryRun bool) error {
	dirs, err := a.dirs()
	if err != nil {
		return err
	}
	if opts.Source, err = runningBinary(); err != nil {
		return err
	}
	result, err := a.installer(dirs, dryRun).Install(opts)
	if err != nil {
		return err
	}
	if len(result.Problems) == 0 {
		outlook, healthy := doctor.Outlook(dirs, os.Getenv, result.Record)
		if outlook != "" {
			fmt.Fprint(a.stdout, "\n"+outlook)
		}
		if healthy {
			a.printChoices(dirs, result.Record, opts)
		} else {
			result.Problems = append(result.Problems, errors.New("not ready for use: fix each PROBLEM above"))
		}
	}
	restart := "Restart " + titles(result.Record.Installed(dirs)) + ": hooks, plugins and skills are read when a session starts."
	return a.finishInstaller(result, dryRun, restart)
}

func (a app) installer(dirs paths.Dirs, dryRun bool) install.Installer {
	return install.Installer{Dirs: dirs, Getenv: os.Getenv, Out: a.stdout, DryRun: dryRun}
}

func titles(setups []host.Setup) string {
	var all []string
	for _, s := range setups {
		all = append(all, s.Title)
	}
	if last := len(all) - 1; last > 0 {
		return strings.Join(all[:last], ", ") + " and " + all[last]
	}
	return strings.Join(all, "")
}

// printChoices says what was chosen, and how to get more.
func (a app) printChoices(dirs paths.Dirs, record install.Record, opts install.Options) {
	say := func(format string, args ...any) { fmt.Fprintf(a.stdout, "\n"+format, args...) }
	binary := shell.Short(dirs.Binary(), dirs.Home)
	for _, s := range record.Installed(dirs) {
		switch mode := record.Mode(s.Name); {
		case mode == install.Auto:
			say("Automatic mode is on. Wrapped commands bypass team and enterprise policy, which we cannot see.\n" +
				"If any applies to you, use --after instead.")
		case mode == install.After:
		case s.Skill != "":
			say("Manual mode: type /%s in %s. To fold automatically: %s install --%s --after",
				skills.Name, s.Title, binary, s.Name)
		default:
			say("%s has no hook, so nothing is folded there. To add it: %s install --%s --after", s.Title, binary, s.Name)
		}
	}
	stored, _ := settings.Load(dirs) // the outlook found no error; a dry run has stored nothing
	failures, repeats := *cmp.Or(opts.FoldFailures, &stored.FoldFailures), *cmp.Or(opts.FoldRepeats, &stored.FoldRepeats)
	repeatsChosen := opts.FoldRepeats != nil || stored.RepeatsChosen
	word := map[bool]string{false: "are left as they are", true: "are folded"}
	say("Failed commands %s (--fold-failures).", word[failures])
	for _, s := range record.Installed(dirs) {
		switch {
		case !record.Mode(s.Name).FoldsAfter():
		case s.Plugin != nil && !repeatsChosen:
			say("Lines that %s's model has already seen are folded (--fold-repeats=false turns that off).", s.Title)
		case s.Plugin != nil, s.Name == install.Devin:
			say("Lines that %s's model has already seen %s (--fold-repeats).", s.Title, word[repeats])
		case repeats:
			say("--fold-repeats does nothing in %s, which does not say when its model has lost a result.", s.Title)
		}
	}
	if failures && repeats {
		say("To fold less: %s install --fold-all=false", binary)
	} else {
		say("To fold all that can be: %s install --fold-all", binary)
	}
	say("To check the install: %s doctor --probe\n", binary)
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
