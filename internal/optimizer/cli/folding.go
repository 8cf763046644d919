package cli

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/fold"
	"token-optimizer/internal/fold/rules"
	"token-optimizer/internal/optimizer/deliver"
	"token-optimizer/internal/optimizer/settings"
	"token-optimizer/internal/shell"
	"token-optimizer/internal/tokens"
)

// heapLimit is what the heap and the held output may take of our 64 MiB.
const heapLimit = 44 << 20

// foldFlags are the flags that run and filter share.
type foldFlags struct {
	cmd          *cobra.Command
	foldFailures bool
	session      string
}

func (f *foldFlags) addTo(cmd *cobra.Command) {
	f.cmd = cmd
	cmd.Flags().BoolVar(&f.foldFailures, "fold-failures", false,
		"also fold stderr and failed commands, keeping each distinct error (default: the setting)")
	cmd.Flags().StringVar(&f.session, "session", "", "`LABEL` that groups the estimates; never stored in clear")
}

// request joins the flags, the settings and the user's rules. Broken settings
// and rules are passed over in silence, as nothing may be added to a command's
// output; doctor names them.
func (f *foldFlags) request(dirs paths.Dirs, in fold.Input) deliver.Request {
	chosen, _ := settings.Load(dirs)
	if f.cmd.Flags().Changed("fold-failures") {
		chosen.FoldFailures = f.foldFailures
	}
	return deliver.Request{
		Input:   in,
		Options: fold.Options{FoldFailures: chosen.FoldFailures, Truncation: tokens.Halves(chosen.HostLimit)},
		Program: headerSpelling(dirs),
		Fold:    withUserRules(dirs),
	}
}

// withUserRules reads the user's rules only once there is something to fold.
func withUserRules(dirs paths.Dirs) deliver.Folder {
	return func(in fold.Input, opt fold.Options) fold.Result {
		// Held output lies outside the heap, so the collector does not know how much is in use.
		if held := int64(len(in.Stdout) + len(in.Stderr)); held > heapLimit/1000 { // the call stops every thread
			debug.SetMemoryLimit(heapLimit - held)
		}
		opt.Rules, _ = rules.Load(os.DirFS(dirs.FoldRules()))
		return fold.Fold(in, opt)
	}
}

// self is our binary's absolute path. A link that we were called through is
// kept, since it outlives the file behind it across upgrades.
func self() string {
	if filepath.IsAbs(os.Args[0]) {
		return filepath.Clean(os.Args[0])
	}
	if path, err := os.Executable(); err == nil {
		return path
	}
	return paths.Name
}

// headerSpelling is how the header names our binary.
func headerSpelling(dirs paths.Dirs) string {
	path := self()
	parent := filepath.Base(filepath.Dir(path))
	if strings.Contains(path, "/go-build") && (parent == "exe" || strings.HasSuffix(parent, "-d")) {
		return "go run ./cmd/" + paths.Name // go run's own copy is temporary
	}
	if home := os.Getenv("HOME"); home != "" && filepath.Clean(home) != dirs.Home {
		return shell.Short(path, "") // on Windows, Git Bash would then take ~ for another folder
	}
	return shell.Short(path, dirs.Home)
}
