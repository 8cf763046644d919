//go:build unix

package paths

// The environment variables that name the roots in Dirs.
const (
	HomeVar       = "HOME"
	ConfigHomeVar = "XDG_CONFIG_HOME"
	StateHomeVar  = "XDG_STATE_HOME"
)

// Exe ends the name of a program's file.
const Exe = ""

// Where the roots are when no variable names them, below the home folder.
const (
	defaultConfigHome = ".config"
	defaultStateHome  = ".local/state"
)
