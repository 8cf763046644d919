package cli

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"token-optimizer/internal/optimizer/doctor"
)

func (a app) doctorCommand() *cobra.Command {
	var probe, asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the install, and give the fix for each problem",
		Long: `Check the binary, the skill, the hooks, your rules and the store, and give the fix
for each problem. Run it in a project to include that project's rules, hooks and skills.
It changes nothing, and it is no test of a live host.

Exit status: 0 healthy, warnings or not; 1 a problem; 2 the check could not run.`,
		Example: `  token-optimizer doctor
  token-optimizer doctor --probe --json`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return a.doctor(probe, asJSON) },
	}
	cmd.Flags().BoolVar(&probe, "probe", false, "also send a search through each host's hooks, in a scratch state")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	return cmd
}

func (a app) doctor(probe, asJSON bool) error {
	opts := doctor.Options{Getenv: os.Getenv, Probe: probe}
	var err error
	if opts.Dirs, err = a.dirs(); err != nil {
		return err
	}
	if opts.Workdir, err = os.Getwd(); err != nil {
		return fmt.Errorf("cannot find the current folder: %w", err)
	}
	if opts.Self, err = runningBinary(); err != nil {
		return err
	}
	report := doctor.Examine(opts)
	if asJSON {
		encoder := json.NewEncoder(a.stdout)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(report)
	} else {
		_, err = fmt.Fprint(a.stdout, report.Text())
	}
	if err == nil && !report.Healthy() {
		return status(statusIncomplete)
	}
	return err
}
