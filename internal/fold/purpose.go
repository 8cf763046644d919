package fold

import (
	"strings"

	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/shell/command"
)

// hinted returns the purpose and the kind that a value of Input.Format stands for.
func hinted(format string) (command.Purpose, string) {
	switch format {
	case "search":
		return command.Searching, ""
	case "listing":
		return command.Naming, ""
	case "git-status", "git-log":
		return command.Unknown, kindVCS
	case kindTests, kindBuild:
		return command.Unknown, format
	}
	return command.Unknown, ""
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
