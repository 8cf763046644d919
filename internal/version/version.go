// Package version names the build.
package version

import "runtime/debug"

// release is set by install.sh and by release builds, through the linker's -X flag.
var release string

// String returns the name of the release. For any other build it returns the
// commit that Go recorded, or "dev" if there is none.
func String() string {
	if release != "" {
		return release
	}
	commit, dirty := "dev", ""
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, s := range info.Settings {
			switch {
			case s.Key == "vcs.revision":
				commit = s.Value[:min(len(s.Value), 7)]
			case s.Key == "vcs.modified" && s.Value == "true":
				dirty = "-dirty"
			}
		}
	}
	return commit + dirty
}
