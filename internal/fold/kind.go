package fold

// The values of Result.Kind that come from the shape of the output. A rule's
// own kind can appear there too.
const (
	kindExact   = "exact"
	kindText    = "text"
	kindSearch  = "search"
	kindListing = "listing"
	kindDiff    = "diff"
	kindJSON    = "json"
	kindLog     = "log"
	kindTable   = "table"
	kindVCS     = "vcs"
	kindBuild   = "build"
	kindTests   = "tests"
)
