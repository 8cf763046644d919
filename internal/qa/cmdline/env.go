package cmdline

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// optionVariable returns the variable from which a program takes further flags, or "".
func optionVariable(program string) string {
	switch program {
	case "pytest":
		return "PYTEST_ADDOPTS"
	case "go":
		return "GOFLAGS"
	case "mvn", "mvnw":
		return "MAVEN_ARGS"
	case "rspec":
		return "SPEC_OPTS"
	case "make":
		return "MAKEFLAGS"
	}
	return ""
}

// optionsFromEnv returns the flags that the step's environment adds to it.
func (s *Step) optionsFromEnv(program string) []string {
	for _, setting := range s.env {
		if name, value, _ := strings.Cut(setting, "="); name != "" && name == optionVariable(program) {
			return strings.Fields(value)
		}
	}
	return nil
}

// settings returns assignments as NAME=value words.
func settings(assigns []*syntax.Assign) []string {
	var out []string
	for _, a := range assigns {
		switch {
		case a.Name == nil:
		case a.Value != nil:
			out = append(out, a.Name.Value+"="+text(a.Value))
		case !a.Naked:
			out = append(out, a.Name.Value+"=")
		}
	}
	return out
}
