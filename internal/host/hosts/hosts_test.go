package hosts

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host"
)

func TestEveryAdapterHasWhatTheHookAndTheInstallerNeed(t *testing.T) {
	all, fileOwners := append(All(), sketch{}), map[string]string{}
	for _, h := range all {
		t.Run(h.Name(), func(t *testing.T) {
			s := h.Setup(paths.Under("/home/ana"), func(string) string { return "" })
			if s.Name != h.Name() || !regexp.MustCompile(`^[a-z]{1,10}$`).MatchString(s.Name) {
				t.Errorf("Setup's Name is %q; it must be Name(), and at most ten lower-case letters to fit the ledger", s.Name)
			}
			if s.Title == "" || s.Folds == "" || s.Config == "" || len(s.After) == 0 {
				t.Error("Setup needs Title, Folds, Config and an entry in After")
			}
			for _, own := range s.Files {
				name := filepath.Base(own.Path)
				if other := fileOwners[name]; other != "" {
					t.Errorf("%s has a file named %s too, and the install record knows files by name", other, name)
				}
				fileOwners[name] = s.Name
			}

			payload := gjson.Parse(fmt.Sprintf(s.Sample, "make", "a long log"))
			for _, other := range all {
				if _, ok := other.Read(payload); ok != (other.Name() == h.Name()) {
					t.Errorf("%s's Read gave %t for this host's Sample; only this host may take it", other.Name(), ok)
				}
			}
			call, _ := h.Read(payload)
			if call.Tool != host.Shell || call.Input != "make" || strings.TrimSpace(call.Body) != "a long log" || !call.Exited || call.Exit != 0 {
				t.Errorf("Sample must be read as a command that succeeded, with its line and its output; got %+v", call.Result)
			}
			if reply := h.Reply(call, "a view"); gjson.GetBytes(reply, s.ReplyPath).Str != call.Text("a view") {
				t.Errorf("ReplyPath does not lead to the new text in %s", reply)
			}
		})
	}
}
