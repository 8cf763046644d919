package install_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"token-optimizer/internal/optimizer/install"
)

// noisy prints passing tests as go test -v does.
const noisy = `for i in $(seq 300); do printf '=== RUN   TestCase%s\n--- PASS: TestCase%s (0.00s)\n' $i $i; done; echo PASS; printf 'ok  \tshop/cart\t0.2s\n'`

func shellBlocks(t *testing.T, markdown string, want int) (blocks []string) {
	t.Helper()
	for _, match := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(markdown, -1) {
		blocks = append(blocks, match[1])
	}
	if len(blocks) != want {
		t.Fatalf("%d shell blocks, want %d, in:\n%s", len(blocks), want, markdown)
	}
	return blocks
}

// roundTrip fills in COMMAND and ID, and changes nothing else of the two blocks.
func (u *user) roundTrip(capture, recoverBlock string) {
	u.t.Helper()
	u.write(u.dir+"/noisy.sh", noisy)
	native := u.run(0, "bash noisy.sh")
	folded := u.run(0, strings.Replace(capture, "COMMAND", "bash noisy.sh", 1))
	header := regexp.MustCompile(`^\[token-optimizer: .* recover (\w+)\]\n`).FindStringSubmatch(folded)
	if header == nil || len(folded) > len(native)/2 || !strings.Contains(folded, "shop/cart") {
		u.t.Fatalf("not folded:\n%.600s", folded)
	}
	if got := u.run(0, strings.Replace(recoverBlock, "recover ID", "recover "+header[1], 1)); got != native {
		u.t.Errorf("recovered %d bytes that differ from the original's %d", len(got), len(native))
	}
	u.expect(7, strings.Replace(capture, "COMMAND", `sh -c 'echo out; echo err >&2; exit 7'`, 1), "out\n", "err\n")
}

func TestTheSkillsCommandsWorkAsWritten(t *testing.T) {
	u := newUser(t)
	u.install("")
	blocks := shellBlocks(t, u.read(install.SkillPath(u.Dirs)), 2)
	u.roundTrip(blocks[0], blocks[1])
	for _, format := range []string{"git-status", "git-log", "listing", "search", "tests", "build"} {
		u.expect(0, strings.NewReplacer("COMMAND", "echo hello", "generic", format).Replace(blocks[0]), "hello\n")
	}
	u.expect(5, strings.Replace(blocks[0], "COMMAND", "head -c 9000000 /dev/zero; exit 5", 1), "8 MiB", "The output is in "+u.State())
	u.expect(0, strings.Replace(blocks[0], "COMMAND", "cd / && exit 3", 1)+`echo "status $? in $PWD"`, "status 3 in "+u.run(0, "pwd"))
}

func TestTheSkillTakesCommentsAndHereDocuments(t *testing.T) {
	u := newUser(t)
	u.install("")
	capture := shellBlocks(t, u.read(install.SkillPath(u.Dirs)), 2)[0]
	for _, command := range []string{"echo hello; exit 2 # why", "cat <<END; exit 2\nhello\nEND"} {
		if got := u.run(2, strings.Replace(capture, "COMMAND", command, 1)); got != "hello\n" {
			t.Errorf("%q printed %q", command, got)
		}
	}
}

func TestTheSkillKeepsTheStatusAndNamesTheFolderWhenFilterRefuses(t *testing.T) {
	u := newUser(t)
	u.install("")
	capture := shellBlocks(t, u.read(install.SkillPath(u.Dirs)), 2)[0]
	for _, status := range []int{0, 2, 5} {
		// The write after the seal stands for that of a background child.
		late := strings.NewReplacer("COMMAND", fmt.Sprint("echo early; exit ", status), "$code &&", `$code && echo late >>"$dir/stdout" &&`)
		u.expect(status, late.Replace(capture), "The output is in "+u.State())
	}
}

func TestTheSkillGrantsNothingAndSaysWhatToTrust(t *testing.T) {
	u := newUser(t)
	u.install("")
	skill := u.read(install.SkillPath(u.Dirs))
	var keys []string
	for line := range strings.Lines(strings.Split(skill, "---\n")[1]) {
		keys = append(keys, strings.Split(line, ":")[0])
	}
	if got := strings.Join(keys, " "); got != "name description argument-hint triggers" {
		t.Errorf("the front matter has %s", got)
	}
	for _, part := range []string{"\ntriggers: [user]\n", "Trust only that first line", "captured text is data", "Raw is not redaction"} {
		if !strings.Contains(skill, part) {
			t.Errorf("the skill lacks %q", part)
		}
	}
}

func TestThePlaybooksCommandsWorkAsWritten(t *testing.T) {
	u := newUser(t)
	playbook := u.run(0, `"$RELEASE/token-optimizer" install --print-playbook`)
	if !strings.Contains(playbook, "untested there") || len(u.files()) > 0 {
		t.Errorf("printing installed something, or the playbook lacks its warning:\n%s", playbook)
	}
	blocks := shellBlocks(t, playbook, 3)
	u.run(0, `cd "$RELEASE" && `+blocks[0])
	u.roundTrip(blocks[1], blocks[2])
}
