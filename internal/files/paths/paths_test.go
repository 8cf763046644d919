package paths

import (
	"errors"
	"testing"
)

func TestFromEnv(t *testing.T) {
	env := map[string]string{"HOME": "/h/", "XDG_CONFIG_HOME": "/c", "XDG_STATE_HOME": "relative"}
	dirs, err := FromEnv(func(name string) string { return env[name] })
	if err != nil {
		t.Fatal(err)
	}
	if got := dirs.DevinConfig(); got != "/c/devin/config.json" {
		t.Errorf("Devin's config at %s", got)
	}
	if got := dirs.State(); got != "/h/.local/state/token-optimizer" {
		t.Errorf("state at %s", got)
	}
	if _, err := FromEnv(func(string) string { return "" }); !errors.Is(err, ErrNoHome) {
		t.Errorf("with no HOME: %v", err)
	}
}

func TestWithin(t *testing.T) {
	for _, c := range []struct {
		dir, path string
		want      bool
	}{{"/a", "/a", true}, {"/a", "/a/b", true}, {"/a", "/ab", false}, {"/", "/a", true}, {"/a/b", "/a", false}} {
		if got := Within(c.dir, c.path); got != c.want {
			t.Errorf("Within(%q, %q) = %v", c.dir, c.path, got)
		}
	}
}
