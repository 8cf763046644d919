// Package version names the build.
package version

// Version is set by release builds, through the linker's -X flag.
var Version = "dev"
