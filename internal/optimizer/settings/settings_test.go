package settings

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/tokens"
)

func TestVersion1SampleOpens(t *testing.T) {
	got, err := Load(paths.Dirs{ConfigHome: "testdata/v1"})
	want := Settings{FoldFailures: true, LineNumbers: 10, HostLimit: 11000, Exclude: []string{"git diff", "terraform"}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v", got, err)
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	dirs := paths.Under(t.TempDir())
	if got, err := Load(dirs); err != nil || got.HostLimit != tokens.DefaultLimit {
		t.Fatalf("with no file: %+v, %v", got, err)
	}
	if err := os.MkdirAll(dirs.Config(), 0o700); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		`{"fold_failures":"yes"}`:           `"fold_failures" must be true or false`,
		`{"fold_repeats":1}`:                `"fold_repeats" must be true or false`,
		`{"line_numbers":0}`:                `"line_numbers" must be a whole number`,
		`{"line_numbers":2.5}`:              `"line_numbers" must be a whole number`,
		`{"host_limit":12}`:                 `"host_limit" must be a number`,
		`{"exclude":"git"}`:                 `"exclude" must be a list`,
		`{"exclude":[3]}`:                   `"exclude" must be a list`,
		`{"fold_failures":true,"exlude":1}`: `"exlude" is no setting`,
		`{"version":2}`:                     `reads version 1`,
	} {
		if err := os.WriteFile(Path(dirs), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := Load(dirs)
		if err == nil || !strings.Contains(err.Error(), want) || got.FoldFailures {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
}
