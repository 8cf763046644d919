package command

import (
	"strings"
	"testing"
)

func TestParseSeesThroughLaunchers(t *testing.T) {
	for words, want := range map[string]struct {
		tool   string
		opaque bool
	}{
		"/usr/bin/python3.12 -W error -m pytest -q": {"pytest", false},
		"uv run --with ink python -m pytest":        {"pytest", false},
		"npx -y jest@29":                            {"jest", false},
		"timeout -s KILL 60 env A=1 gcc-13 a.c":     {"gcc", false},
		"bundle exec rspec":                         {"rspec", false},
		"python setup.py -m pytest":                 {"python", false},
		"uv --version":                              {"uv", false},
		"npm install":                               {"npm", false},
		"npm --prefix web test":                     {"npm", true},
		"make -j4":                                  {"make", true},
		"./build/shelf_test":                        {"shelf_test", true},
		"":                                          {"", true},
	} {
		if line := Parse(strings.Fields(words)); line.Tool().Program != want.tool || line.Opaque != want.opaque {
			t.Errorf("%q: got %+v, want %+v", words, line, want)
		}
	}
}

func TestIsWantsTheWordsInOrder(t *testing.T) {
	call := Parse(strings.Fields("go -C app mod tidy")).Tool()
	for phrase, want := range map[string]bool{"go": true, "go mod tidy": true, "go tidy mod": false, "go test": false, "gofmt": false} {
		if call.Is(phrase) != want {
			t.Errorf("Is(%q) is not %v", phrase, want)
		}
	}
}
