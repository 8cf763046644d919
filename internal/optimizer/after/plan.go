package after

import (
	"path"
	"slices"
	"strings"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/optimizer/capture"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/optimizer/settings"
	"token-optimizer/internal/shell/command"
)

// Plan is what the command line alone decides about its result.
type Plan struct {
	Line command.Line
	// Leave says why the result is left alone, if it is. reason.Wrapped stands
	// for any of our own commands, which count their output themselves.
	Leave reason.Code
	// Recovers is the ID of the capture that the line prints, if there is just one.
	Recovers string
}

// PlanFor reads a command line. program is how a header spells our binary.
func PlanFor(text string, chosen settings.Settings, program string) Plan {
	plan := Plan{Line: command.Read(text)}
	switch ours, recovered := ownCommands(text, program); {
	case ours == 1 && len(recovered) == 1:
		plan.Leave, plan.Recovers = reason.Wrapped, recovered[0]
	case ours > 0:
		plan.Leave = reason.Wrapped
	case slices.ContainsFunc(plan.Line.Calls, func(call command.Call) bool { return command.IsCompressor(call.Program) }):
		plan.Leave = reason.Compressor
	case slices.ContainsFunc(plan.Line.Calls, func(call command.Call) bool { return slices.ContainsFunc(chosen.Exclude, call.StartsWith) }):
		plan.Leave = reason.Excluded
	}
	return plan
}

// ownCommands counts our commands that print captured output. It goes by the
// words alone, so that it finds them in any line, even one that does not parse.
func ownCommands(text, program string) (count int, recovered []string) {
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n'\"`;&|()=", r) })
	renamed := path.Base(strings.TrimSuffix(program, "'"))
	for i := 1; i < len(words); i++ {
		if name := path.Base(words[i-1]); name != paths.Name && name != renamed {
			continue
		}
		switch words[i] {
		case "recover":
			if at := slices.IndexFunc(words[i:], isCaptureID); at >= 0 {
				recovered = append(recovered, words[i+at])
			}
			count++
		case "run", "filter":
			count++
		}
	}
	return count, recovered
}

func isCaptureID(word string) bool {
	_, err := capture.ParseID(word)
	return err == nil
}
