package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"token-optimizer/internal/optimizer/capture"
	"token-optimizer/internal/optimizer/state"
)

func (a app) capturesCommand() *cobra.Command {
	const cleanExample = `  token-optimizer captures clean 482913057716
  token-optimizer captures clean --all`
	list := &cobra.Command{
		Use:   "list",
		Short: "List the stored originals, oldest first",
		Long: `List the stored originals, oldest first, with the kind of output, its exit status
and what folding saved of its estimated tokens. No command line is ever stored.`,
		Example: "  token-optimizer captures list",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.listCaptures() },
	}
	var all bool
	clean := &cobra.Command{
		Use:     "clean [ID...|--all]",
		Short:   "Remove stored originals",
		Example: cleanExample,
		RunE: func(_ *cobra.Command, names []string) error {
			if all == (len(names) > 0) {
				return errors.New("captures clean needs either capture IDs or --all")
			}
			return a.cleanCaptures(names)
		},
	}
	clean.Flags().BoolVar(&all, "all", false, "remove every capture, automatic and explicit")
	return group(&cobra.Command{
		Use:     "captures",
		Short:   "See and remove stored originals",
		Example: list.Example + "\n" + cleanExample,
	}, list, clean)
}

// A stored capture is one of a listing, with the store that holds it.
type stored struct {
	capture.Entry
	store capture.Store
}

// allCaptures returns the captures in our own state folder, and the automatic
// ones in each other that a hook may have used, oldest first.
func allCaptures(folders []string) ([]stored, error) {
	var all []stored
	for i, folder := range folders {
		own, store := i == 0, capture.NewStore(folder)
		entries, err := store.List()
		if err != nil && own {
			return nil, err
		}
		for _, e := range entries {
			if own || e.ID.Automatic() {
				all = append(all, stored{e, store})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b stored) int { return a.Modified.Compare(b.Modified) })
	return all, nil
}

func (a app) listCaptures() error {
	dirs, err := a.dirs()
	if err != nil {
		return err
	}
	all, err := allCaptures(state.Folders(dirs))
	if err != nil {
		return err
	}
	if len(all) == 0 {
		return a.print([]byte("No captures are stored.\n"), nil)
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tKIND\tSTORED\tBYTES ON DISK\tOUTPUT\tSTATUS\tSAVING")
	for _, c := range all {
		when := c.Modified.Format("2006-01-02 15:04")
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%s\n", c.ID, c.kind(), when, c.Size, c.outline())
	}
	return table.Flush()
}

func (c stored) kind() string {
	switch {
	case c.ID.Automatic():
		return "automatic"
	case c.Sealed:
		return "explicit"
	}
	return "explicit, unsealed"
}

// outline fills the last three columns, with a dash for what was not recorded.
func (c stored) outline() string {
	o, err := c.store.Outline(c.ID)
	switch {
	case errors.Is(err, capture.ErrDamaged):
		return "-\tdamaged\t-"
	case err != nil:
		return "-\t-\t-"
	case o.Original == 0:
		return fmt.Sprintf("-\texit %d\t-", o.ExitCode)
	}
	percent := 100 * (o.Original - o.Delivered) / o.Original
	return fmt.Sprintf("%s\texit %d\t%d%% of %d tokens", cmp.Or(o.Kind, "other"), o.ExitCode, percent, o.Original)
}

// cleanCaptures removes the named captures, or all where none is named. One
// that cannot be removed does not stop the rest.
func (a app) cleanCaptures(names []string) error {
	dirs, err := a.dirs()
	if err != nil {
		return err
	}
	folders := state.Folders(dirs)
	if len(names) == 0 {
		all, err := allCaptures(folders)
		if err != nil {
			return err
		}
		for _, c := range all {
			names = append(names, string(c.ID))
		}
	}
	removed := 0
	for _, name := range names {
		id, err := capture.ParseID(name)
		if err == nil {
			err = capture.Holder(folders, id).Remove(id)
		}
		if err != nil {
			a.complain(err)
			continue
		}
		removed++
	}
	fmt.Fprintf(a.stdout, "Captures removed: %d\n", removed)
	if removed < len(names) {
		return status(statusRefused)
	}
	return nil
}
