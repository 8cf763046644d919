package hosts

import (
	"fmt"
	"path/filepath"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host"
)

// sketch is the adapter for a made-up host, and the least that one needs. To add a
// host, copy the type and its methods to a file of their own, change the name and
// the payload's event, and list the type in All.
type sketch struct{}

// Name gives the flag --sketch.
func (sketch) Name() string { return "sketch" }

// Read takes the payload of a command that has ended, and refuses any other.
func (sketch) Read(payload gjson.Result) (host.Call, bool) {
	status := payload.Get("status")
	result := host.Result{
		Tool: host.Shell, Input: payload.Get("command").Str, Body: payload.Get("output").Str,
		Exited: status.Exists(), Exit: int(status.Int()),
	}
	return host.Call{Session: payload.Get("session").Str, Result: result}, payload.Get("event").Str == "AfterCommand"
}

// Reply replaces the output.
func (sketch) Reply(call host.Call, view string) []byte {
	return []byte(`{"output":` + quote(call.Text(view)) + "}\n")
}

// Setup has the installer add one entry to the user's config.
func (h sketch) Setup(dirs paths.Dirs, _ func(string) string) host.Setup {
	return host.Setup{
		Name: h.Name(), Title: "Sketch", Folds: "commands",
		Config:    filepath.Join(dirs.Home, ".sketch", "config.json"),
		After:     []host.Entry{host.On(dirs, "AfterCommand").Only(h.Name())},
		Sample:    `{"event":"AfterCommand","session":"probe","command":"%s","output":"%s","status":0}`,
		ReplyPath: "output",
	}
}

func Example() {
	call, _ := sketch{}.Read(gjson.Parse(`{"event":"AfterCommand","command":"make","output":"a long log","status":0}`))
	fmt.Printf("%s", sketch{}.Reply(call, "a short view"))
	// Output: {"output":"a short view"}
}
