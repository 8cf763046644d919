package cli

import (
	"errors"
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"token-optimizer/internal/optimizer/capture"
	"token-optimizer/internal/optimizer/captureid"
)

func (a app) capturesCommand() *cobra.Command {
	const cleanExample = `  token-optimizer captures clean 482913057716
  token-optimizer captures clean --all`
	list := &cobra.Command{
		Use:     "list",
		Short:   "List the stored originals, oldest first",
		Example: "  token-optimizer captures list",
		Args:    cobra.NoArgs,
		RunE:    a.withStore(func(store capture.Store, _ []string) error { return a.listCaptures(store) }),
	}
	var all bool
	clean := &cobra.Command{
		Use:     "clean [ID...|--all]",
		Short:   "Remove stored originals",
		Example: cleanExample,
		RunE: a.withStore(func(store capture.Store, names []string) error {
			if all == (len(names) > 0) {
				return errors.New("captures clean needs either capture IDs or --all")
			}
			return a.cleanCaptures(store, names)
		}),
	}
	clean.Flags().BoolVar(&all, "all", false, "remove every capture, automatic and explicit")
	return group(&cobra.Command{
		Use:     "captures",
		Short:   "See and remove stored originals",
		Example: list.Example + "\n" + cleanExample,
	}, list, clean)
}

func (a app) listCaptures(store capture.Store) error {
	entries, err := store.List()
	if err != nil {
		return err
	}
	if len(entries) == 0 {
		return a.print([]byte("No captures are stored.\n"), nil)
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tKIND\tSAVED\tBYTES ON DISK")
	for _, e := range entries {
		kind := "explicit"
		if e.ID.Automatic() {
			kind = "automatic"
		} else if !e.Sealed {
			kind = "explicit, unsealed"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\n", e.ID, kind, e.Modified.Format("2006-01-02 15:04"), e.Size)
	}
	return table.Flush()
}

// cleanCaptures removes the named captures, or all where none is named. One
// that cannot be removed does not stop the rest.
func (a app) cleanCaptures(store capture.Store, names []string) error {
	if len(names) == 0 {
		entries, err := store.List()
		if err != nil {
			return err
		}
		for _, e := range entries {
			names = append(names, string(e.ID))
		}
	}
	removed := 0
	for _, name := range names {
		id, err := captureid.Parse(name)
		if err == nil {
			err = store.Remove(id)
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
