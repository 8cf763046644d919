package paths

// The environment variables that name the roots in Dirs.
const (
	HomeVar       = "USERPROFILE"
	ConfigHomeVar = "APPDATA"
	StateHomeVar  = "LOCALAPPDATA"
)

// Exe ends the name of a program's file.
const Exe = ".exe"

// Where the roots are when no variable names them, below the home folder.
const (
	defaultConfigHome = "AppData/Roaming"
	defaultStateHome  = "AppData/Local"
)
