package cmdline

import (
	"path"
	"strings"

	"token-optimizer/internal/session/event"
)

func (s *Step) write(file string, op event.Op, log bool) {
	switch {
	case strings.HasPrefix(file, "/dev/") || file == "-":
	case strings.Contains(file, "$"):
		s.May |= Edit
		s.Sweeps = s.Sweeps || !log && !among(path.Base(file), "stdout stderr")
	default:
		s.Effects = append(s.Effects, Effect{Path: event.Resolve(s.Dir, file), Op: op, Log: log})
	}
}

// fileCommand recognises the programs that change the files they name.
func (s *Step) fileCommand(name string, args []string) bool {
	files := operands(args, "")
	each := func(op event.Op) {
		for _, file := range files {
			s.write(file, op, false)
		}
	}
	switch name {
	case "rm", "unlink", "rmdir":
		each(event.Delete)
	case "touch":
		each(event.Create)
	case "tee", "truncate":
		each(event.Write)
	case "dd":
		if file := flagValue(args, "of"); file != "" {
			s.write(file, event.Write, false)
		}
	case "cp", "mv", "ln", "install", "rsync":
		s.copies(files, name == "mv")
	case "sed", "perl":
		if !has(args, "--in-place") && !hasShort(args, "i") {
			return name == "sed"
		}
		const scripted = "-e -f -pe -ne --expression"
		if files = operands(args, scripted); !has(args, scripted) && len(files) > 0 {
			files = files[1:] // the script
		}
		each(event.Modify)
	case "patch", "tar", "unzip":
		s.Sweeps = !has(args, "--dry-run -l") && (name != "tar" || strings.Contains(first(args), "x"))
	case "find", "xargs":
		s.Sweeps = has(args, "-delete sed perl rm mv") && !strings.Contains(s.String(), "pyc")
		if name == "xargs" || has(args, "-exec") {
			s.May = Anything
		}
	default:
		return false
	}
	return true
}

func (s *Step) copies(files []string, move bool) {
	if len(files) < 2 {
		return
	}
	sources, target := files[:len(files)-1], files[len(files)-1]
	for _, source := range sources {
		if move {
			s.write(source, event.Delete, false)
		}
		// Nothing on record says whether the target is a folder, so go by its name.
		losesExtension := len(path.Ext(target)) < 2 && path.Ext(source) != ""
		if len(sources) > 1 || strings.HasSuffix(target, "/") || losesExtension {
			s.write(path.Join(target, path.Base(source)), event.Write, false)
		} else {
			s.write(target, event.Write, false)
		}
	}
}
