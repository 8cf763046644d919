package fold

import (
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
