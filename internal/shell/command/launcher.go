package command

import (
	"slices"
	"strings"
)

// Launch is the way in which one program runs another.
type Launch uint8

// The ways to launch.
const (
	NoLaunch Launch = iota
	// Wraps runs any command here and exits as it does, as env and timeout do.
	Wraps
	// Resolves finds a tool among a project's packages, as npx and `uv run` do.
	Resolves
	// Contains runs a command in a container.
	Contains
	// Feeds adds arguments of its own, and may run the command many times, as xargs does.
	Feeds
)

// launcher says where in a program's arguments the command that it runs begins.
// Its lists have spaces between their words.
type launcher struct {
	launch   Launch
	verbs    string // subcommands, one of which must come first
	valued   string // options whose value is the next word
	operands int    // words between the options and the command
	marker   string // words after which the command begins, wherever they stand
	marked   bool   // there is no command without a marker
	unless   string // options with which it runs nothing, or does not wait
}

func launcherOf(program string) launcher {
	switch program {
	case "env", "cross-env":
		return launcher{launch: Wraps, valued: "-u --unset -C --chdir"}
	case "timeout", "gtimeout":
		return launcher{launch: Wraps, valued: "-s --signal -k --kill-after", operands: 1}
	case "time":
		return launcher{launch: Wraps, valued: "-f --format -o --output"}
	case "nice", "ionice":
		return launcher{launch: Wraps, valued: "-n --adjustment -c --class --classdata"}
	case "stdbuf":
		return launcher{launch: Wraps, valued: "-i -o -e"}
	case "nohup", "setsid", "unbuffer", "caffeinate", "builtin", "busybox", "rtk":
		return launcher{launch: Wraps}
	case "exec":
		return launcher{launch: Wraps, valued: "-a"}
	case "command":
		return launcher{launch: Wraps, unless: "-v -V"}
	case "sudo", "doas":
		return launcher{launch: Wraps, valued: "-u --user -g --group -C -D --chdir -p"}
	case "xvfb-run":
		return launcher{launch: Wraps, valued: "-n -f -e -s --server-args --server-num"}
	case "flock", "taskset":
		return launcher{launch: Wraps, valued: "-w --timeout -E", operands: 1}
	case "direnv":
		return launcher{launch: Wraps, verbs: "exec", operands: 1}
	case "nix":
		return launcher{launch: Wraps, marker: "-c --command", marked: true}
	case "token-optimizer":
		return launcher{launch: Wraps, verbs: "run", marker: "--", marked: true}
	case "xargs":
		return launcher{launch: Feeds, valued: "-I -n -P -L -d -a -s -E --max-args --max-procs --delimiter --arg-file"}
	case "npx", "bunx", "pnpx", "uvx":
		return launcher{launch: Resolves, valued: "-p --package --from --with --python -w --workspace"}
	case "python", "pypy", "py":
		return launcher{launch: Resolves, valued: "-W -X", marker: "-m", marked: true, unless: "-c"}
	case "uv", "poetry", "pipenv", "pdm", "hatch", "rye", "pipx", "pixi", "conda", "mamba", "micromamba", "coverage":
		return launcher{launch: Resolves, verbs: "run", valued: "-p -n -e -C --name --with --python --extra --group " +
			"--package --project --directory --env-file --source --prefix --spec"}
	case "bundle":
		return launcher{launch: Resolves, verbs: "exec"}
	case "mise":
		return launcher{launch: Resolves, verbs: "exec x", valued: "-C --cd", marker: "--"}
	case "npm", "pnpm", "yarn", "bun":
		return launcher{launch: Resolves, verbs: "exec dlx x", valued: "-C -F -p --prefix --dir --cwd --filter --package --workspace"}
	case "go":
		return launcher{launch: Resolves, verbs: "tool", valued: "-C -modfile"}
	case "rustup":
		return launcher{launch: Resolves, verbs: "run", operands: 1}
	case "docker", "podman", "docker-compose":
		return launcher{launch: Contains, verbs: "run exec", operands: 1, unless: "-d --detach --entrypoint",
			valued: "-v -e -w -u -p -f --volume --env --workdir --user --name --network --env-file --platform --mount --file --profile"}
	case "kubectl":
		return launcher{launch: Contains, verbs: "exec", valued: "-n --namespace --context", marker: "--", marked: true}
	}
	return launcher{}
}

// Launched returns the command that c hands over to, which is the end of its
// arguments, and how. If there is none it returns nil and NoLaunch.
func (c Call) Launched() ([]string, Launch) {
	l := launcherOf(c.Program)
	if l.launch == NoLaunch {
		return nil, NoLaunch
	}
	inner := l.command(c.Args)
	own := Call{Args: c.Args[:len(c.Args)-len(inner)]}
	if len(inner) == 0 || own.hasAny(l.unless) {
		return nil, NoLaunch
	}
	return inner, l.launch
}

// Launches says how a program can run others, whatever its arguments.
func Launches(program string) Launch { return launcherOf(ProgramName(program)).launch }

func (l launcher) command(args []string) []string {
	if l.verbs != "" {
		if args = skipOptions(args, l.valued); len(args) > 0 && args[0] == "compose" {
			args = skipOptions(args[1:], l.valued)
		}
		if len(args) == 0 || !among(args[0], l.verbs) {
			return nil
		}
		args = args[1:]
	}
	if at := slices.IndexFunc(args, func(arg string) bool { return among(arg, l.marker) }); at >= 0 {
		if l.marker == "-m" && len(skipOptions(args[:at], l.valued)) > 0 {
			return nil // a script comes first, and the option is its own
		}
		return args[at+1:]
	}
	if args = skipOptions(args, l.valued); l.marked || len(args) < l.operands {
		return nil
	}
	return args[l.operands:]
}

// hasAny reports whether one of a list of options is given, a short one also in a cluster.
func (c Call) hasAny(options string) bool {
	for option := range strings.FieldsSeq(options) {
		if c.Has(option) || isShortOption(option) && c.HasShort(option[1:]) {
			return true
		}
	}
	return false
}

// skipOptions drops leading options and assignments.
func skipOptions(args []string, valued string) []string {
	for len(args) > 0 {
		switch {
		case takesValue(args[0], valued):
			args = args[min(2, len(args)):]
		case strings.IndexAny(args[0], "-+") == 0 || strings.Contains(args[0], "="):
			args = args[1:]
		default:
			return args
		}
	}
	return nil
}

// takesValue reports whether the next word belongs to an option, as after -u or -Eu but not -uroot.
func takesValue(arg, valued string) bool {
	if among(arg, valued) || !isShortOption(arg) {
		return among(arg, valued)
	}
	first := strings.IndexFunc(arg[1:], func(letter rune) bool { return among("-"+string(letter), valued) })
	return first >= 0 && first == len(arg)-2
}
