// Package rules removes the known noise of particular tools. A rule is data,
// never code. It applies only where both the command and the output fit, it
// can only leave out whole lines, and each omission is counted in a mark.
//
// # Format
//
// A rule file is TOML of at most 256 KiB, with any number of rules. Built-in
// files and the user's have the same format. An unknown key is an error.
//
//	version = 1                      # of the format; may be left out
//
//	[[rule]]
//	name = "mytool"                  # a user's rule replaces a built-in one of the same name
//	kind = "tests"                   # for the ledger: tests, build, lint, install, vcs, log or text (the default)
//	commands = ["mytool check"]      # the program, then words that its arguments hold in this order
//	signature = ["\nchecked "]       # plain text, not patterns: one must be in the output
//	indirect = true                  # also apply under make, npm test or a script, by the signature alone
//	keep = ['(?i)slow']              # lines that match are never dropped by this rule
//
//	[[rule.drop]]
//	label = "passing checks"         # what the mark calls these lines
//	lines = ['^ok \S+$']             # a line that matches any of these is dropped
//
//	[rule.example]
//	command = "mytool check src"
//	exit = 0                         # may be left out
//	input = '''
//	ok a.txt
//	bad b.txt
//	checked 2 files
//	'''
//	kept = '''
//	bad b.txt
//	checked 2 files
//	'''
//
// The example is required. Check passes if the rule fits the example's command
// and input, and leaves exactly the lines of kept, marks aside.
//
// # Commands
//
// A program is named without its folder, and the version is taken off names
// such as python3.12, pip3 and gcc-13. Launchers are seen through, so "pytest"
// also fits `uv run pytest` and `python -m pytest`, and "jest" fits `npx jest`.
// The command "*" needs a signature, and fits every program but those that
// relay what others wrote, such as git, gh, curl and jq.
//
// Under make, npm test, yarn, pnpm, tox, a script and the like, or with no
// command at all, the tool is known only by its output. There a rule with
// indirect set applies if its signature is found, so give it one that no other
// tool prints.
//
// # Signatures
//
// A signature is looked for in the first and last 16 KiB of both streams, with
// colour removed. A newline stands before the first line, so "\nok " means "a
// line that starts with ok". With no signature, the patterns alone decide
// whether the output fits. Every rule that fits applies, to both streams.
//
// # Patterns
//
// Patterns are Go regular expressions, tried on one line at a time, without
// its colour and line ending. They match anywhere unless anchored; one that
// starts with ^ is cheapest. The first drop that matches takes the line.
// A drop may also have these keys:
//
//	while = ['^\s+at ']              # also drop the lines after it, as long as they match
//	until = ['^\s+\.\.\.$']          # also drop the lines after it, up to and including one that matches
//	before = ['^error']              # as until, but the line that matches is not part of the block
//	if_next = ['^ok ']               # drop the line only if there is a next one, and it matches
//	unless_next = ['^\s+\S']         # keep the line if the next one matches: it is that line's heading
//	only = "success"                 # or "failure": drop only if the command ended so
//	in_place = true                  # one mark for each run of lines, not one for the whole stream
//
// A drop takes at most one of while, until and before. With until or before,
// nothing is dropped unless the end comes within 500 lines, and lines inside
// the block that speak of an error or a warning stay.
//
// Drops with the same label share one mark, which stands where the first of
// their lines stood. Lines that are shorter than their mark stay.
//
// # JSON Lines
//
// A rule may name a string field, as in json_field = "Output" or
// "message.rendered". Each line that is a JSON object with that field is then
// replaced by the field's text before any pattern is tried.
package rules
