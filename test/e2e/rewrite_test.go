//go:build unix

package e2e

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func generatedLine(t *rapid.T) string {
	words := []string{rapid.SampledFrom([]string{"show", "git log", "git push", "go test", "cat", "rm", "ls", "make"}).Draw(t, "program")}
	plain := []string{
		"-v", "src", "src/a.go", "./...", "'a b'", `"a|b"`, "''", `a\ b`, `"it's"`, `'$HOME'`, `"\$x\\"`, "é", "--x=y", "--", "!", "a]", `"a$"`, `\*`,
	}
	risky := []string{
		".env", "alias", "out", "secrets/key.txt", "key.txt", "..", "/etc/hosts", "--f=../x", "rm", "*", "~", "$X", "$(rm x)", "{a,b}", "#", "2>&1",
		"> m", "| cat", "&& rm x", "; ls", "\nls", `\`, "'",
	}
	for range rapid.IntRange(0, 4).Draw(t, "words") {
		pool := plain
		if rapid.IntRange(0, 3).Draw(t, "risk") == 3 {
			pool = risky
		}
		words = append(words, rapid.SampledFrom(pool).Draw(t, "word"))
	}
	return strings.Join(words, " ")
}

func TestBashSeesTheSameArgumentsAfterTheRewrite(t *testing.T) {
	m := newMachine(t)
	m.Install(allow("show"))
	m.Stub("show", `printf '<%s>\n' "$@"`)
	rewrites := 0
	rapid.Check(t, func(t *rapid.T) {
		_, args, _ := strings.Cut(generatedLine(t), " ")
		in := input{Command: "show " + args}
		rewritten := m.NewSession().Judge(in).Input
		if !wrapped(rewritten) {
			return
		}
		rewrites++
		if before, after := m.Bash(in.Command), m.Bash(rewritten.Command); before != after {
			t.Errorf("%q gave %+v, but %+v once wrapped", in.Command, before, after)
		}
	})
	if rewrites < 30 && !testing.Short() {
		t.Errorf("only %d lines were rewritten", rewrites)
	}
}
