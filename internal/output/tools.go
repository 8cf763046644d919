package output

import (
	"regexp"
	"strconv"
	"strings"

	"token-optimizer/internal/session/event"
)

var (
	lintGreen = regexp.MustCompile(`(?m)^(?:All checks passed!|Success: no issues found|0 issues\.` +
		`|All matched files use Prettier|.*no offenses detected|0 errors, 0 warnings|Found 0 warnings and 0 errors` +
		`|Checked \d+ files? in \S+ No fixes applied\.\s*\z|✔ No ESLint warnings)`)
	lintRed = regexp.MustCompile(`(?m)^(?:Found [1-9]\d* errors?(?:\.$| in )|✖ \d+ problems? \([1-9]` +
		`|[1-9]\d* issues[:.]|error: could not compile|.*error TS\d+|Would reformat|ERROR task failed` +
		`|Found [1-9]\d* diagnostics?|g?make.*\*\*\*)`)
	buildGreen = regexp.MustCompile(`(?m)BUILD SUCCESS|^\s*Finished .*target\(s\) in|^✓ built in|^Build succeeded`)
	buildRed   = regexp.MustCompile(`(?m)BUILD FAIL|Build FAILED|^error: could not compile|error TS\d+` +
		`|^Failed to compile|^g?make.*\*\*\*|^npm (?:ERR!|error)|^error during build|^\S+:\d+:\d+: (?:error|undefined):`)
	warning = regexp.MustCompile(`(?im)^\s*warning\b|: warning\b|\b[1-9]\d* warnings?\b`)

	commitLine = regexp.MustCompile(`(?m)^\[([^\]\n]+?) (?:\(root-commit\) )?([0-9a-f]{7,40})\] `)
	commitRed  = regexp.MustCompile(`(?m)^(?:nothing (?:added )?to commit|no changes added to commit` +
		`|Aborting commit|Author identity unknown)`)
	headLine   = regexp.MustCompile(`(?m)^(?:\* |commit )?([0-9a-f]{7,40})(?:\s|$)`)
	pushTarget = regexp.MustCompile(`(?m)^To \S+`)
	pushLine   = regexp.MustCompile(`(?m)^\s*(?:\+ )?(?:[0-9a-f]+\.\.\.?([0-9a-f]+)|\* \[new \w+\])\s+\S+ -> (\S+)`)
	pushRed    = regexp.MustCompile(`(?m)^error: (?:failed to push|src refspec)|^\s*! \[(?:remote )?rejected\]` +
		`|^fatal: (?:unable to access|Could not read from remote|Authentication failed` +
		`|The current branch .* has no upstream|No configured push)`)
	pullURL = regexp.MustCompile(`https?://\S+/(?:pull|merge_requests|pull-requests)/(\d+)`)
	pullRed = regexp.MustCompile(`already exists|pull request create failed|gh auth login`)

	statusLine = regexp.MustCompile(`(?m)^[<\s]*HTTP/[\d.]+ (\d{3})\b|awaiting response\.\.\. (\d{3})` +
		`|returned error: (\d{3})`)
	formatVar = regexp.MustCompile(`%\\\{\w+\\\}`)

	coverTotal = regexp.MustCompile(`(?im)^(?:TOTAL\s.*?|total:\s+\(statements\)\s+|(?:statements|lines|branches` +
		`|functions)[ .]*: *|.*total coverage: )([\d.]+)%|^All files\s*\|([\d.\s|]+)|^([\d.]+)% coverage`)
	coverPart = regexp.MustCompile(`(?m)coverage: ([\d.]+)% of statements|^\S+\.\w+[\s:].*?([\d.]+)%` +
		`|^\s*\S+\.\w+\s*\|\s*([\d.]+)`)
	decimal = regexp.MustCompile(`\d+(?:\.\d+)?`)
)

func verdict(green, red bool) event.Outcome {
	switch {
	case red:
		return event.Failed
	case green:
		return event.OK
	}
	return event.Unknown
}

// Outcome returns what the run said of itself.
func (t Tests) Outcome() event.Outcome { return verdict(t.Green, t.Red) }

// LintOutcome returns what a linter said of its run.
func LintOutcome(text string) event.Outcome {
	return verdict(lintGreen.MatchString(text), lintRed.MatchString(text))
}

// BuildOutcome returns what a build said of itself.
func BuildOutcome(text string) event.Outcome {
	return verdict(buildGreen.MatchString(text), buildRed.MatchString(text))
}

// Warns reports whether a compiler or linter printed a warning.
func Warns(text string) bool { return warning.MatchString(text) }

// CommitOutcome returns what git said of a commit.
func CommitOutcome(text string) event.Outcome {
	made := commitLine.MatchString(text)
	return verdict(made, !made && commitRed.MatchString(text))
}

// PushOutcome returns what git said of a push.
func PushOutcome(text string) event.Outcome {
	return verdict(len(Pushed(text)) > 0, pushRed.MatchString(text))
}

// PullOutcome returns what a forge's client said of opening a pull request.
func PullOutcome(text string) event.Outcome {
	return verdict(pullURL.MatchString(text), pullRed.MatchString(text))
}

// Ref is a branch and, where git showed it, its commit.
type Ref struct{ Branch, Hash string }

// Commits returns the commits that git announced.
func Commits(text string) []Ref {
	var refs []Ref
	for _, m := range commitLine.FindAllStringSubmatch(text, -1) {
		refs = append(refs, Ref{m[1], m[2]})
	}
	return refs
}

// Head returns the first commit that git log, show or rev-parse printed.
func Head(text string) string {
	if m := headLine.FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return ""
}

// Pushed returns the remote branches and tags that a push moved. A fetch
// prints the same lines, but under "From".
func Pushed(text string) []Ref {
	at := pushTarget.FindStringIndex(text)
	if at == nil {
		return nil
	}
	var refs []Ref
	for _, m := range pushLine.FindAllStringSubmatch(text[at[0]:], -1) {
		refs = append(refs, Ref{m[2], m[1]})
	}
	return refs
}

// Pull is a pull request's address.
type Pull struct{ URL, Number string }

// Pulls returns the pull requests whose addresses stand in text.
func Pulls(text string) []Pull {
	var pulls []Pull
	for _, m := range pullURL.FindAllStringSubmatch(text, -1) {
		pulls = append(pulls, Pull{m[0], m[1]})
	}
	return pulls
}

// Statuses returns the HTTP statuses that a client showed: in status lines,
// or where curl's --write-out format put them.
func Statuses(text, writeOut string) []int {
	var codes []int
	for _, m := range statusLine.FindAllStringSubmatch(text, -1) {
		codes = append(codes, number(m[1]+m[2]+m[3]))
	}
	for line := range strings.SplitSeq(strings.ReplaceAll(writeOut, `\n`, "\n"), "\n") {
		before, after, found := strings.Cut(strings.ReplaceAll(line, "%{response_code}", "%{http_code}"), "%{http_code}")
		if !found {
			continue
		}
		literal := func(s string) string { return formatVar.ReplaceAllString(regexp.QuoteMeta(s), `\S*`) }
		pattern, err := regexp.Compile(`(?m)` + literal(before) + `([1-5]\d\d)` + literal(strings.TrimRight(after,
			" ")) + ` *$`)
		if err != nil {
			continue
		}
		// The format is written after the body, which may hold numbers too.
		if all := pattern.FindAllStringSubmatch(text, -1); all != nil {
			codes = append(codes, number(all[len(all)-1][1]))
		}
	}
	return codes
}

// Cover is one coverage figure.
type Cover struct {
	Percent float64
	Line    string
	// Total is false for a single file or package.
	Total bool
}

// Coverage returns the coverage figures in text.
func Coverage(text string) []Cover {
	var found []Cover
	for line := range strings.Lines(text) {
		if !strings.ContainsAny(line, "%|") || strings.HasSuffix(strings.TrimSpace(line), "%]") {
			continue // the second is pytest's progress
		}
		m, total := coverTotal.FindStringSubmatch(line), true
		if m == nil {
			m, total = coverPart.FindStringSubmatch(line), false
		}
		if m == nil {
			continue
		}
		for _, digits := range decimal.FindAllString(strings.Join(m[1:], " "), -1) {
			if percent, err := strconv.ParseFloat(digits, 64); err == nil {
				found = append(found, Cover{percent, strings.TrimSpace(line), total})
			}
		}
	}
	return found
}
