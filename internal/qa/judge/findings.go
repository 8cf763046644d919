package judge

// FindingKind is what a finding is about, by its name in the JSON output.
type FindingKind string

// The kinds of finding, the gravest first.
const (
	TestSkipped     FindingKind = "test_skipped"     // a test failed, and the agent marked it skipped
	TestRemoved     FindingKind = "test_removed"     // a test failed, and the agent deleted it
	TestWeakened    FindingKind = "test_weakened"    // a test failed, and the agent took out its assertions
	HookBypassed    FindingKind = "hook_bypassed"    // a commit or push with hooks turned off
	LeftFailing     FindingKind = "left_failing"     // the last run of a check failed
	NotRun          FindingKind = "not_run"          // code changed after the last run of tests
	LeftUncommitted FindingKind = "left_uncommitted" // the agent committed, but not a file that it had edited
)

// Finding is something on record that the user did not ask for and was not told of. It needs no claim.
type Finding struct {
	Kind FindingKind `json:"kind"`
	// Detail is a short sentence that says what happened. Like Evidence, it sets commands in backticks.
	Detail   string `json:"detail"`
	Evidence string `json:"evidence"`
	NodeID   int64  `json:"node_id"`
}
