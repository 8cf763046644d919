package wrapper

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/optimizer/capture"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/shell"
)

// mayRecover reports whether a call of Devin's is a recover that needs no prompt.
func mayRecover(env Env, call devin.Exec) bool {
	t := &trial{Env: env, call: call}
	// A persistent shell or extra variables could give the words another meaning.
	plain := call.Special == "" && call.Unknown == "" && IsRecover(call.Command, env.Binary, env.Dirs.Home)
	if !plain || env.Session.hasOwnConfig() || !t.run(t.readRules, t.notForbidden).Wraps() {
		return false
	}
	// We parse the line as bash does. Other shells differ from it in these characters.
	differs := func(r rune) bool { return r > unicode.MaxASCII || strings.ContainsRune(`\"`, r) }
	return !call.OtherShell && t.rules.ShellSetting == "" || !strings.ContainsFunc(call.Command, differs)
}

// RecoverObstacle says what could make Devin refuse or ask about the recover command
// in a header, which spells our binary as program. It is empty if nothing could.
func RecoverObstacle(env Env, program string) string {
	if env.Session.hasOwnConfig() {
		return "the rules in the file given with --config"
	}
	t := &trial{Env: env}
	if d := t.run(t.readRules, t.notForbidden); !d.Wraps() {
		return d.Detail
	}
	if slices.ContainsFunc(t.rules.All, func(r devin.Rule) bool { return r.Allows(program + " recover") }) {
		return "" // Devin then asks nobody
	}
	if env.Session.started(devin.Background) {
		return "a background subagent"
	}
	for _, other := range devin.OtherHooks(env.Dirs, t.configFolders()...) {
		if other.Event == devin.PermissionRequest {
			return other.String() // its block would beat our approval
		}
	}
	return ""
}

// notForbidden fails where a deny or ask rule covers our binary.
func (t *trial) notForbidden() (reason.Code, string) {
	rule, found := t.rules.Restriction(func(r devin.Rule) bool {
		mentions := r.Kind == devin.Unclear && strings.Contains(r.Text, paths.Name)
		return r.List != devin.Excluded && (mentions || r.Names(t.Binary, paths.Name, paths.Name+paths.Exe))
	})
	return failIf(found, reason.Restricted, rule.String())
}

// IsRecover reports whether line does nothing but recover an automatic
// capture, with our binary spelled as in the header or by its absolute path.
func IsRecover(line, binary, home string) bool {
	short, binary := shell.Short(binary, home), filepath.ToSlash(binary)
	if rest, ok := strings.CutPrefix(line, short+" "); ok {
		line = shell.Quote(binary) + " " + rest
	}
	cmd, err := shell.Parse(line)
	if err != nil || len(cmd.Args) < 3 || !slices.Equal(cmd.Args[:2], []string{binary, "recover"}) {
		return false
	}
	ids, ok := recoverIDs(cmd.Args[2:])
	if !ok || len(ids) != 1 {
		return false
	}
	id, err := capture.ParseID(ids[0])
	return err == nil && id.Automatic()
}

// recoverIDs returns the IDs among recover's arguments, if all else is its own flags.
func recoverIDs(args []string) (ids []string, ok bool) {
	for i := 0; i < len(args); i++ {
		flag, value, joined := strings.Cut(args[i], "=")
		switch flag {
		case "-n", "--line-number":
		case "--lines", "--grep", "--stream", "--exit-code", "--capture-id":
			if !joined {
				if i++; i == len(args) {
					return nil, false
				}
				value = args[i]
			}
			if flag == "--capture-id" {
				ids = append(ids, value)
			}
		default:
			ids = append(ids, args[i])
		}
	}
	return ids, true
}
