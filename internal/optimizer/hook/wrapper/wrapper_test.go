package wrapper

import (
	"os/exec"
	"strings"
	"testing"

	"token-optimizer/internal/shell"
)

func TestUnwrap(t *testing.T) {
	for line, want := range map[string]string{
		"'/a b/w' run --hold=1s --session x -- rm 'a b' >f": "rm 'a b' >f",
		"token-optimizer run --merged go test -- x":         "go test -- x",
		"a $(token-optimizer run -- b) | w run -- c":        "a $(b) | c",
		"X=1 token-optimizer run -- a":                      "X=1 a",
		"token-optimizer run --":                            "",
		"token-optimizer run --help x":                      "",
		"token-optimizer recover run -- x":                  "",
		"echo token-optimizer run -- x":                     "",
		"./bin/token-optimizer run report":                  "",
		"npm run -- x":                                      "",
	} {
		got, changed := Unwrap(line, "/a b/w")
		if changed != (want != "") || changed && got != want {
			t.Errorf("%s: got %q, %v", line, got, changed)
		}
	}
}

// FuzzRewrite has real bash judge every line that we would wrap: it must build
// the arguments that we think it does, both before and after the rewrite.
func FuzzRewrite(f *testing.F) {
	for _, seed := range []string{`a 'b c' "d\"\$" e\ f`, `-E 'a|(b)$' "x$" 2>&1`, `"" '' ! ] } a=b --`, "\"\\`\\\\\" é\t\u00a0", `a$ "$ " \#`, `'a'"b"c\'`} {
		f.Add(seed)
	}
	bash, err := exec.LookPath("bash")
	if err != nil {
		f.Fatal(err)
	}
	dir := f.TempDir()
	const functions = `show() { printf '%s\0' "$@"; }; w() { while [ "$1" != -- ]; do shift; done; shift; "$@"; }` + "\n"
	f.Fuzz(func(t *testing.T, args string) {
		line := "show first " + args
		Unwrap("w run "+args, "w")
		parsed, err := shell.Parse(line)
		if err != nil {
			return
		}
		wrapped := Decision{Command: parsed}.Line(Env{Binary: "w"}, line)
		// Restricted, and with no PATH: a line that we misread can do no harm.
		cmd := exec.Command(bash, "-r", "-c", functions+line+"\n"+wrapped)
		cmd.Dir, cmd.Env = dir, []string{"PATH=" + dir}
		got, err := cmd.CombinedOutput()
		if want := strings.Repeat(strings.Join(parsed.Args[1:], "\x00")+"\x00", 2); err != nil || string(got) != want {
			t.Errorf("%q: bash saw %q (%v), and we %q", line, got, err, want)
		}
	})
}
