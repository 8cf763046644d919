package state

import (
	"cmp"
	"os"
	"slices"
	"testing"

	"token-optimizer/internal/files/paths"
)

func TestAListOfVersionOneOpens(t *testing.T) {
	dirs := paths.Under(t.TempDir())
	sample, err := os.ReadFile("testdata/v1/state-homes")
	if err = cmp.Or(err, os.MkdirAll(dirs.Config(), 0o700), os.WriteFile(ListPath(dirs), sample, 0o600)); err != nil {
		t.Fatal(err)
	}
	if got, want := Folders(dirs), []string{dirs.State(), "/srv/ana/state/token-optimizer"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
