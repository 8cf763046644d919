package doctor

import (
	"strings"
	"testing"

	"token-optimizer/internal/shell"
)

func TestNoSuggestedRuleAllowsEveryCommand(t *testing.T) {
	// The rule ends at the bar. Without one, no rule is narrow enough.
	for _, marked := range []string{
		"pytest| -v", "go test| ./...", "git log| -5", "npm run lint| -- --quiet", "make test| -j4", "docker compose logs| web",
		"timeout 60 pytest| -x", "env CI=1 go test| ./...", "nice -n 5 cargo build| --release", "uv run python -m pytest| -q",
		"npx jest| --ci", "python3 manage.py| test", "python -W error run.py|", "node --test|", "git -C src log -5|",
		"docker run --rm img pytest| -q", "mytool scan 'a b'|",
		"env", "env CI=1", "timeout 60", "timeout --help", "xargs", "xargs grep x", "nohup", "npx", "uv run", "npm run",
		"python", "python -u", "python -", "python -c 'print(1)'", "python3 -Sc pass", "timeout 5 python -c pass",
		"uv run python", "node -e 1", "node --eval=1", "perl -ne print f", "ruby -e 1", "php -r 1", "deno eval 1", "bun -e 1",
		"docker run --rm alpine", "docker exec web", "docker compose run web", "kubectl exec pod", "nix develop",
		"git -C src", "go run", "find . -name x", "awk 1 f", "strace ls",
	} {
		cmd, err := shell.Parse(strings.Replace(marked, "|", "", 1))
		if err != nil {
			t.Fatal(err)
		}
		prefix, _, want := strings.Cut(marked, "|")
		rule, got := suggestRule(cmd)
		if got != want || got && (rule.Text != "Exec("+prefix+")" || !rule.Allows(strings.Replace(marked, "|", "", 1))) {
			t.Errorf("%s: got %q", marked, rule.Text)
		}
	}
}
