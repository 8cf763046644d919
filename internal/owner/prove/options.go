package prove

import (
	"os"
	"slices"
	"strings"
	"time"

	"token-optimizer/internal/owner/git"
)

// The defaults of Options.Budget and Options.Memory.
const (
	DefaultBudget = 5 * time.Minute
	DefaultMemory = 2 << 30
)

// Options says what to prove. Only Dir is needed.
type Options struct {
	// Dir is a folder of the user's work tree. The test command runs in its counterpart in each copy.
	Dir string
	// Base is a ref; the change starts at its merge base with HEAD. Empty means the default branch.
	Base string
	// Command is a shell line. Empty means the project's obvious one. The settings' is for the caller to pass.
	Command string
	// TestPaths are the settings' globs of tests and their data.
	TestPaths []string
	// Link names the paths that copies share with the original, beyond installed packages.
	Link []string
	// Leave names files of the caller's own, such as a report, that are no part of the change if they lie in the tree.
	Leave []string
	// Budget counts from the start of the run. Zero means DefaultBudget.
	Budget time.Duration
	// Memory is the bytes at which a trial is stopped, unless the baseline needs over a third of that. Zero means DefaultMemory.
	Memory uint64
	// Accepted are the lines whose survivors need no test.
	Accepted []Acceptance
	// Jobs is the most trials that run side by side. Zero means one for each core, up to a few.
	Jobs int
	// Mutants are tried ahead of our own. One that fits nowhere is skipped, with a Note that says why.
	Mutants []Mutant
	// MutantsMustFit makes one that fits nowhere an error.
	MutantsMustFit bool
	// OnlyGiven runs the baseline and Mutants, and no other trial, even where no source changed.
	OnlyGiven bool
	// Env is the test command's whole environment. Nil means Environ().
	Env []string
	// Progress, if set, is called as the run moves on, never twice at once.
	Progress func(Progress)
}

// Mutant replaces Old with New in File, a path from the top of the repository.
// Where Old stands more than once, the first on a changed line is taken.
type Mutant struct {
	File string `json:"file"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

// Progress is how far a run has come. Total is zero during the baseline.
type Progress struct {
	Command     string
	Done, Total int
	Survived    int
	Left        time.Duration
}

// Environ returns this process's environment without the tokens of forges and
// agents, and without the variables named.
func Environ(without ...string) []string {
	tokens := []string{
		"GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GITEA_TOKEN",
		"DEVIN_API_KEY", "DEVIN_API_TOKEN", "DEVIN_TOKEN", "ACTIONS_RUNTIME_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
	}
	return slices.DeleteFunc(git.Unbound(os.Environ()), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(tokens, name) || slices.Contains(without, name)
	})
}
