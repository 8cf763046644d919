package shell

import (
	"fmt"
	"strings"
	"testing"
)

func TestWhichLinesOfWhichFileAnOutputHolds(t *testing.T) {
	for _, c := range []struct{ line, output, want string }{
		{"cat a.go", "x y z", "a.go 1: x y z"},
		{"cd src && cat 'a b.go' 2>&1", "x", "src/a b.go 1: x"},
		{"head -n 2 a.go", "x y", "a.go 1: x y"},
		{"tail -n +5 a.go | head -2", "x y", "a.go 5: x y"},
		{"sed -n '3,4p; 9,$p' a.go", "x y", "a.go ?; a.go ?"},
		{"sed -n '3,4p;9,9p' a.go", "x y z", "a.go 3: x y; a.go 9: z"},
		{"nl -ba a.go | sed -n 7,99p; cat b.go", "7\tx 8\ty z", "a.go 7: 7\tx 8\ty; b.go 1: z"},
		{"cat a.go; echo ---; cat b.go", "x --- y z", "a.go 1: x; b.go 1: y z"},
		{"cat a.go; echo ---; cat b.go", "x --- --- z", "a.go ?; b.go ?"},
		{"cat a.go && make", "x y", "a.go ?"},
		{"sed -i s/x/y/ a.go && cat a.go", "y", "a.go 1: y"},
		{"cat a.go && sed -i s/x/y/ a.go", "x", "a.go ?"},
		{"sed -n '2,+3p' a.go", "x", ""},
		{"cd $HOME; cat a.go", "x", ""},
		{"cat a.go > b.go", "", ""},
		{"cat a.go | sort", "x", ""},
		{"cat a.go && sed -i s/x/y/ *.go", "x", "a.go ?"},
		{"cat 'unclosed", "x", ""},
	} {
		output := strings.Split(c.output, " ")
		var got []string
		for _, e := range ReadScript(c.line).Divide(output) {
			if got = append(got, e.Path+" ?"); e.Sure {
				got[len(got)-1] = fmt.Sprintf("%s %d: %s", e.Path, e.At+1, strings.Join(output[e.From:e.To], " "))
			}
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%q: got %q, want %q", c.line, got, c.want)
		}
	}
}

func TestFilesThatAScriptTouches(t *testing.T) {
	for line, want := range map[string]string{
		"cd src; make > log 2>/dev/null": "[src/log] false",
		"tail -n 20 a.go":                "[a.go] true",
		"git restore a.go":               "[a.go] false",
		"cat a.go b.go":                  "[a.go b.go] true",
		"make | tail -5":                 "[] false",
		"cat a.go":                       "[] true",
	} {
		if s := ReadScript(line); fmt.Sprint(s.Touched, s.PrintsFiles) != want {
			t.Errorf("%q: got %+v, want %s", line, s, want)
		}
	}
}

func TestCommandsThatMayChangeAnyFile(t *testing.T) {
	for line, want := range map[string]bool{
		"sed -Ei.bak s/x/y/ *.go":                true,
		`for f in a b; do sed -i 1d "$f"; done`:  true,
		"grep -rl x . | xargs perl -pi -e s/x//": true,
		"find . -exec sed --in-place 1d {} +":    true,
		"git -C shop restore src":                true,
		"git checkout -- *.go":                   true,
		"git checkout .":                         true,
		"git checkout -- a.go":                   false,
		"git checkout main":                      false,
		"git reset --hard":                       true,
		"git stash && make":                      true,
		"sed -i s/x/y/ a.go":                     false,
		"sed -n 1p *.go":                         false,
		"grep -i sed *.go":                       false,
		"git checkout -b topic":                  false,
		"git stash list":                         false,
		"x=1":                                    false,
	} {
		if ReadScript(line).TouchesAny != want {
			t.Errorf("%q: want %t", line, want)
		}
	}
}
