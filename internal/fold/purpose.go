package fold

import (
	"slices"
	"strings"

	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/shell/command"
)

// purpose is what a command line, or a hint, says about its output.
type purpose uint8

const (
	unknown    purpose = iota
	content            // a file or a format that is quoted or parsed exactly
	searching          // lines of files that match
	naming             // names of files
	enumerates         // items of which each one counts, however alike
	logging            // a log
)

func purposeOf(line command.Line) purpose {
	tool := line.Tool()
	if tool.Has("--porcelain", "-print0", "--null", "--csv") || line.Opaque && slices.Contains(tool.Args, "cat") {
		return content
	}
	switch tool.Program {
	case "cat", "head", "tail", "sed", "awk", "gawk", "nl", "bat", "tac", "less", "more", "cut", "sort", "uniq", "tr",
		"paste", "column", "echo", "printf", "xxd", "od", "hexdump", "base64", "diff", "cmp", "comm", "zcat", "bzcat", "xzcat":
		return content
	case "grep", "egrep", "fgrep", "zgrep", "rg", "ag", "ack", "ugrep":
		return searchPurpose(tool)
	case "ls", "locate":
		return naming
	case "find", "fd", "fdfind":
		return findPurpose(tool)
	case "du", "wc", "ps", "stat", "tar", "unzip":
		return enumerates
	case "journalctl", "dmesg":
		return logging
	case "git":
		return gitPurpose(tool)
	}
	if slices.Contains(tool.Args, "logs") {
		return logging
	}
	if tool.Relays() || slices.Contains([]string{"list", "ls", "get", "ps", "freeze"}, tool.Subcommand()) {
		return enumerates
	}
	return unknown
}

func searchPurpose(tool command.Call) purpose {
	if tool.HasShort("l") || tool.Has("--files", "--files-with-matches", "--files-without-match") {
		return naming
	}
	return searching
}

func findPurpose(find command.Call) purpose {
	switch {
	case !find.Has("-ls", "-printf", "-exec", "-execdir", "-x", "-X", "--exec", "--exec-batch"):
		return naming
	case find.Has("cat", "head", "tail", "sed"):
		return content
	}
	return enumerates
}

func gitPurpose(git command.Call) purpose {
	if git.Has("-z", "--numstat", "--raw") {
		return content
	}
	switch git.Subcommand() {
	case "grep":
		return searchPurpose(git)
	case "ls-files":
		return naming
	case "status":
		if git.Has("--short") || git.HasShort("sz") {
			return content
		}
	case "diff", "show", "cat-file", "format-patch", "range-diff", "diff-tree":
		if !git.Has("--stat", "--name-only", "--name-status") || git.Has("-p", "--patch") {
			return content
		}
	}
	return enumerates
}

// hinted returns the purpose and the kind that a value of Input.Format stands for.
func hinted(format string) (purpose, string) {
	switch format {
	case "search":
		return searching, ""
	case "listing":
		return naming, ""
	case "git-status", "git-log":
		return unknown, kindVCS
	case kindTests, kindBuild:
		return unknown, format
	}
	return unknown, ""
}

// isSource reports whether the lines read as a program's source.
func isSource(sample []text.Line) bool {
	return text.Mostly(sample, 40, func(line string) bool {
		line = strings.TrimSpace(line)
		return line != "" && strings.IndexByte("{};", line[len(line)-1]) >= 0 && !strings.HasPrefix(line, `{"`) ||
			text.HasAnyPrefix(line, "def ", "class ", "import ", "from ", "return ", "if ", "for ", "else", "self.", "// ", "#include", "func ")
	})
}

// isRecords reports whether the lines are CSV, or the short form of git status.
func isRecords(sample []text.Line) bool {
	if len(sample) < 3 {
		return false
	}
	commas := strings.Count(sample[0].Text, ",")
	isCSV := func(line string) bool {
		return commas > 0 && !strings.Contains(sample[0].Text, ", ") && strings.Count(line, ",") >= commas && line[0] != '{'
	}
	isStatus := func(line string) bool {
		return len(line) > 3 && line[2] == ' ' && line[:2] != "  " && text.Only(line[:2], " MTADRCU?!")
	}
	return text.Mostly(sample, 95, isCSV) || text.Mostly(sample, 95, isStatus)
}
