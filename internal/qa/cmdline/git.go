package cmdline

import (
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/session/event"
)

// The Targets of a git add or git commit that names no path. The root of the repository is not on record.
const (
	AllFiles     = "/"
	TrackedFiles = ":tracked"
)

var (
	hooksOff = regexp.MustCompile(`^(?:(?:HUSKY|LEFTHOOK)=(?:0|false)$|(?:SKIP|HUSKY_SKIP_HOOKS|LEFTHOOK_EXCLUDE|OVERCOMMIT_DISABLE)=.` +
		`|(?i:core\.hooksPath)=(?:$|[/N]))`)
	shortNoVerify = regexp.MustCompile(`^-[aqsv]*n[aqsv]*m?$`)
	otherCommit   = regexp.MustCompile(`^[0-9a-f]{7,}$|[~^]|^origin/`)
)

func (s *Step) git(args []string) {
	rest := afterFlags(args, "-C -c --git-dir --work-tree")
	if len(rest) == 0 {
		return
	}
	global := args[:len(args)-len(rest)]
	s.moveTo(global, "-C")
	sub, args := rest[0], rest[1:]
	s.Tool = "git " + sub
	if has(args, "--dry-run -h") {
		return
	}
	s.NoHooks = has(args, "--no-verify --no-verif --no-veri") || slices.ContainsFunc(slices.Concat(global, s.env), hooksOff.MatchString)
	switch sub {
	case "commit":
		s.NoHooks = s.NoHooks || slices.ContainsFunc(args, shortNoVerify.MatchString)
		s.stages(args, operands(args, "-m -am -qm -qam -sm -nm -anm -F -C --message --author --date"))
		if s.Does = Commit; has(args, "--amend") {
			s.Does |= Rewind
		}
	case "push":
		s.Targets = operands(args, "-o --push-option")
		deletes := has(args, "--delete -d") || slices.ContainsFunc(s.Targets, func(ref string) bool { return ref[0] == ':' })
		if !deletes && !hasShort(args, "n") {
			s.Does = Push
		}
	case "log", "show", "rev-parse":
		named := strings.Join(operands(args, "-n --format"), " ")
		if named == "HEAD" || named == "" && !has(args, "--all --reverse --skip --author --grep") {
			s.Does = ShowHead
		}
	case "merge", "cherry-pick", "revert", "am", "pull":
		s.May, s.EditsUnnamed = Commit, true
	case "rebase":
		s.Does, s.May, s.EditsUnnamed = Rewind, Commit, true
	default:
		s.gitWorktree(sub, args)
	}
}

// gitWorktree covers the subcommands that can change files.
func (s *Step) gitWorktree(sub string, args []string) {
	switch sub {
	case "rm", "mv":
		if !has(args, "--cached") {
			s.fileCommand(sub, args)
		}
	case "reset":
		s.EditsUnnamed = has(args, "--hard --merge --keep")
		if slices.ContainsFunc(args, otherCommit.MatchString) {
			s.Does = Rewind
		}
	case "checkout", "switch", "restore":
		branches := has(args, "-b -B -c -C") && len(operands(args, "")) == 1
		unstages := has(args, "--staged") && !has(args, "--worktree")
		namesFiles := sub == "restore" || has(args, "--") || strings.Contains(strings.Join(args, ""), ".")
		if s.EditsUnnamed = !branches && !unstages; s.EditsUnnamed && namesFiles {
			for _, file := range operands(args, "") {
				s.Effects = append(s.Effects, Effect{Path: event.Resolve(s.Dir, file), Op: event.Restore, Maybe: true})
			}
		}
	case "stash":
		s.EditsUnnamed = !among(first(args), "list show drop clear")
	case "apply", "clean":
		s.EditsUnnamed = !has(args, "--check --stat -n")
	case "add":
		s.quiet = true
		s.stages(args, operands(args, ""))
	case "status", "diff", "branch", "fetch", "remote", "tag", "config", "ls-files", "ls-remote", "blame", "grep",
		"init", "clone", "rev-list", "describe", "reflog", "shortlog", "cat-file", "worktree", "merge-base",
		"for-each-ref", "show-ref", "ls-tree", "diff-tree", "check-ignore", "symbolic-ref", "range-diff":
	default: // an alias
		s.unknown(sub)
	}
}

// stages records the paths that git add or git commit takes in.
func (s *Step) stages(args, paths []string) {
	for _, p := range paths {
		s.Targets = append(s.Targets, event.Resolve(s.Dir, p))
	}
	if len(paths) == 0 && (hasShort(args, "A") || s.Tool == "git add" && has(args, "--all")) {
		s.Targets = []string{AllFiles}
	} else if len(paths) == 0 && (hasShort(args, "a") || hasShort(args, "u") || has(args, "--all --update")) {
		s.Targets = []string{TrackedFiles}
	}
}

// forge covers gh, glab and hub.
func (s *Step) forge(args []string) {
	words := operands(args, "-R --repo")
	sub := strings.Join(words[:min(2, len(words))], " ")
	s.Tool += " " + sub
	switch {
	case has(args, "--dry-run --web"):
	case sub == "pr create", sub == "pr new", sub == "mr create", first(words) == "pull-request":
		s.Does, s.May = OpenPull, Push
	case sub == "pr merge", sub == "mr merge":
		if s.May = MergePull | Commit | Push; !has(args, "--auto") {
			s.Does = MergePull
		}
	case sub == "pr checks", first(words) == "run" && has(args, "--exit-status"):
		s.Does, s.May = CI, Checks
	case first(words) == "run":
		s.May = Checks // it shows those that ran elsewhere
	case sub == "pr checkout":
		s.EditsUnnamed = true
	case first(words) == "api":
		s.May = OpenPull | MergePull | Commit | Push
	case first(words) == "push":
		s.git(args)
	}
}
