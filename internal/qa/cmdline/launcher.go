package cmdline

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/session/event"
)

var (
	assignment = regexp.MustCompile(`^\w+=`)
	versioned  = regexp.MustCompile(`^(python|pip|pytest)[-\d.]*$`)
)

// program returns the name by which a command's first word is known.
func program(word string) string {
	name, _, _ := strings.Cut(path.Base(word), "@")
	if m := versioned.FindStringSubmatch(name); m != nil {
		return m[1]
	}
	return name
}

// unwrap removes launchers: programs that run the rest of their arguments and
// exit as that does.
func (s *Step) unwrap() {
	for len(s.Args) > 1 {
		inner := s.launched(program(s.Args[0]), s.Args[1:])
		if len(inner) == 0 {
			return
		}
		s.Args = inner
	}
}

func (s *Step) launched(name string, args []string) []string {
	switch name {
	case "token-optimizer":
		if i := slices.Index(args, "--"); i >= 0 && args[0] == "run" {
			return args[i+1:]
		}
	case "env", "cross-env":
		if dir := flagValue(args[:len(args)-len(afterFlags(args, "-u -C --chdir"))], "-C", "--chdir"); dir != "" {
			s.Dir = event.Resolve(s.Dir, dir)
		}
		args = afterFlags(args, "-u -C --chdir")
		for len(args) > 0 && assignment.MatchString(args[0]) {
			s.env, args = slices.Concat(args[:1], s.env), args[1:]
		}
		return args
	case "command":
		if !among(args[0], "-v -V") {
			return afterFlags(args, "")
		}
	case "timeout", "gtimeout":
		s.limited = true
		if args = afterFlags(args, "-s -k --signal --kill-after"); len(args) > 0 {
			return args[1:]
		}
	case "time", "nice", "nohup", "stdbuf", "exec", "sudo", "xvfb-run", "caffeinate", "rtk", "unbuffer":
		return afterFlags(args, "-n -u -f")
	case "npx", "bunx", "pnpx", "uvx":
		return afterFlags(args, "-p --package --from --with")
	case "python", "py":
		if i := slices.Index(args, "-m"); i >= 0 && len(operands(args[:i], "-W -X")) == 0 {
			return args[i+1:]
		}
	case "uv", "poetry", "pipenv", "pdm", "hatch", "rye", "pipx", "conda", "mamba", "micromamba", "pixi", "coverage":
		if args[0] == "run" {
			return afterFlags(args[1:], "--with --python -p -n --name --extra --group --project --package --directory --source --env-file")
		}
	case "bundle", "npm", "pnpm", "yarn", "mise":
		if among(args[0], "exec dlx") {
			return afterFlags(args[1:], "")
		}
	case "nix":
		if i := slices.IndexFunc(args, func(a string) bool { return among(a, "-c --command") }); i >= 0 {
			return args[i+1:]
		}
	case "docker", "podman", "docker-compose":
		return inContainer(args)
	}
	return nil
}

// inContainer returns the command of `docker run` or `exec`, unless it is
// detached: then the status is not its own.
func inContainer(args []string) []string {
	if args[0] == "compose" {
		args = afterFlags(args[1:], "-f -p --file --profile")
	}
	if !among(first(args), "run exec") {
		return nil
	}
	rest := afterFlags(args[1:], "-v -e -w -u -p --volume --env --workdir --user --name --network --env-file --platform --mount")
	if flags := args[:len(args)-len(rest)]; len(rest) < 2 || hasShort(flags, "d") || has(flags, "--detach --entrypoint") {
		return nil
	}
	return rest[1:]
}
