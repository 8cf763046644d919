// Package wrapper writes and reads the command lines that call our own binary.
// The wrapper is only ever a prefix: the original text follows it untouched,
// so the shell parses the arguments once, as it did before.
package wrapper

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/optimizer/captureid"
	"token-optimizer/internal/shell"
)

// Prefix is what goes before the original text.
type Prefix struct {
	Binary       string
	FoldFailures bool
	HoldSeconds  int64
	Merged       bool
	Session      string
}

// Wrap returns the line that runs original through our binary.
func (p Prefix) Wrap(original string) string {
	words := []string{shell.Quote(p.Binary), "run"}
	if p.FoldFailures {
		words = append(words, "--fold-failures")
	}
	words = append(words, "--hold", fmt.Sprintf("%ds", p.HoldSeconds))
	if p.Merged {
		words = append(words, "--merged")
	}
	return strings.Join(append(words, "--session", shell.Quote(p.Session), "--", original), " ")
}

// Original returns the text that Wrap was given, if line could have come from it.
func Original(line, binary string) (string, bool) {
	rest, ok := strings.CutPrefix(line, shell.Quote(binary)+" run ")
	_, original, found := strings.Cut(rest, " -- ")
	return original, ok && found
}

// Unwrap takes every wrapper off a line, in pipes and lists too, however the
// model spelled our binary. It reports whether there was one.
func Unwrap(line, binary string) (string, bool) {
	if !strings.Contains(line, "run") {
		return line, false
	}
	type cut struct{ from, to int }
	var cuts []cut
	for _, words := range shell.Calls(line) {
		inner := words
		for n := prefixLen(inner, binary); n > 0; n = prefixLen(inner, binary) {
			inner = inner[n:]
		}
		if len(inner) < len(words) {
			cuts = append(cuts, cut{words[0].Offset, inner[0].Offset})
		}
	}
	slices.SortFunc(cuts, func(a, b cut) int { return a.from - b.from })
	var out strings.Builder
	kept := 0
	for _, c := range cuts {
		if c.from >= kept {
			out.WriteString(line[kept:c.from])
			kept = c.to
		}
	}
	return out.String() + line[kept:], len(cuts) > 0
}

// prefixLen counts the words of a wrapper that has a command after it, or is 0.
func prefixLen(words []shell.Word, binary string) int {
	if len(words) < 3 || words[1].Value != "run" || !namesUs(words[0], binary) {
		return 0
	}
	for i := 2; i < len(words); i++ {
		switch word := words[i]; {
		case word.Value == "--":
			return (i + 1) % len(words) // 0 where nothing follows
		case word.Value == "--hold", word.Value == "--session":
			i++
		case word.Value == "--help", word.Value == "-h":
			return 0
		case !strings.HasPrefix(word.Value, "-") && !strings.HasPrefix(word.Source, "-"):
			return i
		}
	}
	return 0
}

// namesUs tells our binary from a project's own program of the same name.
func namesUs(word shell.Word, binary string) bool {
	if !IsOurs(word.Base(), binary) {
		return false
	}
	if !word.Literal || !strings.Contains(word.Value, "/") || word.Value == binary {
		return true
	}
	named, errNamed := os.Stat(word.Value)
	ours, errOurs := os.Stat(binary)
	return errNamed == nil && errOurs == nil && os.SameFile(named, ours)
}

// IsOurs reports whether a program's file name is ours.
func IsOurs(name, binary string) bool { return name == paths.Name || name == filepath.Base(binary) }

// IsRecover reports whether line does nothing but recover an automatic
// capture, with our binary spelled as in the header or by its absolute path.
func IsRecover(line, binary, home string) bool {
	if rest, ok := strings.CutPrefix(line, shell.Short(binary, home)+" "); ok {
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
	id, err := captureid.Parse(ids[0])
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
