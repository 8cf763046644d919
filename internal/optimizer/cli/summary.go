package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"token-optimizer/internal/host"
	"token-optimizer/internal/host/hosts"
	"token-optimizer/internal/optimizer/ledger"
	"token-optimizer/internal/optimizer/settings"
	"token-optimizer/internal/optimizer/state"
	"token-optimizer/internal/optimizer/summary"
)

func (a app) summaryCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "devin-summary",
		Short: "Estimate how much output folding has saved",
		Long: `Estimate how much output folding has saved in all your agents, over the last
30 days or 100,000 records.

The net estimate is what the model would have read, less what it read instead,
less every recovery. It can be negative. It counts output tokens, and says
nothing of cost or quality. Each agent is also counted apart.

Colour is used only on a terminal, and never when NO_COLOR is set.`,
		Example: `  token-optimizer devin-summary
  token-optimizer devin-summary --json | jq .net_estimate`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(*cobra.Command, []string) error { return a.printSummary(asJSON) },
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}

func (a app) printSummary(asJSON bool) error {
	dirs, err := a.dirs()
	if err != nil {
		return err
	}
	contents, err := ledger.ReadAll(state.Folders(dirs), time.Now())
	if err != nil {
		return fmt.Errorf("cannot read the ledger: %w; see token-optimizer doctor", err)
	}
	report := summary.New(contents, time.Local)
	if asJSON {
		encoder := json.NewEncoder(a.stdout)
		encoder.SetIndent("", "  ")
		return encoder.Encode(report)
	}
	colour := os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && term.IsTerminal(int(a.stdout.Fd()))
	hooked := slices.ContainsFunc(hosts.All(), func(h host.Host) bool { return settings.AfterHook(dirs, h.Name()) })
	_, err = a.stdout.WriteString(report.Text(summary.View{Colour: colour, Automatic: hooked}))
	return err
}
