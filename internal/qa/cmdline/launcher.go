package cmdline

import (
	"regexp"
	"slices"

	"token-optimizer/internal/session/event"
	"token-optimizer/internal/shell/command"
)

var assignment = regexp.MustCompile(`^\w+=`)

// unwrap removes launchers that exit as their command does, and keeps what they say of it.
func (s *Step) unwrap() {
	for {
		call := command.NewCall(s.Args)
		inner, how := call.Launched()
		if how == command.NoLaunch || how == command.Feeds {
			return
		}
		switch own := call.Args[:len(call.Args)-len(inner)]; call.Program {
		case "env", "cross-env":
			s.takeEnvironment(own)
		case "timeout", "gtimeout":
			s.limited = true
		}
		s.Args = inner
	}
}

func (s *Step) takeEnvironment(args []string) {
	if dir := flagValue(args, "-C", "--chdir"); dir != "" {
		s.Dir = event.Resolve(s.Dir, dir)
	}
	for _, arg := range args {
		if assignment.MatchString(arg) {
			s.env = slices.Concat([]string{arg}, s.env)
		}
	}
}
