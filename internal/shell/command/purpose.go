package command

import (
	"slices"
	"strings"
)

// Purpose is what a command line says about its output.
type Purpose uint8

// The purposes.
const (
	Unknown    Purpose = iota
	Content            // a file, a patch or a format that is quoted or parsed exactly
	Searching          // lines of files that match
	Naming             // names of files
	Enumerates         // items of which each one counts, however alike
	Logging            // a log
	Fetching           // text from elsewhere, which is a file unless it is JSON
)

const (
	// passers hand on a part of their input unchanged and unpicked.
	passers = "cat head tail tee less more"
	// pickers choose among the lines of their input, or reshape them.
	pickers = "sed awk gawk nl tac cut sort uniq tr paste column rev fold fmt expand strings"
	// printers show files in other ways.
	printers = "bat batcat echo printf xxd od hexdump base64 diff cmp comm zcat bzcat xzcat zstdcat pr dd iconv envsubst pygmentize"
	// unpackers print a file if they are told to write to stdout.
	unpackers = "gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd lz4 brotli unzip tar"
	searchers = "grep egrep fgrep zgrep rg ag ack ugrep"
	// windowsSearchers have options that are words, which must not be read as clusters of letters.
	windowsSearchers = "Select-String select-string sls findstr"
)

func printsFiles(program string) bool {
	program = strings.ToLower(program) // as Windows and macOS find it
	return among(program, passers) || among(program, pickers) || among(program, printers)
}

func purposeOf(line Line) Purpose {
	tool := line.Tool()
	switch {
	case printsFiles(tool.Program), tool.Has("--porcelain", "-print0", "--null", "--csv"):
		return Content
	case slices.Contains(tool.Args, "cat"), tool.Has("-cat"), tool.Is("gh pr diff"), tool.Is("glab mr diff"):
		return Content
	case among(tool.Program, "svn hg bzr jj p4 fossil") && among(tool.Subcommand(), "diff di export show print file"):
		return Content
	case among(tool.Program, unpackers) && unpacksToStdout(tool):
		return Content
	case among(tool.Program, searchers):
		return searchPurpose(tool)
	case among(tool.Program, windowsSearchers):
		return Searching
	}
	switch tool.Program {
	case "ls", "locate":
		return Naming
	case "find", "fd", "fdfind":
		return findPurpose(tool)
	case "du", "wc", "ps", "stat", "tar", "unzip":
		return Enumerates
	case "journalctl", "dmesg":
		return Logging
	case "git":
		return gitPurpose(tool)
	}
	switch {
	case fetches(tool):
		return Fetching
	case slices.Contains(tool.Args, "logs"), tool.Is("gh run view") && tool.Has("--log", "--log-failed"):
		return Logging
	case tool.Relays(), among(tool.Subcommand(), "list ls get ps freeze query"), slices.ContainsFunc(tool.Args, isQuery):
		return Enumerates
	}
	return Unknown
}

// fetches reports a command that prints what it was sent, or a document for another program to read.
func fetches(tool Call) bool {
	switch tool.Program {
	case "gh", "glab", "tea":
		return tool.Subcommand() == "api" || slices.Contains(tool.Args, "view") && tool.Subcommand() != "run"
	case "npm", "pnpm":
		return among(tool.Subcommand(), "view info show")
	case "aws", "gsutil", "gcloud":
		return slices.Contains(tool.Args, "cp") && slices.Contains(tool.Args, "-")
	}
	asksForDocument := slices.ContainsFunc(tool.Args, func(arg string) bool {
		return among(arg, "yaml -oyaml -o=yaml --output=yaml -raw --raw") || strings.Contains(arg, "jsonpath=") || strings.Contains(arg, "go-template")
	})
	const clients = "curl wget http https xh curlie lynx w3m invoke-webrequest invoke-restmethod iwr irm"
	return among(strings.ToLower(tool.Program), clients) || asksForDocument || tool.Is("helm template")
}

func isQuery(arg string) bool {
	first, rest, _ := strings.Cut(strings.ToLower(strings.TrimSpace(arg)), " ")
	return among(first, "select with") && strings.Contains(rest, "from")
}

func unpacksToStdout(tool Call) bool {
	if tool.Program == "tar" {
		return tool.hasAny("-O --to-stdout")
	}
	return tool.hasAny("-c -p --stdout --to-stdout") || len(skipOptions(tool.Args, "")) == 0
}

func searchPurpose(tool Call) Purpose {
	if tool.HasShort("l") || tool.Has("--files", "--files-with-matches", "--files-without-match") {
		return Naming
	}
	return Searching
}

func findPurpose(find Call) Purpose {
	runs := slices.IndexFunc(find.Args, func(arg string) bool { return among(arg, "-exec -execdir -x -X --exec --exec-batch") })
	switch {
	case runs < 0 && !find.Has("-ls", "-printf"):
		return Naming
	case runs < 0:
		return Enumerates
	case slices.ContainsFunc(find.Args[runs:], func(arg string) bool { return printsFiles(arg) || among(arg, shells) }):
		return Content
	case runs+1 < len(find.Args) && among(find.Args[runs+1], searchers):
		return searchPurpose(NewCall(find.Args[runs+1:]))
	}
	return Enumerates
}

func gitPurpose(git Call) Purpose {
	if git.Has("-z", "--numstat", "--raw") {
		return Content
	}
	withPatch := git.Has("-p", "--patch")
	switch git.Subcommand() {
	case "grep":
		return searchPurpose(git)
	case "ls-files":
		return Naming
	case "status":
		if git.Has("--short") || git.HasShort("sz") {
			return Content
		}
	case "diff", "show", "cat-file", "format-patch", "range-diff", "diff-tree":
		if withPatch || !git.Has("--stat", "--shortstat", "--name-only", "--name-status") {
			return Content
		}
	case "log", "stash":
		if withPatch || git.HasShort("L") {
			return Content
		}
	}
	return Enumerates
}
