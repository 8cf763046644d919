package command

import (
	"strings"
	"testing"
)

func TestReadJudgesALineByAllItsCommands(t *testing.T) {
	type want struct {
		tool    string
		purpose Purpose
		chosen  bool
	}
	for text, want := range map[string]want{
		"cd app && CI=1 timeout --signal KILL 60 pytest -v 2>&1 | tail -40": {"pytest", Unknown, false},
		"go test ./... | tee log | cat":                                     {"go", Unknown, false},
		"go build ./... && echo BUILT && go test ./...":                     {"go", Unknown, false},
		"go test -v | grep -v RUN | head":                                   {"go", Unknown, true},
		"grep -rn x . | sort":                                               {"grep", Searching, true},
		"find . -name '*.go' | xargs -n 9 grep -n x":                        {"grep", Searching, false},
		"find . -type f -exec grep -Hn x {} +":                              {"find", Searching, false},
		"grep -h PASS old.log; go test -v":                                  {"go", Searching, true},
		"ls src | head; go test":                                            {"go", Enumerates, false},
		"curl -s localhost/items | jq .":                                    {"curl", Fetching, true},
		"cat > t.py <<EOF\nprint(1)\nEOF\npytest t.py":                      {"pytest", Unknown, false},
		"python3 - <<EOF\nprint(open('a').read())\nEOF":                     {"python", Unknown, true},
		"node -e 'console.log(1)'":                                          {"node", Unknown, true},
		"go test $(cat packages)":                                           {"go", Unknown, false},
		"$RUNNER all":                                                       {"$RUNNER", Unknown, true},
		"go test 'unclosed":                                                 {"", Unknown, true},
		"cd app":                                                            {"", Unknown, true},
		"for p in $(cat packages); do go test $p; done":                     {"go", Unknown, false},
		"bash -c 'go test -v'":                                              {"go", Unknown, false},
		"yes | npm install":                                                 {"npm", Unknown, false},
		"go test | grep ok; go vet":                                         {"go", Unknown, true},
		"go vet; go test | grep ok":                                         {"go", Unknown, true},
		"ls a; ls b":                                                        {"ls", Naming, false},
		"go test -json | ./render":                                          {"render", Unknown, true},
	} {
		if line := Read(text); line.Tool().Program != want.tool || line.Purpose != want.purpose || line.Chosen != want.chosen {
			t.Errorf("%q: got %+v, want %+v", text, line, want)
		}
	}
}

func TestAnyPartThatPrintsAFileMakesTheLineContent(t *testing.T) {
	for _, text := range []string{
		"go test -v; cat a.go", "cat a.go && go test", "(cd x; sed -n 1,90p a.go) || true", "nl -ba a.go | grep -A9 func",
		`for f in *.go; do echo "== $f"; head -50 "$f"; done`, `ls | while read f; do cat "$f"; done`, "ls | xargs cat",
		"if true; then git -C x diff; fi", "git log -p -3 | head -200", "git stash show -p", "gh pr diff 7", "jq . package.json",
		`bash -lc 'make && cat out.c'`, "docker exec web cat /etc/app.conf", "sudo -Eu root cat x", `echo "$(cat a.go)"`,
		"make | cat - notes.txt", "f() { cat a; }; f", "cat a.md | ./render", "find . -exec sh -c 'cat $0' {} ';'", "cat a >&2",
		"gzip -dc a.gz", "zstd -d < a.zst", "tar -xOf a.tar f", "dd if=a", "busybox cat a",
		`sh -c 'LANG=C cat a'`, "sh -c",
		`Get-Content C:\shop\a.cs -TotalCount 90`, `(gc a.cs)[10..90]`, `gc a.cs | select -First 9`, `type src\a.cs`, `dir *.cs | Get-Content`,
		`[IO.File]::ReadAllText("a.cs")`, `pwsh -Command "get-content -Raw a.cs"`, `dir | % { gc $_ }`, `'C:\Git\bin\git.exe' diff`,
		"cmd /c type a.txt", `cmd.exe //c "type a.txt"`, "Cat a.txt", "more.com a.txt", "cd x&&gc a.txt", "ipcsv a.csv", "$a = gc a.txt; $a",
		`Microsoft.PowerShell.Management\Get-Content a.txt`,
	} {
		if line := Read(text); line.Purpose != Content {
			t.Errorf("%q: got %+v", text, line)
		}
	}
}

func TestPowerShellFiltersAndOrdinaryWordsLeaveAToolsOutputFoldable(t *testing.T) {
	for _, text := range []string{
		"go test -v 2>&1 | Select-Object -Last 500", "go test -v | Out-String", "go test -v | Tee-Object x.log", "cmd /c go test -v",
		"npm run gc", "java -Xlog:gc -jar a.jar",
	} {
		if line := Read(text); line.Purpose != Unknown || line.Chosen {
			t.Errorf("%q: got %+v", text, line)
		}
	}
	if line := Read("go test -v | Select-Object -Unique"); !line.Chosen {
		t.Errorf("a filter that picks lines: got %+v", line)
	}
}

func TestTrimmedIsOnlyAtTheEnd(t *testing.T) {
	for text, want := range map[string]bool{
		"make | tail -3": true, "cd x && make 2>&1 | head -n 9": true, "make | tail -3; ls": false, "make | head | sort": false, "tail -3 log": false,
		"make; cd ..": false, "cat a.md | head | ./render": false,
	} {
		if Read(text).Trimmed != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func TestWhatALineHides(t *testing.T) {
	type hides struct{ program, status bool }
	for text, want := range map[string]hides{
		"go test": {}, "go test | cat": {status: true}, "go test || true": {status: true},
		"make; go test": {true, true}, "go test; make": {true, true}, "go test 'unclosed": {program: true}, "cd app": {true, true},
	} {
		if line := Read(text); line.Opaque != want.program || line.Compound != want.status {
			t.Errorf("%q: got %+v, want %+v", text, line, want)
		}
	}
}

func TestLaunchers(t *testing.T) {
	for words, want := range map[string]string{
		"timeout --signal KILL 60 pytest": "pytest", "bun x jest": "jest", "go tool gotestsum": "gotestsum",
		"mise exec go@1.26 -- go test": "go", "docker compose -f a.yml exec -T -u root web rspec": "rspec",
		"docker run -itd img server": "docker", "command -v jest": "command", "uv --project x run --with y ruff": "ruff",
		"pnpm --filter web exec vitest": "vitest", "nix develop -c cargo": "cargo", "coverage run -m pytest": "pytest",
		"timeout": "timeout", "xargs -0n 1 wc": "wc", "xargs -I{} wc": "wc", "python -c x -m y": "python",
	} {
		if got := Parse(strings.Fields(words)).Tool().Program; got != want {
			t.Errorf("%q runs %s, not %s", words, want, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{"a | b && c >f", "sh -c 'sh -c \"x\"'", "for x in 1; do cat <<E\nE\ndone", "env -", "time"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if line := Read(text); len(line.Calls) == 0 && !line.Chosen {
			t.Errorf("%q has no command, yet its output may be cut", text)
		}
	})
}
