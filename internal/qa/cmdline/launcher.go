package cmdline

import (
	"regexp"
	"slices"
	"strings"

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
	s.moveTo(args, "-C", "--chdir")
	for _, arg := range args {
		if assignment.MatchString(arg) {
			s.env = slices.Concat([]string{arg}, s.env)
		}
	}
}

// optionVariables holds the variables from which programs take further flags.
var optionVariables = map[string]string{
	"pytest": "PYTEST_ADDOPTS", "go": "GOFLAGS", "mvn": "MAVEN_ARGS", "mvnw": "MAVEN_ARGS", "rspec": "SPEC_OPTS", "make": "MAKEFLAGS",
}

// optionsFromEnv returns the flags that the step's environment adds to it.
func (s *Step) optionsFromEnv(program string) []string {
	return strings.Fields(flagValue(s.env, optionVariables[program]))
}
